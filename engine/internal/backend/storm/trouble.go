package storm

import (
	"cmp"
	"maps"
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

// whyUnplaced says why t has no workers, or "" if Nimbus has yet to try.
func whyUnplaced(now *cluster.Snapshot, t *cluster.Topology, summary *wire.Summary, listing *wire.Listing) string {
	status := listing.Scheduling
	if strings.Contains(status, "Fully Scheduled") { // of a round whose assignment is yet to show
		status = ""
	}
	return cmp.Or(noRoom(summary), shortage(now, t, status), status)
}

// trouble says what Storm's status hides: "active" holds even when no worker runs.
func (s *sampler) trouble(t *cluster.Topology, running *wire.Running, now time.Time) string {
	const advice = ": see the errors, or worker.log on the supervisor"
	silent, undated, restart := 0, 0, ""
	for _, w := range t.Plan.Workers {
		switch r := s.workers[w.Slot]; {
		case r.Phase == cluster.WorkerSilent:
			silent++
		case r.undated:
			undated++
		case restart == "":
			restart = s.restart(w.Slot, r, running, now)
		}
	}
	but := string(t.Status) + " but "
	switch {
	case silent > 0:
		return but + rules.Plural(silent, "worker") + " silent for over " + silence(s.period).String() + ", perhaps crashing" + advice
	case undated > 0:
		return but + "no report from " + rules.Plural(undated, "worker") + ", just moved or crashing" + advice
	case restart != "":
		return but + restart
	}
	return ""
}

// restart tells of a worker that was lately restarted, and of its last error before that.
func (s *sampler) restart(slot cluster.Slot, r *reporter, running *wire.Running, now time.Time) string {
	const (
		lately     = 5 * time.Minute
		usualStart = 30 * time.Second
		// slowestStart is how long Storm gives a worker to launch.
		slowestStart = 2 * time.Minute
	)
	started := r.Started
	seen := !r.Restarted.IsZero() && r.Restarted.Sub(started).Abs() < usualStart
	if now.Sub(started) > lately+s.period {
		return ""
	}
	component, at := lastFault(running, slot, started)
	// An error on this slot from before the worker started was an earlier process's.
	earlier := r.late > 0 && at.After(s.assigned) && started.Sub(at) > 2*time.Second
	text := "the worker on " + slot.String() + " was restarted at about " + started.Local().Format(time.TimeOnly)
	switch {
	case !seen && !earlier && r.late < usualStart:
		return ""
	case !seen && !earlier && r.late < slowestStart:
		return text + ", or was slow to start"
	case started.Sub(at) < slowestStart:
		text += ", after an error in " + component
	}
	if !r.confirmed { // an old report of a dead worker looks the same
		text += ", or has stopped reporting"
	}
	return text
}

// lastFault returns the last error that a slot reported before a time.
func lastFault(running *wire.Running, slot cluster.Slot, before time.Time) (component string, at time.Time) {
	for _, id := range slices.Sorted(maps.Keys(running.Faults)) {
		for _, f := range running.Faults[id] {
			when := time.Unix(int64(f.At), 0)
			if f.Host == slot.Host && int(f.Port) == slot.Port && when.Before(before) && when.After(at) {
				component, at = id, when
			}
		}
	}
	return component, at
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
