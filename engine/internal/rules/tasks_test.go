package rules

import (
	"fmt"
	"strings"
	"testing"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
)

func wordCount() *topology.Topology {
	b := topology.NewBuilder("wc")
	b.SetSpout("lines", "model").Declare("line")
	b.SetBolt("Split", "model").Parallelism(2).Declare("word").ShuffleGrouping("lines")
	b.SetBolt("count", "model").Parallelism(2).FieldsGrouping("Split", "word")
	t, _ := b.CreateTopology()
	return t
}

func normalize(s *Set, t *topology.Topology, submitted string) Normalized {
	return s.Normalize(t, topology.Layers{{Name: topology.LayerDefaults, Conf: s.Defaults()}, {Name: topology.LayerSubmit, Conf: conf(submitted)}})
}

func submit(t *testing.T, s *Set, built *topology.Topology, submitted string) (Normalized, cluster.Plan) {
	t.Helper()
	n := normalize(s, built, submitted)
	system, _ := s.SystemTopology(n.Topology, n.Conf, false)
	plan, _, err := s.MakeTasks(system, n.Conf)
	if err != nil {
		t.Fatal(err)
	}
	for stage, counted := range map[string]Totals{"built": s.Count(built, conf(submitted), false), "system": s.Count(system, n.Conf, false)} {
		if counted.Tasks != len(plan.Tasks) || counted.Executors != len(plan.Executors) {
			t.Errorf("the %s topology counts as %+v, and makes %s", stage, counted, layout(plan))
		}
	}
	return n, plan
}

// layout writes a plan as each component and its executors.
func layout(p cluster.Plan) string {
	var b strings.Builder
	for i, e := range p.Executors {
		if i == 0 || p.Executors[i-1].Component != e.Component {
			fmt.Fprintf(&b, " %s", e.Component)
		}
		fmt.Fprintf(&b, ":%s", span(e.First, e.Last))
	}
	return strings.TrimSpace(b.String())
}

func TestNumbering(t *testing.T) {
	for _, c := range []struct{ rules, conf, split, want string }{
		{JStorm, `{}`, `{"topology.tasks": 5}`, "Split:1:2 __acker:3 __topology_master:4 count:5:6 lines:7"},
		{JStorm, `{"topology.acker.executors": "0", "topology.bolt.parallelism": {"count": "3", "lines": 9}}`, `{}`, "Split:1:2 __topology_master:3 count:4:5:6 lines:7"},
		{JStorm, `{"topology.acker.executors": 3, "topology.max.task.parallelism": 1}`, `{"topology.max.task.parallelism": 2}`, "Split:1 __acker:2 __topology_master:3 count:4 lines:5"},
		{Storm, `{"topology.workers": 2}`, `{"topology.tasks": 5}`, "Split:1-3:4-5 __acker:6:7 count:8:9 lines:10"},
		{Storm, `{"topology.tasks": 3}`, `{"topology.tasks": 1}`, "Split:1 __acker:2 count:3-4:5 lines:6-8"},
		{Storm, `{"topology.acker.executors": 2, "topology.max.task.parallelism": 1}`, `{"topology.max.task.parallelism": 2}`, "Split:1:2 __acker:3:4 count:5 lines:6"},
		{
			Storm, `{"topology.eventlogger.executors": null, "topology.metrics.consumer.register": [{"class": "a.B"}, {"class": "a.B", "parallelism.hint": 2}]}`, `{}`,
			"Split:1:2 __acker:3 __eventlogger:4 __metrics_a.B:5 __metrics_a.B#2:6:7 count:8:9 lines:10",
		},
	} {
		s, _ := For(c.rules)
		built := wordCount()
		built.Bolts[0].Conf = conf(c.split)
		if _, plan := submit(t, s, built, c.conf); layout(plan) != c.want {
			t.Errorf("%s, %s:\n got %s\nwant %s", c.rules, c.conf, layout(plan), c.want)
		}
	}
}

func TestStormOrdersIDsByUTF16(t *testing.T) {
	built := &topology.Topology{Spouts: []topology.Component{{ID: "\uff21", Parallelism: 1}, {ID: "😀", Parallelism: 1}}}
	if _, plan := submit(t, stormSet(), built, `{}`); layout(plan) != "__acker:1 😀:2 \uff21:3" {
		t.Error(layout(plan))
	}
}

func TestCheckpointSpoutKeepsOneTask(t *testing.T) {
	written := wordCount()
	written.Bolts[1].Stateful = true
	built, _ := written.Build()
	_, plan := submit(t, stormSet(), built, `{"topology.tasks": 2}`)
	if got := layout(plan); !strings.HasPrefix(got, "$checkpointspout:1 Split") {
		t.Error(got)
	}
	if n := stormSet().Count(written, conf(`{"topology.tasks": 2}`), false); n.Tasks != len(plan.Tasks) {
		t.Errorf("before Build it counts as %d tasks, not %d", n.Tasks, len(plan.Tasks))
	}
}

