package kinds

import (
	"slices"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// Storm's conf keys for a window. The first two go on with "count" or "duration.ms".
const (
	lengthKeys = rules.WindowPrefix + "length."
	slideKeys  = rules.WindowPrefix + "sliding.interval."
)

func windowKind() *kind {
	return &kind{read: readWindow, aliases: map[string]string{"size": "length", "aggregate": "aggregates"}, Kind: catalog.Kind{
		Name: "window", Role: topology.Bolt, Help: "aggregates tuples over tumbling or sliding windows, by count, clock or event time",
		Outputs: "the by fields, window_start, window_end, the aggregates",
		Settings: boltSettings(slices.Concat([]catalog.Setting{
			{Name: "length", Type: catalog.Extent, Required: true, Help: "how much a window holds: a task's tuples, or time", Example: "10s"},
			{Name: "slide", Type: catalog.Extent, Help: "how far apart windows are; tumbling if absent", Example: "2s"},
			{Name: "by", Type: catalog.FieldList, Help: "emits a row for each key in a window", Example: "[url]"},
			{Name: "aggregates", Type: catalog.Map, Default: topology.Object(topology.Map{{Key: "count", Value: topology.String("count")}}),
				Help:    "each field's aggregate: count, sum(F), min(F), max(F), mean(F), top(F, N) or top(F, N, WEIGHT)",
				Example: "{hits: count, traffic: sum(bytes)}"},
		}, eventTimeSettings())...),
	}}
}

func readWindow(r *reader) blueprint {
	w := &windowBolt{bolt: readBolt(r), by: r.fields("by"), aggregates: readAggregates(r), events: readEventTime(r)}
	w.length = overridden(r.component.Conf, lengthKeys, r.extent("length"))
	if w.slide = r.extent("slide"); w.slide.size == 0 {
		w.slide = w.length
	}
	w.slide = overridden(r.component.Conf, slideKeys, w.slide)
	if w.events != nil && w.length.size > 0 && (!w.length.timed || !w.slide.timed) {
		r.refuse("time", nil, "event time needs length and slide as durations, such as 1m")
	}
	w.input.names = slices.Clone(w.by)
	w.fields = append(slices.Clone(w.by), "window_start", "window_end")
	b := blueprint{bolt: func() component.Bolt { return w }}
	for i, a := range w.aggregates {
		w.aggregates[i].at = len(w.input.names)
		w.input.names, w.fields = append(w.input.names, a.fields...), append(w.fields, a.name)
		b.opaque = b.opaque || a.name == ""
	}
	if b.fields = w.fields; w.length.size > 0 {
		b.conf = topology.Map{w.length.entry(lengthKeys), w.slide.entry(slideKeys)}
	}
	return b
}

func (e extent) entry(keys string) topology.Entry {
	if e.timed {
		return topology.Entry{Key: keys + "duration.ms", Value: topology.Int(e.size)}
	}
	return topology.Entry{Key: keys + "count", Value: topology.Int(e.size)}
}

// overridden lets a component's conf win over its settings, as it does over any kind's own conf.
func overridden(conf topology.Map, keys string, own extent) extent {
	for _, e := range []extent{{}, {timed: true}} {
		if e.size, _ = toInt(conf.Get(e.entry(keys).Key)); e.size > 0 && e.size < 1<<42 && e != own {
			return e
		}
	}
	return own
}
