package worker

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"stormtui/engine/component"
	"stormtui/engine/internal/runtime/origin"
	"stormtui/engine/internal/runtime/progress"
)

// lanes are what the tasks of an ordered bolt share about each origin.
type lanes struct {
	mu       sync.Mutex
	byOrigin map[*origin.Origin]*lane
}

type lane struct {
	mu     sync.Mutex
	queues []*laneQueue
	// times has those of the tuples that came to any task.
	times progress.Staircase
}

// laneQueue is one task's tuples of one origin.
type laneQueue struct {
	progress.Queue
	origin *origin.Origin
	lane   *lane
	// results are the open ones that stand in this origin, oldest first.
	results []standingResult
	// hold is the oldest message that waits here, or has an open result. It is
	// lowered before a tuple is acked, and raised at the end of a turn.
	hold atomic.Uint64
	// highest is the highest time that has come here, with the message it came in.
	highest progress.Step
}

// standingResult says that message result of the bolt stands at seq.
type standingResult struct{ seq, result uint64 }

func (l *lanes) find(o *origin.Origin) *lane {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byOrigin[o]
}

func (l *lanes) open(o *origin.Origin) *lane {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byOrigin == nil {
		l.byOrigin = map[*origin.Origin]*lane{}
	}
	if l.byOrigin[o] == nil {
		l.byOrigin[o] = &lane{}
	}
	return l.byOrigin[o]
}

// oldest returns the first message of o that any task holds.
func (l *lanes) oldest(o *origin.Origin) uint64 {
	oldest := uint64(progress.None)
	if lane := l.find(o); lane != nil {
		lane.mu.Lock()
		defer lane.mu.Unlock()
		for _, q := range lane.queues {
			oldest = min(oldest, q.hold.Load())
		}
	}
	return oldest
}

// highestBefore returns the highest time among the messages of o before seq.
func (l *lanes) highestBefore(o *origin.Origin, seq uint64) progress.Step {
	lane := l.find(o)
	if lane == nil {
		return progress.Step{At: component.BeforeAll}
	}
	return lane.highestBefore(seq)
}

func (l *lane) highestBefore(seq uint64) progress.Step {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.times.Before(seq)
}

func (s *keptState) findQueue(o *origin.Origin) (int, bool) {
	return slices.BinarySearchFunc(s.queues, o.ID, func(q *laneQueue, id uint32) int { return cmp.Compare(q.origin.ID, id) })
}

// queue returns the task's queue for an origin.
func (s *keptState) queue(all *lanes, o *origin.Origin) *laneQueue {
	i, found := s.findQueue(o)
	if !found {
		q := &laneQueue{origin: o, lane: all.open(o), highest: progress.Step{At: component.BeforeAll}}
		q.hold.Store(progress.None)
		q.lane.mu.Lock()
		q.lane.queues = append(q.lane.queues, q)
		q.lane.mu.Unlock()
		s.queues = slices.Insert(s.queues, i, q)
	}
	return s.queues[i]
}

// oldestWaiting returns the first message of o that has a tuple waiting for this task.
func (s *keptState) oldestWaiting(o *origin.Origin) uint64 {
	if i, found := s.findQueue(o); found {
		return s.queues[i].Oldest()
	}
	return progress.None
}

func (q *laneQueue) push(w progress.Waiting) {
	q.Push(w)
	q.holdFrom(w.Seq)
}

func (q *laneQueue) holdFrom(seq uint64) {
	if seq < q.hold.Load() {
		q.hold.Store(seq)
	}
}

// noteTime adds the time of a waiting tuple to the lane.
func (q *laneQueue) noteTime(w *progress.Waiting, at int64) {
	if w.Seq >= q.highest.Seq && at <= q.highest.At {
		return
	}
	step := progress.Step{Seq: w.Seq, At: at, Fields: w.Source.Fields, Values: w.Values}
	if at > q.highest.At {
		q.highest = step
	}
	q.lane.mu.Lock()
	q.lane.times.Add(step)
	q.lane.mu.Unlock()
}

// raiseHold lets go of what has been executed and whose results are acked, and reports whether there was any.
func (q *laneQueue) raiseHold(resultsFloor uint64) bool {
	for len(q.results) > 0 && q.results[0].result < resultsFloor {
		q.results = q.results[1:]
	}
	hold := q.Oldest()
	if len(q.results) > 0 {
		hold = min(hold, q.results[0].seq)
	}
	return q.hold.Swap(hold) != hold
}

func (q *laneQueue) leave() {
	q.lane.mu.Lock()
	defer q.lane.mu.Unlock()
	q.lane.queues = slices.DeleteFunc(q.lane.queues, func(other *laneQueue) bool { return other == q })
}

// handOn gives what task index held to the tasks of a resized bolt.
func (q *laneQueue) handOn(e *executor, resized []*keptState, index int) {
	for _, w := range q.All() {
		to := resized[e.rightTask(w.Source, w.Values, index%len(resized))]
		to.queue(&e.node.lanes, q.origin).push(w)
	}
	resized[0].queue(&e.node.lanes, q.origin).addResults(q.results...)
	q.leave()
}

func (q *laneQueue) addResults(results ...standingResult) {
	q.results = append(q.results, results...)
	slices.SortFunc(q.results, func(a, b standingResult) int { return cmp.Compare(a.seq, b.seq) })
	if len(q.results) > 0 {
		q.holdFrom(q.results[0].seq)
	}
}
