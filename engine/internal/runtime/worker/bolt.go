package worker

import (
	"errors"
	"slices"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/port"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// In a busy turn one Execute in timeEvery is timed. It is prime, so as not to
// keep step with the input.
const timeEvery = 61

var tickStream = &stream{
	source:  component.Source{Component: rules.System, Stream: rules.TickStream, Fields: []string{"rate_secs"}},
	control: true,
}

var errExpired = errors.New("acked or failed a tuple after Execute had returned: take a copy with Collector.Keep")

// bolts are the bolt tasks of an executor.
type bolts struct {
	e     *executor
	tasks []*boltTask
	// batch is the one being worked through; the others are how far into its
	// tuples, values and trees.
	batch             *batch
	next, value, tree int
	// tuple is lent to every Execute.
	tuple  component.Tuple
	serial uint64
	// untimed counts the tuples since the last one timed, which stands for them too.
	untimed int64
	// kept counts the copies that have been neither acked nor failed.
	kept int
	// executed is set when this turn has had a tuple that is not a tick.
	executed bool
	flushers bool

	tickEvery time.Duration
	tick      *timer
	_         gap
}

type boltTask struct {
	*task
	crew *bolts
	bolt component.Bolt
	// state is nil unless the bolt is stateful.
	state    *boltState
	barriers []barrier
}

func newBolts(e *executor) *bolts {
	b := &bolts{e: e}
	for _, t := range e.tasks {
		b.tasks = append(b.tasks, &boltTask{task: t, crew: b})
	}
	return b
}

func (b *bolts) configure() {
	e := b.e
	seconds, _ := e.rt.cfg.Rules.LookupInt(e.node.conf, rules.TickFreq)
	if every := time.Duration(seconds) * time.Second; every != b.tickEvery {
		b.tickEvery = every
		if e.timers.Remove(b.tick); every > 0 {
			b.armTick(e.now + every)
		}
	}
}

// armTick has a tick put in each task's queue at due, and so on.
func (b *bolts) armTick(due time.Duration) {
	b.tick = b.e.timers.add(due, call{f: func(e *executor) {
		b.armTick(e.now + b.tickEvery - (e.now-due)%b.tickEvery)
		if box := e.box.read(); box.queued >= box.limit && !e.receptive() {
			return // ticks must not pile up for ever before a bolt that is stuck
		}
		ticks := newBatch(e.box, &tupleBatches)
		for _, t := range b.tasks {
			ticks.tuples = append(ticks.tuples, envelope{stream: tickStream, from: -1, to: t.id})
			ticks.values = append(ticks.values, topology.Int(int64(b.tickEvery/time.Second)))
			ticks.size++
		}
		e.box.post(ticks, nil)
	}})
}

func (b *bolts) open() {
	e := b.e
	for _, t := range b.tasks {
		e.enter(t.task)
		if e.fail(t.open()); e.failure != nil {
			return
		}
	}
	e.box.unflushed.Store(b.flushers)
}

func (t *boltTask) open() error {
	e := t.exec
	bolt, err := e.rt.cfg.Kinds.NewBolt(e.node.spec)
	if err != nil {
		return err
	}
	if err := bolt.Prepare(t.task, component.NewCollector(t)); err != nil {
		return err
	}
	t.bolt = bolt
	_, t.crew.flushers = bolt.(component.Flusher)
	if e.node.spec.Stateful {
		return t.initState()
	}
	return nil
}

func (b *bolts) close() {
	for _, t := range b.tasks {
		if t.bolt != nil {
			b.e.cleanUp(t.task, t.bolt.Cleanup)
		}
	}
}

func (b *bolts) step() {
	e := b.e
	fault := e.node.fault.Load()
	for e.going() && e.receptive() {
		if b.batch == nil {
			if b.batch = e.box.take(e); b.batch == nil {
				break
			}
			b.next, b.value, b.tree = 0, 0, 0
		}
		if b.work(fault); b.next == len(b.batch.tuples) {
			b.batch.recycle()
			b.batch = nil
		}
	}
	b.tuple.Values, b.tuple.Ref.State = nil, port.Expired
}

// dropBatch gives up the rest of the batch in hand.
func (b *bolts) dropBatch() {
	if b.batch != nil {
		b.e.taken += len(b.batch.tuples) - b.next
		b.batch = nil
	}
}

// work goes through the batch for as long as the turn lasts.
func (b *bolts) work(fault *cluster.Fault) {
	e, in, tuple := b.e, b.batch, &b.tuple
	first := e.tasks[0].id
	stride := int64(1)
	if e.lastSteps > timeEvery/4 && !e.rt.virtual {
		stride = timeEvery
	}
	for b.next < len(in.tuples) && e.going() {
		env := &in.tuples[b.next]
		b.lend(env)
		t := b.tasks[env.to-first]
		if e.current != t.task {
			e.enter(t.task)
		}
		e.steps++
		e.taken++
		if env.stream.control {
			t.control(tuple)
			continue
		}
		t.unpublished.executed++
		b.executed = true
		if traced(env.tree.Root) || env.more > 0 {
			b.traceTaken()
		}
		if b.untimed++; b.untimed >= stride || fault != nil {
			b.timed(t, fault)
		} else if err := t.bolt.Execute(tuple); err != nil {
			e.fail(err)
		}
	}
}

// lend makes the next tuple of the batch the one that is lent.
func (b *bolts) lend(env *envelope) {
	tuple, source := &b.tuple, &env.stream.source
	end := b.value + len(source.Fields)
	tuple.Values, tuple.Source, tuple.Task = b.batch.values[b.value:end:end], source, int(env.from)
	b.next, b.value = b.next+1, end
	b.serial++
	ref := &tuple.Ref
	ref.ID, ref.Tree, ref.Children, ref.State = b.serial, env.tree, 0, port.Lent
	if env.more > 0 || len(ref.More) > 0 {
		ref.More = b.batch.trees[b.tree : b.tree+int(env.more)]
		b.tree += int(env.more)
	}
}

func (b *bolts) timed(t *boltTask, fault *cluster.Fault) {
	e := b.e
	weight := b.untimed
	b.untimed = 0
	var began time.Duration
	if !e.rt.virtual {
		began = e.rt.now()
	}
	took := -e.worked
	if fault != nil {
		e.spend(fault.Slow)
	}
	if fault != nil && fault.Fail > 0 && float64(e.ids.next()>>11)/(1<<53) < fault.Fail {
		t.fail(&b.tuple.Ref, "a fault was set on it")
	} else {
		e.fail(t.bolt.Execute(&b.tuple))
	}
	if took += e.worked; !e.rt.virtual {
		took += e.rt.now() - began
	}
	if !t.timesItself {
		t.unpublished.time(took, weight)
	}
}

func (b *bolts) traceTaken() {
	eachTree(b.tuple.Ref.Tree, b.tuple.Ref.More, func(tree port.Tree) {
		if tracer := b.e.tracerOf(tree.Root); tracer != nil {
			tracer.Taken(b.e.clock(), tree.Root, tree.Edge)
		}
	})
}

// control handles a tick or a checkpoint.
func (t *boltTask) control(tuple *component.Tuple) {
	if tuple.Source != &tickStream.source {
		t.exec.fail(t.checkpoint(tuple))
		return
	}
	tuple.Ref.State, t.disturbed = port.Settled, true
	t.exec.fail(t.bolt.Execute(tuple))
}

// flush has the tasks give out what they have held back.
func (b *bolts) flush() {
	for _, t := range b.tasks {
		if flusher, ok := t.bolt.(component.Flusher); ok && b.e.failure == nil {
			b.e.enter(t.task)
			t.changedState()
			if err := flusher.Flush(); err != nil {
				b.e.rt.lostOutput(t.place(), err)
				b.e.fail(err)
			}
		}
	}
	b.e.box.flushing.Store(false)
}

func (b *bolts) outlook(end *turnEnd) time.Duration {
	e := b.e
	if b.executed && b.flushers {
		e.box.unflushed.Store(true)
	}
	if e.node.spec.Stateful {
		b.noteStateChanges()
	}
	b.executed = false
	if !e.everHeld { // Hold says better what is under way
		end.status.kept = b.kept
	}
	end.wantsInput, end.occupied = e.receptive(), b.batch != nil
	if end.wantsInput && end.occupied {
		return e.now
	}
	return never
}

func (t *boltTask) Emit(em *port.Emit) {
	if out := t.outputFor(em); out != nil {
		t.emit(out, em, em.Anchors)
	}
}

func (t *boltTask) Keep(ref *port.Ref) port.Ref {
	kept := *ref
	kept.More = slices.Clone(ref.More)
	if ref.State == port.Lent {
		ref.State = port.Copied
		t.crew.kept++
	}
	if ref.State == port.Copied {
		kept.State = port.Kept
	}
	return kept
}

// settle reports whether ref is still to be acked or failed, and marks that it has been.
func (t *boltTask) settle(ref *port.Ref) bool {
	switch ref.State {
	case port.Settled:
		return false
	case port.Expired:
		t.exec.fail(errExpired)
		return false
	case port.Kept, port.Copied:
		t.crew.kept = max(t.crew.kept-1, 0)
	}
	ref.State = port.Settled
	return true
}

func (t *boltTask) Ack(ref *port.Ref) {
	if t.state != nil && ref.Root != 0 {
		t.withhold(ref)
		return
	}
	if !t.settle(ref) {
		return
	}
	t.unpublished.acked++
	if ref.Root != 0 {
		t.ackTree(ref.Tree, ref.Children)
		for _, tree := range ref.More {
			t.ackTree(tree, ref.Children)
		}
	}
}

func (t *boltTask) ackTree(tree port.Tree, children uint64) {
	if tracer := t.exec.tracerOf(tree.Root); tracer != nil {
		tracer.Acked(tree.Root, tree.Edge)
	}
	t.exec.tellAcker(notice{root: tree.Root, value: tree.Edge ^ children, count: 1, sender: sender{t.id, ackNotice}})
}

func (t *boltTask) Fail(ref *port.Ref) { t.fail(ref, "") }

func (t *boltTask) fail(ref *port.Ref, why string) {
	if t.settle(ref) {
		t.unpublished.failed++
		eachTree(ref.Tree, ref.More, func(tree port.Tree) { t.failTree(tree, ref.Children, why) })
	}
}

func (t *boltTask) failTree(tree port.Tree, children uint64, why string) {
	if tracer := t.exec.tracerOf(tree.Root); tracer != nil {
		tracer.Failed(tree.Root, tree.Edge, t.place(), why)
	}
	t.exec.tellAcker(notice{root: tree.Root, value: tree.Edge ^ children, count: 1, sender: sender{t.id, failNotice}})
}
