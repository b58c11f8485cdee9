package zkview

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/scheduler"
	"stormtui/engine/topology"
)

// unknownComponent stands where the tree does not tell whose a task is.
const unknownComponent = "?"

func unix(seconds int64) time.Time {
	if seconds <= 0 || seconds > 1<<33 {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}

func newTopology(n *node, name, ruleSet string, status cluster.Status) *cluster.Topology {
	t := &cluster.Topology{Name: cmp.Or(name, n.name), ID: n.name, Rules: ruleSet, Status: cmp.Or(status, "unknown")}
	t.Graph = &topology.Topology{Name: t.Name, Rules: ruleSet}
	if name == "" {
		t.Trouble = n.path + " cannot be read: " + cmp.Or(n.Content(), "it is empty")
	}
	return t
}

// placed is an executor and its slot.
type placed struct {
	cluster.Executor
	slot cluster.Slot
}

// place fills in t's plan from its executors, in task order. It passes over
// what no Nimbus would write, so that screens can trust the rest.
func place(t *cluster.Topology, executors []placed, role func(cluster.Executor) topology.Role, state func(cluster.Worker) cluster.WorkerState) {
	bySlot := map[cluster.Slot]int{}
	last := 0
	for _, e := range executors {
		if e.First <= last || e.Last < e.First || e.Last-e.First >= limits.Tasks-len(t.Plan.Tasks) || e.Last > 1<<30 {
			continue
		}
		last = e.Last
		t.Plan.Executors = append(t.Plan.Executors, e.Executor)
		for id := e.First; id <= e.Last; id++ {
			t.Plan.Tasks = append(t.Plan.Tasks, cluster.Task{ID: id, Component: e.Component, Type: role(e.Executor)})
		}
		if _, known := bySlot[e.slot]; !known {
			bySlot[e.slot] = len(t.Plan.Workers)
			t.Plan.Workers = append(t.Plan.Workers, cluster.Worker{Slot: e.slot})
		}
		w := &t.Plan.Workers[bySlot[e.slot]]
		w.Executors = append(w.Executors, e.Executor)
	}
	slices.SortFunc(t.Plan.Workers, func(a, b cluster.Worker) int { return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Port, b.Port)) })
	silent := 0
	for _, w := range t.Plan.Workers {
		t.Workers = append(t.Workers, state(w))
		if t.Workers[len(t.Workers)-1].Phase == cluster.WorkerSilent {
			silent++
		}
	}
	switch {
	case t.Trouble != "" || t.Status != cluster.Active && t.Status != cluster.Inactive:
	case len(t.Workers) == 0:
		t.Trouble = fmt.Sprintf("%s but no workers: the tree has no assignment for it", t.Status)
	case silent > 0:
		t.Trouble = fmt.Sprintf("%s but %s silent", t.Status, rules.Plural(silent, "worker"))
	}
}

func stateOf(beat time.Time, uptime int64, now time.Time, silence time.Duration) cluster.WorkerState {
	state := cluster.WorkerState{Phase: cluster.WorkerRunning, LastBeat: beat, Started: unix(beat.Unix() - uptime)}
	if now.Sub(beat) > silence {
		state.Phase = cluster.WorkerSilent
	}
	return state
}

// finish sorts and masks what an engine has read, joins the supervisors of one
// host, and works out their free ports.
func finish(s *cluster.Snapshot) {
	slices.SortStableFunc(s.Topologies, func(a, b *cluster.Topology) int { return a.Launched.Compare(b.Launched) })
	taken := map[cluster.Slot]bool{}
	for _, t := range s.Topologies {
		for _, w := range t.Plan.Workers {
			taken[w.Slot] = true
		}
		slices.SortStableFunc(t.Errors, func(a, b cluster.TaskError) int { return a.At.Compare(b.At) })
		for i := range t.Errors {
			t.Errors[i].Message = topology.MaskText(t.Errors[i].Message)
		}
	}
	slices.SortStableFunc(s.Supervisors, func(a, b cluster.Supervisor) int { return cmp.Compare(a.Host, b.Host) })
	var hosts []cluster.Supervisor
	for _, sup := range s.Supervisors {
		if len(hosts) == 0 || hosts[len(hosts)-1].Host != sup.Host {
			hosts = append(hosts, sup)
			continue
		}
		joined := &hosts[len(hosts)-1]
		joined.Ports = append(joined.Ports, sup.Ports...)
		joined.Capacity = cluster.Resources(scheduler.Resources(joined.Capacity).Plus(1, scheduler.Resources(sup.Capacity)))
	}
	for i := range hosts {
		h := &hosts[i]
		slices.Sort(h.Ports)
		h.Ports = slices.Compact(h.Ports)
		h.Free = slices.DeleteFunc(slices.Clone(h.Ports), func(port int) bool { return taken[cluster.Slot{Host: h.Host, Port: port}] })
	}
	s.Supervisors = hosts
}
