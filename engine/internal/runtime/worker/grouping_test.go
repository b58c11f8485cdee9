package worker

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/topology"
)

func executedByTask(m *cluster.Metrics, id string) (executed []int64) {
	for _, task := range m.Component(id).Tasks {
		executed = append(executed, task.Executed)
	}
	return executed
}

// ends sends every tuple to the first task and the last.
type ends struct{ tasks []int }

func (g *ends) Prepare(_ []string, tasks []int) error {
	g.tasks = []int{tasks[0], tasks[len(tasks)-1]}
	return nil
}

func (g *ends) ChooseTasks(dst []int, _ []topology.Value) ([]int, error) {
	return append(dst, g.tasks...), nil
}

func TestHowEachGroupingSpreads(t *testing.T) {
	s := setup{virtual: true, groupings: map[string]func() component.Grouping{"ends": func() component.Grouping { return &ends{} }}}
	for grouping, want := range map[string]string{
		"shuffle":             "[300 300 300 300]",
		"local_or_shuffle":    "[300 300 300 300]",
		"local_first":         "[300 300 300 300]",
		"fields, fields: [n]": "[300 300 300 300]",
		"all":                 "[1200 1200 1200 1200]",
		"global":              "[1200 0 0 0]",
		"custom, name: ends":  "[1200 0 0 1200]",
	} {
		m := s.start(t, numbers("count: 1200")+"\nbolts: [{id: out, parallelism: 4, inputs: [{from: src, grouping: %s}]}]", grouping).finished()
		equal(t, grouping, fmt.Sprint(executedByTask(m, "out")), want)
		equal(t, grouping+" acked", m.Component("src").Acked, 1200)
	}
	m := s.start(t, numbers("count: 1200")+"\nbolts: [{id: out, parallelism: 4, inputs: [{from: src, grouping: none}]}]").finished()
	executed := executedByTask(m, "out")
	within(t, "least at random", slices.Min(executed), 240, 299)
}

// The indexes are those that Storm's and JStorm's own code gives for seven tasks.
func TestKeysGoWhereTheOriginalsSendThem(t *testing.T) {
	for _, c := range []struct {
		rules, grouping, key string
		want                 []int
		working              string
	}{
		{"storm", "fields", "topology", []int{6}, "floorMod(-951467378, 7) = 6"},
		{"jstorm", "fields", "topology", []int{1}, "abs(-951467378 rem 7) = 1"},
		{"storm", "fields", "拓扑", []int{3}, "= 809469"},
		{"storm", "partial_key", "topology", []int{3, 0}, "indexes 3 and 0"},
	} {
		var out sink
		r := setup{virtual: true, bolts: boltKinds{"sink": out.kind()}}.start(t, `
rules: %s
spouts: [{id: src, kind: generate, with: {count: 10, fields: {k: {choice: [%s]}}}}]
bolts: [{id: out, kind: sink, parallelism: 7, inputs: [{from: src, grouping: %s, fields: [k]}]}]`, c.rules, c.key, c.grouping)
		tasks := r.finished().Component("out").Tasks
		var route cluster.KeyRoute
		r.do(func() {
			route = must(r.rt.Route(cluster.Edge{From: "src", Stream: "default", To: "out"}, []topology.Value{topology.String(c.key)}))
		})
		contains(t, route.Working, c.working)
		for i, index := range c.want {
			equal(t, c.working, tasks[index].Executed, int64(10/len(c.want)))
			equal(t, "route", route.Tasks[i], tasks[index].Task)
		}
	}
}

// moveLast puts the last task of a bolt in the worker of the spout.
func (r *rig) moveLast(bolt string) {
	var plan cluster.Plan
	plan.Tasks, plan.Executors = r.plan.Tasks, r.plan.Executors
	plan = r.place(plan)
	at := func(id string) *cluster.Worker {
		return &plan.Workers[slices.IndexFunc(plan.Workers, func(w cluster.Worker) bool { return w.Slot == slotOf(id) })]
	}
	from, to := at(bolt), at("src")
	last := len(from.Executors) - 1
	from.Executors, to.Executors = from.Executors[:last], append(to.Executors, from.Executors[last])
	r.plan = plan
	r.do(func() {
		r.rt.SetPlan(r.rt.layout.Load().topology, r.stored.Conf, plan)
		r.startAll()
	})
}

func TestLocalGroupingsLeaveTheWorkerOnlyAsEachSays(t *testing.T) {
	for _, c := range []struct {
		rules, grouping, cost string
		leaves                bool
	}{
		{"jstorm", "shuffle", "0s", true},
		{"storm", "shuffle", "0s", false},
		{"storm", "shuffle", "20ms", true},
		{"jstorm", "local_or_shuffle", "20ms", false},
		{"storm", "local_or_shuffle", "20ms", false},
		{"jstorm", "local_first", "0s", false},
		{"jstorm", "local_first", "20ms", true},
	} {
		r := setup{virtual: true, apart: true}.start(t, numbers("rate: 100")+`
rules: %s
conf: {topology.executor.receive.buffer.size: 64}
bolts: [{id: out, parallelism: 3, with: {cost: %s}, inputs: [{from: src, grouping: %s}]}]`, c.rules, c.cost, c.grouping)
		r.moveLast("out")
		r.loop.Advance(10 * time.Second)
		executed := executedByTask(r.metrics(), "out")
		equal(t, fmt.Sprint(c, executed), executed[0] > 0, c.leaves)
		within(t, "local tuples", executed[2], 100, 1001)
	}
}

