package aggregate

import (
	"fmt"
	"math"
	"slices"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/internal/coerce"
	"stormtui/engine/internal/kinds/formula"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/topology"
)

const (
	// beforeAll and afterAll lie beyond any window, and leave room for arithmetic.
	beforeAll, afterAll = math.MinInt64 / 2, math.MaxInt64 / 2
	// idleBeats is how many seconds a silent sender holds the watermark back.
	idleBeats = 5
)

func eventTimeSettings() []component.Setting {
	return []component.Setting{
		{Name: "time", Type: component.Field, Help: "the field with the event's time; the clock's if absent", Example: "time"},
		{Name: "lag", Type: component.Duration, Help: "how far out of order events may come before they are late", Example: "10s"},
		{Name: "time_format", Type: component.Text, Help: "of that field, where it is not plain: a layout, or s, ms, us or ns", Example: `"%d/%m/%Y %H:%M"`},
	}
}

// eventTime reads tuples' times and keeps the watermark: the time, in
// milliseconds, before which no more are expected.
type eventTime struct {
	field kit.Picker
	times kit.TimeReader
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
func readEventTime(r *component.Reader) *eventTime {
	field, lag := r.Field("time"), r.Duration("lag")
	times, err := kit.NewTimeReader(r.Text("time_format"))
	if err != nil {
		r.Refuse("time_format", nil, "%v", err)
	}
	if field == "" {
		if lag > 0 {
			r.Missing("time", "lag is in event time")
		}
		return nil
	}
	return &eventTime{field: kit.Picker{Names: []string{field}}, times: times, lag: lag.Milliseconds(), watermark: beforeAll, trailed: beforeAll}
}

func (e *eventTime) prepare(ctx component.Context, advanced func()) {
	e.ctx, e.advanced, e.ordered = ctx, advanced, true
	g := kit.NewGraph(ctx.Topology())
	for _, in := range g.Inputs(ctx.Component()) {
		for _, task := range ctx.Tasks(in.From) {
			if i, found := e.find(task); !found {
				e.senders = slices.Insert(e.senders, i, sender{task: task, highest: beforeAll})
			}
		}
		e.ordered = e.ordered && keepsOrder(ctx, g, in.From)
	}
}

// keepsOrder reports whether a component is fed by a single chain of single tasks.
func keepsOrder(ctx component.Context, g kit.Graph, id string) bool {
	for range len(g) {
		if g[id] == nil {
			return true
		}
		inputs := g.Inputs(g[id])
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
	v := e.field.Pick(t)[0]
	at, err := e.times.Read(v)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", e.field.Names[0], err)
	}
	e.numeric = v.Type() != topology.StringType && !e.times.Fixed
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
	case e.times.Unit <= time.Millisecond:
		return topology.Int(ms * int64(time.Millisecond/e.times.Unit))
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
		return extent{d.Milliseconds(), true}
	}
	if !v.IsNull() {
		r.Invalid(name, "a count of tuples, or a duration of 1ms or more")
	}
	return extent{}
}
