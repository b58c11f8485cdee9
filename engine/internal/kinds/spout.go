package kinds

import (
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/rows"
	"stormtui/engine/topology"
)

// spoutSettings adds what every built-in spout takes.
func spoutSettings(own ...catalog.Setting) []catalog.Setting {
	return append(own,
		catalog.Setting{Name: "rate", Type: catalog.Number, Help: "tuples a second for the whole component, replays included", Example: "200"},
		catalog.Setting{Name: "retries", Type: catalog.Integer, Help: "replays of a failed tuple before it is given up; without end if absent", Example: "3"})
}

// source gives one task its rows. Its errors are those of rows.Live.
type source interface {
	next(s *spout, dst []topology.Value) error
	io.Closer
}

// spout paces the rows of a source and replays those that fail.
type spout struct {
	rate    float64
	retries int64
	// plan returns the task's part in the component's input.
	plan func(component.Context) supply

	ctx     component.Context
	out     *component.SpoutCollector
	outlets []*outlet
	plain   bool
	feed    *feed
	fields  []string
	row     []topology.Value
	wake    func()

	// interval is the seconds between tuples; the next is due that many times sent after since.
	interval float64
	since    time.Time
	sent     float64
	armed    bool
}

// supply is a task's part in its component's input.
type supply struct {
	fields []string
	// readers is how many tasks divide the input.
	readers int
	open    func() (source, error)
}

func readSpout(r *reader) spout {
	s := spout{rate: r.number("rate", math.Inf(1)), retries: r.integer("retries", 0, math.MaxInt64)}
	if v, ok := toFloat(r.value("rate")); ok && v == 0 {
		r.invalid("rate", "above 0, or absent for no limit")
	}
	return s
}

func (s *spout) Open(ctx component.Context, out *component.SpoutCollector) (err error) {
	part := s.plan(ctx)
	s.ctx, s.out, s.fields, s.row = ctx, out, part.fields, scratchRow(len(part.fields))
	s.wake = func() { ctx.Post(func() {}) }
	if s.outlets, s.plain, err = fitOutlets(ctx, part.fields); err != nil {
		return err
	}
	if s.rate > 0 {
		s.interval = float64(part.readers) / s.rate
	}
	key := fmt.Sprintf("feed %q %d/%d", ctx.Component().ID, ctx.TaskIndex(), part.readers)
	shared, err := ctx.Shared(key, func(bool) (io.Closer, error) {
		source, err := part.open()
		return &feed{source: source, width: len(part.fields)}, err
	})
	if err != nil {
		return err
	}
	s.feed = shared.(*feed)
	s.feed.takeOver(s)
	return nil
}

func (s *spout) NextTuple() error {
	if s.interval > 0 && !s.feed.drained() && s.early() {
		return component.ErrAsleep
	}
	id, err := s.feed.take(s)
	if err != nil {
		return s.explain(err)
	}
	s.sent++
	if s.plain {
		s.out.Emit(id, s.row...)
		return nil
	}
	return s.emitOnAll(id)
}

// emitOnAll makes a tree of each copy; the row is done when all are acked.
func (s *spout) emitOnAll(id uint64) error {
	for _, o := range s.outlets {
		for _, route := range o.next() {
			s.feed.expect(s, id)
			s.out.EmitTo(route, id, o.pick(s.row)...)
		}
	}
	return s.Ack(id)
}

// early reports whether the next tuple is not yet due, and arms a timer if so.
func (s *spout) early() bool {
	// A spout that was held up makes good only this much, so it never bursts for long.
	const catchUp = 0.25
	now := s.ctx.Now()
	if s.since.IsZero() {
		s.since, s.sent = now, float64(s.ctx.TaskIndex())/s.rate/s.interval
	}
	wait := s.sent*s.interval - now.Sub(s.since).Seconds()
	if wait < -catchUp {
		s.since, s.sent = now.Add(-catchUp*1000*time.Millisecond), 0
	}
	if wait < 1e-9 {
		return false
	}
	if !s.armed {
		s.armed = true
		s.ctx.After(time.Duration(math.Round(min(wait, 3600)*1e9)), func() { s.armed = false })
	}
	return true
}

// explain turns what a source gave in place of a row into what the engine is told.
func (s *spout) explain(err error) error {
	switch {
	case errors.Is(err, io.EOF):
		return component.ErrEnd
	case errors.Is(err, rows.ErrWait):
		return component.ErrAsleep
	case errors.As(err, new(*rows.BadRow)):
		s.ctx.Reject(err)
	case errors.As(err, new(rows.Notice)):
		s.ctx.Log().Warn(err.Error())
	default:
		// Reading it again would fail again, yet the run must not pass for complete.
		s.ctx.ReportError(err)
		s.ctx.Count(component.GivenUp, 1)
	}
	s.wake()
	return component.ErrAsleep
}

func (s *spout) Ack(id uint64) error {
	s.feed.settle(s, id, false)
	return nil
}

func (s *spout) Fail(id uint64) error {
	s.feed.settle(s, id, true)
	return nil
}

// Close leaves the feed open for the task that takes over after a restart.
func (*spout) Close() error { return nil }
