package worker

import (
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/internal/clock"
	"stormtui/engine/internal/runtime/inspect"
)

// stage is how far a run has come to its end.
//
//	running ──input ended, all flushed──▶ finished ◀──────────────┐
//	   │  ▲                                  │                    │
//	   │  └─────── a worker starts ──────────┘                    │
//	   ├─Drain──▶ draining ──patience runs out──▶ abandoning ─────┤
//	   │             └────────────────── all flushed ─────────────┤
//	   └─HandOver──▶ handingOver ──────── checkpoint stored ──────┘
//
// Close leads from any stage to closed. Each time that nothing moves, the run takes
// one step: flush the bolts furthest upstream, commit, or replay what is lost.
// Then it waits for quiet again.
type stage int32

const (
	running stage = iota
	finished
	draining
	abandoning
	handingOver
	// drained is finished after a drain or a handover, from which there is no way back.
	drained
	closed
)

// finishesMessages reports whether a drain is under way that replays what fails.
func (s stage) finishesMessages() bool { return s == draining }

func (s stage) isOver() bool { return s == finished || s >= drained }

const (
	// stallGap spaces the checkpoints that free spouts from their pending limit.
	stallGap = 10 * time.Millisecond
	// branchCheck is how often finite branches are looked at beside endless ones.
	branchCheck = 50 * time.Millisecond
)

// ending is the stage, and what the steps towards the next have come to. Only
// stage and loopsCut are read off the loop.
type ending struct {
	stage      atomic.Int32
	finishedAt time.Duration
	// complete is set when the run finished with all its input read, and unread
	// when it left some that has an end.
	complete, unread bool
	// lost is set when a worker has ended since pending trees were last given up.
	lost       bool
	nextCommit time.Duration
	// kept is how many tuples bolts last kept, which are waited for until keptUntil.
	kept      int
	keptUntil time.Duration
	// checkpoints counts those that the end has asked for since the last flush.
	checkpoints int
	branches    *clock.Timer
	drain
}

func (end *ending) current() stage  { return stage(end.stage.Load()) }
func (end *ending) moveTo(to stage) { end.stage.Store(int32(to)) }

// reopen takes back the end, since a new worker's spouts may have more.
func (r *Runtime) reopen() {
	if r.end.current() == finished {
		r.end.moveTo(running)
		r.end.finishedAt = 0
	}
	r.end.checkpoints = 0
	r.activity.watch()
	r.activity.onQuiet.Reset(0)
	if r.layout.Load().mixed {
		r.end.branches.Reset(branchCheck)
	}
}

// Finished reports whether the input has ended or been drained, and all is flushed.
func (r *Runtime) Finished() bool { return r.end.finishedAt > 0 }

// overview is the executors of a topology taken together.
type overview struct {
	// open counts the messages that are not complete, and kept the tuples that bolts keep.
	open, kept int
	// holding is set when bolts have tuples that they have not acked, here or in a child.
	holding bool
	// allEnded, anyEnded and stalled are about the spouts.
	allEnded, anyEnded, stalled bool
	// unread is set when a spout that has an end is not at it.
	unread bool
}

func (l *layout) overview() overview {
	v := overview{allEnded: len(l.spouts) > 0}
	for _, box := range l.spouts {
		s := box.read().status
		v.open += s.open
		v.allEnded = v.allEnded && s.doing == atEnd
		v.anyEnded = v.anyEnded || s.doing == atEnd
		v.stalled = v.stalled || s.doing == atLimit
		v.unread = v.unread || s.doing != atEnd && l.node(box).finite
	}
	for _, box := range l.bolts {
		s := box.read().status
		v.open += s.open
		v.kept += s.kept
		v.holding = v.holding || s.holding
	}
	return v
}

// settle runs when the topology may have gone quiet.
func (r *Runtime) settle() {
	mark, quiet := r.activity.quiet()
	stage := r.end.current()
	if !quiet || stage.isOver() {
		return
	}
	lay := r.layout.Load()
	// A spout that has reason to sets it again, at the latest on its next turn.
	r.activity.watched.Store(stage != running)
	v := lay.overview()
	if v.anyEnded || v.stalled || r.exact && r.end.lost {
		r.activity.watch()
	}
	if again, _ := r.activity.quiet(); again != mark {
		r.activity.onQuiet.Reset(0)
		return
	}
	switch {
	case stage != running:
		r.drainStep(lay, v)
	case len(r.workers) < len(lay.plan.Workers):
	case v.allEnded:
		r.endStep(lay, v)
	case v.stalled && lay.uncommitted():
		r.relieveStall()
	case r.exact && r.end.lost && !v.holding && !lay.uncommitted():
		r.end.lost = false
		r.expireAll(lay)
	}
}

func (r *Runtime) endStep(lay *layout, v overview) {
	switch {
	case r.flushNext(lay, r.mayFlush(v)):
	case lay.uncommitted():
		r.tellCoordinator((*coordinator).hurry)
	case v.open == 0:
		if !r.awaitKept(v.kept) && r.checkpointed() {
			r.finish(v)
		}
	case r.end.lost && v.kept == 0:
		r.end.lost = false
		r.expireAll(lay)
	}
}

