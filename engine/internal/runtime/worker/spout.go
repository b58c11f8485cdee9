package worker

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/port"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/runtime/inspect"
)

// A spout that has nothing is asked again after a rest that doubles from
// shortestRest to longestRest.
const (
	shortestRest = time.Millisecond
	longestRest  = 50 * time.Millisecond
)

// spouts are the spout tasks of an executor, which pool their pending cap.
type spouts struct {
	e     *executor
	tasks []*spoutTask
	// next is the task to ask first, so that a tight cap starves none.
	next       int
	active     bool
	maxPending int
	pending    table[pendingTree]
	rotation   rotation
	// instant are the tuples to ack at once, when there are no ackers.
	instant []pendingTree
}

type spoutTask struct {
	*task
	crew  *spouts
	spout component.Spout
	// It is not asked before restUntil. ended is set while it is at its end.
	restUntil, rest time.Duration
	ended           bool
	// origin is the anchor of the tuple being emitted, and gathers its edges.
	origin  port.Ref
	anchors [1]*port.Ref
}

type pendingTree struct {
	id      uint64
	started time.Duration
	// task counts from the executor's first.
	task int32
}

func newSpouts(e *executor) *spouts {
	s := &spouts{e: e}
	for _, t := range e.tasks {
		st := &spoutTask{task: t, crew: s}
		st.anchors[0] = &st.origin
		s.tasks = append(s.tasks, st)
	}
	return s
}

func (s *spouts) configure() {
	e := s.e
	s.rotation.set(e.now, e.lay.timeout)
	s.maxPending = e.node.maxPending(e.rt.cfg.Rules) * len(s.tasks)
}

// maxPending returns the cap of each task, or 0 for none.
func (n *node) maxPending(set *rules.Set) int {
	if n.duty != spoutDuty {
		return 0
	}
	limit, _ := set.LookupInt(n.conf, rules.MaxPending)
	return max(limit, 0)
}

func (s *spouts) open() {
	e := s.e
	for _, t := range s.tasks {
		e.enter(t.task)
		if e.node.duty == checkpointDuty {
			t.spout = &coordinator{task: t}
		} else if spout, err := e.rt.cfg.Kinds.NewSpout(e.node.spec); err != nil {
			e.fail(err)
		} else {
			t.spout = spout
		}
		if e.failure != nil {
			return
		}
		spout := t.spout
		t.spout = nil // one that does not open is not closed
		if err := spout.Open(t.task, component.NewSpoutCollector(t)); err != nil {
			e.fail(err)
			return
		}
		t.spout = spout
	}
}

func (s *spouts) close() {
	for _, t := range s.tasks {
		if t.spout != nil {
			s.e.cleanUp(t.task, t.spout.Close)
		}
	}
}

func (s *spouts) step() {
	e := s.e
	s.followSwitch()
	for b := e.box.take(e); b != nil; b = e.box.take(e) {
		for i := range b.notices {
			s.conclude(&b.notices[i])
		}
		e.taken += b.size
		b.recycle()
	}
	if cutoff, due := s.rotation.turn(e.now); due {
		s.expire(cutoff)
	}
	s.ackInstant()
	for idle := 0; idle < len(s.tasks) && e.going() && s.mayAsk(); {
		t := s.tasks[s.next]
		if s.next++; s.next == len(s.tasks) {
			s.next = 0
		}
		if idle++; t.ask() {
			idle = 0
		}
	}
}

// followSwitch applies activate, deactivate and drain. Checkpoints go on
// regardless, or what stateful bolts hold would time out.
func (s *spouts) followSwitch() {
	e := s.e
	active := e.node.duty == checkpointDuty || e.rt.active.Load() && !e.rt.draining.Load()
	if active == s.active {
		return
	}
	s.active = active
	for _, t := range s.tasks {
		t.restUntil = 0
		if a, ok := t.spout.(component.Activator); ok && e.failure == nil {
			if e.enter(t.task); active {
				e.fail(a.Activate())
			} else {
				e.fail(a.Deactivate())
			}
		}
	}
}

func (s *spouts) capped() bool { return s.maxPending > 0 && s.pending.size >= s.maxPending }

func (s *spouts) mayAsk() bool { return s.active && !s.capped() && s.e.receptive() }

// due returns when the task wants to be asked for a tuple.
func (t *spoutTask) due() time.Duration {
	if t.disturbed {
		return 0
	}
	return t.restUntil
}

// ask calls NextTuple if that is due, and reports whether a tuple came.
func (t *spoutTask) ask() bool {
	e := t.exec
	if t.due() > e.now {
		return false
	}
	e.enter(t.task)
	before := e.steps
	t.disturbed, t.ended = false, false
	err := t.spout.NextTuple()
	switch {
	case err == nil && e.steps > before:
		t.restUntil, t.rest = 0, 0
	case err == nil:
		t.rest = min(max(2*t.rest, shortestRest), longestRest)
		t.restUntil = e.now + t.rest
	case errors.Is(err, component.ErrAsleep):
		t.restUntil = never
	case errors.Is(err, component.ErrEnd):
		t.restUntil, t.ended = never, true
	default:
		e.fail(err)
	}
	if len(t.crew.instant) > 0 {
		t.crew.ackInstant()
	}
	return e.steps > before
}

func (t *spoutTask) Emit(em *port.Emit) {
	if out := t.outputFor(em); out != nil {
		t.launch(out, em)
	}
}

