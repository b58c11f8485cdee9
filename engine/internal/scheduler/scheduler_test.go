package scheduler

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func conf(text string) (m topology.Map) {
	if err := m.UnmarshalJSON([]byte(text)); err != nil {
		panic(err)
	}
	return m
}

func wordCount(lines, split, count int) *topology.Topology {
	b := topology.NewBuilder("wc")
	b.SetSpout("lines", "model").Parallelism(lines)
	b.SetBolt("split", "model").Parallelism(split).ShuffleGrouping("lines")
	b.SetBolt("count", "model").Parallelism(count).ShuffleGrouping("split")
	return must(b.CreateTopology())
}

// hosts returns node1, node2 and so on, with that many free slots each.
func hosts(slots ...int) []Machine {
	supervisors := make([]Machine, len(slots))
	for i, n := range slots {
		s := &supervisors[i]
		s.Host = fmt.Sprint("node", i+1)
		for port := range n {
			s.Ports = append(s.Ports, 6900+port)
		}
		s.Free = s.Ports
	}
	return supervisors
}

// submission is an Input with the normalised topology, which a rebalance needs.
type submission struct {
	Input
	topology *topology.Topology
	plan     cluster.Plan
}

// assign runs the rule set's own scheduler.
func assign(in Input) (Result, error) { return must(For(Default, in.Rules)).Assign(in) }

func submit(set string, t *topology.Topology, submitted topology.Map, supervisors []Machine) submission {
	s := must(rules.For(set))
	n := s.Normalize(t, topology.Layers{{Conf: submitted}})
	system, _ := s.SystemTopology(n.Topology, n.Conf, false)
	plan, _, err := s.MakeTasks(system, n.Conf)
	return submission{Input{Rules: s, System: system, Conf: n.Conf, Executors: ExecutorsOf(must(plan, err).Executors), Machines: supervisors}, n.Topology, plan}
}

// running returns s as the next assignment sees it, once workers hold their slots.
func (s submission) running(workers []Worker, occasion Type) submission {
	s.Type, s.Old, s.Machines = occasion, workers, slices.Clone(s.Machines)
	for i := range s.Machines {
		sup := &s.Machines[i]
		sup.Free = slices.DeleteFunc(slices.Clone(sup.Free), func(port int) bool {
			return slices.ContainsFunc(workers, func(w Worker) bool { return w.Slot == Slot{Host: sup.Host, Port: port} })
		})
	}
	return s
}

func (s submission) rebalanced(workers []Worker, change cluster.Rebalance) submission {
	s = s.running(workers, Rebalance)
	r := must(s.Rules.Rebalance(s.topology, s.Conf, s.plan, change, false))
	s.System, s.Conf, s.Executors = r.System, r.Conf, ExecutorsOf(r.Plan.Executors)
	s.plan, s.topology = r.Plan, r.Topology
	return s
}

func tasksOf(in Input) (tasks []cluster.Task) {
	for _, e := range in.Executors {
		role := topology.Spout
		if slices.ContainsFunc(in.System.Bolts, func(c topology.Component) bool { return c.ID == e.Component }) {
			role = topology.Bolt
		}
		for id := e.First; id <= e.Last; id++ {
			tasks = append(tasks, cluster.Task{ID: id, Component: e.Component, Type: role})
		}
	}
	return tasks
}

func show(workers []Worker) string {
	var lines []string
	for _, w := range workers {
		lines = append(lines, fmt.Sprint(w.Slot, w.Tasks()))
	}
	return strings.Join(lines, " ")
}

func expect(t *testing.T, in Input, want string, warnings ...string) Result {
	t.Helper()
	r, err := assign(in)
	if err != nil {
		t.Fatal(err)
	}
	if got := show(r.Workers); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if !slices.EqualFunc(r.Warnings, warnings, strings.Contains) {
		t.Errorf("warnings %q, want %q", r.Warnings, warnings)
	}
	return r
}

func expectRefusal(t *testing.T, in Input, want string) {
	t.Helper()
	if _, err := assign(in); err == nil || cluster.AsError(err, "").Kind != cluster.TopologyAssign || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want TopologyAssign with %q", err, want)
	}
}

func pin(host string, port int, shares string) topology.Value {
	return topology.String(fmt.Sprintf(`{"hostName": %q, "port": "%d", "componentToNum": %q}`, host, port, shares))
}

