package embedded

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
)

func TestTheStatusMachine(t *testing.T) {
	const gone = cluster.Status("gone")
	events := map[string]func(*rig) error{
		"activate":   func(r *rig) error { return r.Activate(ctx, w) },
		"deactivate": func(r *rig) error { return r.Deactivate(ctx, w) },
		"kill":       func(r *rig) error { return r.Kill(ctx, w, nil) },
		"kill-now":   func(r *rig) error { return r.Kill(ctx, w, noWait) },
		"kill-slow":  func(r *rig) error { return r.Kill(ctx, w, new(time.Hour)) },
		"rebalance":  func(r *rig) error { return r.Rebalance(ctx, w, cluster.Rebalance{Workers: new(2)}) },
		"update": func(r *rig) error {
			return r.UpdateConf(ctx, w, topology.Map{{Key: "app.mode", Value: topology.Int(2)}})
		},
	}
	// The topology has status soon for the 10 s of its message timeout, and then later.
	for _, c := range []struct {
		events      string
		refused     bool
		soon, later cluster.Status
	}{
		{"activate", false, cluster.Active, cluster.Active},
		{"update", false, cluster.Active, cluster.Active},
		{"deactivate", false, cluster.Inactive, cluster.Inactive},
		{"deactivate update", false, cluster.Inactive, cluster.Inactive},
		{"deactivate activate", false, cluster.Active, cluster.Active},
		{"kill", false, cluster.Killed, gone},
		{"kill-now", false, gone, gone},
		{"deactivate kill", false, cluster.Killed, gone},
		{"kill kill-now", false, gone, gone},
		{"kill kill-slow", false, cluster.Killed, cluster.Killed},
		{"kill activate", true, cluster.Killed, gone},
		{"kill deactivate", true, cluster.Killed, gone},
		{"kill rebalance", true, cluster.Killed, gone},
		{"kill update", true, cluster.Killed, gone},
		{"kill-now kill", true, gone, gone},
		{"rebalance", false, cluster.Rebalancing, cluster.Active},
		{"rebalance rebalance", false, cluster.Rebalancing, cluster.Active},
		{"deactivate rebalance", false, cluster.Rebalancing, cluster.Inactive},
		{"deactivate rebalance rebalance", false, cluster.Rebalancing, cluster.Inactive},
		{"rebalance deactivate", false, cluster.Rebalancing, cluster.Inactive},
		{"rebalance kill", false, cluster.Killed, gone},
	} {
		for _, set := range []string{"jstorm", "storm"} {
			t.Run(set+"/"+c.events, func(t *testing.T) {
				r := newRig(t, Config{Virtual: true})
				r.submit(steady + "rules: " + set)
				var err error
				for event := range strings.FieldsSeq(c.events) {
					r.must(err)
					r.after(100 * time.Millisecond)
					err = events[event](r)
				}
				if c.refused {
					r.wantKind(err, cluster.NotAlive)
				} else {
					r.must(err)
				}
				for i, want := range []cluster.Status{c.soon, c.later} {
					before := r.after(time.Second)
					got := r.after([]time.Duration{8500 * time.Millisecond, time.Second}[i])
					switch {
					case got == nil && want == gone:
					case got == nil || got.Status != want:
						t.Fatalf("want %s at look %d of\n%s", want, i, r.story())
					case (emitted(got) > emitted(before)) != (want == cluster.Active):
						t.Errorf("while %s the spout went from %d to %d", want, emitted(before), emitted(got))
					}
				}
			})
		}
	}
}

func TestAnInactiveSubmissionStartsWorkersAndNoTuples(t *testing.T) {
	r := newRig(t, Config{Virtual: true})
	request := r.request(steady)
	request.Inactive = true
	cluster.Finish(ctx, r.Submit(request))
	got := r.after(time.Minute)
	if got.Status != cluster.Inactive || emitted(got) != 0 || fmt.Sprint(phases(got)) != "[running running running]" {
		t.Errorf("%s with %d emitted, and workers %v", got.Status, emitted(got), phases(got))
	}
}

func TestSpoutsWaitForTheirDelay(t *testing.T) {
	r := newRig(t, Config{Virtual: true})
	r.submit(strings.Replace(steady, "conf: {", "conf: {spout.delay.run: 5, ", 1))
	if early, late := emitted(r.after(4*time.Second)), emitted(r.after(2*time.Second)); early != 0 || late == 0 {
		t.Errorf("emitted %d before the delay ended, and %d after", early, late)
	}
}

func tasksOf(plan cluster.Plan, component string) (ids []int) {
	for _, task := range plan.Tasks {
		if task.Component == component {
			ids = append(ids, task.ID)
		}
	}
	return ids
}

