package worker

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/guard"
	"stormtui/engine/internal/runtime/inspect"
)

// worker is one life of the executors in a slot, between its hooks.
type worker struct {
	rt        *Runtime
	lay       *layout
	plan      cluster.Worker
	executors []*executor
	hooks     []component.Hook
	// earlier close as the workers that last ran its components end.
	earlier []<-chan struct{}

	killed atomic.Bool
	// lifetime ends when it is told to stop, and done closes when it has cleaned up.
	lifetime context.Context
	halt     context.CancelFunc
	done     chan struct{}
}

func newWorker(r *Runtime, lay *layout, plan cluster.Worker) *worker {
	w := &worker{rt: r, lay: lay, plan: plan, done: make(chan struct{})}
	w.lifetime, w.halt = context.WithCancel(context.Background())
	// A component shares its state and positions with its earlier tasks, which must let go first.
	for _, earlier := range r.leaving {
		if earlier.sharesComponent(w) {
			w.earlier = append(w.earlier, earlier.done)
		}
	}
	for _, task := range plan.Tasks() {
		r.lastRun[task] = w.done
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

func (w *worker) sharesComponent(other *worker) bool {
	components := map[string]bool{}
	for _, x := range w.plan.Executors {
		components[x.Component] = true
	}
	return slices.ContainsFunc(other.plan.Executors, func(x cluster.Executor) bool { return components[x.Component] })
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
	if w.lifetime.Err() == nil && w.startHooks() {
		var running sync.WaitGroup
		for _, e := range w.executors {
			running.Go(func() { guard.Run(e.driver.run) })
		}
		<-w.lifetime.Done()
		running.Wait()
	}
	w.stopHooks()
}

func (w *worker) stop(state boxState) {
	w.killed.Store(state == boxDead)
	for _, e := range w.executors {
		e.stopped.Store(true)
		e.owner.Gone.Store(true)
	}
	w.halt()
	for _, e := range w.executors {
		e.box.release(state)
		if w.rt.end.current() >= draining {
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

func (w *worker) describe(lay *layout) component.Worker {
	r := w.rt
	return component.Worker{
		TopologyID: r.cfg.ID, Host: w.plan.Host, Port: w.plan.Port, Tasks: w.plan.Tasks(),
		Conf: lay.conf, Dir: r.cfg.Dir, Log: slog.New(logHandler{rt: r}),
		Topology: lay.topology, TaskComponents: lay.taskComponents, ResourcesDir: r.cfg.ResourcesDir, Shared: r.share,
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
			told := w.describe(w.lay)
			told.Settings = spec.With
			err = hook.Start(told)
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
