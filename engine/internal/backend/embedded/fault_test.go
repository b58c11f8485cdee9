package embedded

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/kinds"
	"stormtui/engine/topology"
)

// holder returns the slot of a worker that has a task of component, and none of the spout.
func holder(t *cluster.Topology, component string) cluster.Slot {
	has := func(w cluster.Worker, id string) bool {
		return slices.ContainsFunc(w.Executors, func(e cluster.Executor) bool { return e.Component == id })
	}
	at := slices.IndexFunc(t.Plan.Workers, func(w cluster.Worker) bool { return has(w, component) && !has(w, "in") })
	return t.Plan.Workers[at].Slot
}

// wantMoved checks that only the worker on lost has moved, and that all run.
func (r *rig) wantMoved(before, after *cluster.Topology, lost cluster.Slot) {
	r.Helper()
	for i, was := range before.Plan.Workers {
		at := slices.IndexFunc(after.Plan.Workers, func(w cluster.Worker) bool { return w.Slot == was.Slot })
		stayed := at >= 0 && slices.Equal(after.Plan.Workers[at].Executors, was.Executors) &&
			after.Workers[at].Started.Equal(before.Workers[i].Started)
		if stayed == (was.Slot == lost) {
			r.Errorf("the worker on %s stayed: %v", was.Slot, stayed)
		}
	}
	if !slices.Equal(after.Plan.Tasks, before.Plan.Tasks) || after.Trouble != "" || fmt.Sprint(phases(after)) != "[running running running]" {
		r.Errorf("afterwards: %v, %v, %q", after.Plan, phases(after), after.Trouble)
	}
}

func TestTheMonitorMovesOnlyWhatDied(t *testing.T) {
	faults := map[string]func(*rig, cluster.Slot) error{
		"worker":     func(r *rig, s cluster.Slot) error { return r.KillWorker(ctx, s) },
		"supervisor": func(r *rig, s cluster.Slot) error { return r.KillSupervisor(ctx, s.Host) },
		"resize":     func(r *rig, s cluster.Slot) error { return r.SetSupervisor(ctx, s.Host, 0) },
	}
	for name, fault := range faults {
		for _, set := range []string{"jstorm", "storm"} {
			t.Run(name+"/"+set, func(t *testing.T) {
				r := newRig(t, Config{Virtual: true})
				r.submit(steady + "rules: " + set)
				before := r.after(3 * time.Second)
				lost := holder(before, "out")
				r.must(fault(r, lost))
				if silent := r.after(4 * time.Second); !strings.Contains(silent.Trouble, lost.String()) || fmt.Sprint(silent.Plan) != fmt.Sprint(before.Plan) {
					t.Errorf("before the timeout: %q, %v", silent.Trouble, silent.Plan)
				}
				after := r.after(40 * time.Second)
				r.wantMoved(before, after, lost)
				r.wantStory("missed heartbeats from "+lost.String(), "monitor: no heartbeat", "reassigned", "started 1 worker", "replay:")
				if len(after.Errors) != 1 {
					t.Errorf("recorded %v", after.Errors)
				}
			})
		}
	}
}

func TestTasksWaitForASlotAndThenMove(t *testing.T) {
	r := newRig(t, Config{Virtual: true, Machines: machines("a=1,b=1,c=1")})
	r.submit(steady)
	before := r.after(time.Second)
	lost := holder(before, "out")
	r.must(r.KillSupervisor(ctx, lost.Host))
	if got := r.after(time.Minute).Trouble; !strings.Contains(got, "no slot is free") || strings.Count(r.story(), "cannot reassign yet") != 1 {
		t.Errorf("the trouble is %q after\n%s", got, r.story())
	}
	r.must(r.SetSupervisor(ctx, "d", 1))
	r.wantMoved(before, r.after(3*time.Second), lost)
}

func TestResourcesAreHeldUntilATopologyGoes(t *testing.T) {
	const heavy = "{name: NAME, rules: storm, spouts: [{id: in, conf: {topology.component.cpu.pcore.percent: 250}}]}"
	r := newRig(t, Config{Virtual: true, Scheduler: "resource-aware", Machines: machines("a=4,b=4:cpu=300")})
	usedCPU := func() [2]float64 { return [2]float64{r.now().Supervisors[0].Used.CPU, r.now().Supervisors[1].Used.CPU} }
	r.submit(strings.Replace(heavy, "NAME", "first", 1))
	r.submit(strings.Replace(heavy, "NAME", "second", 1))
	third := cluster.Finish(ctx, r.Submit(r.request(strings.Replace(heavy, "NAME", "third", 1))))
	if third.Err == nil || !strings.Contains(third.Err.Message, "only 180% of the cluster's 700% is free") {
		t.Errorf("a third topology got %v", third.Err)
	}
	_, err := r.PreviewRebalance(ctx, cluster.Target{Name: "first"}, cluster.Rebalance{})
	r.must(err)
	r.must(r.Kill(ctx, cluster.Target{Name: "first"}, new(time.Duration)))
	if got := usedCPU(); got != [2]float64{0, 260} {
		t.Errorf("after a kill the hosts have %v in use", got)
	}
}

