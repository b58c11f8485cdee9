package kinds

import (
	"fmt"
	"math"
	"slices"
	"time"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/formula"
	"stormtui/engine/topology"
)

const (
	// beforeAll and afterAll lie beyond any window, and leave room for arithmetic.
	beforeAll, afterAll = math.MinInt64 / 2, math.MaxInt64 / 2
	// idleBeats is how many seconds a silent sender holds the watermark back.
	idleBeats = 5
)

func eventTimeSettings() []catalog.Setting {
	return []catalog.Setting{
		{Name: "time", Type: catalog.Field, Help: "the field with the event's time; the clock's if absent", Example: "time"},
		{Name: "lag", Type: catalog.Duration, Help: "how far out of order events may come before they are late", Example: "10s"},
		{Name: "time_format", Type: catalog.Text, Help: "of that field, where it is not plain: a layout, or s, ms, us or ns", Example: `"%d/%m/%Y %H:%M"`},
	}
}

// eventTime reads tuples' times and keeps the watermark: the time, in
// milliseconds, before which no more are expected.
type eventTime struct {
	field picker
	times timeReader
	lag   int64
	// numeric is set when times come as numbers.
	numeric bool

	ctx       component.Context
	watermark int64
	senders   []sender
	// ordered is set when each sender keeps the order of a single source. If
	// not, the watermark trails by a beat, as Storm's does, to let tuples overtake.
	ordered bool
	trailed int64
	beating bool
	// advanced is called when the watermark moves between tuples.
	advanced func()
}

type sender struct {
	task    int
	highest int64
	silent  int
}

// readEventTime returns nil for a bolt that goes by the clock.
func readEventTime(r *reader) *eventTime {
	field, lag := r.field("time"), r.duration("lag")
	times, err := newTimeReader(r.text("time_format"))
	if err != nil {
		r.refuse("time_format", nil, "%v", err)
	}
	if field == "" {
		if lag > 0 {
			r.missing("time", "lag is in event time")
		}
		return nil
	}
	return &eventTime{field: picker{names: []string{field}}, times: times, lag: lag.Milliseconds(), watermark: beforeAll, trailed: beforeAll}
}

func (e *eventTime) prepare(ctx component.Context, advanced func()) {
	e.ctx, e.advanced, e.ordered = ctx, advanced, true
	g := newGraph(ctx.Topology())
	for _, in := range g.inputs(ctx.Component()) {
		for _, task := range ctx.Tasks(in.From) {
			if i, found := e.find(task); !found {
				e.senders = slices.Insert(e.senders, i, sender{task: task, highest: beforeAll})
			}
		}
		e.ordered = e.ordered && keepsOrder(ctx, g, in.From)
	}
}

// keepsOrder reports whether a component is fed by a single chain of single tasks.
func keepsOrder(ctx component.Context, g graph, id string) bool {
	for range len(g) {
		if g[id] == nil {
			return true
		}
		inputs := g.inputs(g[id])
		if len(inputs) != 1 || len(ctx.Tasks(inputs[0].From)) > 1 {
			return len(inputs) == 0
		}
		id = inputs[0].From
	}
	return false
}

func (e *eventTime) find(task int) (int, bool) {
	return slices.BinarySearchFunc(e.senders, task, func(s sender, task int) int { return s.task - task })
}

// read returns the time of t.
func (e *eventTime) read(t *component.Tuple) (int64, error) {
	v := e.field.pick(t)[0]
	at, err := e.times.read(v)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", e.field.names[0], err)
	}
	e.numeric = v.Type() != topology.StringType && !e.times.fixed
	return at.UnixMilli(), nil
}

// observe moves the watermark for a tuple that task sent.
func (e *eventTime) observe(task int, at int64) {
	if i, found := e.find(task); found {
		e.senders[i].highest, e.senders[i].silent = max(e.senders[i].highest, at), 0
	}
	if e.ordered {
		e.watermark = max(e.watermark, e.reached())
	}
	if !e.beating {
		e.beating = true
		e.ctx.After(time.Second, e.beat)
	}
}

// reached is the watermark that the senders have got to, the idle ones aside.
func (e *eventTime) reached() int64 {
	lowest, highest := int64(afterAll), int64(beforeAll)
	for _, s := range e.senders {
		if highest = max(highest, s.highest); s.silent < idleBeats {
			lowest = min(lowest, s.highest)
		}
	}
	return min(lowest, highest) - e.lag
}

// beat counts a silence only while another sender talks, so that a pause of the
// whole stream does not let one sender run ahead of the rest.
func (e *eventTime) beat() {
	talking := slices.ContainsFunc(e.senders, func(s sender) bool { return s.silent == 0 && s.highest > beforeAll })
	for i := range e.senders {
		if s := &e.senders[i]; talking || s.highest == beforeAll {
			s.silent++
		}
	}
	e.watermark, e.trailed = max(e.watermark, e.trailed), e.reached()
	if e.ordered {
		e.watermark = max(e.watermark, e.trailed)
	}
	e.advanced()
	unheard := slices.ContainsFunc(e.senders, func(s sender) bool { return s.highest == beforeAll && s.silent < idleBeats })
	if e.beating = talking || unheard || e.trailed > e.watermark; e.beating {
		e.ctx.After(time.Second, e.beat)
	}
}

// value returns a time in the form in which times come.
func (e *eventTime) value(ms int64) topology.Value {
	switch {
	case !e.numeric:
		return formula.Time(time.UnixMilli(ms))
	case e.times.unit <= time.Millisecond:
		return topology.Int(ms * int64(time.Millisecond/e.times.unit))
	case ms%1000 == 0:
		return topology.Int(ms / 1000)
	}
	return topology.Float(float64(ms) / 1000)
}

// extent is a number of tuples, or of milliseconds.
type extent struct {
	size  int64
	timed bool
}

// extent returns the zero extent for a setting that is absent or wrong.
func (r *reader) extent(name string) extent {
	v := r.value(name)
	if inner, ok := v.AsMap(); ok && len(inner) == 1 {
		v = inner[0].Value // as in window: {length: 10s}
	}
	if n, ok := toInt(v); ok && n >= 1 && n <= math.MaxInt32 {
		return extent{size: n}
	}
	if d, ok := toDuration(v); ok && d >= time.Millisecond {
		return extent{d.Milliseconds(), true}
	}
	if !v.IsNull() {
		r.invalid(name, "a count of tuples, or a duration of 1ms or more")
	}
	return extent{}
}
