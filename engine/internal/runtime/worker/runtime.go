// Package worker runs the tuples of a topology: executors, routing, acking,
// checkpoints and metrics, in real or in virtual time.
//
// A task is a state machine. An executor gives its tasks turns, and a driver
// gives executors theirs: on a goroutine each, or all on the clock's loop.
// Executors meet only in mailboxes, which pass tuples in batches.
//
// It serves the application and is not a stable API.
package worker

import (
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/clock"
	"stormtui/engine/internal/guard"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/runtime/inspect"
	"stormtui/engine/internal/runtime/origin"
	"stormtui/engine/topology"
)

// Kinds makes the code that a topology names; a *kinds.Catalog does.
type Kinds interface {
	Plan(*topology.Component, topology.Role) component.Plan
	NewSpout(*topology.Component) (component.Spout, error)
	NewBolt(*topology.Component) (component.Bolt, error)
	NewGrouping(topology.Input) (component.Grouping, error)
	NewHook(topology.Hook) (component.Hook, error)
}

// Config is what a Runtime runs, and with what.
type Config struct {
	ID string
	// Topology is resolved and built, with its system components.
	Topology *topology.Topology
	Conf     topology.Map
	Rules    *rules.Set
	Plan     cluster.Plan
	Kinds    Kinds
	Loop     *clock.Loop
	Seed     uint64
	// Dir is where relative paths start from.
	Dir, ResourcesDir string
	Stdin             io.Reader
	Stdout            io.Writer
	// Resumed is set when an earlier process ran this submission.
	Resumed bool
	// Checkpoints keeps what stateful bolts commit, and may be nil.
	Checkpoints Checkpoints
	// Shared is set when another host may go on from Checkpoints. Exact delivery then stores all its state there.
	Shared bool
	// MemoryBudget returns the bytes that the topology's data may take, from any goroutine. It may be nil.
	MemoryBudget func() int64

	// The callbacks come on the loop, and any may be nil.
	OnError func(cluster.TaskError)
	// OnExit tells of a worker that died by itself.
	OnExit     func(cluster.Slot, error)
	OnEvent    func(cluster.EventKind, string)
	OnFinished func()
	// OnOverBudget tells once that MemoryBudget is passed. The topology runs on until it is closed.
	OnOverBudget func(error)
}

// Runtime is one running topology on this host. Call its methods on the loop;
// none of them waits for a component.
type Runtime struct {
	cfg     Config
	started time.Time
	virtual bool
	exact   bool

	// Executors read these.
	layout atomic.Pointer[layout]
	tracer atomic.Pointer[inspect.Tracer]
	active atomic.Bool
	// changed is set when the last Metrics are out of date.
	changed atomic.Bool
	// overdueUntil keeps the ackers from forgetting trees that are overdue and still waited for.
	overdueUntil atomic.Int64
	activity     activity
	rounds       rounds
	journal      journal
	shared       shared
	origins      origin.Table
	blobs        blobs
	verdict      verdict
	memory       memory
	// checkpointer is nil unless the state is kept for another host.
	checkpointer *checkpointer

	// The rest belongs to the loop.
	workers map[cluster.Slot]*worker
	// leaving are the stopped workers that may still be cleaning up.
	leaving []*worker
	// lastRun holds, by task, what closes when its latest worker has cleaned up.
	lastRun  map[int]<-chan struct{}
	restarts int
	restored bool
	end      ending
	probe    probe
	timeouts timeoutNews
	metrics  *cluster.Metrics
	restAt   time.Duration
	closed   chan struct{}
}

// New returns an inactive runtime with no worker started.
func New(cfg Config) *Runtime {
	r := &Runtime{cfg: cfg, started: cfg.Loop.Now(), virtual: cfg.Loop.Virtual(), exact: cfg.Topology.Delivery != topology.AtLeastOnce}
	r.blobs.parts, r.blobs.unsaved = map[string][]byte{}, map[string][]byte{}
	if r.exact && cfg.Shared {
		r.checkpointer = newCheckpointer(r)
	} else {
		r.blobs.store, r.blobs.shared = cfg.Checkpoints, cfg.Shared
	}
	r.workers, r.lastRun = map[cluster.Slot]*worker{}, map[int]<-chan struct{}{}
	r.activity.onQuiet = cfg.Loop.NewTimer(r.settle)
	r.end.patience = cfg.Loop.NewTimer(r.patienceRanOut)
	r.end.branches = cfg.Loop.NewTimer(r.endBranches)
	r.layout.Store(newLayout(r, cfg.Topology, cfg.Conf, cfg.Plan, &layout{}))
	return r
}

// now returns the runtime's age, which is the time that executors go by.
func (r *Runtime) now() time.Duration {
	if r.virtual {
		return r.cfg.Loop.Now().Sub(r.started)
	}
	return time.Since(r.started)
}

// touch marks the metrics out of date. Reading first keeps the cache line shared.
func (r *Runtime) touch() {
	if !r.changed.Load() {
		r.changed.Store(true)
	}
}

