package worker

import (
	"fmt"
	"sync/atomic"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/runtime/inspect"
	"stormtui/engine/internal/runtime/meter"
	"stormtui/engine/topology"
)

// probe is what is being looked into.
type probe struct {
	cluster.Probe
	// rows is read by executors, and is nil while none are kept.
	rows atomic.Pointer[keptRows]
}

// Disturb makes a bolt slow or failing; the zero Fault heals it. Latencies
// start afresh, so that they show the change.
func (r *Runtime) Disturb(bolt string, f cluster.Fault) error {
	lay := r.layout.Load()
	n := lay.nodeOf[bolt]
	switch {
	case n == nil || n.duty != boltDuty:
		return cluster.Errorf(cluster.InvalidParameter, "%s has no bolt %q of its own", lay.topology.Name, bolt)
	case f.Slow < 0 || !(f.Fail >= 0 && f.Fail <= 1):
		return cluster.Errorf(cluster.InvalidParameter, "a fault takes a delay of 0 or more and a chance from 0 to 1")
	case f == cluster.Fault{}:
		n.fault.Store(nil)
	default:
		n.fault.Store(&f)
	}
	for _, other := range lay.nodes {
		if other == n || other.duty == spoutDuty {
			for _, t := range other.all {
				t.mu.Lock()
				t.latency = meter.Histogram{}
				t.mu.Unlock()
			}
		}
	}
	r.touch()
	return nil
}

// Probe chooses what Metrics carry beyond the counts. What it leaves as it was
// keeps what it has gathered.
func (r *Runtime) Probe(p cluster.Probe) {
	if !p.Rows {
		r.probe.rows.Store(nil)
	} else if !r.probe.Rows {
		r.probe.rows.Store(&keptRows{})
	}
	if !p.Trace {
		r.tracer.Store(nil)
	} else if !r.probe.Trace {
		r.tracer.Store(inspect.NewTracer(r.started))
	}
	r.probe.Probe = p
	r.touch()
}

func (l *layout) findEdge(id cluster.Edge) (*edge, error) {
	e := l.edgeOf[id]
	if e == nil {
		return nil, cluster.Errorf(cluster.InvalidParameter, "%s gets no stream %q from %s", id.To, id.Stream, id.From)
	}
	s := l.nodeOf[id.From].stream(id.Stream)
	if err := e.checkKey(s); err != nil {
		return nil, cluster.AsError(err, cluster.InvalidTopology)
	}
	return e, nil
}

func (r *Runtime) readProbe(m *cluster.Metrics, now time.Duration) {
	m.Probe = r.probe.Probe
	if rows := r.probe.rows.Load(); rows != nil {
		m.Kept = rows
	}
	if tracer := r.tracer.Load(); tracer != nil {
		m.Traces = tracer.Read(now)
	}
}

// Route says which task gets a key on an edge that groups by fields.
func (r *Runtime) Route(id cluster.Edge, key []topology.Value) (cluster.KeyRoute, error) {
	e, err := r.layout.Load().findEdge(id)
	switch {
	case err != nil:
		return cluster.KeyRoute{}, err
	case len(e.key) == 0 || len(e.to.tasks) == 0:
		return cluster.KeyRoute{}, cluster.Errorf(cluster.InvalidParameter,
			"%s takes this stream by %s grouping, where no key decides", id.To, e.input.Grouping)
	case len(key) != len(e.key):
		return cluster.KeyRoute{}, cluster.Errorf(cluster.InvalidParameter,
			"the key is %s: give one value for each field", topology.Strings(e.input.Fields...))
	}
	positions := make([]int, len(key))
	for i := range positions {
		positions[i] = i
	}
	tasks, shown := e.to.tasks, topology.List(key...)
	if e.input.Grouping == topology.PartialKey {
		a, b := rules.PartialKey(key, positions, len(tasks))
		return cluster.KeyRoute{Tasks: []int{tasks[a], tasks[b]}, Working: fmt.Sprintf(
			"%s seeds two draws among %d tasks, indexes %d and %d: each sender picks whichever of tasks %d and %d it has used less",
			shown, len(tasks), a, b, tasks[a], tasks[b])}, nil
	}
	hash := rules.HashMatching(key, positions, e.to.plan.Match)
	index := r.cfg.Rules.Modulus(hash, len(tasks))
	formula := "floorMod(%d, %d)"
	if r.cfg.Rules.Modulus(-1, 3) == 1 {
		formula = "abs(%d rem %d)"
	}
	return cluster.KeyRoute{Tasks: []int{tasks[index]}, Working: fmt.Sprintf(
		"hash of %s = %d; %s = %d; index %d among the tasks of %s is task %d",
		shown, hash, fmt.Sprintf(formula, hash, len(tasks)), index, index, id.To, tasks[index])}, nil
}

// traceMissed tells the tracer of a failed tree that it did not follow.
func (t *task) traceMissed(started time.Duration, outcome cluster.Outcome) {
	if tracer := t.exec.rt.tracer.Load(); tracer != nil {
		tracer.Missed(started, t.exec.clock(), t.place(), outcome)
	}
}
