package inspect

import (
	"fmt"
	"slices"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
)

// The states of a hop.
const (
	queued = "queued"
	held   = "held"
	acked  = "acked"
	failed = "failed"
	lost   = "lost"
)

// tree is what is known of one tuple tree.
type tree struct {
	Origin
	order          int
	started, ended time.Duration
	hops           []hop
	messages       []cluster.AckerMessage
	// cut is set when the tree has more hops than were noted.
	cut     bool
	outcome cluster.Outcome
	cause   string
	// final is the trace of a tree that has ended, once someone has asked.
	final *cluster.Trace
}

type hop struct {
	edge, parent uint64
	to           Place
	tuple        Tuple
	sent, waited time.Duration
	state        string
}

func (h *hop) open() bool { return h.state == queued || h.state == held }

func (p Place) String() string { return fmt.Sprintf("%s (task %d)", p.Component, p.Task) }

func (t Tuple) shown() []topology.Value { return masked(t.Fields, slices.Clone(t.Values)) }

func (t *tree) hop(edge uint64) *hop {
	if i := slices.IndexFunc(t.hops, func(h hop) bool { return h.edge == edge }); i >= 0 {
		return &t.hops[i]
	}
	return nil
}

func (t *tree) trace(origin time.Time, now time.Duration) cluster.Trace {
	if t.final != nil {
		return *t.final
	}
	outcome := cluster.TreePending
	if t.outcome != "" {
		outcome, now = t.outcome, t.ended
	}
	trace := cluster.Trace{
		Root: t.Root, Spout: t.Spout.Component, Task: t.Spout.Task, Values: t.Tuple.shown(),
		Started: origin.Add(t.started), Took: max(now-t.started, 0), Outcome: outcome,
		Cause: t.cause, Hops: t.depthFirst(now), Acker: slices.Clone(t.messages),
	}
	if outcome == cluster.TreeTimedOut {
		trace.Cause = t.whyLate(now)
	}
	if t.outcome != "" {
		t.final = &trace
	}
	return trace
}

func (t *tree) depthFirst(now time.Duration) []cluster.Hop {
	children := map[uint64][]hop{}
	for _, h := range t.hops {
		children[h.parent] = append(children[h.parent], h)
	}
	var hops []cluster.Hop
	var walk func(parent uint64, depth int)
	walk = func(parent uint64, depth int) {
		for _, h := range children[parent] {
			if h.state == queued {
				h.waited = max(now-h.sent, 0)
			}
			hops = append(hops, cluster.Hop{
				Depth: depth, Component: h.to.Component, Task: h.to.Task, Edge: h.edge,
				Values: h.tuple.shown(), Sent: h.sent - t.started, Waited: h.waited, State: h.state,
			})
			walk(h.edge, depth+1)
		}
	}
	walk(0, 0)
	return hops
}

// whyLate names who still owed an ack at now. A loss explains more than a
// wait, and a tuple in a queue more than the anchor that is held for it.
func (t *tree) whyLate(now time.Duration) string {
	if t.AckerLost {
		return "timed out: its XOR value was lost with the worker of " + t.Acker.String()
	}
	for _, state := range []string{lost, queued, held} {
		i := slices.IndexFunc(t.hops, func(h hop) bool { return h.state == state })
		if i < 0 {
			continue
		}
		switch h := t.hops[i]; state {
		case lost:
			return "timed out: lost with the worker of " + h.to.String()
		case queued:
			return fmt.Sprintf("timed out after waiting %s in the queue of %s", rounded(now-h.sent), h.to)
		default:
			return fmt.Sprintf("timed out: %s took it after %s in its queue, and had not acked it %s later",
				h.to, rounded(h.waited), rounded(now-h.sent-h.waited))
		}
	}
	if t.cut {
		return fmt.Sprintf("timed out beyond the %d hops that were traced", maxHops)
	}
	return "timed out before the last ack had reached " + t.Acker.String()
}

func rounded(d time.Duration) time.Duration {
	if d >= time.Second {
		return d.Round(100 * time.Millisecond)
	}
	return d.Round(time.Millisecond)
}