// launch emits a tuple as the root of a new tree, if it is to be tracked.
func (t *spoutTask) launch(out *output, em *port.Emit) {
	e, s := t.exec, t.crew
	e.steps++
	tree := pendingTree{id: em.MessageID, started: max(e.now, e.readyAt), task: t.id - e.tasks[0].id}
	if !em.Tracked || len(e.lay.ackers) == 0 {
		t.emit(out, em, nil)
		if em.Tracked {
			s.instant = append(s.instant, tree)
		}
		return
	}
	root := e.ids.next()&^1 | 2
	if tracer := e.rt.tracer.Load(); tracer != nil && !out.stream.control && tracer.Wants(tree.started) {
		root |= 1
		acker := e.lay.acker(root)
		tracer.Begin(tree.started, inspect.Origin{
			Root: root, Spout: t.place(), Acker: e.lay.place(acker.task), AckerLost: acker.box.read().state == boxDead,
			Tuple: inspect.Tuple{Fields: out.stream.source.Fields, Values: em.Values},
		})
	}
	t.origin.Root, t.origin.Children = root, 0
	t.emit(out, em, t.anchors[:])
	entry, _ := s.pending.put(root)
	*entry = tree
	t.unpublished.pending++
	e.tellAcker(notice{root: root, value: t.origin.Children, count: 1, sender: sender{t.id, initNotice}})
}

// A SpoutCollector cannot ack, fail or keep.
func (t *spoutTask) Ack(*port.Ref)           {}
func (t *spoutTask) Fail(*port.Ref)          {}
func (t *spoutTask) Keep(*port.Ref) port.Ref { return port.Ref{} }

// ackInstant leaves what is emitted from Ack to the next call.
func (s *spouts) ackInstant() {
	n := len(s.instant)
	for i := range n {
		s.tell(s.instant[i], cluster.TreeAcked)
	}
	s.instant = append(s.instant[:0], s.instant[n:]...)
}

// conclude passes on an acker's verdict, unless the tree has timed out.
func (s *spouts) conclude(n *notice) {
	tree, found := s.pending.take(n.root)
	if !found {
		return
	}
	outcome := cluster.TreeFailed
	if n.kind == ackNotice {
		outcome = cluster.TreeAcked
		s.tasks[tree.task].unpublished.time(s.e.now-tree.started, 1)
	}
	s.end(n.root, tree, outcome)
}

// expire times out the trees started before cutoff, oldest first.
func (s *spouts) expire(cutoff time.Duration) {
	var late []tableSlot[pendingTree]
	s.pending.sweep(func(root uint64, tree *pendingTree) bool {
		if tree.started < cutoff {
			late = append(late, tableSlot[pendingTree]{root, *tree})
		}
		return tree.started < cutoff
	})
	slices.SortFunc(late, func(a, b tableSlot[pendingTree]) int {
		return cmp.Or(cmp.Compare(a.value.started, b.value.started), cmp.Compare(a.value.id, b.value.id))
	})
	for _, slot := range late {
		s.end(slot.root, slot.value, cluster.TreeTimedOut)
	}
	if r, id := s.e.rt, s.e.node.spec.ID; len(late) > 0 && s.e.node.duty == spoutDuty {
		r.cfg.Loop.Post(func() { r.noteTimeouts(id, len(late)) })
	}
}

func (s *spouts) end(root uint64, tree pendingTree, outcome cluster.Outcome) {
	if tracer := s.e.tracerOf(root); tracer != nil {
		tracer.End(s.e.clock(), root, outcome)
	}
	s.tasks[tree.task].unpublished.pending--
	s.tell(tree, outcome)
}

func (s *spouts) tell(tree pendingTree, outcome cluster.Outcome) {
	e, t := s.e, s.tasks[tree.task]
	if e.failure != nil {
		return
	}
	e.enter(t.task)
	if outcome == cluster.TreeAcked {
		t.unpublished.acked++
		if !t.ended {
			t.restUntil = 0
		}
		e.fail(t.spout.Ack(tree.id))
		return
	}
	t.unpublished.failed++
	if outcome == cluster.TreeTimedOut {
		t.unpublished.timedOut++
	}
	t.restUntil, t.ended = 0, false
	e.fail(t.spout.Fail(tree.id))
}

func (s *spouts) outlook(end *turnEnd) time.Duration {
	e := s.e
	asked, ended := never, true
	for _, t := range s.tasks {
		asked, ended = min(asked, t.due()), ended && t.ended
	}
	end.wantsInput, end.status = true, s.status(ended)
	if (ended || s.capped()) && e.node.duty == spoutDuty {
		e.rt.activity.watch()
	}
	due := s.rotation.due(s.pending.size)
	if s.mayAsk() {
		due = min(due, asked)
	}
	if len(s.instant) > 0 {
		due = e.now
	}
	end.occupied = due <= e.now
	return due
}

func (s *spouts) status(ended bool) status {
	e := s.e
	now := status{pending: s.pending.size}
	switch {
	case ended:
		now.doing = atEnd
	case !s.active:
		now.doing = switchedOff
	case s.capped():
		now.doing = atCap
	case e.blockers.Load() > 0:
		now.doing, now.blockedBy = heldBack, e.blockedBy
	default:
		now.doing = emitting
	}
	return now
}
