package check_test

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"stormtui/engine/document"
	"stormtui/engine/internal/check"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/scheduler"
	"stormtui/engine/topology"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "1000")
}

func pick[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "") }

func drawConf(t *rapid.T, set *rules.Set) (conf topology.Map) {
	keys := set.ConfKeys()
	for range pick(t, 0, 0, 1, 3) {
		conf = conf.With(keys[rapid.IntRange(0, 29).Draw(t, "key")].Name, pick(t,
			topology.Int(2), topology.Int(1), topology.Int(90000), topology.Int(0), topology.Int(-1), topology.Int(1<<40), topology.Value{},
			topology.Bool(true), topology.Bool(false), topology.String("3"), topology.Float(0.5), topology.Strings("node1"),
			topology.Object(topology.Map{{Key: "b", Value: topology.Int(0)}})))
	}
	return conf
}

func drawTopology(t *rapid.T, set *rules.Set) *topology.Topology {
	written := &topology.Topology{Name: "t", Conf: drawConf(t, set)}
	for i, id := range []string{"a", "b", "c", "d"}[:pick(t, 3, 2, 4, 1, 0)] {
		c := topology.Component{
			ID: pick(t, id, id, id, id, id, "a", "", "__system"), Kind: pick(t, "model", "model", "model", "java", "count"),
			Parallelism: pick(t, 1, 2, 3, 1, 2, 0), Conf: drawConf(t, set), Stateful: pick(t, false, false, true),
			Outputs: []topology.Stream{{ID: "default", Fields: pick(t, []string{"k"}, []string{"k", "v"}, nil, []string{"k", "k"})}},
		}
		for range min(i, pick(t, 1, 2, 0)) {
			c.Inputs = append(c.Inputs, topology.Input{
				From: pick(t, "a", "a", "b", "c", "__system", "ghost"), Stream: pick(t, "default", "default", "default", "__tick", "side"),
				Grouping: pick(t, topology.Shuffle, topology.Fields, topology.Global, topology.Direct, topology.LocalFirst),
				Fields:   pick(t, nil, []string{"k"}, []string{"v", "v"}),
			})
		}
		list := pick(t, &written.Bolts, &written.Bolts, &written.Bolts, &written.StateSpouts)
		if i == 0 {
			list = pick(t, &written.Spouts, &written.Spouts, &written.Bolts)
		}
		*list = append(*list, c)
	}
	return written
}

// What the checker passes, the builder, the rules and the scheduler must take,
// and they must make the tasks that it foretold.
func TestNoErrorMeansItCanBeSubmitted(t *testing.T) {
	passed := 0
	rapid.Check(t, func(t *rapid.T) {
		set := pick(t, rules.All()...)
		in := input(set.Name, drawTopology(t, set))
		r := check.Run(in)
		if slices.ContainsFunc(r.Problems, func(p document.Problem) bool { return p.Severity == topology.Error }) {
			return
		}
		built, err := r.Topology.Build()
		if refusal := check.Refusal(in); err != nil || refusal != nil {
			t.Fatal(err, refusal)
		}
		n := set.Normalize(built, in.Layers)
		system, _ := set.SystemTopology(n.Topology, n.Conf, false)
		plan, _, err := set.MakeTasks(system, n.Conf)
		if err != nil || len(plan.Tasks) != r.Tasks || len(plan.Executors) != r.Executors {
			t.Fatalf("foretold %d tasks in %d executors; got %d in %d, %v", r.Tasks, r.Executors, len(plan.Tasks), len(plan.Executors), err)
		}
		own, _ := scheduler.For(scheduler.Default, set)
		if _, err := own.Assign(scheduler.Input{Rules: set, System: system, Conf: n.Conf,
			Executors: scheduler.ExecutorsOf(plan.Executors), Machines: scheduler.MachinesOf(smallCluster.Supervisors)}); err != nil {
			t.Fatal(err)
		}
		passed++
	})
	if passed < 25 {
		t.Errorf("only %d topologies were free of errors", passed)
	}
}
