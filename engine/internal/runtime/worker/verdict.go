package worker

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/port"
	"stormtui/engine/internal/runtime/inspect"
	"stormtui/engine/internal/runtime/origin"
	"stormtui/engine/topology"
)

const (
	// shownRows is how many rejected or late rows of a component are kept to be shown.
	shownRows = 3
	// shownDoubts keeps a topology of many like components from listing them all.
	shownDoubts = 10
)

// verdict gathers why a run's results may not be those of an undisturbed one.
type verdict struct {
	// disturbed is set once a tree has failed or a worker has ended.
	disturbed atomic.Bool
	// abandoned is set once a drain has given up on something.
	abandoned atomic.Bool

	mu     sync.Mutex
	doubts []string
}

func (v *verdict) disturb() {
	if !v.disturbed.Load() {
		v.disturbed.Store(true)
	}
}

// doubt records a reason, which is a sentence about that component.
func (v *verdict) doubt(component, reason string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if text := component + " " + reason; len(v.doubts) < shownDoubts && !slices.Contains(v.doubts, text) {
		v.doubts = append(v.doubts, text)
	}
}

func (v *verdict) abandon(component string) {
	v.abandoned.Store(true)
	v.doubt(component, "had tuples under way that the drain gave up on")
}

// judge fills in what guarantee the run has had so far.
func (r *Runtime) judge(lay *layout, m *cluster.Verdict) {
	if r.Finished() {
		m.Complete, m.Unread = r.end.complete, r.end.unread
		m.Dropped = lay.droppedFailure()
	}
	m.Delivery = topology.AtLeastOnce
	if !r.exact {
		return
	}
	v := &r.verdict
	if v.disturbed.Load() {
		for _, n := range lay.nodes {
			if n.untracked.Load() {
				v.doubt(n.spec.ID, whyUntracked(lay, n))
			}
		}
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	m.Inexact = slices.Clip(v.doubts)
	if len(m.Inexact) == 0 {
		m.Delivery = topology.Exact
	}
}

func whyUntracked(lay *layout, n *node) string {
	switch {
	case len(lay.ackers) == 0:
		return "has no acker to track its tuples, so those that are failed or lost are gone"
	case n.duty == spoutDuty:
		return "emits without ids, so its tuples that are failed or lost are gone"
	default:
		return "emits tuples that are not anchored to exactly one input, so a failure can lose or repeat them"
	}
}

// noteUntracked records that tuples lose their identity here, on their way to a bolt that needs it.
func (n *node) noteUntracked() {
	if !n.untracked.Load() {
		n.untracked.Store(true)
	}
}

// risk is what the end of a task would do to the results, as far as can be told from outside it.
type risk int

const (
	noRisk risk = iota
	mayLose
	loses
)

func (t *boltTask) risk() risk {
	n := t.exec.node
	if !t.exec.rt.exact || t.kept != nil || t.state != nil || t.ackedTuples == 0 || t.flushed {
		return noRisk
	}
	// One that keeps its tuples gets them again, and one that passes them on may flush only a buffer.
	holdsAcked := t.bolts.flushers && !t.everKept && len(n.children) > 0
	switch {
	case n.plan.Keeps.Any(component.KeepsState) || holdsAcked && !t.everEmitted:
		return loses
	case holdsAcked:
		return mayLose
	default:
		return noRisk
	}
}

// noteGathered remembers an ending task that may have been gathering its tuples for a tick,
// as a child process does. So far it could as well be a filter that has passed nothing.
func (t *boltTask) noteGathered() {
	gathering := t.bolts.tickEvery > 0 && t.ackedTuples > 0 && !t.everEmitted && !t.flushed
	if gathering && t.exec.rt.exact && t.kept == nil && t.state == nil {
		t.exec.node.endedGathering.Store(true)
	}
}

// admitGathered follows an emit without an anchor, which shows that the bolt did gather.
func (t *task) admitGathered() {
	if t.exec.node.endedGathering.Swap(false) {
		t.exec.rt.admitRisk(loses, t.place(), "its worker ended")
	}
}

// admitRisk records what has gone with a task.
func (r *Runtime) admitRisk(risk risk, at inspect.Place, when string) {
	if risk == noRisk {
		return
	}
	r.verdict.doubt(at.Component, "holds results outside the engine's state, and "+when)
	if risk == loses {
		r.journal.fail(fmt.Sprintf("%s lost what it held when %s: keep that in Context.State, or ask for delivery: at-least-once", at.Component, when))
	}
}

// droppedRows is how many rows a component could not use, and the first few.
type droppedRows struct {
	count int64
	first []string
}

// dropRow counts a rejected or a late row.
func (t *task) dropRow(counter string, err error, handled bool) {
	if t.asBolt != nil && t.asBolt.droppedBefore() {
		return
	}
	t.Count(counter, 1)
	t.log.Warn(err.Error())
	if handled || strings.EqualFold(t.Component().With.Get("on_error").String(), "skip") {
		return
	}
	r := t.record
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dropped.count++
	if len(r.dropped.first) < shownRows {
		r.dropped.first = append(r.dropped.first, shown(counter+": "+err.Error()))
	}
}

// droppedBefore reports whether the lent tuple is the replay of one that the bolt has already dropped.
func (t *boltTask) droppedBefore() bool {
	b, e := t.bolts, t.exec
	ref := &b.tuple.Ref
	if e.node.keeps || ref.Origin == 0 || b.tuple.Values == nil {
		return false
	}
	if b.droppedLog == nil {
		b.droppedLog = e.node.applied.Join(func(o *origin.Origin) origin.Complete { return e.node.complete(o) })
	}
	defer b.droppedLog.End()
	b.droppedRows++
	if b.droppedFrom != ref.ID {
		b.droppedFrom, b.droppedRows = ref.ID, 1
	}
	id := port.Identity{Origin: ref.Origin, Seq: ref.Seq, Path: origin.Extend(ref.Path, b.droppedRows)}
	if b.droppedLog.Seen(&id) {
		return true
	}
	b.droppedLog.Note(&id)
	return false
}

// droppedFailure says why a run that has ended is a failure for the rows that it dropped, if it is.
func (l *layout) droppedFailure() string {
	var lines []string
	for _, n := range l.nodes {
		n.mu.Lock()
		dropped := n.dropped
		n.mu.Unlock()
		if dropped.count == 0 || len(lines) > shownDoubts*shownRows {
			continue
		}
		rows := "rows"
		if dropped.count == 1 {
			rows = "row"
		}
		lines = append(lines, fmt.Sprintf("%s left out %d %s:", n.spec.ID, dropped.count, rows))
		for _, text := range dropped.first {
			lines = append(lines, "  "+text)
		}
	}
	if lines == nil {
		return ""
	}
	return strings.Join(lines, "\n") + "\nto allow that, set on_error: skip, or let a bolt read the stream rejected or late"
}
