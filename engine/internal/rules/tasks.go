package rules

import (
	"fmt"
	"slices"
	"strconv"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/limits"
	"stormtui/engine/topology"
)

// member is a component of a system topology, with its size.
type member struct {
	*topology.Component
	role topology.Role
	size Size
}

// members returns the components in the order that they are numbered.
func (s *Set) members(system *topology.Topology, conf topology.Map) ([]member, error) {
	var members []member
	sizer, tasks := s.Sizer(conf), 0
	for role, c := range system.Components() {
		m := member{c, role, sizer.Size(role, c)}
		members, tasks = append(members, m), tasks+m.size.Tasks
	}
	if tasks > limits.Tasks {
		return nil, cluster.Errorf(cluster.InvalidTopology,
			"the topology has %d tasks, and the limit is %d: lower its parallelism", tasks, limits.Tasks)
	}
	if tasks == 0 {
		return nil, cluster.Errorf(cluster.InvalidTopology, "the topology has no tasks: %s and %s must be above 0", MaxParallelism, Tasks)
	}
	slices.SortStableFunc(members, s.before)
	return members, nil
}

// MakeTasks numbers the tasks of a system topology from 1, and groups them
// into executors. The plan has no workers yet.
func (s *Set) MakeTasks(system *topology.Topology, conf topology.Map) (cluster.Plan, []cluster.Fact, error) {
	members, err := s.members(system, conf)
	if err != nil {
		return cluster.Plan{}, nil, err
	}
	var plan cluster.Plan
	facts := []cluster.Fact{{Label: "order", Text: s.order()}}
	for _, m := range members {
		first := len(plan.Tasks) + 1
		if m.size.Tasks == 0 {
			continue
		}
		m.addTo(&plan, first, m.size.Tasks, m.size.Executors)
		text := m.size.account(m.Component) + ", numbered " + span(first, len(plan.Tasks))
		facts = append(facts, cluster.Fact{Label: m.ID, Text: text})
	}
	total := fmt.Sprintf("%s in %s", Plural(len(plan.Tasks), "task"), Plural(len(plan.Executors), "executor"))
	return plan, append(facts, cluster.Fact{Label: "total", Text: total}), nil
}

func span(first, last int) string {
	if first == last {
		return strconv.Itoa(first)
	}
	return fmt.Sprintf("%d-%d", first, last)
}

// addTo adds tasks numbered from first, cut into executors with the larger first.
func (m member) addTo(plan *cluster.Plan, first, tasks, executors int) {
	role := m.role
	if role == topology.StateSpout {
		role = topology.Spout
	}
	plan.Tasks, plan.Executors = slices.Grow(plan.Tasks, tasks), slices.Grow(plan.Executors, executors)
	for i := range tasks {
		plan.Tasks = append(plan.Tasks, cluster.Task{ID: first + i, Component: m.ID, Type: role})
	}
	for i := range executors {
		n := tasks / executors
		if i < tasks%executors {
			n++
		}
		plan.Executors = append(plan.Executors, cluster.Executor{Component: m.ID, First: first, Last: first + n - 1})
		first += n
	}
}
