// Package pull compares drafts with what runs on a cluster, and makes one
// from the other.
package pull

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/internal/kinds"
	"stormtui/engine/internal/kinds/model"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/scheduler"
	"stormtui/engine/topology"
)

// Pull returns the text of a topology file with the shape of t, whose models
// keep its measured pace. It names no file or program, so it runs anywhere.
func Pull(catalog *kinds.Catalog, t *cluster.Topology) []byte {
	pulled, replaced := standIn(catalog, t)
	for role, c := range pulled.Components() {
		if t.Metrics != nil && t.Metrics.Component(c.ID) != nil {
			c.With = c.With.Without("fanouts").Merge(pace(role, c, t))
		}
	}
	return append([]byte(heading(t, replaced)), topofile.Marshal(pulled)...)
}

// IsPulled reports whether a file's text came from pulling t.
func IsPulled(text []byte, t *cluster.Topology) bool {
	first, _, _ := bytes.Cut(text, []byte("\n"))
	return bytes.Contains(first, []byte(origin(t)))
}

func origin(t *cluster.Topology) string { return fmt.Sprintf("# Pulled from %q. ", t.ID) }

// standIn returns t with models in place of its kinds, and names those that it replaced.
func standIn(catalog *kinds.Catalog, t *cluster.Topology) (pulled *topology.Topology, replaced []string) {
	pulled = written(t.Graph)
	pulled.Name, pulled.Rules = t.Name, t.Rules
	pulled.ConfFiles, pulled.Resources, pulled.Hooks = nil, "", nil
	pulled.Conf = pulledConf(t, pulled.Conf)
	if t.FullConf != nil { // as all on Storm run
		pulled.Delivery = topology.AtLeastOnce
	}
	for role, c := range pulled.Components() {
		// A class that runs as a model outside Storm stays as it is.
		if plan := catalog.Plan(c, role); !plan.Model || plan.Storm.As != component.JavaClass {
			if !plan.Model {
				replaced = append(replaced, fmt.Sprintf("%q (%q)", c.ID, c.Kind))
				c.With = nil
			}
			c.Kind, c.UnknownOutputs = model.Name, false
		}
	}
	return pulled, replaced
}

// pulledConf adds to the submit map what conf files, -c or a rebalance changed.
func pulledConf(t *cluster.Topology, conf topology.Map) topology.Map {
	set, err := rules.For(t.Rules)
	if err != nil {
		return conf
	}
	for _, key := range []string{rules.Workers, rules.Ackers, rules.MaxPending, rules.MessageTimeout, rules.MaxParallelism} {
		now, ok := t.Conf.Lookup(key)
		if _, written := conf.Lookup(key); ok && (written || !now.Equal(set.Defaults().Get(key))) {
			conf = conf.With(key, now)
		}
	}
	if n := len(t.Plan.Workers); spreadEvenly(t) && n != set.Int(conf, rules.Workers) {
		conf = conf.With(rules.Workers, topology.Int(int64(n)))
	}
	return conf
}

func heading(t *cluster.Topology, replaced []string) string {
	text := origin(t)
	switch m := t.Metrics; {
	case m == nil:
		text += "Nothing was measured yet, so rates and costs are the defaults.\n"
	case m.Sampled:
		text += fmt.Sprintf("Rates and costs are Storm's sampled figures after %s.\n", m.Uptime.Round(time.Second))
	default:
		text += fmt.Sprintf("Rates and costs were measured over %s.\n", m.Uptime.Round(time.Second))
	}
	if t.Metrics != nil && t.Metrics.Sampled && len(replaced) > 0 {
		text += "# Storm times only the hand-off to a multilang bolt, so such a cost may be too low.\n"
	}
	if len(replaced) > 0 {
		text += "# Models stand in for " + strings.Join(replaced, ", ") + ".\n"
	}
	return text
}

// spreadEvenly reports whether a real Storm has given t the workers last asked
// for. It does not write a rebalance into the conf.
func spreadEvenly(t *cluster.Topology) bool {
	return t.Scheduler == scheduler.Even && len(t.Plan.Workers) > 0
}

// paceSettings are those that pace gives.
var paceSettings = []string{"rate", "cost", "fanout", "fanouts", "fail"}

