package control_test

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/tui"
	"stormtui/tui/internal/control"
	"stormtui/tui/internal/tuitest"
	"stormtui/tui/internal/ui"
)

func TestMain(m *testing.M) { tuitest.Main(m) }

const demo = `name: demo
delivery: at-least-once
spouts: [{id: source, outputs: {default: [n]}}]
bolts: [{id: work, inputs: [{from: source}]}]
`

// remote is an embedded cluster that passes for another kind, and is no Lab.
type remote struct {
	cluster.Cluster
	kind   cluster.Kind
	user   atomic.Value
	stale  atomic.Value
	host   atomic.Value
	forced atomic.Bool
}

func (r *remote) Snapshot() *cluster.Snapshot {
	snap := *r.Cluster.Snapshot()
	snap.Kind, snap.Address = r.kind, string(r.kind)+"://double"
	snap.Host, _ = r.host.Load().(cluster.Host)
	snap.Stale, _ = r.stale.Load().(string)
	if user, ok := r.user.Load().(string); ok {
		snap.User = user
	}
	return &snap
}

func (r *remote) Kill(ctx context.Context, t cluster.Target, wait *time.Duration) error {
	r.forced.Store(t.Force)
	return r.Cluster.Kill(ctx, t, wait)
}

// hostable is a remote whose supervisors the workbench can offer to run.
type hostable struct{ *remote }

func (h hostable) Host(context.Context) error {
	h.host.Store(cluster.Host{Name: "here", Self: true})
	return nil
}

// connect opens demo, and picks r as the cluster.
func connect(t *testing.T, r *remote) *tuitest.Driver {
	t.Helper()
	t.Parallel()
	e, err := app.New(app.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	dial := func(ctx context.Context, target string) (cluster.Cluster, error) {
		local, err := e.Connect(ctx, app.Local)
		if err != nil || target == app.Local {
			return local, err
		}
		if r.Cluster = local; r.kind == cluster.ZooKeeper {
			return hostable{r}, nil
		}
		return r, nil
	}
	d := tuitest.Start(t, tuitest.Config{Options: tui.Options{File: "demo.yaml", Dial: dial}, Files: map[string]string{"demo.yaml": demo}})
	return d.Press("C").Pick(string(r.kind) + "://double")
}

func hosted(t *testing.T) (*tuitest.Driver, *remote) {
	t.Helper()
	r := &remote{kind: cluster.ZooKeeper}
	r.host.Store(cluster.Host{Name: "elsewhere"})
	return connect(t, r).Press("s").See("Everyone on this cluster").Press("y").See("✓ start").Press("3").See("● active"), r
}

func TestAStormClusterIsReadOnlyUntilUnlockedAndThenAsksForNames(t *testing.T) {
	r := &remote{kind: cluster.Storm}
	d := connect(t, r).Press("3").See("read-only").Press("s").See("until you unlock it")
	d.Press("W").See("Unlock this Storm cluster?").Press("y", "s").See("Submit demo to storm://double?")
	d.Pick("dem").See("Type demo").Press("esc")
	if n := len(r.Snapshot().Topologies); n != 0 {
		t.Fatalf("%d topologies, though the name was wrong", n)
	}
	d.Press("s").Pick("demo").See("✓ start").Press("3", "W").See("Read-only again")
	for _, key := range []string{"A", "B", "X"} {
		d.Press("j").Gone("until you unlock it").Press(key).See("until you unlock it")
	}
	d.Press("W", "y", "A").See("Deactivate demo on storm://double?").Pick("demo").See("○ inactive")
	d.Press("X", "y").See("Type demo").Pick("demo").See("Nothing runs here yet")
}

func TestStormsFiguresGoByWindow(t *testing.T) {
	d := connect(t, &remote{kind: cluster.Storm}).Press("W", "y", "s").Pick("demo").See("✓ start").Press("3").See("F figures")
	d.Press("F").See("demo: the last 10m", "transferred", "process").Press("3").See("demo: the last 1d")
}

func TestWhatWasJustSubmittedToStormIsNoMistakeOfTheDraft(t *testing.T) {
	r := &remote{kind: cluster.Storm}
	r.user.Store("")
	d := connect(t, r).Press("W", "y", "s").Pick("demo").See("✓ start").Press("1").See("●", "ready to submit")
	d.Press("+").See("≠", "ready to submit")
}

func TestAClusterWithoutAHostOffersToHostOnce(t *testing.T) {
	d := connect(t, &remote{kind: cluster.ZooKeeper}).See("Host this cluster?")
	d.Press("n", "3").See("has no host, so nothing runs").Press("s", "n").Gone("Host this cluster?")
	d.Press("M").See("Host this cluster?").Press("y").See("host: here (this workbench)").Gone("has no host")
}

func TestAnothersTopologyTakesItsNameAndIsForced(t *testing.T) {
	d, r := hosted(t)
	d.Press("A").See("○ inactive") // one's own takes a key
	r.user.Store("somebody-else")
	d.Run(control.TakeSnapshot()).Press("X", "y").See("It belongs to", "Type demo").Pick("demo").See("Nothing runs here yet")
	if !r.forced.Load() {
		t.Error("the kill was not forced")
	}
}

func TestStaleDataIsMarkedOnEveryScreenUntilTheClusterIsBack(t *testing.T) {
	d, r := hosted(t)
	r.stale.Store("ZooKeeper is frozen")
	d.Run(control.TakeSnapshot())
	for _, screen := range []string{"3", "4", "5"} {
		d.Press(screen).See("Stale, and trying again: ZooKeeper is frozen", "demo")
	}
	r.stale.Store("")
	d.Run(control.TakeSnapshot()).Gone("tale")
}

func TestFaultsAndSamplesAreRefusedWhereAnotherProcessHosts(t *testing.T) {
	d, _ := hosted(t)
	d.Press("!").See("Faults: only on a cluster that this process hosts")
	d.Press("4", "t").See("Trace: only on a cluster that this process hosts")
}

func TestNoKeyOfBuildChangesAClusterOnAnotherScreen(t *testing.T) {
	e, err := app.New(app.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	groups, err := tui.Actions(e)
	if err != nil {
		t.Fatal(err)
	}
	taken := []string{"h", "j", "k", "l", "g", "G", "H", "J", "K", "L"}
	changes := map[string][]string{}
	for _, label := range []string{
		"submit", "step through", "replace", "next step", "run the rest", "cancel", "run again", "activate", "deactivate", "rebalance", "kill", "faults", "host this cluster",
	} {
		changes[label] = nil
	}
	for _, g := range groups {
		for _, a := range g.Actions {
			if _, ok := changes[a.Label]; g.Title == ui.BuildScreen {
				taken = append(taken, a.Keys...)
			} else if ok {
				changes[a.Label] = a.Keys
			}
		}
	}
	for label, keys := range changes {
		if len(keys) == 0 || slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(taken, key) }) {
			t.Errorf("%s has the keys %q; Build has %q", label, keys, taken)
		}
	}
}

func TestASubmitToStormOffersAtLeastOnce(t *testing.T) {
	d := connect(t, &remote{kind: cluster.Storm}).Press("E", "W", "y", "s")
	d.See("Submit with at-least-once delivery?").Press("y").See("Submit demo to storm://double?")
	if !strings.Contains(d.Draft(), "delivery: at-least-once") {
		t.Errorf("the draft is:\n%s", d.Draft())
	}
}
