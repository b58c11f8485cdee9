// Package scheduler places a topology's executors on slots, as JStorm's default
// scheduler or Storm's even scheduler does, and says why. It does no I/O, and
// where the originals leave a choice to hash order it goes by host and port.
package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// Type is the occasion of an assignment.
type Type uint8

// The occasions.
const (
	// New places every task.
	New Type = iota
	// Rebalance places every task again, at the topology's new size.
	Rebalance
	// Monitor moves the tasks of dead workers and leaves the rest.
	Monitor
)

func (t Type) String() string { return [...]string{"NEW", "REBALANCE", "MONITOR"}[t] }

// Input is everything that an assignment depends on. Assign changes none of it.
type Input struct {
	Rules *rules.Set
	// Local is JStorm's local mode: one supervisor, and all tasks in one worker.
	Local bool
	Type  Type
	// System is the system topology, and Conf its stored conf.
	System *topology.Topology
	Conf   topology.Map
	// Plan holds the tasks and executors to place.
	Plan cluster.Plan
	// Supervisors are the live ones. Free leaves out the ports of every
	// assignment, this topology's included.
	Supervisors []cluster.Supervisor
	// Old is the current assignment or, for New, the last one under this name.
	Old []cluster.Worker
	// Dead tasks have missed their heartbeats. Unstopped ones are alive on a
	// supervisor that is lost, and so can be neither stopped nor moved.
	Dead, Unstopped []int
}

// Result is an assignment and its reasons.
type Result struct {
	// Workers are sorted by slot. Under Storm's rules there are none while no
	// slot is free; a Monitor assignment tries again.
	Workers   []cluster.Worker
	Facts     []cluster.Fact
	Warnings  []string
	Explainer cluster.Explainer
}

// Assign places the executors, or fails with a TopologyAssign error.
func Assign(in Input) (Result, error) {
	if in.Local {
		return newJob(in).run((*job).local)
	}
	if in.Rules.Scheduler == rules.EvenScheduler {
		return newJob(in).run((*job).even)
	}
	j := newJob(in)
	j.sticky = in.Type == Rebalance
	result, err := j.run((*job).spread)
	if err != nil && j.sticky {
		// Tasks that stay put can fill the only workers that a new one may use.
		return newJob(in).run((*job).spread)
	}
	return result, err
}

// job is one assignment being made. Executors go by their index in the plan.
type job struct {
	Input
	result Result
	trail  *trail
	// placed marks the executors that have a worker, and left counts the others.
	placed []bool
	left   int
	nodes  []*node
	// sticky sends tasks back to the slots they had, as far as is fair.
	sticky bool
}

// node is a supervisor and the ports that it still has.
type node struct {
	host  string
	ports int
	free  []int
}

func newJob(in Input) *job {
	j := &job{Input: in, placed: make([]bool, len(in.Plan.Executors)), left: len(in.Plan.Executors)}
	j.trail = &trail{executors: in.Plan.Executors, steps: make([]step, 0, j.left)}
	for _, s := range in.Supervisors {
		j.nodes = append(j.nodes, &node{s.Host, len(s.Ports), slices.Sorted(slices.Values(s.Free))})
	}
	slices.SortFunc(j.nodes, func(a, b *node) int { return strings.Compare(a.host, b.host) })
	return j
}

func (j *job) run(schedule func(*job) error) (Result, error) {
	if err := schedule(j); err != nil {
		return Result{}, err
	}
	j.result.Workers, j.result.Explainer = j.trail.assignment(), j.trail
	return j.result, nil
}

func (j *job) note(label, format string, args ...any) {
	j.result.Facts = append(j.result.Facts, cluster.Fact{Label: label, Text: fmt.Sprintf(format, args...)})
}

func (j *job) warn(format string, args ...any) {
	j.result.Warnings = append(j.result.Warnings, fmt.Sprintf(format, args...))
}

func refuse(format string, args ...any) error {
	return cluster.Errorf(cluster.TopologyAssign, format, args...)
}

// record places an executor.
func (j *job) record(executor int, w *worker, why reason) {
	j.placed[executor], j.left = true, j.left-1
	w.load++
	j.trail.steps = append(j.trail.steps, step{int32(executor), why, w})
}

// addWorker starts a worker, with no slot yet.
func (j *job) addWorker() *worker {
	w := &worker{}
	j.trail.workers = append(j.trail.workers, w)
	return w
}

// stillPlanned returns the executors of old that the plan has, unchanged and unplaced.
func (j *job) stillPlanned(old cluster.Worker) []int {
	var found []int
	for _, e := range old.Executors {
		if i, ok := j.trail.executorOf(e.First); ok && j.Plan.Executors[i] == e && !j.placed[i] {
			found = append(found, i)
		}
	}
	return found
}

// keepWorkers leaves the old workers that stay as they are, and returns them.
func (j *job) keepWorkers(stays func(cluster.Worker) bool, why reason) []*worker {
	var kept []*worker
	for _, old := range j.Old {
		if executors := j.stillPlanned(old); len(executors) > 0 && stays(old) {
			w := j.addWorker()
			w.slot = old.Slot
			kept = append(kept, w)
			for _, e := range executors {
				j.record(e, w, why)
			}
		}
	}
	return kept
}

func (j *job) keepLiving() []*worker {
	dead := holdsAny(j.Dead)
	kept := j.keepWorkers(func(w cluster.Worker) bool { return !dead(w) }, stayedAlive)
	j.note("type", "%s: %s kept, and %s to place", j.Type, rules.Plural(len(kept), "live worker"), rules.Plural(j.left, "executor"))
	return kept
}

func holdsAny(tasks []int) func(cluster.Worker) bool {
	set := make(map[int]bool, len(tasks))
	for _, task := range tasks {
		set[task] = true
	}
	return func(w cluster.Worker) bool {
		return slices.ContainsFunc(w.Tasks(), func(task int) bool { return set[task] })
	}
}

// freeOldPorts gives the topology's own ports back, bar those of kept workers.
func (j *job) freeOldPorts(kept []*worker) {
	own := make(map[cluster.Slot]bool, len(j.Old))
	for _, old := range j.Old {
		own[old.Slot] = true
	}
	for _, w := range kept {
		own[w.slot] = false
	}
	ports := make(map[string][]int, len(j.Supervisors))
	for _, s := range j.Supervisors {
		ports[s.Host] = s.Ports
	}
	for _, n := range j.nodes {
		for _, port := range ports[n.host] {
			if own[cluster.Slot{Host: n.host, Port: port}] {
				n.free = append(n.free, port)
			}
		}
		slices.Sort(n.free)
		n.free = slices.Compact(n.free)
	}
}

// take returns port if it is free, or else the lowest that is.
func (n *node) take(port int) cluster.Slot {
	if i, ok := slices.BinarySearch(n.free, port); ok && i > 0 {
		n.free = slices.Delete(n.free, i, i+1)
	} else {
		port, n.free = n.free[0], n.free[1:]
	}
	return cluster.Slot{Host: n.host, Port: port}
}

func (n *node) used() int { return n.ports - len(n.free) }

// roomiest returns the nodes that have a free port, those with most first.
func roomiest(nodes []*node) []*node {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return len(n.free) == 0 })
	slices.SortStableFunc(nodes, func(a, b *node) int { return len(b.free) - len(a.free) })
	return nodes
}

func freePorts(nodes []*node) (free int) {
	for _, n := range nodes {
		free += len(n.free)
	}
	return free
}

func compareSlots(a, b cluster.Slot) int {
	return cmp.Or(strings.Compare(a.Host, b.Host), a.Port-b.Port)
}
