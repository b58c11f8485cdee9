package scheduler

import (
	"slices"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
)

// ExecutorsOf returns a plan's executors as input.
func ExecutorsOf(shown []cluster.Executor) []Executor {
	executors := make([]Executor, len(shown))
	for i, e := range shown {
		executors[i] = Executor(e)
	}
	return executors
}

// WorkersOf returns a plan's workers as input.
func WorkersOf(shown []cluster.Worker) []Worker {
	workers := make([]Worker, len(shown))
	for i, w := range shown {
		workers[i] = Worker{Slot(w.Slot), ExecutorsOf(w.Executors)}
	}
	return workers
}

// MachinesOf returns a snapshot's supervisors as input.
func MachinesOf(shown []cluster.Supervisor) []Machine {
	machines := make([]Machine, len(shown))
	for i, s := range shown {
		machines[i] = Machine{
			Host: s.Host, Rack: s.Rack, Ports: s.Ports, Free: s.Free,
			Capacity: Resources(s.Capacity), Used: Resources(s.Used),
		}
	}
	return machines
}

// Placed returns the workers as a plan holds them.
func (r Result) Placed() []cluster.Worker {
	workers := make([]cluster.Worker, len(r.Workers))
	for i, w := range r.Workers {
		workers[i] = cluster.Worker{Slot: cluster.Slot(w.Slot), Executors: make([]cluster.Executor, len(w.Executors))}
		for j, e := range w.Executors {
			workers[i].Executors[j] = cluster.Executor(e)
		}
	}
	return workers
}

// Without returns the machines as they would be if t were not running.
func Without(machines []Machine, t *cluster.Topology) []Machine {
	requests := map[string]Request{}
	if t.Graph != nil {
		for _, c := range t.Graph.Components() {
			requests[c.ID] = RequestOf(c, t.Conf)
		}
	}
	byHost := map[string][]cluster.Worker{}
	for _, w := range t.Plan.Workers {
		byHost[w.Host] = append(byHost[w.Host], w)
	}
	machines = slices.Clone(machines)
	for i := range machines {
		m := &machines[i]
		for _, w := range byHost[m.Host] {
			if !slices.Contains(m.Free, w.Port) {
				m.Free = append(slices.Clip(m.Free), w.Port)
			}
			for _, e := range w.Executors {
				r, known := requests[e.Component]
				if !known {
					r = RequestOf(&topology.Component{ID: e.Component}, t.Conf)
				}
				m.Used = m.Used.Plus(-1, r.Resources)
			}
		}
	}
	return machines
}
