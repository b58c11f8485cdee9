package kit

import (
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/internal/coerce"
	"stormtui/engine/internal/kinds/rows"
	"stormtui/engine/topology"
)

// SpoutSettings adds what every built-in spout takes.
func SpoutSettings(own ...component.Setting) []component.Setting {
	return append(own,
		component.Setting{Name: "rate", Type: component.Number, Help: "tuples a second for the whole component, replays included", Example: "200"},
		component.Setting{Name: "retries", Type: component.Integer, Help: "replays of a failed tuple before it is given up; without end if absent", Example: "3"},
		OnError)
}

// Source gives one task its rows. Its errors are those of rows.Live.
type Source interface {
	Next(s *Spout, dst []topology.Value) error
	io.Closer
}

// Spout paces the rows of a source and replays those that fail.
type Spout struct {
	Rate    float64
	retries int64
	// Plan returns the task's part in the component's input.
	Plan func(component.Context) Supply

	Ctx      component.Context
	out      *component.SpoutCollector
	outlets  []*Outlet
	rejected *Outlet
	plain    bool
	feed     *feed
	fields   []string
	row      []topology.Value
	Wake     func()

	// interval is the seconds between tuples; the next is due that many times sent after since.
	interval float64
	since    time.Time
	sent     float64
	armed    bool
}

// Supply is a task's part in its component's input.
type Supply struct {
	Fields []string
	// Readers is how many tasks divide the input.
	Readers int
	Open    func() (Source, error)
}

func ReadSpout(r *component.Reader) Spout {
	s := Spout{Rate: r.Number("rate", math.Inf(1)), retries: r.Int("retries", 0, math.MaxInt64)}
	if v, ok := coerce.Float(r.Value("rate")); ok && v == 0 {
		r.Invalid("rate", "above 0, or absent for no limit")
	}
	return s
}

func (s *Spout) Open(ctx component.Context, out *component.SpoutCollector) (err error) {
	part := s.Plan(ctx)
	s.Ctx, s.out, s.fields, s.row = ctx, out, part.Fields, ScratchRow(len(part.Fields))
	s.Wake = func() { ctx.Post(func() {}) }
	s.outlets = OpenOutlets(ctx)
	if s.rejected, err = takeOutlet(&s.outlets, RejectedStream); err != nil {
		return err
	}
	if s.plain, err = fitOutlets(s.outlets, part.Fields); err != nil {
		return err
	}
	if s.Rate > 0 {
		s.interval = float64(part.Readers) / s.Rate
	}
	key := fmt.Sprintf("feed %q %d/%d", ctx.Component().ID, ctx.TaskIndex(), part.Readers)
	shared, err := ctx.Shared(key, func(bool) (io.Closer, error) {
		source, err := part.Open()
		return &feed{source: source, width: len(part.Fields)}, err
	})
	if err != nil {
		return err
	}
	s.feed = shared.(*feed)
	s.feed.takeOver(s)
	return nil
}

func (s *Spout) NextTuple() error {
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
func (s *Spout) emitOnAll(id uint64) error {
	for _, o := range s.outlets {
		for _, route := range o.Next() {
			s.feed.expect(s, id)
			s.out.EmitTo(route, id, o.Pick(s.row)...)
		}
	}
	return s.Ack(id)
}

// early reports whether the next tuple is not yet due, and arms a timer if so.
func (s *Spout) early() bool {
	// A spout that was held up makes good only this much, so it never bursts for long.
	const catchUp = 0.25
	now := s.Ctx.Now()
	if s.since.IsZero() {
		s.since, s.sent = now, float64(s.Ctx.TaskIndex())/s.Rate/s.interval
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
		s.Ctx.After(time.Duration(math.Round(min(wait, 3600)*1e9)), func() { s.armed = false })
	}
	return true
}

// explain turns what a source gave in place of a row into what the engine is told.
func (s *Spout) explain(err error) error {
	switch {
	case errors.Is(err, io.EOF):
		return component.ErrEnd
	case errors.Is(err, rows.ErrWait):
		return component.ErrAsleep
	case errors.As(err, new(*rows.BadRow)):
		s.reject(err)
	case errors.As(err, new(rows.Notice)):
		s.Ctx.Log().Warn(err.Error())
	default:
		// Reading it again would fail again, yet the run must not pass for complete.
		s.Ctx.ReportError(err)
		s.Ctx.Count(component.GivenUp, 1)
	}
	s.Wake()
	return component.ErrAsleep
}

func (s *Spout) reject(err error) {
	s.Ctx.Reject(err)
	var bad *rows.BadRow
	if s.rejected == nil || !errors.As(err, &bad) {
		return
	}
	for _, route := range s.rejected.Next() {
		s.out.EmitUntracked(route, s.rejected.Pick([]topology.Value{topology.String(bad.Text), topology.String(err.Error())})...)
	}
}

func (s *Spout) Ack(id uint64) error {
	s.feed.settle(s, id, false)
	return nil
}

func (s *Spout) Fail(id uint64) error {
	s.feed.settle(s, id, true)
	return nil
}

// Close leaves the feed open for the task that takes over after a restart.
func (*Spout) Close() error { return nil }
