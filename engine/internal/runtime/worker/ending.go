package worker

import (
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"stormtui/engine/internal/clock"
	"stormtui/engine/internal/runtime/inspect"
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
	// stallGap spaces the checkpoints that free spouts from their pending cap.
	stallGap = 10 * time.Millisecond
)

// ending takes a topology from the end of its input to Finished. Each time
// that nothing moves, it takes one step: flush the bolts furthest upstream,
// commit, or replay what is lost. Then it waits for quiet again.
type ending struct {
	finished   bool
	finishedAt time.Duration
	// lost is set when a worker has ended since pending trees were last given up.
	lost       bool
	commits    int
	nextCommit time.Duration
	// kept is how many tuples bolts last kept, which are waited for until keptUntil.
	kept      int
	keptUntil time.Duration
	// graced is set once a drain has let bolts ack what they keep.
	graced    bool
	patience  *clock.Timer
	abandoned atomic.Bool
	// cutLoops sets loopsCut, after which what comes round a loop is dropped.
	cutLoops *clock.Timer
	loopsCut atomic.Bool
}

// reopen takes back the end, since a new worker's spouts may have more.
func (end *ending) reopen(r *Runtime) {
	end.finished = end.finished && r.draining.Load()
	r.activity.watch()
	r.activity.onQuiet.Reset(0)
}

// Finished reports whether the input has ended or been drained, and all is flushed.
func (r *Runtime) Finished() bool { return r.end.finished }

// spoutView is the spouts of a topology taken together.
type spoutView struct {
	pending          int
	allEnded, capped bool
	anyEnded         bool
}

func (l *layout) viewSpouts() spoutView {
	v := spoutView{allEnded: len(l.spouts) > 0}
	for _, box := range l.spouts {
		s := box.read().status
		v.pending += s.pending
		v.allEnded, v.anyEnded = v.allEnded && s.doing == atEnd, v.anyEnded || s.doing == atEnd
		v.capped = v.capped || s.doing == atCap
	}
	return v
}

// settle runs when the topology may have gone quiet.
func (r *Runtime) settle() {
	mark, quiet := r.activity.quiet()
	if !quiet || r.closed != nil || r.end.finished {
		return
	}
	lay, draining := r.layout.Load(), r.draining.Load()
	// A spout that has reason to sets it again, at the latest on its next turn.
	r.activity.watched.Store(draining)
	spouts := lay.viewSpouts()
	if spouts.anyEnded || spouts.capped {
		r.activity.watch()
	}
	if again, _ := r.activity.quiet(); again != mark {
		r.activity.onQuiet.Reset(0)
		return
	}
	switch {
	case draining:
		r.drainStep(lay)
	case len(r.workers) < len(lay.plan.Workers):
	case spouts.allEnded:
		r.endStep(lay, spouts.pending)
	case spouts.capped && lay.uncommitted():
		r.relieveStall()
	}
}

func (r *Runtime) endStep(lay *layout, pending int) {
	switch {
	case r.flushNext(lay):
	case lay.uncommitted():
		r.tellCoordinator((*coordinator).hurry)
	case pending == 0:
		if !r.awaitKept(lay.kept()) {
			r.finish()
		}
	case r.end.lost && lay.kept() == 0:
		// Nobody has these trees, so their timeout could only confirm it.
		r.end.lost = false
		for _, box := range lay.spouts {
			tell(box, func(s *spouts) { s.expire(never) })
		}
	}
}

// awaitKept reports whether to wait for tuples that bolts keep and no spout
// tracks. It waits as long as their number changes within a message timeout.
func (r *Runtime) awaitKept(kept int) bool {
	now := r.now()
	if kept != r.end.kept {
		r.end.kept, r.end.keptUntil = kept, now+r.layout.Load().patience()
	}
	if kept > 0 && now < r.end.keptUntil {
		r.activity.onQuiet.Reset(r.end.keptUntil - now)
		return true
	}
	if kept > 0 {
		r.log(inspect.Place{}, slog.LevelWarn, fmt.Sprintf("gave up waiting for %d tuples that bolts kept and never acked", kept))
	}
	return false
}

// relieveStall commits early, when spouts wait for acks that wait for a commit.
func (r *Runtime) relieveStall() {
	now := r.now()
	if now < r.end.nextCommit {
		r.activity.onQuiet.Reset(r.end.nextCommit - now)
		return
	}
	r.end.nextCommit = now + stallGap
	r.tellCoordinator((*coordinator).hurry)
}

// flushNext flushes the bolts furthest upstream that need it, and reports whether any did.
func (r *Runtime) flushNext(lay *layout) bool {
	first := slices.IndexFunc(lay.bolts, func(box *mailbox) bool { return box.unflushed.Load() })
	if first < 0 {
		return false
	}
	for _, box := range lay.bolts[first:] {
		if lay.node(box).rank > lay.node(lay.bolts[first]).rank {
			break
		}
		if box.unflushed.Swap(false) {
			box.flushing.Store(true)
			tell(box, (*bolts).flush)
		}
	}
	r.activity.onQuiet.Reset(0) // in case their workers have just ended
	return true
}

func (l *layout) uncommitted() bool {
	return l.stateful && slices.ContainsFunc(l.bolts, func(box *mailbox) bool { return box.uncommitted.Load() })
}

func (l *layout) kept() (tuples int) {
	for _, box := range l.bolts {
		tuples += box.read().status.kept
	}
	return tuples
}

func (l *layout) patience() time.Duration { return min(max(l.timeout, leastPatience), mostPatience) }

func (r *Runtime) finish() {
	r.end.finished, r.end.finishedAt = true, r.now()
	r.end.patience.Stop()
	r.end.cutLoops.Stop()
	r.touch()
	if r.cfg.OnFinished != nil {
		r.cfg.OnFinished()
	}
}
