package app

import (
	"cmp"
	"context"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// Summary is what a run did.
type Summary struct {
	// Elapsed is on the run's own clock.
	Elapsed time.Duration
	// Complete is set when all input was read, and not when the run was ended before.
	Complete bool
	// Delivery is the guarantee that the run had. Where exact was asked for and
	// could not be kept, Inexact says why, in a sentence for each component.
	Delivery topology.Delivery
	Inexact  []string
	// Components are the topology's own, spouts first.
	Components []ComponentSummary
	// Findings are the checker's, whether or not the topology was refused.
	Findings []topology.Finding
}

// ComponentSummary holds the exact counts of a component.
type ComponentSummary struct {
	ID       string `json:"id"`
	Emitted  int64  `json:"emitted"`
	Executed int64  `json:"executed"`
	Acked    int64  `json:"acked"`
	Failed   int64  `json:"failed"`
	// Rejected rows could not be used, and Late ones missed their window.
	Rejected int64 `json:"rejected"`
	Late     int64 `json:"late"`
	// Replayed tuples were emitted again, and GivenUp ones ran out of retries.
	Replayed int64 `json:"replayed"`
	GivenUp  int64 `json:"given_up"`
	// Duplicates are replayed tuples that it had already applied.
	Duplicates int64 `json:"duplicates"`
}

// Run checks and executes a topology that was built in Go, and sums the run up.
func (e *Engine) Run(ctx context.Context, t *topology.Topology, dir string, x Execution) (Summary, error) {
	if _, err := rules.For(t.Rules); err != nil {
		return Summary{}, err
	}
	req, unread := e.request(t, t.Rules, absolute(dir))
	if err := errorsAmong(unread); err != nil {
		return Summary{}, err
	}
	findings := e.check(req, nil).Findings()
	out, err := e.Execute(ctx, req, x)
	summary := Summarize(out.Topology)
	summary.Findings = findings
	return summary, err
}

// Summarize returns the counts of a topology, which may be nil.
func Summarize(t *cluster.Topology) Summary {
	s := Summary{Components: []ComponentSummary{}}
	if t == nil || t.Metrics == nil {
		return s
	}
	s.Elapsed = cmp.Or(t.Metrics.FinishedAfter, t.Metrics.Uptime)
	s.Complete, s.Delivery, s.Inexact = t.Metrics.Complete, t.Metrics.Delivery, t.Metrics.Inexact
	measured := make(map[string]*cluster.ComponentMetrics, len(t.Metrics.Components))
	for i := range t.Metrics.Components {
		measured[t.Metrics.Components[i].ID] = &t.Metrics.Components[i]
	}
	for _, c := range t.Graph.Components() {
		if m := measured[c.ID]; m != nil && c.ID != topology.CheckpointSpout {
			s.Components = append(s.Components, ComponentSummary{
				ID: c.ID, Emitted: m.Emitted, Executed: m.Executed, Acked: m.Acked, Failed: m.Failed,
				Rejected: m.Counters[component.Rejected], Late: m.Counters[component.Late],
				Replayed: m.Counters[component.Replayed], GivenUp: m.Counters[component.GivenUp], Duplicates: m.Counters[component.Duplicates],
			})
		}
	}
	return s
}