func TestNoTasksAndTooMany(t *testing.T) {
	s, huge := jstormSet(), wordCount()
	huge.Bolts[0].Parallelism = 1 << 30
	for want, n := range map[string]Normalized{"no tasks": normalize(s, wordCount(), `{"topology.max.task.parallelism": 0}`), "the limit is": normalize(s, huge, `{}`)} {
		system, _ := s.SystemTopology(n.Topology, n.Conf, false)
		if _, _, err := s.MakeTasks(system, n.Conf); err == nil || !strings.HasPrefix(err.Error(), "InvalidTopology") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestNormalize(t *testing.T) {
	built := wordCount()
	built.Bolts[0].Conf = conf(`{"topology.kryo.decorators": ["b", "a"], "topology.max.task.parallelism": 4}`)
	n := normalize(jstormSet(), built,
		`{"topology.kryo.register": ["x.A", {"x.B": "x.BSerializer"}], "topology.kryo.decorators": ["a"], "topology.bolt.parallelism": {"Split": 9}}`)
	want := conf(`{"topology.kryo.register": {"x.A": null, "x.B": "x.BSerializer"}, "topology.kryo.decorators": ["a", "b"],
		"topology.bolt.parallelism": {"Split": 9}, "storm.cluster.mode": "distributed", "topology.metric.sample.rate": 0.05,
		"topology.max.task.parallelism": null, "topology.acker.executors": 1}`)
	if !n.Conf.Equal(want) || len(n.Changes) != 6 {
		t.Errorf("stored %s, with %d changes", topology.Object(n.Conf), len(n.Changes))
	}
	if split := n.Topology.Bolts[0]; split.Parallelism != 4 || split.Conf.Get(Tasks).String() != "4" || built.Bolts[0].Parallelism != 2 {
		t.Errorf("Split became %+v", split)
	}
	if got, want := n.Facts[1].Text, "hint 2, replaced by 9 from topology.bolt.parallelism, but its own topology.max.task.parallelism is 4: 4 tasks"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestEveryInputOfASystemTopologyExists(t *testing.T) {
	for _, s := range All() {
		system, _ := s.SystemTopology(wordCount(), conf(`{"topology.eventlogger.executors": 1, "topology.metrics.consumer.register": [{"class": "a.B"}]}`), false)
		for _, c := range system.Components() {
			for _, in := range c.Inputs {
				source, _ := system.Component(in.From)
				if _, ok := source.Output(in.Stream); !ok {
					t.Errorf("%s: %s reads %s of %s", s.Name, c.ID, in.Stream, in.From)
				}
			}
		}
	}
}

func TestRebalanceRenumbersUnderJStorm(t *testing.T) {
	s := jstormSet()
	n, plan := submit(t, s, wordCount(), `{"topology.max.task.parallelism": 4}`)
	r, err := s.Rebalance(n.Topology, n.Conf, plan, cluster.Rebalance{Workers: new(3), Ackers: new(0), Parallelism: map[string]int{"Split": 1, "lines": 9}}, false)
	if want := "Split:1 __topology_master:4 count:5:6 lines:7:8:9:10"; err != nil || layout(r.Plan) != want || len(r.Warnings) != 1 || s.Int(r.Conf, Workers) != 3 {
		t.Fatalf("got %s, %q, %v; want %s", layout(r.Plan), r.Warnings, err, want)
	}
	r, err = s.Rebalance(r.Topology, r.Conf, r.Plan, cluster.Rebalance{Parallelism: map[string]int{"Split": 2, "lines": 2, Acker: 1}}, false)
	if want := "Split:1 __topology_master:4 count:5:6 lines:7:8 Split:11 __acker:12"; err != nil || layout(r.Plan) != want {
		t.Errorf("got %s, %v; want %s", layout(r.Plan), err, want)
	}
}

func TestRebalanceKeepsTasksUnderStorm(t *testing.T) {
	s := stormSet()
	n, plan := submit(t, s, wordCount(), `{"topology.tasks": 3, "topology.workers": 2}`)
	r, err := s.Rebalance(n.Topology, n.Conf, plan, cluster.Rebalance{Workers: new(4), Ackers: new(1), Parallelism: map[string]int{"Split": 8, "count": 1}}, false)
	if want := "Split:1:2:3 __acker:4-5 count:6-8 lines:9-11"; err != nil || layout(r.Plan) != want || len(r.Warnings) != 1 || r.Topology.Bolts[0].Parallelism != 3 {
		t.Errorf("got %s, %q, %v; want %s", layout(r.Plan), r.Warnings, err, want)
	}
}

func TestRebalanceRefuses(t *testing.T) {
	for _, s := range All() {
		n, plan := submit(t, s, wordCount(), `{}`)
		for want, change := range map[string]cluster.Rebalance{
			"workers must be":       {Workers: new(0)},
			"__acker must be":       {Ackers: new(-1)},
			"count must be":         {Parallelism: map[string]int{"count": 0}},
			`did you mean "count"?`: {Parallelism: map[string]int{"cuont": 1}},
		} {
			if _, err := s.Rebalance(n.Topology, n.Conf, plan, change, false); err == nil || !strings.HasPrefix(err.Error(), "InvalidParameter") || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %s", s.Name, err, want)
			}
		}
	}
}
