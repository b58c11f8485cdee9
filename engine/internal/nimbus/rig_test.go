package nimbus

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/clock"
	"stormtui/engine/internal/conf"
	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/internal/kinds"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/store"
	"stormtui/engine/internal/stormdist"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var ctx = context.Background()

// rig is a store in virtual time, with two supervisors that run nothing.
type rig struct {
	testing.TB
	loop  *clock.Loop
	store *store.Memory
	// local is the local directory of every process, and home holds resources.
	local, home string
}

func newRig(t testing.TB, slots int) *rig {
	loop := clock.NewVirtual(time.Unix(1_800_000_000, 0).UTC())
	t.Cleanup(loop.Close)
	r := &rig{TB: t, loop: loop, store: store.NewMemory(loop), local: t.TempDir(), home: t.TempDir()}
	r.must(records.Init(r.store))
	for _, host := range []string{"a", "b"} {
		sup := records.Supervisor{Host: host}
		for i := range slots / 2 {
			sup.Ports = append(sup.Ports, 6900+i)
		}
		r.must(r.store.Multi(records.Create(records.Supervisors.Path(host), sup)))
	}
	r.must(os.Mkdir(filepath.Join(r.home, "res"), 0o700))
	r.must(os.WriteFile(filepath.Join(r.home, "res", "words.txt"), []byte("storm\n"), 0o600))
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// process returns the Nimbus of a user's process, which reaches the store through st.
func (r *rig) process(user string, st store.Store) *Nimbus {
	disk, err := stormdist.Open(r.local)
	r.must(err)
	catalog, err := kinds.New(nil)
	r.must(err)
	return New(Config{
		Loop: r.loop, Store: st, Reader: records.NewReader(st), Disk: disk, Kinds: catalog, User: user, Shared: true,
		Event: func(cluster.EventKind, string, string) {}, Changed: func() {},
	})
}

const pair = `
name: %s
resources: res
conf: {topology.workers: 2, db.password: hunter2}
spouts: [{id: in, outputs: {default: [x]}}]
bolts: [{id: out, parallelism: %d, inputs: [{from: in}]}]
`

func (r *rig) request(name string) cluster.Request { return r.parse(fmt.Sprintf(pair, name, 2)) }

func (r *rig) parse(text string) cluster.Request {
	t := topofile.Parse("t.yaml", []byte(text)).Topology()
	set, err := rules.For(t.Rules)
	r.must(err)
	layers, _ := conf.Collect(conf.Sources{Rules: set, Topology: t, Dir: r.home})
	return cluster.Request{Topology: t, Rules: set.Name, Layers: layers, Dir: r.home}
}

func (r *rig) submit(n *Nimbus, name string) cluster.Progress {
	r.Helper()
	p := cluster.Finish(ctx, n.Submit(r.request(name)))
	if p.Err != nil {
		r.Fatal(p.Err)
	}
	return p
}

// hold runs a submission up to and including step.
func (r *rig) hold(n *Nimbus, name, step string) cluster.Submission {
	r.Helper()
	s := n.Submit(r.request(name))
	for {
		p := s.Step(ctx)
		if p.Err != nil {
			r.Fatal(p.Err)
		}
		if p.Steps[p.Next-1].Name == step {
			return s
		}
	}
}

// contents returns every node but the counter, and everything on disk.
func (r *rig) contents() map[string]string {
	all := map[string]string{}
	var walk func(string, *store.Tree)
	walk = func(path string, t *store.Tree) {
		all[path] = string(t.Data)
		for _, child := range t.Children {
			walk(store.Join(path, child.Name), child)
		}
	}
	walk("/", r.store.Tree())
	delete(all, records.CounterPath)
	r.must(fs.WalkDir(os.DirFS(r.local), ".", func(path string, d fs.DirEntry, err error) error {
		all[path] = "on disk"
		return err
	}))
	return all
}

func (r *rig) wantContents(want map[string]string) {
	r.Helper()
	if diff := cmp.Diff(want, r.contents()); diff != "" {
		r.Errorf("the store or the disk differs (-want +got):\n%s", diff)
	}
}

func (r *rig) wantKind(err error, kind cluster.ErrorKind) {
	r.Helper()
	if refused, _ := errors.AsType[*cluster.Error](err); refused == nil || refused.Kind != kind {
		r.Fatalf("got %v, want %s", err, kind)
	}
}

// lead runs n's Master, as a host does.
func (r *rig) lead(n *Nimbus) {
	m := n.Lead(n.Store)
	follow := func() { m.Follow(n.Reader.View()) }
	r.Cleanup(n.Store.Watch("/", follow))
	r.loop.Call(follow)
}
