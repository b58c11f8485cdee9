package worker

import (
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/guard"
	"stormtui/engine/internal/worker/inspect"
)

// worker is one life of the executors in a slot, between its hooks.
type worker struct {
	rt        *Runtime
	lay       *layout
	plan      cluster.Worker
	executors []*executor
	hooks     []component.Hook
	// earlier close as the workers that last ran its tasks end.
	earlier []<-chan struct{}

	killed atomic.Bool
	// halt closes when it is told to stop, and done when it has cleaned up.
	halt, done chan struct{}
}

func newWorker(r *Runtime, lay *layout, plan cluster.Worker) *worker {
	w := &worker{rt: r, lay: lay, plan: plan, halt: make(chan struct{}), done: make(chan struct{})}
	// Tasks share files and positions with their earlier selves, whatever
	// executor those were in, so they start once these have let go.
	for _, old := range r.leaving {
		if !old.gone() && slices.ContainsFunc(old.plan.Executors, w.runs) {
			w.earlier = append(w.earlier, old.done)
		}
	}
	for _, x := range plan.Executors {
		if lay.nodeOf[x.Component].duty == noDuty {
			continue
		}
		e := newExecutor(w, lay, x)
		e.box.starts++
		e.box.claim(e)
		w.executors = append(w.executors, e)
	}
	return w
}

// runs reports whether the worker has any of x's tasks.
func (w *worker) runs(x cluster.Executor) bool {
	return slices.ContainsFunc(w.plan.Executors, func(own cluster.Executor) bool {
		return own.First <= x.Last && x.First <= own.Last
	})
}

func (w *worker) start() {
	if !w.rt.virtual {
		guard.Go(w.live)
		return
	}
	if w.startHooks() {
		for _, e := range w.executors {
			e.driver.run()
		}
	}
}

// live is a worker's life in real time.
func (w *worker) live() {
	defer close(w.done)
	awaitAll(w.earlier)
	if !isClosed(w.halt) && w.startHooks() {
		var running sync.WaitGroup
		for _, e := range w.executors {
			running.Go(func() { guard.Run(e.driver.run) })
		}
		<-w.halt
		running.Wait()
	}
	w.stopHooks()
}

func (w *worker) stop(state boxState) {
	w.killed.Store(state == boxDead)
	for _, e := range w.executors {
		e.stopped.Store(true)
	}
	close(w.halt)
	for _, e := range w.executors {
		e.box.release(state)
		if w.rt.draining.Load() {
			e.box.liftPressure()
		}
		e.driver.stop()
	}
	if w.rt.virtual {
		w.stopHooks()
		close(w.done)
	}
}

func (w *worker) gone() bool { return isClosed(w.done) }

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// startHooks reports whether they all started. If not, the worker is taken down.
func (w *worker) startHooks() bool {
	r := w.rt
	for _, spec := range w.lay.topology.Hooks {
		err := protect(func() error {
			hook, err := r.cfg.Kinds.NewHook(spec)
			if err != nil {
				return err
			}
			err = hook.Start(component.Worker{
				TopologyID: r.cfg.ID, Host: w.plan.Host, Port: w.plan.Port, Tasks: w.plan.Tasks(),
				Settings: spec.With, Conf: w.lay.conf, Dir: r.cfg.Dir, Log: slog.New(logHandler{rt: r}),
			})
			if err == nil {
				w.hooks = append(w.hooks, hook)
			}
			return err
		})
		if err != nil {
			err = fmt.Errorf("starting the %s hook at %s: %w", spec.Kind, w.plan.Slot, err)
			r.cfg.Loop.Post(func() { r.crashed(w, inspect.Place{}, err) })
			return false
		}
	}
	return true
}

func (w *worker) stopHooks() {
	for i, hook := range w.hooks {
		if err := protect(hook.Shutdown); err != nil {
			err = fmt.Errorf("stopping the %s hook at %s: %w", w.lay.topology.Hooks[i].Kind, w.plan.Slot, err)
			w.rt.cfg.Loop.Post(func() { w.rt.report(inspect.Place{}, err) })
		}
	}
}
