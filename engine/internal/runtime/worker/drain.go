package worker

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"stormtui/engine/internal/clock"
)

const (
	// A drain waits one message timeout for quiet, within these bounds. After
	// that it drops the queues and allows each remaining step hastyStep.
	leastPatience = 5 * time.Second
	mostPatience  = 30 * time.Second
	hastyStep     = time.Second
	// loopPatience is how long a drain lets tuples go round a loop, which may never end.
	loopPatience = 3 * time.Second
	// drainCommits is how many checkpoints a drain tries before it ends without.
	drainCommits = 3
)

// drain is what the steps of a drain or a handover have come to.
type drain struct {
	commits int
	// graced is set once it has let bolts ack what they keep.
	graced bool
	// impatient is set once patience has run out.
	impatient bool
	patience  *clock.Timer
	// cutLoops sets loopsCut, after which what comes round a loop is dropped.
	cutLoops *clock.Timer
	loopsCut atomic.Bool
}

func (l *layout) patience() time.Duration { return min(max(l.timeout, leastPatience), mostPatience) }

// Drain stops the spouts for good, lets what is under way finish, and flushes.
func (r *Runtime) Drain() { r.beginDrain(draining) }

// HandOver is Drain for a host that is about to end. If another could go on from
// a checkpoint, the input has not ended, so bolts with state are not flushed.
func (r *Runtime) HandOver() {
	if r.checkpointer == nil {
		r.Drain()
	} else {
		r.beginDrain(handingOver)
	}
}

func (r *Runtime) beginDrain(to stage) {
	switch r.end.current() {
	case running:
		r.end.moveTo(to)
	case finished:
		r.end.moveTo(drained)
		return
	default:
		return
	}
	r.end.checkpoints = 0
	r.end.cutLoops = r.cfg.Loop.After(loopPatience, func() { r.end.loopsCut.Store(true) })
	lay := r.layout.Load()
	r.activity.watch()
	for _, box := range lay.boxes {
		box.liftPressure()
	}
	r.nudge(lay.spouts)
	r.renewPatience()
	r.activity.onQuiet.Reset(0)
}

func (r *Runtime) drainStep(lay *layout, v overview) {
	end := &r.end
	may := r.mayFlush(v)
	switch stage := end.current(); {
	case stage == handingOver:
		may = func(box *mailbox) bool { return !lay.node(box).keeps }
	case stage == abandoning:
		may = func(*mailbox) bool { return true }
	case lay.stateIsDown():
		return // its worker restarts, or patience runs out
	}
	switch {
	case r.flushNext(lay, may):
		r.renewPatience()
	case lay.uncommitted() && end.commits < drainCommits:
		end.commits++
		r.tellCoordinator((*coordinator).hurry)
		r.renewPatience()
		r.activity.onQuiet.Reset(0) // the coordinator may be dead
	case v.kept > 0 && !end.impatient:
		if !end.graced {
			end.graced = true
			end.patience.Reset(hastyStep)
		}
	case r.exact && v.open > 0 && end.current() == draining:
		r.expireAll(lay)
	case r.checkpointed() || end.impatient:
		if end.current() == abandoning {
			r.admitLosses(lay, v)
		}
		r.finish(v)
	}
}

// stateIsDown reports whether a bolt whose state the engine keeps has no worker to flush it.
func (l *layout) stateIsDown() bool {
	return slices.ContainsFunc(l.bolts, func(box *mailbox) bool { return l.node(box).keeps && box.read().state != boxOpen })
}

func (r *Runtime) renewPatience() {
	r.end.graced = false
	if r.end.impatient {
		r.end.patience.Reset(hastyStep)
	} else {
		r.end.patience.Reset(r.layout.Load().patience())
	}
}

// patienceRanOut moves on a drain that quiet has not come to: a bolt is too slow
// or stuck, or tuples go round a loop for ever.
func (r *Runtime) patienceRanOut() {
	lay := r.layout.Load()
	if r.end.current().isOver() {
		return
	}
	if r.end.impatient {
		r.drainStep(lay, lay.overview())
		return
	}
	r.end.impatient = true
	if r.end.current() == handingOver {
		r.checkpointed()
	} else {
		r.end.moveTo(abandoning)
		r.abandonQueues(lay)
		if r.exact {
			r.tellTrees(lay, (*trees).abandon)
		}
	}
	r.renewPatience()
	r.activity.onQuiet.Reset(0)
}

func (r *Runtime) abandonQueues(lay *layout) {
	for _, box := range lay.bolts {
		if dropped := box.purge(); dropped > 0 {
			tell(box, (*bolts).dropBatch)
			lay.node(box).count(abandoned, dropped)
			r.verdict.abandon(box.executor.Component)
			r.log(lay.place(int32(box.executor.First)), slog.LevelWarn,
				fmt.Sprintf("the drain took too long, and dropped the %d tuples that were still queued", dropped))
		}
	}
}

// admitLosses records what a drain that gave up leaves undone.
func (r *Runtime) admitLosses(lay *layout, v overview) {
	r.abandonQueues(lay)
	for _, box := range lay.bolts {
		n, seen := lay.node(box), box.read()
		if box.flushing.Load() || n.keeps && len(n.children) > 0 && seen.state != boxOpen {
			r.lostOutput(lay.place(int32(box.executor.First)), errors.New("it had not flushed when the drain gave up"))
		}
		if v.open > 0 && seen.status.open > 0 {
			r.verdict.abandon(n.spec.ID)
		}
	}
}
