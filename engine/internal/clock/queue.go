package clock

import (
	"container/heap"
	"time"
)

// Queue orders entries by time, then by arrival. The zero Queue is empty.
type Queue[T any] struct {
	entries entries[T]
	added   uint64
}

// Entry is a value that can wait in a Queue, again and again.
type Entry[T any] struct {
	Value T
	due   time.Duration
	order uint64
	place int // in the heap, from 1, or 0 when it is not there
}

// Set has e wait until due, instead of any earlier setting.
func (q *Queue[T]) Set(e *Entry[T], due time.Duration) {
	q.Remove(e)
	q.added++
	e.due, e.order = due, q.added
	heap.Push(&q.entries, e)
}

// Remove takes e out, if it is in.
func (q *Queue[T]) Remove(e *Entry[T]) {
	if e != nil && e.place > 0 {
		heap.Remove(&q.entries, e.place-1)
	}
}

// First returns the next entry and its time, or nil and the end of time.
func (q *Queue[T]) First() (*Entry[T], time.Duration) {
	if len(q.entries) == 0 {
		return nil, forever
	}
	return q.entries[0], q.entries[0].due
}

// RunDue takes out what is due by now and gives it to f. It leaves what f sets for a later call.
func (q *Queue[T]) RunDue(now time.Duration, f func(T)) {
	last := q.added
	for e, due := q.First(); e != nil && due <= now && e.order <= last; e, due = q.First() {
		q.Remove(e)
		f(e.Value)
	}
}

type entries[T any] []*Entry[T]

func (h *entries[T]) Len() int { return len(*h) }

func (h *entries[T]) Less(i, j int) bool {
	a, b := (*h)[i], (*h)[j]
	return a.due < b.due || a.due == b.due && a.order < b.order
}

func (h *entries[T]) Swap(i, j int) {
	s := *h
	s[i], s[j] = s[j], s[i]
	s[i].place = i + 1
	s[j].place = j + 1
}

func (h *entries[T]) Push(x any) {
	if e, ok := x.(*Entry[T]); ok {
		*h = append(*h, e)
		e.place = len(*h)
	}
}

func (h *entries[T]) Pop() any {
	s, last := *h, len(*h)-1
	e := s[last]
	s[last] = nil
	*h = s[:last]
	e.place = 0
	return e
}
