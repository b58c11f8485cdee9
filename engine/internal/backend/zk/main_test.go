package zk_test

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	zkclient "github.com/go-zookeeper/zk"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/backend/embedded"
	"stormtui/engine/internal/backend/zk"
	"stormtui/engine/internal/kinds"
	"stormtui/engine/internal/scheduler"
	"stormtui/engine/internal/target"
	"stormtui/internal/peertest"
)

// One server serves the package, and each test has a root of its own.
var (
	started *peertest.ZooKeeper
	server  = sync.OnceValues(func() (z *peertest.ZooKeeper, err error) {
		started, err = peertest.StartZooKeeper()
		return started, err
	})
)

func TestMain(m *testing.M) {
	if part := os.Getenv(partVariable); part != "" {
		play(part)
		return
	}
	home, err := os.MkdirTemp("", "shared-test-")
	if err != nil {
		panic(err)
	}
	os.Setenv("STORMTUI_CONFIG_DIR", home)
	os.Setenv("STORMTUI_STATE_DIR", home)
	// The tests mostly wait for sessions to expire, so more can run than there are cores.
	_ = flag.Set("test.parallel", "6")
	code := m.Run()
	if started != nil {
		started.Close()
	}
	os.RemoveAll(home)
	os.Exit(code)
}

// user is someone's way into a cluster. It can be handed to another process.
type user struct {
	Target      target.Target
	Options     zk.Options
	Supervisors string
	// Home holds the folder of each user.
	Home     string
	stdout   *output
	registry *component.Registry
	// blind is set for one who asks for no metrics.
	blind bool
}

// newCluster is patient, so that a busy machine is not taken for a fault.
func newCluster(t testing.TB) user {
	z, err := server()
	peertest.Check(t, err)
	return clusterOn(t, z.Address)
}

func clusterOn(t testing.TB, hosts ...string) user {
	u := user{Target: target.Target{Kind: cluster.ZooKeeper, Hosts: hosts, Root: "/" + rand.Text()}, Home: t.TempDir()}
	u.Target.SessionTimeout, u.Options.Patience = time.Minute, 30*time.Second
	return u.named("teacher")
}

func (u user) named(name string) user {
	u.Target.Owner, u.Options.KeyDir = name, filepath.Join(u.Home, name)
	return u
}

// mortal returns u with a session that a test can wait out.
func (u user) mortal() user {
	u.Target.SessionTimeout = 3 * time.Second
	return u
}

func (u user) proxied(t *testing.T) (user, *peertest.Proxy) {
	proxy, err := peertest.StartProxy(u.Target.Hosts[0])
	must(t, err)
	t.Cleanup(proxy.Close)
	u.Target.Hosts = []string{proxy.Address}
	return u, proxy
}

func (u user) open() (*zk.Cluster, error) {
	all, err := kinds.New(u.registry)
	if err != nil {
		return nil, err
	}
	machines, err := scheduler.ParseMachines(u.Supervisors)
	if err != nil {
		return nil, err
	}
	config := embedded.Config{Kinds: all, Machines: machines, Seed: 1, LocalDir: filepath.Join(u.Home, rand.Text())}
	if u.stdout != nil {
		config.Stdout = u.stdout
	}
	return zk.Connect(context.Background(), u.Target, config, u.Options)
}

func (u user) connect(t testing.TB) *zk.Cluster {
	t.Helper()
	c, err := u.open()
	must(t, err)
	t.Cleanup(func() { abandon(c) })
	if !u.blind {
		c.Watch(t.Context(), "")
	}
	return c
}

// abandon closes without waiting for a drain.
func abandon(c *zk.Cluster) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	_ = c.Close(ctx)
}

func (u user) host(t testing.TB) *zk.Cluster {
	t.Helper()
	c := u.connect(t)
	must(t, c.Host(t.Context()))
	return c
}

// ticker is a topology that runs for ever and touches nothing.
func ticker(name string, workers int) string {
	return fmt.Sprintf(`{name: %s, conf: {topology.workers: %d},
spouts: [{id: numbers, kind: generate, with: {rate: 20, fields: {n: sequence}}}],
bolts: [{id: sink, parallelism: 2, inputs: [{from: numbers}]}]}`, name, workers)
}

func request(text string) (cluster.Request, error) {
	e, err := app.New(app.Settings{})
	if err != nil {
		return cluster.Request{}, err
	}
	return e.Request(e.Parse(filepath.Join(os.TempDir(), "topology.yaml"), []byte(text)), nil)
}

func prepare(t testing.TB, c cluster.Cluster, text string) cluster.Submission {
	t.Helper()
	req, err := request(text)
	must(t, err)
	return c.Submit(req)
}

func submit(t testing.TB, c cluster.Cluster, text string) cluster.Progress {
	t.Helper()
	p := cluster.Finish(t.Context(), prepare(t, c, text))
	if p.Err != nil {
		t.Fatal(p.Err)
	}
	return p
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantRefusal(t *testing.T, err error, kind cluster.ErrorKind, words ...string) {
	t.Helper()
	e, _ := errors.AsType[*cluster.Error](err)
	if e == nil || e.Kind != kind || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(e.Message, w) }) {
		t.Fatalf("got %v, want %s with %q", e, kind, words)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

func awaitTopology(t testing.TB, c cluster.Cluster, name, what string, holds func(*cluster.Topology) bool) (found *cluster.Topology) {
	t.Helper()
	eventually(t, name+" "+what, func() bool {
		found = c.Snapshot().Topology(name)
		return found != nil && holds(found)
	})
	return found
}

func acked(top *cluster.Topology) int64 {
	if top.Metrics == nil || top.Metrics.Component("numbers") == nil {
		return 0
	}
	return top.Metrics.Component("numbers").Acked
}

// awaitRunning waits for workers that started after a time, and for tuples to flow.
func awaitRunning(t testing.TB, c cluster.Cluster, name string, since time.Time) *cluster.Topology {
	t.Helper()
	return awaitTopology(t, c, name, "to run", func(top *cluster.Topology) bool {
		return acked(top) > 0 && top.Metrics.At.After(since) && !slices.ContainsFunc(top.Workers, func(w cluster.WorkerState) bool {
			return w.Phase != cluster.WorkerRunning || w.Started.Before(since)
		})
	})
}

// traces returns the nodes that bear a topology's name.
func traces(c *zk.Cluster, name string) (paths []string) {
	for _, op := range c.Store().Tree().DeleteOps("/") {
		if strings.Contains(op.Path+"-", "/"+name+"-") {
			paths = append(paths, op.Path)
		}
	}
	return paths
}

type quiet struct{}

func (quiet) Printf(string, ...any) {}

// plain is a client with none of our layers.
func plain(t testing.TB, u user) *zkclient.Conn {
	conn, _, err := zkclient.Connect(u.Target.Hosts, time.Minute, zkclient.WithLogger(quiet{}))
	must(t, err)
	t.Cleanup(conn.Close)
	return conn
}

// walk visits the nodes from path down, parents first.
func walk(t *testing.T, conn *zkclient.Conn, path string, visit func(path string, data []byte, stat *zkclient.Stat)) {
	t.Helper()
	data, stat, err := conn.Get(path)
	must(t, err)
	visit(path, data, stat)
	names, _, err := conn.Children(path)
	must(t, err)
	for _, name := range slices.Sorted(slices.Values(names)) {
		walk(t, conn, path+"/"+name, visit)
	}
}

// output is a host's stdout.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) lines() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	lines := strings.Split(o.text.String(), "\n")
	return lines[:len(lines)-1]
}