// Under jstorm these tasks are: 1 the acker, 2 the master, 3-4 count, 5-8 split, 9 lines.
func twoWorkers(more string, supervisors ...int) submission {
	return submit(rules.JStorm, wordCount(1, 4, 2), conf(`{"topology.workers": 2}`).Merge(conf(more)), hosts(supervisors...))
}

const baseline = "node1:6900 [2 3 5 7 9] node2:6900 [1 4 6 8]"

func TestReasons(t *testing.T) {
	why := expect(t, twoWorkers(`{}`, 4, 4).Input, baseline).Explainer
	var order []int
	for _, p := range why.Order() {
		order = append(order, p.Executor.First)
	}
	if want := []int{3, 4, 5, 6, 7, 8, 9, 1, 2}; !slices.Equal(order, want) {
		t.Errorf("order %v, want %v", order, want)
	}
	p, _ := why.Why(6)
	last := p.Rounds[len(p.Rounds)-1]
	want := []cluster.Candidate{{Slot: cluster.Slot{Host: "node1", Port: 6900}, Score: 1}, {Slot: p.Slot, Kept: true}}
	if p.Reason != "fewest split tasks on the worker" || last.Criterion != p.Reason || !slices.Equal(last.Candidates, want) {
		t.Errorf("got %+v", p)
	}
	for _, task := range []int{0, 10} {
		if _, ok := why.Why(task); ok {
			t.Errorf("task %d was explained", task)
		}
	}
}

func TestPinnedWorkers(t *testing.T) {
	pinning := func(supervisors []int, pins ...topology.Value) Input {
		in := twoWorkers(`{}`, supervisors...).Input
		in.Conf = in.Conf.With(rules.PinnedWorkers, topology.List(pins...))
		return in
	}
	expect(t, pinning([]int{4, 4}, pin("NODE2", 6902, `{"split": 9, "ghost": 1}`)), "node1:6900 [1 2 3 9] node2:6902 [4 5 6 7 8]", `"ghost"`)
	// The original divides by zero when pinned workers take the last free port.
	expect(t, pinning([]int{1, 1}, pin("node2", 0, `{"split": 1}`), pin("node1", 7000, `{"split": 1}`)),
		"node1:6900 [2 3 6 7 9] node2:6900 [1 4 5 8]", "node1:7000, which is not free")
	expect(t, pinning([]int{4, 4}, pin("elsewhere", 0, `{"count": 1}`)), baseline, "is not in the cluster")
	one := pin("node2", 0, `{"split": 1}`)
	expect(t, pinning([]int{4, 4}, one, one, one), baseline, "is ignored")
	expectRefusal(t, pinning([]int{4, 4}, topology.String("{")), "entry 1")

	alone := pinning([]int{4, 4}, one, one, one)
	alone.Conf = alone.Conf.With(rules.MasterAlone, topology.Bool(true))
	expectRefusal(t, alone, "topology master")
}

func TestIsolation(t *testing.T) {
	expect(t, twoWorkers(`{"isolation.scheduler.machines": ["Node2", "node9"]}`, 4, 4).Input, "node2:6900 [2 3 5 7 9] node2:6901 [1 4 6 8]", `"node9"`)
	expect(t, twoWorkers(`{"isolation.scheduler.machines": ["node9"]}`, 4, 4).Input, baseline, `"node9"`)
	expectRefusal(t, twoWorkers(`{"isolation.scheduler.machines": ["node2"]}`, 4, 1).Input, "2 needed, and 1 free on the hosts")
}

func TestOldAssignment(t *testing.T) {
	backup := must(assign(twoWorkers(`{}`, 0, 0, 1, 1).Input)).Workers
	again := twoWorkers(`{"use.old.assignment": true}`, 4, 4, 2, 2)
	again.Old = backup
	expect(t, again.Input, "node3:6900 [2 3 5 7 9] node4:6900 [1 4 6 8]")

	// The original would book the port twice.
	again.Machines[2].Free, again.Machines[3].Free = []int{6901}, nil
	expect(t, again.Input, "node1:6900 [1 4 6 8] node3:6901 [2 3 5 7 9]")

	// And it would trust ids that now mean other components.
	changed := submit(rules.JStorm, wordCount(1, 2, 4), again.Conf, hosts(4, 4, 2, 2))
	changed.Old = backup
	expect(t, changed.Input, baseline)
}

