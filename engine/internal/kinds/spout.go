package kinds

import (
	"errors"
	"fmt"
	"io"
	"math"
	"sync"
	"time"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/rows"
	"stormtui/engine/internal/port"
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
	s.ctx, s.out, s.row = ctx, out, make([]topology.Value, len(part.fields))
	s.wake = func() { ctx.Post(func() {}) }
	if s.outlets, s.plain, err = fitOutlets(ctx, part.fields); err != nil {
		return err
	}
	if s.rate > 0 {
		s.interval = float64(part.readers) / s.rate
	}
	key := fmt.Sprintf("feed %q %d/%d", ctx.Component().ID, ctx.TaskIndex(), part.readers)
	shared, err := hostOf(ctx).Shared(key, func(bool) (io.Closer, error) {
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
		return port.ErrAsleep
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
		return port.ErrAsleep
	case errors.As(err, new(*rows.BadRow)):
		s.ctx.Reject(err)
	case errors.As(err, new(rows.Notice)):
		if s.ctx.TaskIndex() == 0 {
			s.ctx.Log().Warn(err.Error())
		}
	default:
		// Reading it again would fail again, yet the run must not pass for complete.
		s.ctx.ReportError(err)
		hostOf(s.ctx).Count(port.GivenUp, 1)
	}
	s.wake()
	return port.ErrAsleep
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

// feed is a task's place in its input, with the rows that are not yet acked. It
// outlives workers, so that a restarted task loses no row, not even one from a pipe.
type feed struct {
	mu sync.Mutex
	// owner is the task's newest life; an older one may still be in a call.
	owner  *spout
	source source
	ended  bool
	// A row's message id is its index in slots, and its values are at that many widths.
	slots  []slot
	values []topology.Value
	width  int
	free   []uint64
	replay []uint64
}

type slot struct {
	// trees counts the row's copies in flight.
	trees  int32
	failed bool
	tries  int64
}

func (f *feed) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.owner = nil
	return f.source.Close()
}

// takeOver replays whatever the task's last life had in flight.
func (f *feed) takeOver(s *spout) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.owner = s
	for id := range f.slots {
		if slot := &f.slots[id]; slot.trees > 0 {
			slot.trees, slot.failed = 0, false
			f.replay = append(f.replay, uint64(id))
		}
	}
}

func (f *feed) drained() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.ended && len(f.replay) == 0
}

func (f *feed) row(id uint64) []topology.Value { return f.values[int(id)*f.width:][:f.width] }

// take puts the next row to emit in s.row, replays first.
func (f *feed) take(s *spout) (id uint64, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.owner != s:
		return 0, rows.ErrWait
	case len(f.replay) > 0:
		id, f.replay = f.replay[0], f.replay[1:]
		copy(s.row, f.row(id))
		f.slots[id].trees = 1
		hostOf(s.ctx).Count(port.Replayed, 1)
		return id, nil
	case f.ended:
		return 0, io.EOF
	}
	if err := f.source.next(s, s.row); err != nil {
		f.ended = errors.Is(err, io.EOF)
		return 0, err
	}
	if last := len(f.free) - 1; last >= 0 {
		id, f.free = f.free[last], f.free[:last]
		f.slots[id] = slot{trees: 1}
		copy(f.row(id), s.row)
		return id, nil
	}
	f.slots, f.values = append(f.slots, slot{trees: 1}), append(f.values, s.row...)
	return uint64(len(f.slots) - 1), nil
}

func (f *feed) expect(s *spout, id uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.owner == s {
		f.slots[id].trees++
	}
}

func (f *feed) settle(s *spout, id uint64, failed bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.owner != s || id >= uint64(len(f.slots)) || f.slots[id].trees == 0 {
		return
	}
	slot := &f.slots[id]
	slot.failed = slot.failed || failed
	if slot.trees--; slot.trees > 0 {
		return
	}
	if slot.failed && slot.tries < s.retries {
		slot.failed, slot.tries = false, slot.tries+1
		f.replay = append(f.replay, id)
		return
	}
	if slot.failed {
		hostOf(s.ctx).Count(port.GivenUp, 1)
		s.ctx.Log().Warn(fmt.Sprintf("gave up on %.200s after %d retries", topology.List(f.row(id)...), slot.tries))
	}
	clear(f.row(id))
	f.free = append(f.free, id)
}