// pace returns the model's settings that were measured.
func pace(role topology.Role, c *topology.Component, t *cluster.Topology) (with topology.Map) {
	n := t.Metrics.Component(c.ID).Counts
	emitted := emittedByStream(c, t)
	busiest := slices.Max(append(emitted, 0))
	if role != topology.Bolt { // a model spout emits each of its tuples on every stream
		if busiest > 0 && t.Metrics.Uptime > 0 {
			with = with.With("rate", rounded(busiest/t.Metrics.Uptime.Seconds()))
		}
		return with
	}
	for _, edge := range t.Metrics.Edges {
		if t.Metrics.Sampled && edge.To == c.ID && edge.Stream == topology.CheckpointStream {
			n.Executed -= edge.Transferred
		}
	}
	if n.Executed <= 0 {
		return nil
	}
	if n.Mean > 0 {
		cost, _ := rounded(float64(n.Mean)).AsFloat()
		with = with.With("cost", topology.String(strings.Replace(time.Duration(cost).String(), "µ", "u", 1)))
	}
	passed := float64(max(1, n.Executed-n.Failed))
	var others topology.Map
	for i, s := range c.Outputs {
		if fanout := rounded(emitted[i] / passed); !fanout.Equal(rounded(busiest / passed)) {
			others = others.With(s.ID, fanout)
		}
	}
	if len(c.Outputs) > 0 {
		with = with.With("fanout", rounded(busiest/passed))
	}
	if others != nil {
		with = with.With("fanouts", topology.Object(others))
	}
	if n.Failed > 0 {
		with = with.With("fail", rounded(min(1, float64(n.Failed)/float64(n.Executed))))
	}
	return with
}

// emittedByStream returns how many tuples c has emitted on each of its outputs.
// Where only the copies along each edge are counted, the streams that nobody
// reads share what is left of its total.
func emittedByStream(c *topology.Component, t *cluster.Topology) []float64 {
	m := t.Metrics.Component(c.ID)
	emitted := make([]float64, len(c.Outputs))
	left := float64(m.Emitted)
	var unread []int
	for i, s := range c.Outputs {
		read := true
		switch {
		case m.Streams != nil:
			emitted[i] = float64(m.Streams[s.ID])
		case len(c.Outputs) == 1:
			emitted[i] = left
		default:
			emitted[i], read = sentAlong(t, c.ID, s)
		}
		left -= emitted[i]
		if !read {
			unread = append(unread, i)
		}
	}
	for _, i := range unread {
		emitted[i] = max(left, 0) / float64(len(unread))
	}
	return emitted
}

// sentAlong works out a stream's tuples from the copies that its readers got.
func sentAlong(t *cluster.Topology, from string, stream topology.Stream) (tuples float64, read bool) {
	for _, edge := range t.Metrics.Edges {
		reader, _ := t.Graph.Component(edge.To)
		if edge.From != from || edge.Stream != stream.ID || reader == nil {
			continue
		}
		copies := float64(edge.Transferred)
		toAll := func(in topology.Input) bool {
			return in.From == from && in.Stream == stream.ID && in.Grouping == topology.All
		}
		if m := t.Metrics.Component(edge.To); m != nil && slices.ContainsFunc(reader.Inputs, toAll) {
			copies /= float64(max(len(m.Tasks), 1))
		}
		if stream.Direct { // each tuple went to one reader only
			copies += tuples
		}
		tuples, read = max(tuples, copies), true
	}
	return tuples, read
}

// rounded keeps three digits, which is more than a sample can promise.
func rounded(x float64) topology.Value {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	if x == float64(int64(x)) {
		return topology.Int(int64(x))
	}
	return topology.Float(x)
}

// written returns a copy of a built graph without what building and nimbus add.
func written(graph *topology.Topology) *topology.Topology {
	if graph == nil {
		return &topology.Topology{}
	}
	t := graph.Clone()
	t.Spouts = slices.DeleteFunc(t.Spouts, func(c topology.Component) bool { return c.ID == topology.CheckpointSpout })
	for _, c := range t.Components() {
		c.Inputs = slices.DeleteFunc(c.Inputs, func(in topology.Input) bool { return in.Stream == topology.CheckpointStream })
		c.Outputs = slices.DeleteFunc(c.Outputs, func(s topology.Stream) bool { return s.ID == topology.CheckpointStream })
		if c.Conf.Get(rules.Tasks).Equal(topology.Int(int64(c.Parallelism))) {
			c.Conf = c.Conf.Without(rules.Tasks)
		}
	}
	return t
}
