package worker

import (
	"math"
	"slices"
	"sync/atomic"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/runtime/inspect"
	"stormtui/engine/internal/runtime/origin"
)

// never is the time of something that is not due.
const never = time.Duration(math.MaxInt64)

const (
	// Output, counts and timers wait for the end of a turn. In real time that
	// comes after turnLength, by a clock that is read every few steps.
	turnLength = 500 * time.Microsecond
	fewSteps   = 32
	// stepCost is the virtual time of a step that calls no Work, so that time
	// passes even when nothing costs any.
	stepCost     = time.Microsecond
	virtualSteps = 256
	// Real time sleeps once workGrain of Work has built up, and takes what it
	// overslept, up to maxCredit, off the Work that follows.
	workGrain = time.Millisecond
	maxCredit = 50 * time.Millisecond
)

// taskGroup is the tasks of an executor: spouts, bolts or ackers.
type taskGroup interface {
	// configure follows a new layout, and comes first.
	configure()
	open()
	// step does work until the executor's turn is over.
	step()
	// outlook fills in the status and what the tasks are ready for, and returns
	// when it next needs a turn if nothing comes.
	outlook(*turnEnd) time.Duration
	close()
}

// tell calls f with the tasks of a mailbox's owner, on its turn.
func tell[C taskGroup](box *mailbox, f func(C)) {
	box.run(nil, func(e *executor) {
		if c, ok := e.group.(C); ok {
			f(c)
		}
	})
}

// executor is a state machine that runs a range of tasks, a turn at a time.
type executor struct {
	rt     *Runtime
	worker *worker
	box    *mailbox
	driver driver
	group  taskGroup
	tasks  []*task
	lay    *layout
	node   *node
	ids    idSource
	// trees is nil unless it starts any, and owner has their messages.
	trees *trees
	owner *origin.Owner
	// checkpointed is set when a checkpoint must fall between its turns.
	checkpointed bool
	// progressed is set when this turn has moved something that ordered bolts wait for.
	progressed bool
	// accounted is its part of the topology's memory.
	accounted int64

	// Other goroutines change these.
	stopped  atomic.Bool
	closed   atomic.Bool
	blockers atomic.Int32

	opened    bool
	blockedBy *mailbox
	// full counts the tasks that have asked for no more input.
	full int
	// holds counts the work that they have under way elsewhere.
	holds    int
	everHeld bool
	timers   timers
	calls    []call
	// heldCalls were posted while it had no room to emit.
	heldCalls []call
	links     []link
	outbox

	// The turn: when it began, the steps it may take and has taken, and how
	// many of those came out of the mailbox. yield ends it early.
	now                  time.Duration
	budget, steps, taken int
	lastSteps            int
	// widest is roughly the bytes of the largest tuples that it has sent lately.
	widest  int
	yield   bool
	current *task
	touched []*task
	failure error
	culprit inspect.Place
	ending  turnEnd

	// worked sums this turn's Work, and debt is the Work not yet waited for.
	// While delayed, nothing happens before readyAt.
	worked, debt, readyAt time.Duration
	delayed               bool
	_                     gap
}

// gap ends a struct that is written for every tuple, so that its neighbour in
// memory, which another core may be writing, is on another cache line.
type gap [64]byte

// idSource gives the random 64-bit ids of roots and edges (SplitMix64).
type idSource uint64

func (s *idSource) next() uint64 {
	*s += 0x9e3779b97f4a7c15
	return origin.Mix(uint64(*s))
}

// below returns a number from 0 to n-1.
func (s *idSource) below(n int) int { return int((s.next() >> 32) * uint64(n) >> 32) }