func TestADeadWorkerComesBackInItsOwnSlot(t *testing.T) {
	for story, c := range map[string]struct{ supervisors, conf string }{
		"reassigned":           {"a=3", ""},
		"restarted its worker": {"", "supervisor.worker.timeout.secs: 2, "},
	} {
		r := newRig(t, Config{Virtual: true, Machines: machines(c.supervisors)})
		r.submit(strings.Replace(steady, "conf: {", "conf: {"+c.conf, 1))
		before := r.after(time.Second)
		r.must(r.KillWorker(ctx, holder(before, "out")))
		if got := r.after(15 * time.Second); len(got.Plan.Workers) != 3 || holder(got, "out") != holder(before, "out") || got.Trouble != "" {
			t.Errorf("%s: %v, %q", story, got.Plan, got.Trouble)
		}
		r.wantStory("killed the worker", story)
	}
}

func TestUnderStormRulesATopologyWaitsForItsFirstSlot(t *testing.T) {
	r := newRig(t, Config{Virtual: true, Machines: machines("none")})
	tasks := r.submit(steady + "rules: storm").Plan.Tasks
	if got := r.after(time.Minute); !strings.HasPrefix(got.Trouble, "active but no workers") || !slices.Equal(got.Plan.Tasks, tasks) {
		t.Errorf("%q with tasks %v", got.Trouble, got.Plan.Tasks)
	}
	r.must(r.SetSupervisor(ctx, "a", 2))
	if got := r.after(5 * time.Second); len(got.Plan.Workers) != 2 || emitted(got) == 0 {
		t.Errorf("runs on %v", got.Plan.Workers)
	}
}

// fragile panics on each of the first few tuples that any of its tasks gets.
type fragile struct {
	left *int
	out  *component.Collector
}

func (f *fragile) Prepare(_ component.Context, out *component.Collector) error {
	f.out = out
	return nil
}

func (f *fragile) Execute(t *component.Tuple) error {
	*f.left--
	if *f.left >= 0 {
		panic("cracked")
	}
	f.out.Ack(t)
	return nil
}

func (f *fragile) Cleanup() error { return nil }

func TestACrashingWorkerIsRestartedWithBackOff(t *testing.T) {
	left := 3
	registry := &component.Registry{Kinds: map[string]component.Kind{
		"fragile": {NewBolt: func() component.Bolt { return &fragile{left: &left} }},
	}}
	catalog, err := kinds.New(registry)
	if err != nil {
		t.Fatal(err)
	}
	r := newRig(t, Config{Virtual: true, Kinds: catalog})
	r.submit(`
name: w
conf: {topology.workers: 4, topology.message.timeout.secs: 5}
spouts: [{id: in, with: {rate: 10, count: 50}, outputs: {default: [x]}}]
bolts: [{id: out, kind: fragile, inputs: [{from: in}]}]
`)
	got := r.until("finished", finished)
	r.wantStory("restarts in 250ms", "restarts in 500ms", "restarts in 1s")
	if acked := got.Metrics.Component("in").Acked; acked != 50 || got.Metrics.Restarts != 3 {
		t.Errorf("%d acked after %d restarts", acked, got.Metrics.Restarts)
	}
	if len(got.Errors) == 0 || got.Errors[0].Component != "out" || !strings.Contains(got.Errors[0].Message, "cracked") {
		t.Errorf("recorded %v", got.Errors)
	}
}

func TestDisturbAndReset(t *testing.T) {
	r := newRig(t, Config{Virtual: true})
	nodes := paths(r.now().Store)
	r.submit(steady)
	r.wantKind(r.Disturb(ctx, "w", "out", cluster.Fault{Fail: 2}), cluster.InvalidParameter)
	r.wantKind(r.Disturb(ctx, "w", "nobody", cluster.Fault{Fail: 1}), cluster.InvalidParameter)
	r.wantKind(r.Disturb(ctx, "x", "out", cluster.Fault{}), cluster.NotAlive)
	r.wantKind(r.KillWorker(ctx, cluster.Slot{Host: "node1", Port: 1}), cluster.InvalidParameter)
	r.wantKind(r.KillSupervisor(ctx, "node9"), cluster.InvalidParameter)
	r.wantKind(r.SetSupervisor(ctx, "a/b", 1), cluster.InvalidParameter)
	r.must(r.Disturb(ctx, "w", "out", cluster.Fault{Fail: 0.5, Slow: 20 * time.Millisecond}))
	if out := r.after(10 * time.Second).Metrics.Component("out"); out.Failed == 0 || out.Mean < 15*time.Millisecond {
		t.Errorf("the bolt failed %d at %s each", out.Failed, out.Mean)
	}
	r.must(r.KillSupervisor(ctx, "node1"))
	r.must(r.SetSupervisor(ctx, "extra", 9))
	r.must(r.Reset(ctx))
	s := r.now()
	if free, _ := s.Slots(); free != 12 || !slices.Equal(paths(s.Store), nodes) || len(paths(s.Disk)) != 2 || len(s.Events) != 1 {
		t.Errorf("after a reset: %d free, %v, %v, %v", free, paths(s.Store), paths(s.Disk), s.Events)
	}
}

func TestRouteNamesTheTaskThatGetsAKey(t *testing.T) {
	r := newRig(t, Config{Virtual: true})
	r.submit(strings.Replace(steady, "{from: in}", "{from: in, grouping: fields, fields: [x]}", 1))
	route, err := r.Route(ctx, "w", cluster.Edge{From: "in", Stream: "default", To: "out"}, []topology.Value{topology.String("storm")})
	// "storm" hashes to the first of four tasks.
	r.must(err)
	if !slices.Equal(route.Tasks, tasksOf(r.now().Topology("w").Plan, "out")[:1]) {
		t.Errorf("goes to %v", route.Tasks)
	}
}