func TestMonitorMovesOnlyTheDeadWorker(t *testing.T) {
	s := twoWorkers(`{}`, 2, 1, 3)
	s = s.running(expect(t, s.Input, "node1:6900 [2 3 5 7 9] node3:6900 [1 4 6 8]").Workers, Monitor)
	expect(t, s.Input, show(s.Old))
	s.Dead = []int{4}
	expect(t, s.Input, "node1:6900 [2 3 5 7 9] node3:6901 [1 4 6 8]")
	s.Machines = s.Machines[1:2] // node1 is lost too, but its tasks still beat
	expect(t, s.Input, "node1:6900 [2 3 5 7 9] node2:6900 [1 4 6 8]")
	s.Machines[0].Free = nil
	expectRefusal(t, s.Input, "1 needed, and 0 free")
}

func TestRebalance(t *testing.T) {
	s := twoWorkers(`{}`, 2, 2)
	old := expect(t, s.Input, baseline).Workers
	expect(t, s.rebalanced(old, cluster.Rebalance{}).Input, baseline)
	expect(t, s.rebalanced(old, cluster.Rebalance{Workers: new(1)}).Input, "node1:6900 [1 2 3 4 5 6 7 8 9]")
	expect(t, s.rebalanced(old, cluster.Rebalance{Parallelism: map[string]int{"count": 4, "split": 3}}).Input,
		"node1:6900 [2 3 5 7 9] node2:6900 [1 4 6 10 11]")
	// The original leaves the new workers unused.
	expect(t, s.rebalanced(old, cluster.Rebalance{Workers: new(4)}).Input,
		"node1:6900 [2 3 5] node1:6901 [7 9] node2:6900 [1 6] node2:6901 [4 8]")

	lost := s.rebalanced(old, cluster.Rebalance{Workers: new(3)})
	lost.Machines, lost.Unstopped = lost.Machines[:1], old[1].Tasks()
	expect(t, lost.Input, "node1:6900 [2 3 5] node1:6901 [7 9] node2:6900 [1 4 6 8]")
}

func TestLocal(t *testing.T) {
	in := twoWorkers(`{}`, 2).Input
	local := *in.Rules
	local.Scheduler = Local
	in.Rules = &local
	expect(t, in, "node1:6900 [1 2 3 4 5 6 7 8 9]")
	in.Machines = hosts(2, 2)
	expectRefusal(t, in, "exactly one supervisor")
}

func TestEven(t *testing.T) {
	// 1-3 are ackers, 4-5 count, 6 lines, 7-10 split.
	s := submit(rules.Storm, wordCount(1, 4, 2), conf(`{"topology.workers": 3}`), hosts(1, 3))
	old := expect(t, s.Input, "node1:6900 [2 5 8] node2:6900 [1 4 7 10] node2:6901 [3 6 9]").Workers
	expect(t, s.rebalanced(old, cluster.Rebalance{Workers: new(2)}).Input, "node1:6900 [2 4 6 8 10] node2:6900 [1 3 5 7 9]")

	dead := s.running(old, Monitor)
	dead.Dead = []int{5}
	expect(t, dead.Input, "node2:6900 [1 4 7 10] node2:6901 [3 6 9] node2:6902 [2 5 8]")
	dead.Machines[1].Free = nil
	expect(t, dead.Input, "node2:6900 [1 2 4 7 8 10] node2:6901 [3 5 6 9]", "slots for only 2")

	s.Machines = hosts(0)
	expect(t, s.Input, "", "no slot is free")
	s.Machines, s.Type = hosts(1), Monitor
	expect(t, s.Input, "node1:6900 [1 2 3 4 5 6 7 8 9 10]", "slots for only 1")
}

func BenchmarkAssign(b *testing.B) {
	for _, size := range [][3]int{{10_000, 500, 10}, {50_000, 2_000, 10}, {50_000, 2_000, 1_000}} {
		tasks, workers, components := size[0], size[1], size[2]
		builder := topology.NewBuilder("chain")
		builder.SetSpout("c0", "model").Parallelism(tasks / components)
		for i := 1; i < components; i++ {
			builder.SetBolt(fmt.Sprint("c", i), "model").Parallelism(tasks / components).ShuffleGrouping(fmt.Sprint("c", i-1))
		}
		submitted := topology.Map{{Key: rules.Workers, Value: topology.Int(int64(workers))}}
		in := submit(rules.JStorm, must(builder.CreateTopology()), submitted, hosts(slices.Repeat([]int{8}, workers/4)...)).Input
		b.Run(fmt.Sprintf("tasks=%d/workers=%d/components=%d", tasks, workers, components), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(assign(in))
			}
		})
	}
}
