package progress

import (
	"container/heap"
	"math"
	"slices"

	"stormtui/engine/component"
	"stormtui/engine/internal/runtime/origin"
	"stormtui/engine/topology"
)

// Waiting is a tuple that has been acked, and waits for its turn.
type Waiting struct {
	Seq, Path uint64
	Source    *component.Source
	Task      int
	Values    []topology.Value
}

func (w *Waiting) before(other *Waiting) bool {
	if w.Seq != other.Seq {
		return w.Seq < other.Seq
	}
	return origin.PathOrder(w.Path) < origin.PathOrder(other.Path)
}

// waitingBytes is the size of a Waiting itself.
const waitingBytes = 56

// Queue holds the tuples of one origin, and gives them out in its order. Most
// come in that order, and cost no sorting.
type Queue struct {
	// ordered is in order from head on, and others is a heap of the rest.
	ordered []Waiting
	head    int
	others  waitingHeap
	bytes   int
}

// None is the Oldest of an empty Queue.
const None = math.MaxUint64

// Push adds w, and keeps its Values.
func (q *Queue) Push(w Waiting) {
	q.bytes += waitingBytes + topology.SizeOf(w.Values)
	if n := len(q.ordered); n > q.head && w.before(&q.ordered[n-1]) {
		heap.Push(&q.others, w)
		return
	}
	if q.head > 0 && len(q.ordered) == cap(q.ordered) && q.head >= len(q.ordered)/2 {
		q.ordered, q.head = slices.Delete(q.ordered, 0, q.head), 0
	}
	q.ordered = append(q.ordered, w)
}

func (q *Queue) othersFirst() bool {
	return len(q.others) > 0 && (q.head == len(q.ordered) || q.others[0].before(&q.ordered[q.head]))
}

// First returns the next tuple, or nil.
func (q *Queue) First() *Waiting {
	switch {
	case q.othersFirst():
		return &q.others[0]
	case q.head < len(q.ordered):
		return &q.ordered[q.head]
	default:
		return nil
	}
}

// Oldest returns the message of the next tuple.
func (q *Queue) Oldest() uint64 {
	if w := q.First(); w != nil {
		return w.Seq
	}
	return None
}

// Pop removes the next tuple.
func (q *Queue) Pop() {
	q.bytes -= waitingBytes + topology.SizeOf(q.First().Values)
	if q.othersFirst() {
		heap.Pop(&q.others)
		return
	}
	q.ordered[q.head] = Waiting{}
	q.head++
	if q.head == len(q.ordered) {
		q.ordered, q.head = q.ordered[:0], 0
	}
}

// Len returns how many tuples wait, and Bytes roughly their memory.
func (q *Queue) Len() int   { return len(q.ordered) - q.head + len(q.others) }
func (q *Queue) Bytes() int { return q.bytes }

// All returns the tuples, in no order.
func (q *Queue) All() []Waiting { return slices.Concat(q.ordered[q.head:], q.others) }

type waitingHeap []Waiting

func (h waitingHeap) Len() int           { return len(h) }
func (h waitingHeap) Less(i, j int) bool { return h[i].before(&h[j]) }
func (h waitingHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *waitingHeap) Push(w any)        { *h = append(*h, w.(Waiting)) }

func (h *waitingHeap) Pop() any {
	last := len(*h) - 1
	(*h)[last] = Waiting{}
	*h = (*h)[:last]
	return nil
}
