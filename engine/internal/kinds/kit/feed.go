package kit

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/rows"
	"stormtui/engine/topology"
)

// feed is a task's place in its input, with the rows that are not yet acked. It
// outlives workers, so that a restarted task loses no row, not even one from a pipe.
type feed struct {
	mu sync.Mutex
	// owner is the task's newest life; an older one may still be in a call.
	owner  *Spout
	source Source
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
func (f *feed) takeOver(s *Spout) {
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
func (f *feed) take(s *Spout) (id uint64, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.owner != s:
		return 0, rows.ErrWait
	case len(f.replay) > 0:
		id, f.replay = f.replay[0], f.replay[1:]
		copy(s.row, f.row(id))
		f.slots[id].trees = 1
		s.Ctx.Count(component.Replayed, 1)
		return id, nil
	case f.ended:
		return 0, io.EOF
	}
	if err := f.source.Next(s, s.row); err != nil {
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

func (f *feed) expect(s *Spout, id uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.owner == s {
		f.slots[id].trees++
	}
}

func (f *feed) settle(s *Spout, id uint64, failed bool) {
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
		s.Ctx.Count(component.GivenUp, 1)
		s.Ctx.Log().Warn(fmt.Sprintf("gave up on %s after %d retries", Describe(s.fields, f.row(id)), slot.tries))
	}
	clear(f.row(id))
	f.free = append(f.free, id)
}
