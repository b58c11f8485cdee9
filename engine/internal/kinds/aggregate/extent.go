package aggregate

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/internal/coerce"
	"stormtui/engine/topology"
)

// extent is the length or the slide of a window. The zero extent is none.
type extent struct {
	size int64
	unit unit
}

type unit uint8

const (
	tuples unit = iota
	milliseconds
	// weeks are also counted in milliseconds, but start on Mondays.
	weeks
	months
)

func (e extent) timed() bool { return e.unit != tuples }

var calendarExtent = regexp.MustCompile(`^([1-9]\d{0,3}) *(w|weeks?|mo|months?|y|years?)$`)

// readExtent returns the zero extent for a setting that is absent or wrong.
func readExtent(r *component.Reader, name string) extent {
	v := r.Value(name)
	if inner, ok := v.AsMap(); ok && len(inner) == 1 {
		v = inner[0].Value // as in window: {length: 10s}
	}
	if n, ok := coerce.Int(v); ok && n >= 1 && n <= math.MaxInt32 {
		return extent{size: n}
	}
	if d, ok := coerce.Duration(v); ok && d >= time.Millisecond {
		return extent{d.Milliseconds(), milliseconds}
	}
	if m := calendarExtent.FindStringSubmatch(strings.TrimSpace(v.String())); m != nil {
		n, _ := strconv.ParseInt(m[1], 10, 64)
		return map[byte]extent{'w': {7 * day * n, weeks}, 'm': {n, months}, 'y': {12 * n, months}}[m[2][0]]
	}
	if !v.IsNull() {
		r.Invalid(name, "a count of tuples, or a duration of 1ms or more")
	}
	return extent{}
}

// Storm's conf keys for a window. The first two go on with "count" or "duration.ms".
const (
	lengthKeys    = "topology.bolts.window.length."
	slideKeys     = "topology.bolts.window.sliding.interval."
	timeFieldKey  = "topology.bolts.tuple.timestamp.field.name"
	lagKey        = "topology.bolts.tuple.timestamp.max.lag.ms"
	lateStreamKey = "topology.bolts.late.tuple.stream"
)

func (e extent) entry(keys string) topology.Entry {
	if e.timed() {
		return topology.Entry{Key: keys + "duration.ms", Value: topology.Int(e.size)}
	}
	return topology.Entry{Key: keys + "count", Value: topology.Int(e.size)}
}

// overridden lets a component's conf win over its settings, as it does over any kind's own conf.
func overridden(conf topology.Map, keys string, own extent) extent {
	for _, e := range []extent{{}, {unit: milliseconds}} {
		e.size, _ = coerce.Int(conf.Get(e.entry(keys).Key))
		same := e.size == own.size && e.timed() == own.timed()
		if e.size > 0 && e.size < 1<<42 && !same {
			return e
		}
	}
	return own
}

// readLengthAndSlide returns a tumbling window's length twice. A window that has no length of its own takes the topology's.
func readLengthAndSlide(r *component.Reader) (length, slide extent) {
	length = overridden(r.Component.Conf, lengthKeys, readExtent(r, "length"))
	slide = readExtent(r, "slide")
	if length.size == 0 && !r.Has("length") && !r.Has("gap") {
		length = overridden(r.TopologyConf, lengthKeys, extent{})
		slide = cmp.Or(slide, overridden(r.TopologyConf, slideKeys, extent{}))
	}
	slide = overridden(r.Component.Conf, slideKeys, cmp.Or(slide, length))
	if length.size > 0 && (length.unit == months) != (slide.unit == months) {
		r.Refuse("slide", nil, "months differ in length, so if one of length and slide is in months or years, both must be")
	}
	return length, slide
}