func newExecutor(w *worker, lay *layout, x cluster.Executor) *executor {
	e := &executor{rt: w.rt, worker: w, box: lay.boxOf[x], node: lay.nodeOf[x.Component], owner: &origin.Owner{}}
	e.checkpointed = w.rt.checkpointer != nil && (e.node.keeps || e.node.plan.Keeps.Any(component.KeepsPosition))
	// Each start has ids of its own, so that old acks cannot complete new trees.
	e.ids = idSource(w.rt.cfg.Seed)
	e.ids = idSource(e.ids.next() ^ uint64(x.First)<<32 ^ uint64(e.box.starts))
	e.ids = idSource(e.ids.next())
	e.outbox = newOutbox(len(lay.boxes))
	for id := x.First; id <= x.Last; id++ {
		e.tasks = append(e.tasks, newTask(e, id))
	}
	switch e.node.duty {
	case ackerDuty:
		e.group = newAckers(e)
	case boltDuty:
		e.group = newBolts(e)
	default:
		e.group = newSpouts(e)
	}
	if e.rt.virtual {
		e.driver = newVirtualDriver(e)
	} else {
		e.driver = newRealDriver(e)
	}
	return e
}

// turn does a bounded amount of work, and returns when the next turn is due if
// nothing wakes the executor before.
func (e *executor) turn() time.Duration {
	if e.failure != nil || e.stopped.Load() {
		return never
	}
	if e.checkpointed {
		e.rt.checkpointer.turns.RLock()
		defer e.rt.checkpointer.turns.RUnlock()
	}
	e.now = e.rt.now()
	if e.delayed {
		if next := e.depart(); next > e.now {
			return next
		}
		e.delayed, e.debt = false, max(e.debt-(e.now-e.readyAt), -maxCredit)
	}
	e.budget, e.steps, e.taken, e.worked, e.yield = 1, 0, 0, 0, false
	e.attempt(e.work)
	if e.checkpointed {
		e.noteChanges()
	}
	if e.failure != nil {
		e.publish()
		return never
	}
	return e.endTurn()
}

// noteChanges tells the next checkpoint what this turn may have changed, even if it failed.
func (e *executor) noteChanges() {
	if len(e.touched) > 0 || e.progressed {
		e.rt.changeState()
	}
	for _, t := range e.touched {
		if t.asBolt != nil && t.asBolt.kept != nil {
			t.asBolt.kept.changed = true
		}
	}
}

// attempt runs f, and takes a panic in it as the current task's failure.
func (e *executor) attempt(f func()) {
	defer func() {
		if cause := recover(); cause != nil {
			e.fail(panicError(cause))
		}
	}()
	f()
}

// fail ends the executor's work for good, and has the loop take its worker down.
func (e *executor) fail(err error) {
	if err == nil || e.failure != nil {
		return
	}
	t := e.tasks[0]
	if e.current != nil {
		t = e.current
	}
	e.failure, e.culprit, e.yield = err, t.place(), true
	e.rt.cfg.Loop.Post(func() { e.rt.crashed(e.worker, e.culprit, err) })
}

func (e *executor) work() {
	e.calls = e.box.begin(e, e.calls[:0])
	if lay := e.rt.layout.Load(); lay != e.lay {
		e.follow(lay)
	}
	if !e.opened && e.failure == nil {
		e.opened = true
		e.group.open()
	}
	e.runCalls()
	e.timers.RunDue(e.now, e.call)
	if e.failure == nil {
		e.group.step()
	}
}

// runCalls holds back what tasks have posted while a queue is full, since they may
// emit. A child process that emits much is stopped by that, as its reader waits.
func (e *executor) runCalls() {
	for i, c := range e.calls {
		e.calls[i] = call{}
		if c.task == nil {
			e.call(c)
		} else {
			e.heldCalls = append(e.heldCalls, c)
		}
	}
	done := 0
	for done < len(e.heldCalls) && e.blockers.Load() <= 0 {
		e.call(e.heldCalls[done])
		done++
	}
	e.heldCalls = slices.Delete(e.heldCalls, 0, done)
}

func (e *executor) follow(lay *layout) {
	e.publish()
	e.lay, e.node = lay, lay.node(e.box)
	for _, t := range e.tasks {
		e.enter(t)
		e.fail(t.wire())
	}
	e.group.configure()
}

func (e *executor) call(c call) {
	if e.failure != nil {
		return
	}
	if c.task != nil {
		e.enter(c.task)
		c.task.disturbed = true
	}
	c.f(e)
}

// enter makes t the task whose code runs.
func (e *executor) enter(t *task) {
	e.current = t
	if !t.touched {
		t.touched, e.touched = true, append(e.touched, t)
	}
}

// going reports whether the turn may take another step.
func (e *executor) going() bool {
	return !e.yield && !e.stopped.Load() && (e.steps < e.budget || e.extend())
}

