// Package pull compares drafts with what runs on a cluster, and makes one
// from the other.
package pull

import (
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
	"stormtui/engine/topology"
)

// Pull returns the text of a topology file with the shape of t, whose models
// keep its measured pace. It names no file or program, so it runs anywhere.
func Pull(catalog *kinds.Catalog, t *cluster.Topology) []byte {
	pulled := written(t.Graph)
	pulled.Name, pulled.Rules = t.Name, t.Rules
	pulled.ConfFiles, pulled.Resources, pulled.Hooks = nil, "", nil
	pulled.Conf = pulledConf(t, pulled.Conf)
	var replaced []string
	for role, c := range pulled.Components() {
		// A class that runs as a model outside Storm stays as it is.
		if plan := catalog.Plan(c, role); !plan.Model || plan.Storm.As != component.JavaClass {
			if !plan.Model {
				replaced = append(replaced, fmt.Sprintf("%q (%q)", c.ID, c.Kind))
				c.With = nil
			}
			c.Kind, c.UnknownOutputs = model.Name, false
		}
		if t.Metrics == nil {
			continue
		}
		if m := t.Metrics.Component(c.ID); m != nil {
			c.With = c.With.Merge(pace(role, c, m.Counts, t.Metrics.Uptime))
		}
	}
	return append([]byte(heading(t, replaced)), topofile.Marshal(pulled)...)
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
	if n := len(t.Plan.Workers); t.Rules == rules.Storm && n > 0 && n != set.Int(conf, rules.Workers) {
		conf = conf.With(rules.Workers, topology.Int(int64(n)))
	}
	return conf
}

func heading(t *cluster.Topology, replaced []string) string {
	text := fmt.Sprintf("# Pulled from %q. ", t.ID)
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

// pace returns the model's settings that were measured. A model emits each of
// its tuples on every stream.
func pace(role topology.Role, c *topology.Component, n cluster.Counts, uptime time.Duration) (with topology.Map) {
	perStream := float64(n.Emitted) / float64(max(1, len(c.Outputs)))
	if role != topology.Bolt {
		if n.Emitted > 0 && uptime > 0 {
			with = with.With("rate", rounded(perStream/uptime.Seconds()))
		}
		return with
	}
	if n.Executed == 0 {
		return nil
	}
	if n.Mean > 0 {
		cost, _ := rounded(float64(n.Mean)).AsFloat()
		with = with.With("cost", topology.String(strings.Replace(time.Duration(cost).String(), "µ", "u", 1)))
	}
	passed := max(1, n.Executed-n.Failed)
	if len(c.Outputs) > 0 {
		with = with.With("fanout", rounded(perStream/float64(passed)))
	}
	if n.Failed > 0 {
		with = with.With("fail", rounded(min(1, float64(n.Failed)/float64(n.Executed))))
	}
	return with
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