func TestRebalanceDoesWhatItPreviews(t *testing.T) {
	r := newRig(t, Config{Virtual: true})
	r.submit(steady)
	for _, c := range []struct {
		to      cluster.Rebalance
		workers int
		out     string
		ackers  int
	}{
		{cluster.Rebalance{Workers: new(5), Ackers: new(2), Parallelism: map[string]int{"out": 6}}, 5, "[3 4 5 6", 2},
		{cluster.Rebalance{Workers: new(2), Parallelism: map[string]int{"out": 2}}, 2, "[3 4]", 2},
		{cluster.Rebalance{Ackers: new(0)}, 2, "[3 4]", 0},
		{cluster.Rebalance{Ackers: new(1)}, 2, "[3 4]", 1},
	} {
		before := r.after(time.Second)
		c.to.Wait = new(2 * time.Second)
		preview, err := r.PreviewRebalance(ctx, w, c.to)
		r.must(err)
		r.must(r.Rebalance(ctx, w, c.to))
		if waiting := r.after(time.Second); fmt.Sprint(waiting.Plan) != fmt.Sprint(preview.Before) || waiting.Until.IsZero() {
			t.Errorf("during the wait the plan is %v, until %v", waiting.Plan, waiting.Until)
		}
		got := r.after(5 * time.Second)
		if fmt.Sprint(got.Plan) != fmt.Sprint(preview.After) {
			t.Errorf("the plan is %v, and the preview was %v", got.Plan, preview.After)
		}
		free, total := r.now().Slots()
		if len(got.Plan.Workers) != c.workers || total-free != c.workers || len(tasksOf(got.Plan, "__acker")) != c.ackers ||
			!strings.HasPrefix(fmt.Sprint(tasksOf(got.Plan, "out")), c.out) {
			t.Errorf("asked for %+v, and got %v on %d slots", c, got.Plan, total-free)
		}
		if got.Status != cluster.Active || emitted(got) <= emitted(before) || got.Trouble != "" || got.Explainer == nil {
			t.Errorf("afterwards it is %s (%s), having emitted %d more", got.Status, got.Trouble, emitted(got)-emitted(before))
		}
	}
}

func TestUnderStormRulesARebalanceKeepsTheTasks(t *testing.T) {
	r := newRig(t, Config{Virtual: true})
	before := r.submit(steady + "rules: storm").Plan
	r.must(r.Rebalance(ctx, w, cluster.Rebalance{Wait: noWait, Parallelism: map[string]int{"out": 2}}))
	got := r.after(time.Second).Plan
	if !slices.Equal(got.Tasks, before.Tasks) || len(got.Executors) != len(before.Executors)-2 {
		t.Errorf("went from %v to %v", before, got)
	}
}

func TestARebalanceThatCannotBePlacedChangesNothing(t *testing.T) {
	r := newRig(t, Config{Virtual: true, Machines: machines("a=6")})
	before := r.submit(steady).Plan
	r.wantKind(r.Rebalance(ctx, w, cluster.Rebalance{Workers: new(7), Parallelism: map[string]int{"out": 9}}), cluster.TopologyAssign)
	r.wantKind(r.Rebalance(ctx, w, cluster.Rebalance{Parallelism: map[string]int{"uot": 2}}), cluster.InvalidParameter)

	r.must(r.Rebalance(ctx, w, cluster.Rebalance{Workers: new(6), Parallelism: map[string]int{"out": 9}}))
	r.submit(strings.Replace(steady, "name: w", "name: rival", 1)) // takes the slots during the wait
	if got := r.after(11 * time.Second); got.Status != cluster.Active || fmt.Sprint(got.Plan) != fmt.Sprint(before) {
		t.Errorf("it is %s with %v", got.Status, got.Plan)
	}
	r.wantStory("the rebalance failed and changed nothing")
}

func TestAConfUpdateReachesRunningTasks(t *testing.T) {
	r := newRig(t, Config{Virtual: true})
	r.submit(steady)
	before := r.after(time.Second)
	set := func(key string, v topology.Value) error {
		return r.UpdateConf(ctx, w, topology.Map{{Key: key, Value: v}})
	}
	r.wantKind(set("topology.workers", topology.Int(1)), cluster.InvalidParameter)
	r.wantKind(set("topology.max.spout.pending", topology.String("many")), cluster.InvalidParameter)
	r.wantKind(set("db.password", topology.String(topology.Masked)), cluster.InvalidParameter)
	r.must(set("topology.max.spout.pending", topology.Int(7)))
	r.must(set("db.password", topology.String("hunter2")))
	got := r.after(time.Second)
	if got.Metrics.Component("in").MaxPending != 7 || got.Conf.Get("db.password").String() != topology.Masked {
		t.Errorf("the cap is %d and the password %s", got.Metrics.Component("in").MaxPending, got.Conf.Get("db.password"))
	}
	if !got.Workers[0].Started.Equal(before.Workers[0].Started) {
		t.Error("a worker was restarted")
	}
}

func TestAThousandRoundsLeaveOnlyAFewBackups(t *testing.T) {
	local := t.TempDir()
	r := newRig(t, Config{LocalDir: local})
	r.write("res/words.txt", "storm")
	nodes := paths(r.now().Store)
	for round := range 1000 {
		name := fmt.Sprint("w", round/2) // each name twice, as when a draft is replaced
		r.submit(fmt.Sprintf("name: %s\nresources: res\nspouts: [{id: in, with: {count: 1}}]", name))
		r.must(r.Probe(ctx, name, cluster.Probe{})) // returns once the topology runs
		r.must(r.Kill(ctx, cluster.Target{Name: name}, noWait))
	}
	left := paths(r.now().Store)
	rest := slices.DeleteFunc(slices.Clone(left), func(path string) bool { return strings.HasPrefix(path, "/assignments_bak/") })
	if !slices.Equal(rest, nodes) || len(left)-len(rest) != 16 || !slices.Contains(left, "/assignments_bak/w499") {
		t.Errorf("the store holds %v", left)
	}
	r.must(r.Close(ctx))
	if got := fmt.Sprint(r.files(local)); got != "[. nimbus nimbus/inbox nimbus/stormdist supervisor supervisor/stormdist]" {
		t.Errorf("the disk holds %s", got)
	}
}
