package lesson

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/tui/internal/ui"
	"stormtui/views/live"
)

// facts is what a step's condition can ask. docs/lessons.md lists them, and
// instructors' files depend on them: add, but never rename or remove.
type facts struct {
	// Step is the one under way, from 1.
	Step   int                    `expr:"step"`
	Screen string                 `expr:"screen"`
	Shows  func(text string) bool `expr:"shows"`

	Errors      int                          `expr:"errors"`
	Findings    []string                     `expr:"findings"`
	Kinds       []string                     `expr:"kinds"`
	Parallelism func(id string) int          `expr:"parallelism"`
	Grouping    func(from, to string) string `expr:"grouping"`
	// Conf and Layer tell of a component's conf, or with an empty id of the topology's.
	Conf  func(id, key string) string `expr:"conf"`
	Layer func(id, key string) string `expr:"layer"`

	// Submissions are those since the lesson began, oldest first.
	Submissions []submission `expr:"submissions"`

	Status      string                  `expr:"status"`
	Current     bool                    `expr:"current"`
	Finished    bool                    `expr:"finished"`
	Workers     int                     `expr:"workers"`
	Healthy     bool                    `expr:"healthy"`
	Supervisors int                     `expr:"supervisors"`
	Events      []string                `expr:"events"`
	Measured    func(id string) figures `expr:"measured"`
}

type submission struct {
	// Steps is how many have run.
	Steps   int    `expr:"steps"`
	Done    bool   `expr:"done"`
	Refused string `expr:"refused"`
}

type figures struct {
	Emitted  int64   `expr:"emitted"`
	Executed int64   `expr:"executed"`
	Acked    int64   `expr:"acked"`
	Failed   int64   `expr:"failed"`
	TimedOut int64   `expr:"timed_out"`
	Pending  int     `expr:"pending"`
	Capacity float64 `expr:"capacity"`
	Slowed   bool    `expr:"slowed"`
	SlowedMS int64   `expr:"slowed_ms"`
	// Skew is the busiest task's work over the mean.
	Skew float64 `expr:"skew"`
}

func gather(s ui.State, drawn string, submitted []cluster.Progress) facts {
	f := facts{
		Screen: s.Screen, Supervisors: len(s.Snapshot.Supervisors),
		Shows: func(text string) bool {
			return strings.Contains(ansi.Strip(drawn), text)
		},
	}
	f.ofDraft(s)
	f.ofRunning(s.Snapshot.Topology(s.Report.Topology.Name), s.Report.Digest)
	for _, e := range s.Snapshot.Events {
		f.Events = append(f.Events, string(e.Kind))
	}
	for _, p := range submitted {
		one := submission{Steps: p.Next, Done: p.Done}
		if p.Err != nil {
			one.Refused = string(p.Err.Kind)
		}
		f.Submissions = append(f.Submissions, one)
	}
	return f
}

func (f *facts) ofDraft(s ui.State) {
	r := s.Report
	f.Errors = r.Count(topology.Error)
	for _, p := range r.Problems {
		f.Findings = append(f.Findings, p.Code)
	}
	for _, c := range r.Topology.Components() {
		f.Kinds = append(f.Kinds, c.Kind)
	}
	component := func(id string) topology.Component {
		if c, _ := r.Topology.Component(id); c != nil {
			return *c
		}
		return topology.Component{}
	}
	f.Parallelism = func(id string) int { return component(id).Parallelism }
	f.Grouping = func(from, to string) string {
		for _, in := range slices.Backward(component(to).Inputs) {
			if in.From == from {
				return string(in.Grouping)
			}
		}
		return ""
	}
	effective := func(id, key string) topology.Effective {
		e, _ := r.ComponentLayers(id).Lookup(key)
		return e
	}
	f.Conf = func(id, key string) string { return effective(id, key).Value.String() }
	f.Layer = func(id, key string) string { return effective(id, key).Layer }
}

func (f *facts) ofRunning(t *cluster.Topology, digest string) {
	f.Measured = func(id string) figures {
		if t == nil || t.Metrics == nil || t.Metrics.Component(id) == nil {
			return figures{}
		}
		c := t.Metrics.Component(id)
		return figures{c.Emitted, c.Executed, c.Acked, c.Failed, c.TimedOut, c.Pending, c.Capacity, c.Fault.Slow > 0, c.Fault.Slow.Milliseconds(), live.Skew(c)}
	}
	if t != nil {
		f.Status, f.Current, f.Workers = string(t.Status), t.Digest == digest, len(t.Plan.Workers)
		f.Finished = t.Metrics != nil && t.Metrics.Finished
		f.Healthy = t.Trouble == "" && !slices.ContainsFunc(t.Workers, func(w cluster.WorkerState) bool { return w.Phase != cluster.WorkerRunning })
	}
}
