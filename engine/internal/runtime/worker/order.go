package worker

import (
	"errors"
	"slices"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/port"
	"stormtui/engine/internal/runtime/origin"
	"stormtui/engine/internal/runtime/progress"
	"stormtui/engine/topology"
)

const (
	// chunkValues is how many values of waiting tuples share an allocation.
	chunkValues = 512
	// retryAfter is when a bolt is given a waiting tuple again that it has failed.
	retryAfter = 10 * time.Millisecond
)

// enqueue keeps a tuple until all that come before it in its origin have arrived.
func (t *boltTask) enqueue(tuple *component.Tuple) {
	b, e, id := t.bolts, t.exec, &tuple.Ref.Identity
	if len(b.chunk) < len(tuple.Values) {
		b.chunk = make([]topology.Value, max(chunkValues, len(tuple.Values)))
	}
	n := copy(b.chunk, tuple.Values)
	w := progress.Waiting{Seq: id.Seq, Path: id.Path, Source: tuple.Source, Task: tuple.Task, Values: b.chunk[:n:n]}
	b.chunk = b.chunk[n:]
	if t.lastQueue == nil || t.lastQueue.origin.ID != id.Origin {
		t.lastQueue = t.kept.queue(&e.node.lanes, e.rt.origins.Get(id.Origin))
	}
	if t.time != nil {
		if at, ok := t.time.bolt.TimeOf(tuple); ok {
			t.lastQueue.noteTime(&w, at)
		}
	}
	t.lastQueue.push(w)
}

// release executes the waiting tuples whose turn has come, or all of them, and
// reports whether it got through those.
func (t *boltTask) release(all bool, fault *cluster.Fault) bool {
	e := t.exec
	for _, q := range t.kept.queues {
		before := uint64(progress.None)
		switch {
		case all || q.Len() == 0:
		case !t.mayRead(q.origin):
			continue
		default:
			before = e.node.frontier(q.origin)
		}
		for q.Oldest() < before {
			if !t.bolts.mayWork() || !t.releaseFirst(q, fault) {
				return false
			}
		}
	}
	return true
}

func (t *boltTask) releaseFirst(q *laneQueue, fault *cluster.Fault) bool {
	b, e, w := t.bolts, t.exec, q.First()
	e.enter(t.task)
	e.steps++
	b.serial++
	b.tuple = component.Tuple{Values: w.Values, Source: w.Source, Task: w.Task, Ref: port.Ref{
		ID: b.serial, Identity: port.Identity{Origin: q.origin.ID, Seq: w.Seq, Path: w.Path},
	}}
	b.releasing, b.applying, b.emitted = q, true, false
	defer t.endRelease(q)
	b.unwinding = true
	b.execute(t, fault)
	b.unwinding = false
	if !b.leftTrace() {
		b.restUntil = e.now + retryAfter
	}
	return b.leftTrace()
}

// endRelease takes the tuple off its queue, unless the call that had it left no trace.
func (t *boltTask) endRelease(q *laneQueue) {
	b := t.bolts
	if b.leftTrace() {
		q.Pop()
	}
	b.releasing, b.applying, b.unwinding = nil, false, false
}

// mayRead reports whether the parts that come before o have been executed.
func (t *boltTask) mayRead(o *origin.Origin) bool {
	if o.After == "" {
		return true
	}
	left := t.unfinished(t.exec.lay.nodeOf[o.Component])
	return !slices.ContainsFunc(left[:max(slices.Index(left, o), 0)], func(before *origin.Origin) bool {
		return before.Followed() && !t.finished(before)
	})
}

// reached returns the message of o before which this task has executed all that is for it.
func (t *boltTask) reached(o *origin.Origin) uint64 {
	return min(t.exec.node.frontier(o), t.kept.oldestWaiting(o))
}

func (t *boltTask) finished(o *origin.Origin) bool { return o.Ended() && t.reached(o) >= o.Next() }

// unfinished returns a component's origins, from the first that this task is not through with.
func (t *boltTask) unfinished(source *node) []*origin.Origin {
	all, first := source.origins.All(), t.passed[source.record]
	// One with no position may go on after its end.
	for first < len(all) && !isUnpositioned(all[first]) && t.finished(all[first]) {
		first++
	}
	if t.passed == nil {
		t.passed = map[*record]int{}
	}
	t.passed[source.record] = first
	return all[first:]
}

// letGo raises the task's holds, and reports whether it still has any.
func (t *boltTask) letGo() (holding bool) {
	e, floor := t.exec, t.bolts.results.Floor()
	t.lastQueue = nil
	t.kept.queues = slices.DeleteFunc(t.kept.queues, func(q *laneQueue) bool {
		if q.raiseHold(floor) {
			e.progressed = true
			if t.time != nil {
				oldest := min(e.node.frontier(q.origin), e.node.lanes.oldest(q.origin))
				q.lane.mu.Lock()
				q.lane.times.Trim(oldest)
				q.lane.mu.Unlock()
			}
		}
		held := q.hold.Load() != progress.None
		holding = holding || held
		spent := !held && q.origin.Ended()
		if spent {
			q.leave()
		}
		return spent
	})
	return holding
}

// catchUp does what must come before any more input: calls that stopped early,
// waiting tuples, watermarks and a flush. It reports whether it got through all that.
func (b *bolts) catchUp(fault *cluster.Fault) bool {
	e := b.e
	if b.restUntil > e.now {
		return false
	}
	if fault != nil && fault.Fail > 0 { // waiting tuples took that chance when they came
		fault = &cluster.Fault{Slow: fault.Slow}
	}
	for _, t := range b.tasks {
		if t.resume != nil && !t.goOn() {
			return false
		}
		if t.kept == nil || !e.node.ordered {
			continue
		}
		if !t.release(b.toFlush > 0, fault) || t.time != nil && !t.advance() {
			return false
		}
	}
	for b.toFlush > 0 {
		t := b.tasks[len(b.tasks)-b.toFlush]
		b.toFlush--
		if flusher, ok := t.bolt.(component.Flusher); ok && !t.start(t.flushing(flusher)) {
			return false
		}
	}
	if b.flushAsked {
		// What was executed for this flush needs no other.
		b.flushAsked, b.executed = false, false
		e.box.flushing.Store(false)
	}
	return true
}

func (t *boltTask) flushing(flusher component.Flusher) func() error {
	return func() error {
		t.changedState()
		t.flushed = true
		err := flusher.Flush()
		if err != nil && !errors.Is(err, component.ErrMore) {
			t.exec.rt.lostOutput(t.place(), err)
		}
		return err
	}
}

// start makes a call that may return ErrMore, and reports whether it has finished.
func (t *boltTask) start(call func() error) bool {
	t.resume = call
	return t.goOn()
}

func (t *boltTask) goOn() bool {
	e := t.exec
	for e.failure == nil && !t.Crowded() && !e.stopped.Load() {
		e.enter(t.task)
		e.steps++
		err := t.resume()
		if !errors.Is(err, component.ErrMore) {
			t.resume = nil
			e.fail(err)
			return err == nil
		}
		if !e.going() {
			break
		}
	}
	return false
}
