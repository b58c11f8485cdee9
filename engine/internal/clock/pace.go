package clock

import (
	"sync/atomic"
	"time"
)

// pace ties a virtual loop's time to the wall clock. It decides only when
// events run, never their order, so a run's result does not depend on it.
type pace struct {
	now    atomic.Int64
	paused bool
	speed  float64
	// since and from are the wall and virtual time at which speed was set.
	since time.Time
	from  time.Duration
	// While paused, events up to until still run; stepped is closed after them.
	until   time.Duration
	stepped chan struct{}
}

// advanceTo moves the clock to due and returns 0, or says how long to wait.
func (p *pace) advanceTo(due time.Duration) time.Duration {
	switch {
	case p.paused && (p.stepped == nil || due > p.until):
		if p.stepped != nil {
			p.now.Store(int64(p.until))
			p.endStep()
		}
		return forever
	case due == forever:
		return forever
	case !p.paused && p.speed > 0:
		if wait := time.Duration(float64(due-p.from)/p.speed) - time.Since(p.since); wait > 0 {
			return wait
		}
	}
	p.now.Store(int64(due))
	return 0
}

func (p *pace) endStep() {
	if p.stepped != nil {
		close(p.stepped)
		p.stepped = nil
	}
}

// Play lets virtual time run at speed times the wall clock; 0 is flat out.
func (l *Loop) Play(speed float64) {
	l.mu.Lock()
	l.endStep()
	l.paused, l.speed, l.since, l.from = false, speed, time.Now(), l.elapsed()
	l.mu.Unlock()
	l.signal()
}

// Pause holds virtual time after the event under way. It may be called from the loop.
func (l *Loop) Pause() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.endStep()
	l.paused = true
}

// Pace returns whether virtual time is held, and its speed when it is not.
func (l *Loop) Pace() (paused bool, speed float64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.paused, l.speed
}

// Advance runs the next d of virtual time flat out, waits for that, and leaves
// the loop paused. Pause and Play cut it short. Never call it from the loop.
func (l *Loop) Advance(d time.Duration) {
	if !l.virtual {
		return
	}
	stepped := make(chan struct{})
	l.mu.Lock()
	l.endStep()
	l.paused, l.until, l.stepped = true, l.elapsed()+d, stepped
	l.mu.Unlock()
	l.signal()
	select {
	case <-stepped:
	case <-l.done:
	}
}
