package pull

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// Diff lists what submitting a resolved draft, with its conf, would add ("+ "),
// remove ("- ") and change ("~ ") in t. Secrets are compared as they are shown.
func Diff(draft *topology.Topology, layers topology.Layers, t *cluster.Topology) []string {
	var d diff
	was, now := written(t.Graph), written(draft)
	d.change("name", t.Name, now.Name)
	d.topologyConf(t, was.Conf, layers)
	before := map[string]described{}
	for role, c := range was.Components() {
		before[c.ID] = described{role, c}
	}
	for role, c := range now.Components() {
		if old, ok := before[c.ID]; ok {
			d.component(old, described{role, c})
			delete(before, c.ID)
		} else {
			d.add("+ %s", described{role, c})
		}
	}
	for role, c := range was.Components() {
		if _, removed := before[c.ID]; removed {
			d.add("- %s", described{role, c})
		}
	}
	d.entries("", hooks(was), hooks(now))
	return d
}

type diff []string

func (d *diff) add(format string, args ...any) { *d = append(*d, fmt.Sprintf(format, args...)) }

func (d *diff) change(what, was, now string) {
	if was != now {
		d.add("~ %s: %s -> %s", what, was, now)
	}
}

// topologyConf compares the keys that either side chose, by their effective values.
func (d *diff) topologyConf(t *cluster.Topology, submitted topology.Map, layers topology.Layers) {
	var was, now topology.Map
	running := submitted.Merge(t.Conf)
	for _, e := range layers.Effective() {
		old, runs := running.Lookup(e.Key)
		_, wasChosen := submitted.Lookup(e.Key)
		chosen := e.Layer != topology.LayerDefaults && e.Layer != topology.LayerStormYAML
		if e.Key == rules.Workers && t.Rules == rules.Storm && len(t.Plan.Workers) > 0 {
			old = workersAsked(t, old)
		}
		if !chosen && (!wasChosen || old.Equal(e.Value)) {
			continue
		}
		if runs && !old.IsNull() {
			was = append(was, topology.Entry{Key: e.Key, Value: old})
		}
		if !e.Value.IsNull() {
			now = append(now, topology.Entry{Key: e.Key, Value: e.Value})
		}
	}
	for _, e := range submitted {
		if _, known := layers.Lookup(e.Key); !known {
			was = append(was, e)
		}
	}
	d.entries("conf ", shown(was), shown(now))
}

// workersAsked goes by the assignment, as Storm does not write a rebalance into
// the conf, unless there are too few executors to tell.
func workersAsked(t *cluster.Topology, inConf topology.Value) topology.Value {
	n := len(t.Plan.Workers)
	if asked, _ := inConf.AsInt(); n == len(t.Plan.Executors) && asked > int64(n) {
		return inConf
	}
	return topology.Int(int64(n))
}

type described struct {
	role topology.Role
	*topology.Component
}

func (c described) String() string {
	text := fmt.Sprintf("%s %s: %s x%d", c.role, c.ID, c.Kind, c.Parallelism)
	for _, in := range inputs(c.Component) {
		text += ", " + in.name + " by " + in.text
	}
	return text
}

func (d *diff) component(was, now described) {
	id := now.ID + " "
	d.change(id+"role", string(was.role), string(now.role))
	d.change(id+"parallelism", fmt.Sprint(was.Parallelism), fmt.Sprint(now.Parallelism))
	d.change(id+"stateful", fmt.Sprint(was.Stateful), fmt.Sprint(now.Stateful))
	if d.change(id+"kind", was.Kind, now.Kind); was.Kind == now.Kind {
		d.entries(id+"with ", shown(was.With), shown(now.With))
	}
	d.entries(id+"conf ", shown(was.Conf), shown(now.Conf))
	d.entries(id, inputs(was.Component), inputs(now.Component))
	if !was.UnknownOutputs && !now.UnknownOutputs {
		d.entries(id, outputs(was.Component), outputs(now.Component))
	}
}

// entry is one named part of a topology, in words.
type entry struct{ name, text string }

func (d *diff) entries(prefix string, was, now []entry) {
	old, seen := map[string]string{}, map[string]bool{}
	for _, e := range was {
		old[e.name] = e.text
	}
	for _, e := range now {
		if text, ok := old[e.name]; ok {
			d.change(prefix+e.name, text, e.text)
		} else {
			d.add("+ %s%s: %s", prefix, e.name, e.text)
		}
		seen[e.name] = true
	}
	for _, e := range was {
		if !seen[e.name] {
			d.add("- %s%s: %s", prefix, e.name, e.text)
		}
	}
}

func shown(m topology.Map) []entry {
	all := make([]entry, len(m))
	for i, e := range m.Masked() {
		all[i] = entry{e.Key, topofile.FormatValue(e.Value)}
	}
	return all
}

// inputs keeps the last grouping of a stream, as the builder does.
func inputs(c *topology.Component) []entry {
	var all []entry
	for _, in := range c.Inputs {
		name := "input from " + in.From
		if in.Stream != topology.DefaultStream {
			name += "/" + in.Stream
		}
		text := string(in.Grouping)
		if detail := cmp.Or(strings.Join(in.Fields, ", "), in.Expr, in.Name, in.Class); detail != "" {
			text += "(" + detail + ")"
		}
		if len(in.With) > 0 {
			text += " " + topofile.FormatValue(topology.Object(in.With.Masked()))
		}
		all = append(slices.DeleteFunc(all, func(e entry) bool { return e.name == name }), entry{name, text})
	}
	return all
}

func outputs(c *topology.Component) []entry {
	all := make([]entry, len(c.Outputs))
	for i, s := range c.Outputs {
		all[i] = entry{"output " + s.ID, "[" + strings.Join(s.Fields, ", ") + "]"}
		if s.Direct {
			all[i].text += " direct"
		}
	}
	return all
}

func hooks(t *topology.Topology) []entry {
	all := make([]entry, len(t.Hooks))
	for i, h := range t.Hooks {
		all[i] = entry{fmt.Sprint("hook ", i+1), h.Kind + " " + topofile.FormatValue(topology.Object(h.With.Masked()))}
	}
	return all
}
