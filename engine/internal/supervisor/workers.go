package supervisor

import (
	"strings"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/clock"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/rules"
)

// A worker that dies is restarted after firstBackOff, then twice that, and so
// on. One that has run for steady starts from the beginning again.
const (
	firstBackOff   = 250 * time.Millisecond
	longestBackOff = 30 * time.Second
	steady         = time.Minute
)

// process is a worker as its supervisor knows it.
type process struct {
	records.Worker
	up bool
	// started is when it last came up, and beat when it was last seen alive.
	started, beat time.Time
	// restart is set while it waits to be started again.
	restart *clock.Timer
}

// reconcile runs the workers that the assignment names, and no others.
func (r *run) reconcile() {
	old := make(map[records.Slot]*process, len(r.workers))
	for _, w := range r.workers {
		old[w.Slot] = w
	}
	next := make([]*process, len(r.assignment.Workers))
	for i, assigned := range r.assignment.Workers {
		if w := old[assigned.Slot]; w != nil && w.Revision == assigned.Revision {
			// A new plan stops the workers that it changes, even in their own slots.
			w.up = w.up && r.runtime.Running(cluster.Slot(w.Slot))
			next[i] = w
			delete(old, w.Slot)
		} else {
			next[i] = &process{Worker: assigned}
		}
	}
	for _, w := range r.workers {
		if old[w.Slot] != nil {
			r.stop(w)
		}
	}
	r.workers = next
	r.checkSlots()
}

// checkSlots kills the workers whose slot has gone, and starts those that wait for nothing.
func (r *run) checkSlots() {
	if r.ended {
		return
	}
	var started []records.Slot
	for _, w := range r.workers {
		switch offered := r.offers(w.Slot); {
		case !offered && w.up:
			w.up = false
			r.runtime.KillWorker(cluster.Slot(w.Slot))
		case offered && !w.up && w.restart == nil && r.start(w):
			started = append(started, w.Slot)
		}
	}
	if len(started) > 0 {
		r.eventf(cluster.EventWorker, "started %s on %s", rules.Plural(len(started), "worker"), records.Some(started))
	}
}

func (r *run) start(w *process) bool {
	w.up, w.started = true, records.Stamp(r.Loop.Now())
	if err := r.runtime.StartWorker(cluster.Slot(w.Slot)); err != nil {
		first := w.Executors[0]
		r.record(cluster.TaskError{At: w.started, Task: first.First, Component: first.Component, Message: err.Error()})
		r.exited(cluster.Slot(w.Slot), err)
	}
	return w.up
}

func (r *run) stop(w *process) {
	w.restart.Stop()
	if w.up {
		w.up = false
		r.runtime.StopWorker(cluster.Slot(w.Slot))
	}
}

func (r *run) kill(w *process) {
	w.up = false
	r.runtime.KillWorker(cluster.Slot(w.Slot))
	r.restartAfter(w, r.rules.Seconds(r.code.Conf, rules.WorkerTimeout))
}

// exited hears of a worker that died by itself.
func (r *run) exited(slot cluster.Slot, cause error) {
	for _, w := range r.workers {
		if w.Slot != records.Slot(slot) || !w.up || r.ended {
			continue
		}
		w.up = false
		key := w.Executors[0].First
		if r.Loop.Now().Sub(w.started) >= steady {
			delete(r.crashes, key)
		}
		wait := min(firstBackOff<<min(r.crashes[key], 10), longestBackOff)
		r.crashes[key]++
		why, _, _ := strings.Cut(cause.Error(), "\n")
		r.eventf(cluster.EventWorker, "the worker on %s died and restarts in %s: %s", slot, wait, why)
		r.restartAfter(w, wait)
	}
}

func (r *run) restartAfter(w *process, wait time.Duration) {
	w.restart = r.Loop.After(wait, func() {
		w.restart = nil
		if r.offers(w.Slot) && r.start(w) {
			r.eventf(cluster.EventWorker, "%s restarted its worker on port %d", w.Slot.Host, w.Slot.Port)
		}
	})
}
