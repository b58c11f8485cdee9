package cluster

import (
	"strconv"
	"strings"

	"stormtui/engine/topology"
)

// Task is one running instance of a component.
type Task struct {
	ID        int    `json:"id"`
	Component string `json:"component"`
	// Type is Spout or Bolt; a state spout's tasks are spouts.
	Type topology.Role `json:"type"`
}

// Executor is a thread, and the tasks First to Last that it runs.
type Executor struct {
	Component string `json:"component"`
	First     int    `json:"first"`
	Last      int    `json:"last"`
}

// Slot is a place for one worker.
type Slot struct {
	Host string `json:"host"`
	// Port is -1, -2 and so on for the free slots of a real Storm, whose Nimbus
	// tells only how many there are.
	Port int `json:"port"`
}

func (s Slot) String() string { return s.Host + ":" + s.PortText() }

// PortText returns the port, or "?1", "?2" and so on where it is not known.
func (s Slot) PortText() string { return strings.Replace(strconv.Itoa(s.Port), "-", "?", 1) }

// Worker is a slot and the executors assigned to it, by ascending task.
type Worker struct {
	Slot
	Executors []Executor `json:"executors"`
}

// Tasks returns the ids of the worker's tasks.
func (w Worker) Tasks() []int {
	tasks := make([]int, 0, len(w.Executors))
	for _, e := range w.Executors {
		for id := e.First; id <= e.Last; id++ {
			tasks = append(tasks, id)
		}
	}
	return tasks
}

// Plan is a topology's tasks and where they run. Tasks and Executors ascend by
// task id; after a rebalance the ids may have gaps.
type Plan struct {
	Tasks     []Task
	Executors []Executor
	Workers   []Worker
}

// NotPredicted starts the warning of a plan that only a real Nimbus could place.
const NotPredicted = "placement is not predicted"

// Placement is the reason that one executor is where it is.
type Placement struct {
	Executor Executor
	Slot     Slot
	// Reason names the criterion that decided, in a phrase.
	Reason string
	// Rounds are the criteria in the order applied, each with who was left.
	Rounds []Round
}

// Round is one criterion applied to the candidate workers.
type Round struct {
	Criterion  string
	Candidates []Candidate
}

// Candidate is a worker's score in a Round.
type Candidate struct {
	Slot  Slot
	Score int
	Kept  bool
}

// Explainer gives the reasons of an assignment, worked out on request.
type Explainer interface {
	// Order returns every placement in the order made, without Rounds.
	Order() []Placement
	// Why returns the placement of the executor that holds task, with Rounds.
	Why(task int) (Placement, bool)
}
