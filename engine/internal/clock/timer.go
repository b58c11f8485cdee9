package clock

import (
	"container/heap"
	"time"
)

// Timer is a function's place in a Loop's queue. Arming one again allocates nothing.
type Timer struct {
	loop   *Loop
	f      func()
	period time.Duration
	due    time.Duration
	order  uint64
	index  int // in the queue, or -1
}

// NewTimer returns a timer that is not armed.
func (l *Loop) NewTimer(f func()) *Timer { return &Timer{loop: l, f: f, index: -1} }

// Reset arms t to fire after d, instead of at any earlier setting.
func (t *Timer) Reset(d time.Duration) {
	l := t.loop
	l.mu.Lock()
	l.queue.remove(t)
	now := l.elapsed()
	l.queue.add(t, now+min(max(d, 0), forever-now-1))
	first := t.index == 0
	l.mu.Unlock()
	if first {
		l.signal()
	}
}

// Stop disarms t. A nil timer is already stopped.
func (t *Timer) Stop() {
	if t == nil {
		return
	}
	t.loop.mu.Lock()
	defer t.loop.mu.Unlock()
	t.loop.queue.remove(t)
}

// queue is a heap of timers by time, then by arrival.
type queue struct {
	timers []*Timer
	added  uint64
}

func (q *queue) add(t *Timer, due time.Duration) {
	q.added++
	t.due, t.order = due, q.added
	heap.Push(q, t)
}

func (q *queue) remove(t *Timer) {
	if t.index >= 0 {
		heap.Remove(q, t.index)
	}
}

func (q *queue) Len() int { return len(q.timers) }

func (q *queue) Less(i, j int) bool {
	a, b := q.timers[i], q.timers[j]
	return a.due < b.due || a.due == b.due && a.order < b.order
}

func (q *queue) Swap(i, j int) {
	q.timers[i], q.timers[j] = q.timers[j], q.timers[i]
	q.timers[i].index, q.timers[j].index = i, j
}

func (q *queue) Push(x any) {
	if t, ok := x.(*Timer); ok {
		t.index = len(q.timers)
		q.timers = append(q.timers, t)
	}
}

func (q *queue) Pop() any {
	last := len(q.timers) - 1
	t := q.timers[last]
	q.timers[last], q.timers, t.index = nil, q.timers[:last], -1
	return t
}