func TestLoadAwareShuffleSparesASlowTask(t *testing.T) {
	s := setup{virtual: true, bolts: boltKinds{"uneven": executing(func(b *funcBolt, in *component.Tuple) error {
		if b.ctx.TaskIndex() == 0 {
			b.ctx.Work(100 * time.Millisecond)
		}
		b.out.Ack(in)
		return nil
	})}}
	for disabled, want := range map[bool][2]int64{false: {5000, 6001}, true: {0, 2000}} {
		r := s.start(t, numbers("rate: 100")+`
rules: storm
conf: {topology.executor.receive.buffer.size: 256, topology.acker.executors: 0, topology.disable.loadaware.messaging: %t}
bolts: [{id: out, kind: uneven, parallelism: 2, inputs: [{from: src}]}]`, disabled)
		r.loop.Advance(time.Minute)
		within(t, fmt.Sprint("emitted, disabled ", disabled), r.metrics().Component("src").Emitted, want[0], want[1])
	}
}

func TestNamedAndDirectStreams(t *testing.T) {
	inBothTimes(t, func(t *testing.T, s setup) {
		s.bolts = boltKinds{"router": executing(func(b *funcBolt, in *component.Tuple) error {
			anchors, second := []*component.Tuple{in}, b.ctx.Tasks("picked")[1]
			got := slices.Clone(b.out.EmitTo(component.Route{Stream: "pick", Task: second}, anchors, in.Values...))
			got = append(got, b.out.EmitTo(component.Route{Stream: "pick", Task: b.ctx.TaskID()}, anchors, in.Values...)...)
			got = append(got, b.out.EmitTo(component.Route{Stream: "side"}, anchors, in.Values[0], in.Values[0])...)
			if want := append([]int{second}, b.ctx.Tasks("aside")...); !slices.Equal(got, want) {
				return fmt.Errorf("emitted to %v, want %v", got, want)
			}
			b.out.Ack(in)
			return nil
		})}
		m := s.start(t, numbers("count: 20")+`
bolts:
  - {id: router, kind: router, outputs: {side: [a, b], pick: {fields: [n], direct: true}}, inputs: [{from: src}]}
  - {id: picked, parallelism: 3, inputs: [{from: router, stream: pick, grouping: direct}]}
  - {id: aside, parallelism: 2, inputs: [{from: router, stream: side, grouping: all}]}`).finished()
		equal(t, "direct", fmt.Sprint(executedByTask(m, "picked")), "[0 20 0]")
		equal(t, "named", m.Component("aside").Executed, 40)
	})
}

func TestMistakesInEmitsAreNamed(t *testing.T) {
	one := topology.Int(1)
	for _, c := range []struct {
		grouping, want string
		mistake        func(*funcBolt, *component.Tuple)
	}{
		{"shuffle", `emitted 2 values on stream "default", which declares 1: [n]`, func(b *funcBolt, in *component.Tuple) {
			b.out.Emit(in, one)
			b.out.Emit(in, one, one)
		}},
		{"shuffle", `stream "other", which wrong does not declare`, func(b *funcBolt, _ *component.Tuple) {
			b.out.EmitTo(component.Route{Stream: "other"}, nil, one)
		}},
		{"direct", "without naming a task", func(b *funcBolt, in *component.Tuple) { b.out.Emit(in, one) }},
		{"shuffle", "by shuffle grouping: make that input direct", func(b *funcBolt, _ *component.Tuple) {
			b.out.EmitTo(component.Route{Task: b.ctx.Tasks("out")[0]}, nil, one)
		}},
		{"fields, fields: [m]", `out groups on "m", but stream "default" of wrong has only: n`, nil},
		{"shuffle", "take a copy with Collector.Keep", func(b *funcBolt, in *component.Tuple) {
			b.ctx.After(time.Millisecond, func() { b.out.Ack(in) })
		}},
	} {
		s := setup{virtual: true, bolts: boltKinds{"wrong": executing(func(b *funcBolt, in *component.Tuple) error {
			c.mistake(b, in)
			return nil
		})}}
		got := s.start(t, numbers("count: 1")+`
bolts:
  - {id: wrong, kind: wrong, outputs: {default: [n]}, inputs: [{from: src}]}
  - {id: out, inputs: [{from: wrong, grouping: %s}]}`, c.grouping).firstError()
		contains(t, got.Message, c.want)
		equal(t, "component", got.Component, "wrong")
	}
}
