package zk_test

import (
	"archive/zip"
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	zkclient "github.com/go-zookeeper/zk"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/store"
	"stormtui/engine/internal/target"
)

// Each folder of testdata is what one release left behind: a user's files, and a
// cluster's nodes as ZooKeeper had them. None may ever be edited or recorded again.
var record = flag.String("record", "", "add a fixture of this release to testdata, in a new folder of that name")

func fixtureUser(t *testing.T, dir string) user {
	t.Setenv("STORMTUI_CONFIG_DIR", dir)
	named, err := target.Resolve("class")
	must(t, err)
	u := newCluster(t).named(named.Owner)
	u.Target.Root, u.Options.KeyDir, u.stdout = named.Root+"-"+filepath.Base(dir), dir, &output{}
	return u
}

func fixtureRequest(t *testing.T, dir string) cluster.Request {
	e, err := app.New(app.Settings{})
	must(t, err)
	doc, err := e.Open(filepath.Join(dir, "counter.yaml"))
	must(t, err)
	req, err := e.Request(doc, nil)
	must(t, err)
	return req
}

func TestWhatEarlierReleasesStoredStillRuns(t *testing.T) {
	if *record != "" {
		recordFixture(t, filepath.Join("testdata", *record))
		return
	}
	archives, err := filepath.Glob("testdata/*/nodes.zip")
	if err != nil || len(archives) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	for _, archive := range archives {
		dir := filepath.Dir(archive)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			u := fixtureUser(t, dir)
			conn := plain(t, u)
			eachNode(t, archive, func(path string, data []byte) {
				_, err := conn.Create(u.Target.Root+path, data, 0, zkclient.WorldACL(zkclient.PermAll))
				must(t, err)
			})
			c := u.connect(t)
			t.Cleanup(func() { abandon(c); removeRoot(t, conn, u.Target.Root) })
			view := c.Snapshot()
			top := view.Topology("counter")
			if top == nil || top.Owner != "ann" || len(top.Errors) == 0 || len(view.Events) == 0 || acked(top) < 20 {
				t.Fatalf("counter reads as %+v", top)
			}
			if large := view.Topology("large"); large == nil || large.Status != cluster.Inactive || len(large.Conf.Get("ballast").String()) != 1e6 {
				t.Error("the chunked record does not read")
			}

			// It writes, so it runs only if its signature still holds.
			resumed := time.Now()
			must(t, c.Host(t.Context()))
			if count := firstCount(t, u.stdout); count <= acked(top) {
				t.Errorf("the count resumed at %d, after %d were acked", count, acked(top))
			}
			eventually(t, "the recorded kill and rebalance", func() bool {
				view := c.Snapshot()
				return view.Topology("killed") == nil && len(view.Topology("growing").Workers) == 2
			})
			awaitRunning(t, c, "growing", resumed)
			stored, _, err := records.Get[records.Code](c.Store(), records.Codes.Path(top.ID))
			if err != nil || !stored.IsMasked() {
				t.Errorf("the host left the code in clear (%v)", err)
			}
			must(t, c.Kill(t.Context(), cluster.Target{Name: "counter"}, noWait))
			if p := cluster.Finish(t.Context(), c.Submit(fixtureRequest(t, dir))); p.Err != nil || !strings.HasPrefix(p.ID, "counter-5-") {
				t.Errorf("submitting the file again gave %s, %v", p.ID, p.Err)
			}
		})
	}
}

func removeRoot(t *testing.T, conn *zkclient.Conn, root string) {
	var deletes []any
	walk(t, conn, root, func(path string, _ []byte, _ *zkclient.Stat) {
		deletes = append([]any{&zkclient.DeleteRequest{Path: path, Version: -1}}, deletes...)
	})
	_, err := conn.Multi(deletes...)
	must(t, err)
}

// eachNode reads an archive that has a file named "data" for each node, parents first.
func eachNode(t testing.TB, archive string, visit func(path string, data []byte)) {
	nodes, err := zip.OpenReader(archive)
	must(t, err)
	defer nodes.Close()
	for _, f := range nodes.File {
		data, err := fs.ReadFile(nodes, f.Name)
		must(t, err)
		visit(strings.TrimSuffix(strings.TrimPrefix(f.Name, "root"), "/data"), data)
	}
}

func recordFixture(t *testing.T, dir string) {
	for name, text := range map[string]string{
		"config.yaml":         "version: 1\ntheme: dark\nowner: ann\nclusters:\n  class: {url: 'zk://127.0.0.1/fixture', session_timeout: 10s}\n",
		"counter.yaml":        strings.Replace(counter, "{", "{version: 1, resources: resources, ", 1) + "\n",
		"resources/notes.txt": "shipped with the topology\n",
		"submit.key":          "a-key-that-signs-only-this-fixture\n",
	} {
		must(t, os.MkdirAll(filepath.Join(dir, "resources"), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	u, ctx := fixtureUser(t, dir), t.Context()
	host, c := u.host(t), u.connect(t)
	// Submitted from a copy, so that the records name no folder of the source tree.
	elsewhere := t.TempDir()
	must(t, os.CopyFS(elsewhere, os.DirFS(dir)))
	if p := cluster.Finish(ctx, c.Submit(fixtureRequest(t, elsewhere))); p.Err != nil {
		t.Fatal(p.Err)
	}
	submit(t, c, fmt.Sprintf("{name: large, conf: {ballast: %s}, spouts: [{id: s}]}", strings.Repeat("x", 1e6)))
	submit(t, c, ticker("killed", 1))
	submit(t, c, ticker("growing", 1))
	must(t, c.Deactivate(ctx, cluster.Target{Name: "large"}))
	top := awaitTopology(t, c, "counter", "to count", func(top *cluster.Topology) bool { return acked(top) >= 20 })
	must(t, records.RecordErrors(c.Store(), top.ID, records.TaskError{At: time.Now(), Task: 1, Component: "count", Message: "a recorded error"}))
	must(t, c.Kill(ctx, cluster.Target{Name: "killed"}, new(10*time.Second)))
	must(t, c.Rebalance(ctx, cluster.Target{Name: "growing"}, cluster.Rebalance{Wait: new(10 * time.Second), Workers: new(2)}))
	abandon(host)
	// The host's name is this machine's.
	events := records.Events{Events: []records.Event{{At: time.Now(), Kind: "status", Topology: "counter", Text: "active"}}}
	abandon(c)
	c = u.connect(t)
	must(t, c.Store().Multi(records.Set(records.EventsPath, events, store.AnyVersion)))
	abandon(c)

	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	walk(t, plain(t, u), u.Target.Root, func(path string, data []byte, _ *zkclient.Stat) {
		f, err := w.Create("root" + strings.TrimPrefix(path, u.Target.Root) + "/data")
		must(t, err)
		_, err = f.Write(data)
		must(t, err)
	})
	must(t, w.Close())
	must(t, os.WriteFile(filepath.Join(dir, "nodes.zip"), archive.Bytes(), 0o644))
}