// StartWorker starts the executors that the plan puts in slot, unless they run.
func (r *Runtime) StartWorker(slot cluster.Slot) error {
	lay := r.layout.Load()
	index, planned := lay.workerAt[slot]
	switch {
	case r.closed != nil:
		return fmt.Errorf("%s has ended", r.cfg.ID)
	case !planned:
		return fmt.Errorf("%s has no worker at %s", r.cfg.ID, slot)
	case r.Running(slot):
		return nil
	}
	w := newWorker(r, lay, lay.plan.Workers[index])
	r.workers[slot] = w
	r.reopen()
	w.start()
	if r.end.lost {
		r.tellCoordinator((*coordinator).recover)
	}
	r.touch()
	return nil
}

// Running reports whether the worker in slot has been started and has not ended.
func (r *Runtime) Running(slot cluster.Slot) bool { return r.workers[slot] != nil }

// StopWorker ends a worker in good order. Tuples wait for its tasks to start again.
func (r *Runtime) StopWorker(slot cluster.Slot) { r.remove(slot, boxWaiting) }

// KillWorker ends a worker as a crash does. Tuples for its tasks are lost until
// they start again.
func (r *Runtime) KillWorker(slot cluster.Slot) { r.remove(slot, boxDead) }

func (r *Runtime) remove(slot cluster.Slot, state boxState) {
	w := r.workers[slot]
	if w == nil {
		return
	}
	delete(r.workers, slot)
	if state == boxDead {
		r.restarts++
	}
	r.end.lost = true
	if r.closed == nil {
		r.verdict.disturb()
	}
	w.stop(state)
	r.leaving = append(slices.DeleteFunc(r.leaving, (*worker).gone), w)
	if tracer := r.tracer.Load(); tracer != nil {
		tracer.Lose(r.now(), func(task int) bool { return r.lastRun[task] == w.done })
	}
	r.touch()
}

// crashed takes down the worker of a task or hook that failed.
func (r *Runtime) crashed(w *worker, at inspect.Place, err error) {
	if isOutputError(err) {
		r.lostOutput(at, err)
		defer r.Drain() // a restart would only lose more
	}
	if r.workers[w.plan.Slot] != w {
		return
	}
	r.KillWorker(w.plan.Slot)
	r.report(at, err)
	if r.cfg.OnExit != nil {
		r.cfg.OnExit(w.plan.Slot, describe(at, err))
	}
}

// SetActive switches the spouts on or off.
func (r *Runtime) SetActive(active bool) {
	if r.active.Swap(active) != active {
		r.nudge(r.layout.Load().spouts)
	}
}

// nudge makes executors look again at what the loop has set.
func (r *Runtime) nudge(boxes []*mailbox) {
	for _, box := range boxes {
		box.run(nil, nil)
	}
	r.touch()
}

// SetConf changes the conf of the running tasks.
func (r *Runtime) SetConf(conf topology.Map) {
	lay := r.layout.Load()
	r.SetPlan(lay.topology, conf, lay.plan)
}

// SetPlan follows a reassignment or a rebalance. It stops the workers whose
// executors changed or whose components were resized; the rest run on.
func (r *Runtime) SetPlan(system *topology.Topology, conf topology.Map, plan cluster.Plan) {
	old := r.layout.Load()
	lay := newLayout(r, system, conf, plan, old)
	for _, w := range old.plan.Workers {
		if !lay.keeps(old, w) {
			r.StopWorker(w.Slot)
		}
	}
	r.layout.Store(lay)
	for _, box := range old.boxes {
		if lay.boxOf[box.executor] == nil {
			box.release(boxDead)
			box.liftPressure()
		}
	}
	r.nudge(lay.boxes)
}

// closeWait is how long a stuck component can delay what comes after it.
const closeWait = 5 * time.Second

// Close stops every worker. The channel closes once the components have cleaned
// up and what they share is closed. Wait for it off the loop.
func (r *Runtime) Close() <-chan struct{} { return r.close(false) }

// Remove is Close for a topology that no host will run again.
func (r *Runtime) Remove() <-chan struct{} { return r.close(true) }

func (r *Runtime) close(forGood bool) <-chan struct{} {
	if r.closed != nil {
		return r.closed
	}
	r.closed = make(chan struct{})
	r.end.moveTo(closed)
	for _, w := range r.layout.Load().plan.Workers {
		r.StopWorker(w.Slot)
	}
	r.activity.watched.Store(false)
	r.activity.onQuiet.Stop()
	r.end.patience.Stop()
	r.end.cutLoops.Stop()
	r.end.branches.Stop()
	if r.checkpointer != nil {
		r.checkpointer.timer.Stop()
	}
	r.timeouts.timer.Stop()
	var leaving []<-chan struct{}
	for _, w := range r.leaving {
		leaving = append(leaving, w.done)
	}
	finish := func() {
		defer close(r.closed)
		awaitAll(leaving)
		r.closeShared(forGood)
	}
	if r.virtual {
		finish()
	} else {
		guard.Go(finish)
	}
	return r.closed
}

// awaitAll waits for the channels to close, for closeWait at most.
func awaitAll(all []<-chan struct{}) {
	limit := time.NewTimer(closeWait)
	defer limit.Stop()
	for _, done := range all {
		select {
		case <-done:
		case <-limit.C:
			return
		}
	}
}