// extend allows the turn some more steps, or ends it.
func (e *executor) extend() bool {
	if e.rt.virtual {
		e.budget, e.yield = virtualSteps, e.steps >= virtualSteps
	} else {
		e.budget, e.yield = e.steps+min(e.steps, fewSteps), e.rt.now()-e.now >= turnLength
	}
	// Queues are looked at only as batches leave, so one turn must not overfill them by much.
	if most := queueBytes / 4 / max(e.widest, 1); e.budget > most {
		e.budget, e.yield = most, e.yield || e.steps >= most
	}
	return !e.yield
}

// receptive reports whether the tasks may be given more to emit from.
func (e *executor) receptive() bool { return e.full == 0 && e.blockers.Load() <= 0 }

func (e *executor) endTurn() time.Duration {
	t := &e.ending
	*t = turnEnd{taken: e.taken}
	if e.steps > 0 || e.worked > 0 {
		t.end, t.busy = e.busyTime()
	}
	e.seal()
	due := min(e.group.outlook(t), e.timers.due())
	if e.delayed {
		due, t.occupied, t.wantsInput = e.depart(), true, false
	}
	if len(e.heldCalls) > 0 && e.blockers.Load() <= 0 && !e.delayed {
		due = e.now
	}
	t.occupied = t.occupied || e.holds > 0 || len(e.heldCalls) > 0
	if e.progressed {
		e.progressed = false
		e.node.wakeFollowers()
	}
	if e.trees != nil && e.trees.limit.paused {
		e.rt.overdueUntil.Store(int64(e.now + e.lay.timeout))
	}
	e.account()
	e.publish()
	more, changed := e.box.finish(e, t)
	if changed || e.taken > 0 {
		e.rt.touch()
	}
	if more && !e.delayed {
		return e.now
	}
	return due
}

// busyTime returns when the turn's work ends, and how long it takes.
func (e *executor) busyTime() (end, busy time.Duration) {
	e.lastSteps = e.steps
	if e.rt.virtual {
		if !e.delayed {
			e.delayed, e.readyAt = true, e.now+time.Duration(e.steps)*stepCost
		}
		return e.readyAt, e.readyAt - e.now
	}
	end = e.rt.now()
	return max(end, e.readyAt), end - e.now + e.worked
}

// spend is Context.Work. It does not wait: it holds back what is sent from now
// on, and ends the turn.
func (e *executor) spend(d time.Duration) {
	if d <= 0 {
		return
	}
	e.worked += d
	e.debt += d
	if e.debt < workGrain && !e.rt.virtual {
		return
	}
	e.seal()
	e.readyAt = e.clock() + e.debt
	e.debt, e.delayed, e.yield = 0, true, true
}

// clock returns the time as the tasks see it, which is after the Work they have done.
func (e *executor) clock() time.Duration {
	if e.rt.virtual {
		return max(e.now, e.readyAt)
	}
	return max(e.rt.now(), e.readyAt)
}

// close lets the tasks clean up. What they send then goes nowhere.
func (e *executor) close() {
	if e.opened {
		if e.checkpointed {
			e.rt.checkpointer.turns.RLock()
			defer e.rt.checkpointer.turns.RUnlock()
		}
		e.group.close()
	}
	e.publish()
	e.rt.memory.used.Add(-e.accounted)
	e.closed.Store(true)
	if e.trees != nil {
		// Its last call may have added messages after its successor took over the rest.
		for _, box := range e.rt.layout.Load().nodeOf[e.node.spec.ID].boxes {
			box.run(nil, (*executor).adopt)
		}
	}
}

func (e *executor) adopt() {
	if e.trees != nil {
		e.trees.adopt()
	}
}

// cleanUp runs one task's Cleanup or Close.
func (e *executor) cleanUp(t *task, f func() error) {
	e.enter(t)
	err := protect(f)
	if err == nil {
		return
	}
	// After a crash, components are often in no state to clean up.
	if e.worker.killed.Load() && !isOutputError(err) {
		t.Log().Warn("cleaning up: " + err.Error())
		return
	}
	e.rt.lostOutput(t.place(), err)
	t.ReportError(err)
}
