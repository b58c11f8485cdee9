package worker

import (
	"fmt"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/runtime/meter"
)

// doing is a spout's state. A component shows the highest among its executors.
type doing uint8

const (
	starting doing = iota
	atEnd
	switchedOff
	emitting
	awaitingTables
	farAhead
	atAutomaticLimit
	atLimit
	heldBack
	workerDown
)

// status is what an executor tells of itself at the end of a turn.
type status struct {
	doing doing
	// pending counts its trees, and open also the messages that wait to be emitted.
	pending, open int
	blockedBy     *mailbox
	// kept counts the tuples that a bolt keeps and has not acked.
	// Where the bolt says itself what is under way, there is only holding.
	kept    int
	holding bool
}

// restAfter is how long Metrics go on being new after the last change, so that
// rates worked out from them come down to zero.
const restAfter = 3 * time.Second

// Metrics returns the figures so far: the same ones as last time if nothing
// has happened for a while.
func (r *Runtime) Metrics() *cluster.Metrics {
	now := r.now()
	if r.changed.Swap(false) || r.metrics == nil {
		r.restAt = now + restAfter
	} else if last := r.metrics; last.Uptime == now || last.Uptime >= r.restAt && !anyCapacity(last) {
		return last
	}
	lay := r.layout.Load()
	m := &cluster.Metrics{
		At: r.started.Add(now), Uptime: now, Finished: r.Finished(), Restarts: r.restarts,
		Components: make([]cluster.ComponentMetrics, len(lay.nodes)),
		Edges:      make([]cluster.EdgeMetrics, len(lay.edges)),
	}
	if m.Finished {
		m.FinishedAfter = r.end.finishedAt
	}
	r.judge(lay, &m.Verdict)
	m.Logs, m.Failure = r.journal.read()
	for i, n := range lay.nodes {
		m.Components[i] = r.measure(n, now)
	}
	for i, e := range lay.edges {
		m.Edges[i] = cluster.EdgeMetrics{Edge: e.id, Transferred: e.transferred.Load()}
	}
	r.readProbe(m, now)
	r.metrics = m
	return m
}

func anyCapacity(m *cluster.Metrics) bool {
	for i := range m.Components {
		if m.Components[i].Capacity > 0 {
			return true
		}
	}
	return false
}

func (r *Runtime) measure(n *node, now time.Duration) cluster.ComponentMetrics {
	c := cluster.ComponentMetrics{ID: n.spec.ID, Type: n.role, Counters: n.readCounters(), Tasks: make([]cluster.TaskMetrics, len(n.tasks))}
	if fault := n.fault.Load(); fault != nil {
		c.Fault = *fault
	}
	var latency meter.Histogram
	for _, t := range n.all {
		t.addTo(&c.Counts, &latency)
	}
	c.Mean, c.P99 = latency.Mean(), latency.P99()

	maxPending := n.maxPending(r.cfg.Rules)
	var worst status
	var shared cluster.Counts
	for i, to := range n.targets {
		if int(to.task) == to.box.executor.First {
			var s status
			shared, s = r.measureExecutor(n, to.box, maxPending, now)
			c.Capacity, c.Queued = max(c.Capacity, shared.Capacity), max(c.Queued, shared.Queued)
			c.QueueSize, c.Pending = shared.QueueSize, c.Pending+s.pending
			if s.doing >= worst.doing {
				worst = s
			}
		}
		c.Tasks[i] = cluster.TaskMetrics{Task: int(to.task), Counts: n.tallies[int(to.task)].over(shared)}
	}
	if n.duty == spoutDuty {
		c.MaxPending, worst.pending = maxPending*len(n.tasks), c.Pending
		c.Doing = r.inWords(worst, c.MaxPending)
		c.Partitions = r.partitions(c.ID)
	}
	return c
}

// measureExecutor returns the figures that an executor's tasks have in common.
func (r *Runtime) measureExecutor(n *node, box *mailbox, maxPending int, now time.Duration) (cluster.Counts, status) {
	seen := box.read()
	c := cluster.Counts{Capacity: seen.load.Share(now), QueueSize: seen.limit, Pending: seen.status.pending, MaxPending: maxPending}
	if seen.state == boxDead {
		seen.status.doing = workerDown
	} else {
		c.Queued = seen.queued
	}
	if n.duty == spoutDuty {
		c.Doing = r.inWords(seen.status, maxPending*(box.executor.Last-box.executor.First+1))
	}
	return c, seen.status
}

func (t *tally) addTo(c *cluster.Counts, latency *meter.Histogram) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c.Emitted += t.emitted
	c.Executed += t.executed
	c.Acked += t.acked
	c.Failed += t.failed
	c.TimedOut += t.timedOut
	latency.Merge(&t.latency)
}

// over returns the task's own figures laid over its executor's.
func (t *tally) over(c cluster.Counts) cluster.Counts {
	t.mu.Lock()
	defer t.mu.Unlock()
	c.Emitted, c.Executed, c.Acked, c.Failed, c.TimedOut = t.emitted, t.executed, t.acked, t.failed, t.timedOut
	c.Mean, c.P99, c.Pending = t.latency.Mean(), t.latency.P99(), min(t.pending, c.Pending)
	return c
}

func (r *Runtime) inWords(s status, maxPending int) string {
	switch {
	case s.doing == workerDown:
		return "stopped: its worker is down"
	case s.doing == starting:
		return "starting"
	case s.doing == emitting:
		return "running"
	case s.doing == awaitingTables:
		return "waiting: a join is loading its table"
	case s.doing == farAhead:
		return "waiting: too far ahead of its oldest open tuple"
	case s.doing == atAutomaticLimit:
		return fmt.Sprintf("waiting: %d pending, the automatic limit", s.pending)
	case s.doing == atLimit:
		return fmt.Sprintf("waiting: %d of %d pending", s.pending, maxPending)
	case s.doing == heldBack && s.blockedBy.read().state != boxOpen:
		return fmt.Sprintf("waiting: the worker of %s is down", s.blockedBy.executor.Component)
	case s.doing == heldBack:
		return fmt.Sprintf("waiting: the queue of %s is full", s.blockedBy.executor.Component)
	}
	words := "end of input"
	if s.doing == switchedOff {
		words = "deactivated"
		if r.end.current() >= draining {
			words = "drained"
		}
	}
	if s.pending > 0 {
		return fmt.Sprintf("%s: %d still pending", words, s.pending)
	}
	return words
}
