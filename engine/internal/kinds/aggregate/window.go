package aggregate

import (
	"slices"

	"stormtui/engine/component"
	"stormtui/engine/internal/coerce"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/topology"
)

// Storm's conf keys for a window. The first two go on with "count" or "duration.ms".
const (
	lengthKeys = "topology.bolts.window.length."
	slideKeys  = "topology.bolts.window.sliding.interval."
)

// Window describes the window bolt.
func Window() component.Kind {
	return component.Kind{
		Name: "window", Role: topology.Bolt, Help: "aggregates tuples over tumbling or sliding windows, by count, clock or event time",
		Emits: "the by fields, window_start, window_end, the aggregates",
		Takes: kit.BoltSettings(slices.Concat([]component.Setting{
			{Name: "length", Aliases: []string{"size"}, Type: component.Extent, Required: true, Help: "how much a window holds: a task's tuples, or time", Example: "10s"},
			{Name: "slide", Type: component.Extent, Help: "how far apart windows are; tumbling if absent", Example: "2s"},
			{Name: "by", Type: component.FieldList, Help: "emits a row for each key in a window", Example: "[url]"},
			{Name: "aggregates", Aliases: []string{"aggregate"}, Type: component.Map, Default: topology.Object(topology.Map{{Key: "count", Value: topology.String("count")}}),
				Help:    "each field's aggregate: count, sum(F), min(F), max(F), mean(F), top(F, N) or top(F, N, WEIGHT)",
				Example: "{hits: count, traffic: sum(bytes)}"},
		}, eventTimeSettings())...),
		Touches: component.Nothing, Plan: readWindow,
	}
}

func readWindow(r *component.Reader) component.Plan {
	w := &windowBolt{Bolt: kit.ReadBolt(r), by: r.Fields("by"), aggregates: readAggregates(r), events: readEventTime(r)}
	w.length = overridden(r.Component.Conf, lengthKeys, readExtent(r, "length"))
	if w.slide = readExtent(r, "slide"); w.slide.size == 0 {
		w.slide = w.length
	}
	w.slide = overridden(r.Component.Conf, slideKeys, w.slide)
	if w.events != nil && w.length.size > 0 && (!w.length.timed || !w.slide.timed) {
		r.Refuse("time", nil, "event time needs length and slide as durations, such as 1m")
	}
	w.input.Names = slices.Clone(w.by)
	w.fields = append(slices.Clone(w.by), "window_start", "window_end")
	b := component.Plan{
		Key: component.KeyOf(w.by), Mergeable: true, Keeps: component.KeepsState, AcksEarly: true, EventTime: w.events != nil,
		NewBolt: func() component.Bolt { return w },
	}
	for i, a := range w.aggregates {
		w.aggregates[i].at = len(w.input.Names)
		w.input.Names, w.fields = append(w.input.Names, a.fields...), append(w.fields, a.name)
		b.UnknownFields = b.UnknownFields || a.name == ""
	}
	if b.Fields = w.fields; w.length.size > 0 {
		b.Conf = topology.Map{w.length.entry(lengthKeys), w.slide.entry(slideKeys)}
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
		if e.size, _ = coerce.Int(conf.Get(e.entry(keys).Key)); e.size > 0 && e.size < 1<<42 && e != own {
			return e
		}
	}
	return own
}
