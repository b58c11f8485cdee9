package engine

import (
	"cmp"
	"context"
	"io"
	"os"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/port"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// Options adjust Run. The zero value runs built-in kinds in real time.
type Options struct {
	// Registry holds the caller's own kinds, groupings and hooks.
	Registry *component.Registry
	// Dir is where relative paths start; empty means the working directory.
	Dir string
	// For ends the run after that long, even if input is left.
	For time.Duration
	// Virtual runs on a simulated clock, where one Seed gives one result.
	Virtual bool
	Seed    uint64
	// Stdin and Stdout are what a path of "-" means; nil means the process's own.
	Stdin  io.Reader
	Stdout io.Writer
}

// Summary is what a run did.
type Summary struct {
	// Elapsed is on the run's own clock.
	Elapsed time.Duration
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
}

// Run submits t through the whole pipeline to a cluster inside this process, and
// returns once its input has ended and everything is flushed. When ctx ends, the
// spouts stop and what is under way is drained and flushed; that is no error.
//
// Run fails if t is refused, output is lost, tuples are given up, or workers
// keep dying. The Summary then holds whatever is known.
func Run(ctx context.Context, t *topology.Topology, o Options) (Summary, error) {
	if _, err := rules.For(t.Rules); err != nil {
		return Summary{}, err
	}
	e, err := New(Settings{
		Registry: o.Registry, Seed: o.Seed,
		Stdin: cmp.Or[io.Reader](o.Stdin, os.Stdin), Stdout: cmp.Or[io.Writer](o.Stdout, os.Stdout),
	})
	if err != nil {
		return Summary{}, err
	}
	req, unread := e.request(t, t.Rules, absolute(o.Dir))
	if err := errorsAmong(unread); err != nil {
		return Summary{}, err
	}
	findings := e.check(req, nil).Findings()
	out, err := e.Execute(context.WithoutCancel(ctx), req, Execution{Virtual: o.Virtual, For: o.For, Drain: ctx.Done()})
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
	measured := make(map[string]*cluster.ComponentMetrics, len(t.Metrics.Components))
	for i := range t.Metrics.Components {
		measured[t.Metrics.Components[i].ID] = &t.Metrics.Components[i]
	}
	for _, c := range t.Graph.Components() {
		if m := measured[c.ID]; m != nil && c.ID != topology.CheckpointSpout {
			s.Components = append(s.Components, ComponentSummary{
				ID: c.ID, Emitted: m.Emitted, Executed: m.Executed, Acked: m.Acked, Failed: m.Failed,
				Rejected: m.Counters[port.Rejected], Late: m.Counters[port.Late],
				Replayed: m.Counters[port.Replayed], GivenUp: m.Counters[port.GivenUp],
			})
		}
	}
	return s
}
