package worker

import (
	"sync/atomic"

	"stormtui/engine/internal/clock"
)

// activity counts the mailboxes with work in hand.
type activity struct {
	// state holds that count in its low half, and in its high half how often it rose.
	state atomic.Uint64
	// While watched is set, onQuiet fires each time the count falls to zero.
	watched atomic.Bool
	onQuiet *clock.Timer
}

// quiet reports whether nothing has work, with a mark that differs once something has had.
func (a *activity) quiet() (mark uint64, quiet bool) {
	mark = a.state.Load()
	return mark, uint32(mark) == 0
}

func (a *activity) watch() {
	if !a.watched.Load() {
		a.watched.Store(true)
	}
}

func (a *activity) rise() { a.state.Add(1<<32 + 1) }

func (a *activity) fall() {
	if uint32(a.state.Add(^uint64(0))) == 0 && a.watched.Load() {
		a.onQuiet.Reset(0)
	}
}
