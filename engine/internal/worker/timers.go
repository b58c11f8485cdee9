package worker

import (
	"container/heap"
	"time"
)

// timers are an executor's own, so that they cost no trip through the loop.
type timers struct {
	queue []*timer
	added uint64
}

type timer struct {
	call
	due   time.Duration
	order uint64
	index int // in the queue, or -1
}

func (q *timers) add(due time.Duration, c call) *timer {
	q.added++
	t := &timer{call: c, due: due, order: q.added}
	heap.Push(q, t)
	return t
}

func (q *timers) stop(t *timer) {
	if t != nil && t.index >= 0 {
		heap.Remove(q, t.index)
	}
}

func (q *timers) due() time.Duration {
	if len(q.queue) == 0 {
		return never
	}
	return q.queue[0].due
}

// runTimers leaves the timers that these ones set to a later turn.
func (e *executor) runTimers() {
	q := &e.timers
	for last := q.added; q.due() <= e.now && q.queue[0].order <= last; {
		t := q.queue[0]
		q.stop(t)
		e.call(t.call)
	}
}

func (q *timers) Len() int { return len(q.queue) }

func (q *timers) Less(i, j int) bool {
	a, b := q.queue[i], q.queue[j]
	return a.due < b.due || a.due == b.due && a.order < b.order
}

func (q *timers) Swap(i, j int) {
	q.queue[i], q.queue[j] = q.queue[j], q.queue[i]
	q.queue[i].index, q.queue[j].index = i, j
}

func (q *timers) Push(x any) {
	if t, ok := x.(*timer); ok {
		t.index = len(q.queue)
		q.queue = append(q.queue, t)
	}
}

func (q *timers) Pop() any {
	last := len(q.queue) - 1
	t := q.queue[last]
	q.queue[last], q.queue, t.index = nil, q.queue[:last], -1
	return t
}
