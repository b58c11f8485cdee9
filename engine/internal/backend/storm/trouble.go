package storm

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm/wire"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

func faults(r *wire.Running, executors []*wire.Executor) []cluster.TaskError {
	var all []cluster.TaskError
	for component, list := range r.Faults {
		for _, f := range list {
			text := strings.TrimPrefix(strings.TrimSpace(f.Text), "java.lang.Exception: Shell Process Exception: ")
			all = append(all, cluster.TaskError{
				At: time.Unix(int64(f.At), 0), Component: component, Task: onlyTask(executors, component, f),
				Message: topology.Mask("", topology.String(text)).String(),
			})
		}
	}
	slices.SortFunc(all, func(a, b cluster.TaskError) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Component, b.Component), cmp.Compare(a.Message, b.Message))
	})
	return all
}

// onlyTask returns 0 unless the worker has just one task of the component, as
// Storm records an error's worker but not its task.
func onlyTask(executors []*wire.Executor, component string, f *wire.Fault) (task int) {
	for _, e := range executors {
		if e.Component != component || e.Host != f.Host || e.Port != f.Port {
			continue
		}
		if task != 0 || e.Tasks.First != e.Tasks.Last {
			return 0
		}
		task = int(e.Tasks.First)
	}
	return task
}

// trouble says what Storm's status hides: "active" holds even when nothing runs.
func trouble(t *cluster.Topology, summary *wire.Summary, listing *wire.Listing, period time.Duration) string {
	if t.Status != cluster.Active && t.Status != cluster.Inactive {
		return ""
	}
	if len(t.Plan.Workers) == 0 {
		return string(t.Status) + " but no workers: " + cmp.Or(noRoom(summary), listing.Scheduling, "Nimbus has not assigned it yet")
	}
	silent := 0
	for _, w := range t.Workers {
		if w.Phase == cluster.WorkerSilent {
			silent++
		}
	}
	if silent == 0 {
		return crashes(t, time.Now())
	}
	return string(t.Status) + " but " + rules.Plural(silent, "worker") + " silent for over " + silence(period).String() +
		", perhaps crashing: see the errors, or worker.log on the supervisor"
}

// crashes names a recent error that is older than the worker which it came from.
func crashes(t *cluster.Topology, now time.Time) string {
	const recently, slack = 5 * time.Minute, 10 * time.Second
	for i, w := range t.Plan.Workers {
		for _, e := range t.Errors {
			here := slices.ContainsFunc(w.Executors, func(x cluster.Executor) bool { return x.Component == e.Component })
			if here && now.Sub(e.At) < recently && t.Workers[i].Started.Sub(e.At) > slack {
				return string(t.Status) + " but the worker on " + w.String() + " has restarted since an error in " + e.Component
			}
		}
	}
	return ""
}

// noRoom says why nothing can be assigned, if that is so. It counts the
// topologies' workers, because a supervisor's slots read as used until the
// scheduler's next round after a kill.
func noRoom(summary *wire.Summary) string {
	var free int32
	for _, s := range summary.Supervisors {
		free += s.Slots
	}
	for _, t := range summary.Topologies {
		free -= t.Workers
	}
	switch {
	case len(summary.Supervisors) == 0:
		return "the cluster has no supervisor"
	case free <= 0:
		return "every slot is taken"
	}
	return ""
}
