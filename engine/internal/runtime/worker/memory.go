package worker

import (
	"fmt"
	"sync/atomic"

	"stormtui/engine/internal/textio"
)

// budgetStep is how much memory may grow between two looks at the budget.
const budgetStep = 1 << 20

// memory counts the bytes of a topology's state, open messages and queues.
type memory struct {
	used atomic.Int64
	// lookAt is the use at which the budget is next asked for.
	lookAt atomic.Int64
	over   atomic.Bool
}

// MemoryUsed returns roughly what the topology's data takes. Any goroutine may call it.
func (r *Runtime) MemoryUsed() int64 { return r.memory.used.Load() }

// account brings the executor's part of the memory up to date, at the end of a turn.
func (e *executor) account() {
	var own int64
	if e.trees != nil {
		own = e.trees.bytes()
	}
	m := &e.rt.memory
	m.used.Add(own - e.accounted)
	e.accounted = own
	used := m.used.Load()
	if lookAt := m.lookAt.Load(); e.rt.cfg.MemoryBudget == nil || used < lookAt && used > lookAt-2*budgetStep {
		return
	}
	m.lookAt.Store(used + budgetStep)
	if budget := e.rt.cfg.MemoryBudget(); used > budget && !m.over.Swap(true) {
		e.rt.cfg.Loop.Post(func() { e.rt.overBudget(used, budget) })
	}
}

// accountState brings a task's state into the count. The count outlives the task, as the state does.
func (t *boltTask) accountState() {
	var size int64
	switch {
	case t.kept != nil:
		size = t.kept.bytes()
	case t.own != nil:
		size = t.own.Size()
	}
	grown := size - t.stateBytes
	t.stateBytes = size
	t.record.stateBytes.Add(grown)
	t.exec.rt.memory.used.Add(grown)
}

// unaccountState takes it out again. The next task to have the state counts it.
func (t *boltTask) unaccountState() {
	t.record.stateBytes.Add(-t.stateBytes)
	t.exec.rt.memory.used.Add(-t.stateBytes)
	t.stateBytes = 0
}

func (r *Runtime) overBudget(used, budget int64) {
	var largest *node
	for _, n := range r.layout.Load().nodes {
		if largest == nil || n.stateBytes.Load() > largest.stateBytes.Load() {
			largest = n
		}
	}
	where := "most of it in tuples under way"
	if state := largest.stateBytes.Load(); state > used/2 {
		where = fmt.Sprintf("%s of it in the state of %s", textio.Size(int(state)), largest.spec.ID)
	}
	if r.closed == nil && r.cfg.OnOverBudget != nil {
		r.cfg.OnOverBudget(fmt.Errorf("it holds %s, %s, which is past its memory budget of %s",
			textio.Size(int(used)), where, textio.Size(int(budget))))
	}
}
