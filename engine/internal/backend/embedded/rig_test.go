package embedded

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/conf"
	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/internal/kinds"
	"stormtui/engine/internal/rules"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	ctx    = context.Background()
	w      = cluster.Target{Name: "w"}
	noWait = new(time.Duration(0))
)

// steady is a topology named w that emits ten tuples a second for ever.
const steady = `
name: w
conf: {topology.workers: 3, topology.message.timeout.secs: 10}
spouts: [{id: in, with: {rate: 10}, outputs: {default: [x]}}]
bolts: [{id: out, parallelism: 4, inputs: [{from: in}]}]
`

// rig is a cluster, and a folder for the files of its topologies.
type rig struct {
	testing.TB
	*Cluster
	home string
}

func withKinds(t testing.TB, cfg Config) Config {
	if cfg.Kinds == nil {
		var err error
		cfg.Kinds, err = kinds.New(nil)
		if err != nil {
			t.Fatal(err)
		}
	}
	return cfg
}

func newRig(t testing.TB, cfg Config) *rig {
	c, err := Local(withKinds(t, cfg))
	return adopt(t, c, err)
}

func adopt(t testing.TB, c *Cluster, err error) *rig {
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{t, c, t.TempDir()}
	t.Cleanup(func() {
		ended, cancel := context.WithCancel(ctx)
		cancel()
		r.must(c.Close(ended))
	})
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) wantKind(err error, kind cluster.ErrorKind) {
	r.Helper()
	if err == nil || cluster.AsError(err, "").Kind != kind {
		r.Errorf("got %v, want %s", err, kind)
	}
}

func (r *rig) request(text string) cluster.Request {
	doc := topofile.Parse("t.yaml", []byte(text))
	if problems := doc.Problems(); len(problems) > 0 {
		r.Fatal(problems)
	}
	set, err := rules.For(doc.Topology().Rules)
	r.must(err)
	layers, _ := conf.Collect(conf.Sources{Rules: set, Topology: doc.Topology(), Dir: r.home})
	return cluster.Request{Topology: doc.Topology(), Rules: set.Name, Layers: layers, Dir: r.home}
}

func (r *rig) submit(text string) cluster.Progress {
	r.Helper()
	p := cluster.Finish(ctx, r.Submit(r.request(text)))
	if p.Err != nil {
		r.Fatal(p.Err)
	}
	return p
}

func (r *rig) write(name, text string) {
	path := filepath.Join(r.home, name)
	r.must(os.MkdirAll(filepath.Dir(path), 0o700))
	r.must(os.WriteFile(path, []byte(text), 0o600))
}

func (r *rig) now() *cluster.Snapshot {
	s, err := r.Refresh(ctx)
	r.must(err)
	return s
}

// after advances virtual time and returns the topology named w, or nil.
func (r *rig) after(d time.Duration) *cluster.Topology {
	r.must(r.Advance(ctx, d))
	return r.now().Topology("w")
}

// until waits, in either sort of time, for the topology named w to satisfy ok.
func (r *rig) until(what string, ok func(*cluster.Topology) bool) *cluster.Topology {
	r.Helper()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); {
		t := r.now().Topology("w")
		if t != nil && t.Metrics != nil && ok(t) {
			return t
		}
		if !r.loop.Virtual() {
			time.Sleep(2 * time.Millisecond)
			continue
		}
		r.after(100 * time.Millisecond)
		if r.Snapshot().Clock.Elapsed > time.Hour {
			break
		}
	}
	r.Fatalf("never %s; the timeline is\n%s", what, r.story())
	return nil
}

func finished(t *cluster.Topology) bool { return t.Metrics.Finished }

func emitted(t *cluster.Topology) int64 { return t.Metrics.Component("in").Emitted }

func phases(t *cluster.Topology) (all []cluster.WorkerPhase) {
	for _, w := range t.Workers {
		all = append(all, w.Phase)
	}
	return all
}

func (r *rig) story() string {
	var text strings.Builder
	for _, e := range r.now().Events {
		fmt.Fprintf(&text, "%s %s: %s\n", e.At.Format("04:05.000"), e.Kind, e.Text)
	}
	return text.String()
}

// wantStory checks that the timeline has these parts, in this order.
func (r *rig) wantStory(parts ...string) {
	r.Helper()
	rest := r.story()
	for _, part := range parts {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		if !found {
			r.Fatalf("%q is missing or out of order in\n%s", part, r.story())
		}
	}
}

// paths lists all that is under n.
func paths(n cluster.Node) (all []string) {
	for _, child := range n.Children() {
		all = append(all, "/"+child.Name())
		for _, below := range paths(child) {
			all = append(all, "/"+child.Name()+below)
		}
	}
	return all
}

func (r *rig) files(dir string) (all []string) {
	r.must(fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		all = append(all, path)
		return err
	}))
	return all
}
