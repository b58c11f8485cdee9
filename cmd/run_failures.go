package cmd

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/topology"
	"stormtui/views"
)

const (
	// keepFailing is how many failures are more than a stray one.
	keepFailing = 3
	// failureGap is the least time between two lines about failures, on the run's clock.
	failureGap = 10 * time.Second
)

// failureNews says while a run lasts that its trees keep failing, each time that their number has doubled.
type failureNews struct {
	told   int64
	toldAt time.Duration
	// last is the metrics before, and toldLost the components whose lost tuples have been told of.
	last     *cluster.Metrics
	toldLost map[string]bool
}

func (n *failureNews) lines(m *cluster.Metrics) (lines []string) {
	var failed, timedOut int64
	for i := range m.Components {
		c := &m.Components[i]
		timedOut += c.TimedOut
		if c.Type == topology.Spout && c.ID != topology.CheckpointSpout {
			failed += c.Failed
		} else {
			failed += c.Counters[component.Replayed]
		}
		if c.Counters[component.Lost] > 0 && !n.toldLost[c.ID] {
			if n.toldLost == nil {
				n.toldLost = map[string]bool{}
			}
			n.toldLost[c.ID] = true
			lines = append(lines, c.ID+" fails tuples that no spout tracks, so they are lost: they were emitted without an id or an anchor, or there is no acker")
		}
	}
	due := n.told == 0 || m.Uptime >= n.toldAt+failureGap
	if failed >= max(keepFailing, 2*n.told) && due && !m.Finished {
		n.told, n.toldAt = failed, m.Uptime
		lines = append(lines, fmt.Sprintf("%s failed so far; %s", views.Plural(int(failed), "tuple tree"), causes(m, cmp.Or(n.last, m), timedOut > 0)))
	}
	n.last = m
	return lines
}

// causes tells from the counts why trees fail. before is from before the spouts replayed the latest.
func causes(m, before *cluster.Metrics, timedOut bool) string {
	var said []string
	for i := range m.Components {
		c := &m.Components[i]
		if c.Type == topology.Spout || strings.HasPrefix(c.ID, "__") {
			continue
		}
		earlier := cmp.Or(before.Component(c.ID), c)
		switch unacked := earlier.Executed - earlier.Acked - earlier.Failed; {
		case c.Failed > 0:
			said = append(said, "failed by "+c.ID)
		case !timedOut:
		case earlier.Queued > 0 && earlier.Capacity > 0.5:
			said = append(said, "timed out: they waited in the queue of "+c.ID)
		case unacked > 0:
			said = append(said, "timed out: "+c.ID+" took them and never acked")
		}
	}
	if m.Restarts > 0 {
		said = append(said, "lost with a worker that died")
	}
	return cmp.Or(strings.Join(said[:min(len(said), 3)], "; "), "they timed out")
}
