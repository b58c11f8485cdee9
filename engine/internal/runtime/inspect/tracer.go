package inspect

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
)

const (
	// Up to burst trees are followed at once, and then one each gap.
	gap   = 4 * time.Millisecond
	burst = 100
	// maxOpen trees are followed at a time, each for up to maxHops deliveries.
	maxOpen = 2000
	maxHops = 500

	keptAcked    = 15
	keptFailed   = 30
	keptMissed   = 5
	shownPending = 5

	// After a tree that was not followed has failed, the next one is, once each missGap.
	missGap = 20 * time.Millisecond
)

// Tracer follows some tuple trees. Times count from its origin.
type Tracer struct {
	origin time.Time
	// next is when the allowance of new trees will be whole again.
	next atomic.Int64
	// owed is set while the next tree is to be followed in any case, and nextMiss is when that may be again.
	owed     atomic.Bool
	nextMiss atomic.Int64

	mu                    sync.Mutex
	begun                 int
	open                  map[uint64]*tree
	acked, failed, missed []*tree
}

// NewTracer returns a tracer that follows nothing yet.
func NewTracer(origin time.Time) *Tracer { return &Tracer{origin: origin, open: map[uint64]*tree{}} }

// Place is a task and its component.
type Place struct {
	Component string
	Task      int
}

// Tuple is what was emitted. Its values are borrowed.
type Tuple struct {
	Fields []string
	Values []topology.Value
}

func (t Tuple) clone() Tuple { return Tuple{t.Fields, slices.Clone(t.Values)} }

// Wants reports whether a tree that starts now should be followed.
func (tr *Tracer) Wants(at time.Duration) bool {
	next := time.Duration(tr.next.Load())
	if next > at+burst*gap && (!tr.owed.Load() || !tr.owed.Swap(false)) {
		return false
	}
	tr.next.Store(int64(max(next, at) + gap))
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return len(tr.open) < maxOpen
}

// Origin is the start of a tree.
type Origin struct {
	Root         uint64
	Spout, Acker Place
	Tuple        Tuple
	// AckerLost is set when the acker's worker is dead.
	AckerLost bool
}

// Begin follows a new tree.
func (tr *Tracer) Begin(at time.Duration, o Origin) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.begun++
	o.Tuple = o.Tuple.clone()
	tr.open[o.Root] = &tree{Origin: o, order: tr.begun, started: at}
}

func (tr *Tracer) with(root uint64, f func(*tree)) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if t := tr.open[root]; t != nil {
		f(t)
	}
}

// Delivery is one copy of a tuple on its way to a task.
type Delivery struct {
	Root, Edge uint64
	// Parent is the edge of its anchor, or 0 if the spout emitted it.
	Parent uint64
	To     Place
	Tuple  Tuple
	// Lost is set when the task's worker is dead.
	Lost bool
}

// Sent notes a delivery.
func (tr *Tracer) Sent(at time.Duration, d Delivery) {
	tr.with(d.Root, func(t *tree) {
		if len(t.hops) == maxHops {
			t.cut = true
			return
		}
		h := hop{edge: d.Edge, parent: d.Parent, to: d.To, tuple: d.Tuple.clone(), sent: at, state: queued}
		if d.Lost {
			h.state = lost
		}
		t.hops = append(t.hops, h)
	})
}

// Taken notes that a delivery has left its queue.
func (tr *Tracer) Taken(at time.Duration, root, edge uint64) {
	tr.with(root, func(t *tree) {
		if h := t.hop(edge); h != nil {
			h.state, h.waited = held, max(at-h.sent, 0)
		}
	})
}

// Acked notes a task's ack of a delivery.
func (tr *Tracer) Acked(root, edge uint64) {
	tr.with(root, func(t *tree) {
		if h := t.hop(edge); h != nil {
			h.state = acked
		}
	})
}

// Failed notes that a delivery was failed; why may say what made the task do so.
func (tr *Tracer) Failed(root, edge uint64, by Place, why string) {
	tr.with(root, func(t *tree) {
		if h := t.hop(edge); h != nil {
			h.state = failed
		}
		if t.cause == "" {
			t.cause = "failed by " + by.String()
			if why != "" {
				t.cause += ": " + why
			}
		}
	})
}

// Heard notes a message to a tree's acker. Its At counts from the origin.
func (tr *Tracer) Heard(root uint64, m cluster.AckerMessage) {
	tr.with(root, func(t *tree) {
		m.At -= t.started
		if len(t.messages) <= maxHops {
			t.messages = append(t.messages, m)
		}
	})
}

// End notes what the spout was told.
func (tr *Tracer) End(at time.Duration, root uint64, outcome cluster.Outcome) {
	tr.with(root, func(t *tree) { tr.end(at, t, outcome) })
}

func (tr *Tracer) end(at time.Duration, t *tree, outcome cluster.Outcome) {
	delete(tr.open, t.Root)
	t.outcome, t.ended = outcome, at
	if outcome == cluster.TreeAcked {
		tr.acked = appendBounded(tr.acked, t, keptAcked)
	} else {
		tr.failed = appendBounded(tr.failed, t, keptFailed)
	}
}

// Missed notes the failure of a tree that was not followed. A spout replays before
// it reads on, so following the next tree finds the cause of even a rare failure.
func (tr *Tracer) Missed(started, at time.Duration, spout Place, outcome cluster.Outcome) {
	if int64(at) < tr.nextMiss.Load() {
		return
	}
	tr.nextMiss.Store(int64(at + missGap))
	tr.owed.Store(true)
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.begun++
	tr.missed = appendBounded(tr.missed, &tree{order: tr.begun, final: &cluster.Trace{
		Spout: spout.Component, Task: spout.Task, Started: tr.origin.Add(started), Took: max(at-started, 0), Outcome: outcome,
		Cause: "not known, since only some trees are followed",
	}}, keptMissed)
}

// Lose notes that the tasks for which died is true have gone with their worker.
func (tr *Tracer) Lose(at time.Duration, died func(task int) bool) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	for _, t := range slices.SortedFunc(maps.Values(tr.open), older) {
		for i := range t.hops {
			if h := &t.hops[i]; h.open() && died(h.to.Task) {
				h.state = lost
			}
		}
		t.AckerLost = t.AckerLost || died(t.Acker.Task)
		if died(t.Spout.Task) {
			t.cause = "lost with the worker of its spout, " + t.Spout.String()
			tr.end(at, t, cluster.TreeFailed)
		}
	}
}

func older(a, b *tree) int { return cmp.Compare(a.order, b.order) }

// Read returns the trees that ended last and the oldest open ones, oldest first.
func (tr *Tracer) Read(now time.Duration) []cluster.Trace {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	open := slices.SortedFunc(maps.Values(tr.open), older)
	trees := slices.Concat(tr.acked, tr.failed, tr.missed, open[:min(len(open), shownPending)])
	slices.SortFunc(trees, older)
	traces := make([]cluster.Trace, len(trees))
	for i, t := range trees {
		traces[i] = t.trace(tr.origin, now)
	}
	return traces
}
