package pull

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/internal/kinds"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/scheduler"
	"stormtui/engine/topology"
)

// Diff lists what submitting a resolved draft, with its conf, would add ("+ "),
// remove ("- ") and change ("~ ") in t. Secrets are compared as they are shown.
//
// Of a topology that another client submitted, Nimbus knows only serialized
// objects, so what their classes may have set for themselves is not compared.
func Diff(draft *topology.Topology, layers topology.Layers, t *cluster.Topology) []string {
	d := diff{foreign: t.FullConf != nil && t.Digest == ""}
	return d.topology(written(t.Graph), written(draft), layers, t)
}

// DiffPulled is Diff for a draft that was pulled from t. Its models stand for
// the components that run, whatever pace they keep.
func DiffPulled(catalog *kinds.Catalog, draft *topology.Topology, layers topology.Layers, t *cluster.Topology) []string {
	was, _ := standIn(catalog, t)
	was, now := written(catalog.Resolve(was, "")), written(draft)
	for _, side := range []*topology.Topology{was, now} {
		for _, c := range side.Components() {
			c.With = slices.DeleteFunc(slices.Clone(c.With), func(e topology.Entry) bool { return slices.Contains(paceSettings, e.Key) })
		}
	}
	return new(diff).topology(was, now, layers, t)
}

func (d *diff) topology(was, now *topology.Topology, layers topology.Layers, t *cluster.Topology) []string {
	d.change("name", t.Name, now.Name)
	if t.FullConf == nil { // Storm has only one
		d.change("delivery", string(cmp.Or(was.Delivery, topology.Exact)), string(cmp.Or(now.Delivery, topology.Exact)))
	}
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
	if !d.foreign {
		d.entries("", hooks(was), hooks(now))
	}
	return d.lines
}

type diff struct {
	lines   []string
	foreign bool
}

func (d *diff) add(format string, args ...any) {
	d.lines = append(d.lines, fmt.Sprintf(format, args...))
}

func (d *diff) change(what, was, now string) {
	if was != now {
		d.add("~ %s: %s -> %s", what, was, now)
	}
}

// topologyConf compares the keys that either side chose, by their effective values.
func (d *diff) topologyConf(t *cluster.Topology, submitted topology.Map, layers topology.Layers) {
	var was, now topology.Map
	running := t.FullConf.Merge(submitted).Merge(t.Conf)
	if t.FullConf == nil { // on our own clusters, a conf update is in t.Conf alone
		submitted = submitted.Merge(updated(t, layers))
	}
	for _, e := range layers.Effective() {
		old, runs := running.Lookup(e.Key)
		_, wasChosen := submitted.Lookup(e.Key)
		chosen := e.Layer != topology.LayerDefaults && e.Layer != topology.LayerStormYAML
		if e.Key == rules.Workers && spreadEvenly(t) {
			old = workersAsked(t, old)
		}
		if e.Key == rules.KryoRegister && registers(old, e.Value) && (d.foreign || registers(e.Value, submitted.Get(e.Key))) {
			continue
		}
		if !chosen && (!wasChosen || canonical(old).Equal(canonical(e.Value)) || d.addedOnTheWay(t, e.Key)) {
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
		if _, known := layers.Lookup(e.Key); !known && !d.addedOnTheWay(t, e.Key) {
			was = append(was, e)
		}
	}
	d.entries("conf ", shownConf(was), shownConf(now))
}

// addedOnTheWay reports whether a key of a foreign topology may be Nimbus's, and not its submitter's.
func (d *diff) addedOnTheWay(t *cluster.Topology, key string) bool {
	byScheduler := t.Scheduler == scheduler.ResourceAware && (key == rules.Ackers || key == rules.AckersPerWorker)
	return d.foreign && (byScheduler || key == rules.KryoRegister || key == rules.KryoDecorators)
}

// registers reports whether all holds each of some Kryo registrations. Nimbus
// adds the components' own, and a submission those that multilang needs.
func registers(all, some topology.Value) bool {
	known := rules.Registrations(all)
	return !slices.ContainsFunc(rules.Registrations(some), func(e topology.Entry) bool {
		serializer, found := known.Lookup(e.Key)
		return !found || !serializer.Equal(e.Value)
	})
}

// canonical undoes what Java does to a value: it reorders maps, and makes 100.0 of 100.
func canonical(v topology.Value) topology.Value {
	if f, ok := v.AsFloat(); ok && v.Type() == topology.FloatType && f == math.Trunc(f) && math.Abs(f) < 1<<53 {
		return topology.Int(int64(f))
	}
	if items, ok := v.AsList(); ok {
		items = slices.Clone(items)
		for i := range items {
			items[i] = canonical(items[i])
		}
		return topology.List(items...)
	}
	entries, ok := v.AsMap()
	if !ok {
		return v
	}
	entries = slices.SortedFunc(slices.Values(entries), func(a, b topology.Entry) int { return cmp.Compare(a.Key, b.Key) })
	for i := range entries {
		entries[i].Value = canonical(entries[i].Value)
	}
	return topology.Object(entries)
}

func shownConf(m topology.Map) []entry {
	m = slices.Clone(m)
	for i := range m {
		m[i].Value = canonical(m[i].Value)
	}
	return shown(m)
}

// only returns the entries of m whose keys other has.
func only(m, other topology.Map) topology.Map {
	return slices.DeleteFunc(slices.Clone(m), func(e topology.Entry) bool {
		_, shared := other.Lookup(e.Key)
		return !shared
	})
}

// visible cuts a foreign component and its draft down to what both can tell.
func visible(was, now *topology.Component) {
	if !now.With.Get("factory").IsNull() { // the class named is not that of what it makes
		now.With = nil
	}
	now.With = only(now.With, was.With)
	was.With = only(was.With, now.With)
	was.Conf = only(was.Conf, now.Conf)
	was.Stateful = was.Stateful && now.Stateful
	for i := range now.Inputs {
		now.Inputs[i].With = nil
	}
	for i := range was.Inputs {
		was.Inputs[i].With = nil
	}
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
	if d.foreign {
		visible(was.Component, now.Component)
	}
	id := now.ID + " "
	d.change(id+"role", string(was.role), string(now.role))
	d.change(id+"parallelism", fmt.Sprint(was.Parallelism), fmt.Sprint(now.Parallelism))
	d.change(id+"stateful", fmt.Sprint(was.Stateful), fmt.Sprint(now.Stateful))
	d.change(id+"kind", was.Kind, now.Kind)
	if was.Kind == now.Kind {
		d.entries(id+"with ", shown(was.With), shown(now.With))
	}
	d.entries(id+"conf ", shownConf(was.Conf), shownConf(now.Conf))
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

// updated returns the keys of t's conf that are neither at their defaults nor set on the way in.
func updated(t *cluster.Topology, layers topology.Layers) topology.Map {
	var defaults topology.Map
	if i := slices.IndexFunc(layers, func(l topology.Layer) bool { return l.Name == topology.LayerDefaults }); i >= 0 {
		defaults = layers[i].Conf
	}
	return slices.DeleteFunc(slices.Clone(t.Conf), func(e topology.Entry) bool {
		onTheWay := []string{
			rules.TopologyID, rules.TopologyName, rules.AuthScheme, rules.AuthPayload, rules.Ackers, rules.EventLoggers, rules.MaxParallelism, rules.KryoRegister,
		}
		list, isList := e.Value.AsList()
		return slices.Contains(onTheWay, e.Key) || e.Value.IsNull() || isList && len(list) == 0 || canonical(e.Value).Equal(canonical(defaults.Get(e.Key)))
	})
}
