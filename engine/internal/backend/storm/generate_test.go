//go:build !race

package storm_test

import (
	"fmt"
	"math/rand/v2"

	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// ids sort differently by UTF-16 units, by code points and without case, and on
// both sides of the system components.
var ids = []string{"Split", "a", "B", "_x", "count", "lines", "z9", "z10", "é", "～", "😀", "a b", "a.b", "$y", "Z", "0"}

type generator struct{ *rand.Rand }

func pick[T any](g generator, among ...T) T { return among[g.IntN(len(among))] }

func (g generator) sometimes(conf topology.Map, key string, values ...int64) topology.Map {
	if g.IntN(4) > 0 {
		return conf
	}
	return conf.With(key, topology.Int(pick(g, values...)))
}

func (g generator) valid(name string) *topology.Topology {
	t := &topology.Topology{Name: name, Rules: rules.Storm, Conf: topology.Map{{Key: rules.Workers, Value: topology.Int(pick[int64](g, 1, 2, 3, 4, 7))}}}
	t.Conf = g.sometimes(t.Conf, rules.Ackers, 0, 1, 3)
	t.Conf = g.sometimes(t.Conf, rules.EventLoggers, 0, 1, 2)
	t.Conf = g.sometimes(t.Conf, rules.MaxParallelism, 1, 2, 4)
	t.Conf = g.sometimes(t.Conf, rules.MaxPending, 1, 500)
	if g.IntN(3) == 0 {
		t.Conf = g.sometimes(t.Conf, rules.Tasks, 1, 3, 6)
	}
	order, spouts := g.Perm(len(ids)), 1+g.IntN(2)
	var all []topology.Component
	for i := range spouts + 1 + g.IntN(5) {
		c := topology.Component{ID: ids[order[i]], Kind: "model", Parallelism: 1 + g.IntN(5), Outputs: []topology.Stream{
			{ID: topology.DefaultStream, Fields: []string{"key", "value"}}, {ID: "side", Fields: []string{"other"}},
		}}
		c.Conf = g.sometimes(g.sometimes(nil, rules.Tasks, 1, 2, 5, 8), rules.MaxParallelism, 1, 3, 9)
		for _, from := range g.Perm(i) {
			if i >= spouts && (len(c.Inputs) == 0 || g.IntN(3) == 0) {
				c.Inputs = append(c.Inputs, g.input(all[from]))
			}
		}
		all = append(all, c)
	}
	t.Spouts, t.Bolts = all[:spouts:spouts], all[spouts:]
	return t
}

func (g generator) input(from topology.Component) topology.Input {
	stream := pick(g, from.Outputs...)
	in := topology.Input{From: from.ID, Stream: stream.ID, Grouping: pick(g,
		topology.Shuffle, topology.Fields, topology.All, topology.Global, topology.None, topology.LocalOrShuffle, topology.PartialKey)}
	if in.Grouping.Keyed() {
		in.Fields = stream.Fields[:1]
	}
	return in
}

// twist is a change to a valid topology that may or may not break it.
type twist struct {
	name  string
	apply func(*topology.Topology)
	// extra is the code of an error that we report though Nimbus accepts the
	// topology. docs/storm.md lists them all.
	extra string
}

func withConf(key string, v topology.Value) twist {
	return twist{name: fmt.Sprintf("%s: %s", key, v.AppendJSON(nil)), apply: func(t *topology.Topology) { t.Conf = t.Conf.With(key, v) }}
}

func withBoltConf(key string, v topology.Value) twist {
	return twist{name: fmt.Sprintf("a bolt's %s: %s", key, v), apply: func(t *topology.Topology) { t.Bolts[0].Conf = t.Bolts[0].Conf.With(key, v) }}
}

func withName(suffix string) twist {
	return twist{name: fmt.Sprintf("a name with %q", suffix), apply: func(t *topology.Topology) { t.Name += suffix }}
}

func withInput(name string, in topology.Input) twist {
	return twist{name: name, apply: func(t *topology.Topology) {
		added := in
		if added.From == "" {
			added.From = t.Spouts[0].ID
		}
		t.Bolts = append(t.Bolts, topology.Component{ID: "added", Kind: "model", Parallelism: 1, Inputs: []topology.Input{added}})
	}}
}

func (w twist) stricter(code string) twist {
	w.extra = code
	return w
}

var twists = []twist{
	withName(".x"), withName("/x"), withName(":x"), withName(`\x`), withName(" x"), withName("_x"), withName("é"), withName("+"), withName("$"),
	withConf(rules.Workers, topology.Int(0)), withConf(rules.Workers, topology.String("2")), withConf(rules.Workers, topology.Float(2)),
	withConf(rules.Workers, topology.Int(1<<33)), withConf(rules.Workers, topology.Int(40)), withConf(rules.Workers, topology.Value{}),
	withConf(rules.Ackers, topology.Int(-1)), withConf(rules.Ackers, topology.Value{}), withConf(rules.EventLoggers, topology.Value{}),
	withConf(rules.MessageTimeout, topology.Value{}), withConf(rules.MessageTimeout, topology.Int(0)),
	withConf(rules.MaxPending, topology.Int(0)), withConf(rules.MaxPending, topology.Value{}),
	withConf(rules.MaxParallelism, topology.Int(0)), withConf(rules.Tasks, topology.Int(-1)),
	withConf(rules.Debug, topology.String("true")), withConf(rules.TickFreq, topology.String("5")),
	withConf("topology.stats.sample.rate", topology.Int(0)), withConf("topology.worker.childopts", topology.Int(1)),
	withConf(rules.Environment, topology.Strings("A=1")), withConf("topology.wrokers", topology.String("any")),
	withConf(rules.OnHeap, topology.Int(769)), withConf(rules.OnHeap, topology.Int(768)),
	withConf(rules.MaxHeap, topology.Int(100)).stricter("heap-exceeded"),
	withConf(rules.MetricsConsumers, topology.List(topology.Object(topology.Map{
		{Key: "class", Value: topology.String("org.apache.storm.metric.LoggingMetricsConsumer")}, {Key: "parallelism.hint", Value: topology.Int(2)},
	}))),
	withConf(rules.ProducerBatch, topology.Int(30000)).stricter("batch-exceeds-buffer"),
	withBoltConf(rules.OnHeap, topology.Int(900)), withBoltConf(rules.OffHeap, topology.Int(800)), withBoltConf(rules.OffHeap, topology.Int(600)),
	withBoltConf(rules.OffHeap, topology.Int(700)).stricter("heap-exceeded"),
	withBoltConf(rules.Debug, topology.String("yes")),
	withBoltConf(rules.WindowLengthMs, topology.Int(60_000)).stricter("window-exceeds-timeout"),
	withInput("an unknown source", topology.Input{From: "nowhere", Stream: "default", Grouping: topology.Shuffle}),
	withInput("an unknown stream", topology.Input{Stream: "nothing", Grouping: topology.Shuffle}),
	withInput("an unknown field", topology.Input{Stream: "default", Grouping: topology.Fields, Fields: []string{"kye"}}),
	withInput("another stream's field", topology.Input{Stream: "default", Grouping: topology.Fields, Fields: []string{"other"}}).stricter("unknown-field"),
	withInput("an unknown partial key", topology.Input{Stream: "default", Grouping: topology.PartialKey, Fields: []string{"kye"}}).stricter("unknown-field"),
	withInput("direct on a plain stream", topology.Input{Stream: "default", Grouping: topology.Direct}),
	withInput("the system's ticks", topology.Input{From: rules.System, Stream: rules.TickStream, Grouping: topology.All}),
	{name: "a reserved id", apply: func(t *topology.Topology) { t.Bolts[len(t.Bolts)-1].ID = "__mine" }},
	{name: "a reserved stream", apply: func(t *topology.Topology) {
		t.Spouts[0].Outputs = append(t.Spouts[0].Outputs, topology.Stream{ID: "__mine", Fields: []string{"x"}})
	}},
	{name: "a spout's id on a bolt", apply: func(t *topology.Topology) { t.Bolts[len(t.Bolts)-1].ID = t.Spouts[0].ID }},
	{name: "a spout with inputs", apply: func(t *topology.Topology) { t.Spouts[0].Inputs = t.Bolts[0].Inputs }},
	{name: "a loop", apply: func(t *topology.Topology) {
		t.Bolts[0].Inputs = append(t.Bolts[0].Inputs, topology.Input{From: t.Bolts[len(t.Bolts)-1].ID, Stream: "side", Grouping: topology.Shuffle})
	}},
	{name: "a bolt without inputs", apply: func(t *topology.Topology) { t.Bolts[0].Inputs = nil }},
	{name: "no bolts", apply: func(t *topology.Topology) { t.Bolts = nil }},
	{name: "tasks without executors", apply: func(t *topology.Topology) {
		t.Bolts[0].Parallelism, t.Bolts[0].Conf = 0, topology.Map{{Key: rules.Tasks, Value: topology.Int(2)}}
	}},
	{name: "a parallelism of 0", extra: "parallelism-invalid", apply: func(t *topology.Topology) {
		t.Conf, t.Bolts[0].Parallelism, t.Bolts[0].Conf = t.Conf.Without(rules.Tasks), 0, nil
	}},
	{name: "no spouts", extra: "no-spout", apply: func(t *topology.Topology) { t.Spouts, t.Bolts = nil, append(t.Bolts, t.Spouts...) }},
	{name: "a repeated field", extra: "duplicate-field", apply: func(t *topology.Topology) {
		t.Spouts[0].Outputs[0].Fields = []string{"key", "key"}
	}},
}