// expireAll times out every pending tree. Nobody has them, so their timeout could only confirm it.
func (r *Runtime) expireAll(lay *layout) {
	r.tellTrees(lay, func(s *trees) {
		s.limit.paused = false
		s.expire(never)
	})
}

func (r *Runtime) tellTrees(lay *layout, f func(*trees)) {
	for _, box := range slices.Concat(lay.spouts, lay.bolts) {
		if box.read().status.open > 0 {
			box.run(nil, func(e *executor) {
				if e.trees != nil {
					f(e.trees)
				}
			})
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

// mayFlush returns which bolts may be flushed now. For exact results that waits
// until every replay has come, but for a bolt whose own unacked tuples are in the way.
func (r *Runtime) mayFlush(v overview) func(*mailbox) bool {
	return func(box *mailbox) bool { return !r.exact || v.open == 0 || box.read().status.holding }
}

// flushNext flushes the bolts furthest upstream that need it and may, and reports whether any did.
func (r *Runtime) flushNext(lay *layout, may func(*mailbox) bool) bool {
	first := slices.IndexFunc(lay.bolts, func(box *mailbox) bool { return box.unflushed.Load() && may(box) })
	if first < 0 {
		return false
	}
	for _, box := range lay.bolts[first:] {
		if lay.node(box).rank > lay.node(lay.bolts[first]).rank {
			break
		}
		if may(box) {
			flush(box)
		}
	}
	r.end.checkpoints = 0
	r.activity.onQuiet.Reset(0) // in case their workers have just ended
	return true
}

func flush(box *mailbox) {
	if box.unflushed.Swap(false) {
		box.flushing.Store(true)
		tell(box, (*bolts).flush)
	}
}

// endBranches flushes the finite branches of a topology that has endless ones too,
// and marks what is done. It looks upstream first, so no tuple can slip past it.
func (r *Runtime) endBranches() {
	lay := r.layout.Load()
	if r.end.current() != running {
		return
	}
	left := false
	for _, n := range lay.byRank {
		if !n.finite || n.done.Load() || n.duty != spoutDuty && n.duty != boltDuty {
			continue
		}
		if !n.fedToTheEnd() || !n.flushed() {
			left = true
			continue
		}
		n.done.Store(true)
		n.wakeFollowers()
		r.nudge(lay.spouts)
	}
	if left {
		r.end.branches.Reset(branchCheck)
	}
}

// fedToTheEnd reports whether n's input has ended. A loop waits only for what enters it.
func (n *node) fedToTheEnd() bool {
	return !slices.ContainsFunc(n.parents, func(p *node) bool { return !p.done.Load() && (!n.inLoop || p.rank < n.rank) })
}

// flushed reports whether a component has nothing left to give, and flushes it if that is what is left.
func (n *node) flushed() bool {
	idle := !slices.ContainsFunc(n.boxes, func(box *mailbox) bool {
		seen := box.read()
		return seen.state != boxOpen || seen.awake || seen.status.open > 0 && n.feedsState || n.duty == spoutDuty && seen.status.doing != atEnd
	})
	if !idle {
		return false
	}
	for _, box := range n.boxes {
		idle = idle && !box.unflushed.Load() && !box.flushing.Load()
		flush(box)
	}
	return idle
}

func (l *layout) uncommitted() bool {
	return l.stateful && slices.ContainsFunc(l.bolts, func(box *mailbox) bool { return box.uncommitted.Load() })
}

// checkpointed reports whether two checkpoints have been tried since the last flush,
// and begins one if not. The second records that the outputs have committed the first.
func (r *Runtime) checkpointed() bool {
	c := r.checkpointer
	if c != nil && !c.running && r.end.checkpoints < 2 {
		r.end.checkpoints++
		c.changed.Store(true)
		c.begin()
	}
	return c == nil || !c.running
}

func (r *Runtime) checkpointEnded(err error) {
	if r.closed != nil {
		return
	}
	if isOutputError(err) {
		r.lostOutput(inspect.Place{}, err)
		r.Drain()
	}
	if lay := r.layout.Load(); err == nil {
		for _, box := range lay.spouts {
			if !lay.node(box).plan.Keeps.Any(component.KeepsPosition) {
				box.run(nil, nil) // its acks have waited for this
			}
		}
	}
	r.activity.onQuiet.Reset(0)
}

func (r *Runtime) finish(v overview) {
	end, lay := &r.end, r.layout.Load()
	if end.current() == running {
		end.moveTo(finished)
	} else {
		end.moveTo(drained)
	}
	end.finishedAt = max(r.now(), 1)
	end.complete = (v.allEnded || len(lay.spouts) == 0) && v.open == 0 && !r.verdict.abandoned.Load()
	end.unread = v.unread || !end.complete && !slices.ContainsFunc(lay.nodes, func(n *node) bool { return !n.finite })
	end.patience.Stop()
	end.cutLoops.Stop()
	r.touch()
	if r.cfg.OnFinished != nil {
		r.cfg.OnFinished()
	}
}
