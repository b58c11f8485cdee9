package worker

import (
	"errors"
	"fmt"
	"log/slog"
)

// Drain stops the spouts for good, lets what is under way finish, and flushes.
func (r *Runtime) Drain() {
	if r.closed != nil || r.draining.Swap(true) {
		return
	}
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

func (r *Runtime) drainStep(lay *layout) {
	switch {
	case r.flushNext(lay):
		r.renewPatience()
	case lay.uncommitted() && r.end.commits < drainCommits:
		r.end.commits++
		r.tellCoordinator((*coordinator).hurry)
		r.renewPatience()
		r.activity.onQuiet.Reset(0) // the coordinator may be dead
	case lay.kept() > 0 && !r.end.abandoned.Load():
		if !r.end.graced {
			r.end.graced = true
			r.end.patience.Reset(hastyStep)
		}
	default:
		if r.end.abandoned.Load() {
			r.admitLosses(lay)
		}
		r.finish()
	}
}

func (r *Runtime) renewPatience() {
	r.end.graced = false
	if r.end.abandoned.Load() {
		r.end.patience.Reset(hastyStep)
	} else {
		r.end.patience.Reset(r.layout.Load().patience())
	}
}

// losePatience moves on a drain that quiet has not come to: a bolt is too slow
// or stuck, or tuples go round a loop for ever.
func (r *Runtime) losePatience() {
	lay := r.layout.Load()
	if r.end.finished {
		return
	}
	if r.end.abandoned.Swap(true) {
		r.drainStep(lay)
		return
	}
	r.abandonQueues(lay)
	r.renewPatience()
	r.activity.onQuiet.Reset(0)
}

func (r *Runtime) abandonQueues(lay *layout) {
	for _, box := range lay.bolts {
		if dropped := box.purge(); dropped > 0 {
			tell(box, (*bolts).dropBatch)
			lay.node(box).count(abandoned, dropped)
			r.log(lay.place(int32(box.executor.First)), slog.LevelWarn,
				fmt.Sprintf("the drain took too long, and dropped the %d tuples that were still queued", dropped))
		}
	}
}

// admitLosses records what a drain that gave up leaves undone.
func (r *Runtime) admitLosses(lay *layout) {
	r.abandonQueues(lay)
	for _, box := range lay.bolts {
		if box.flushing.Load() {
			r.lostOutput(lay.place(int32(box.executor.First)), errors.New("it had not flushed when the drain gave up"))
		}
	}
}
