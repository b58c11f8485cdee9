package records

import (
	"fmt"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/store"
	"stormtui/engine/topology"
)

// Counter is the number in the last topology id given out.
type Counter struct {
	Last int64 `json:"last"`
}

// Claim is a submission's hold on a name and an id, from reserve until start.
type Claim struct {
	ID    string `json:"id"`
	Owner string `json:"owner"`
	// Submission is random. It tells a submitter that lost a reply whether the
	// record that it finds is its own.
	Submission string    `json:"submission"`
	Since      time.Time `json:"since"`
}

// Expires returns when the claim stops holding its name.
func (c *Claim) Expires() time.Time { return c.Since.Add(30 * time.Minute) }

// Base is what JStorm calls a StormBase. Writing it commits a submission.
type Base struct {
	Name     string    `json:"name"`
	Owner    string    `json:"owner"`
	Launched time.Time `json:"launched"`
	Status   Status    `json:"status"`
	// Digest is cluster.Request.Digest.
	Digest string `json:"digest,omitempty"`
	// SetAside says why no host runs the topology until it is activated again.
	SetAside string `json:"set_aside,omitempty"`
}

// SetAside deactivates a topology and keeps every host from running it.
func SetAside(st store.Store, id, reason string) error {
	path := Topologies.Path(id)
	base, version, err := Get[Base](st, path)
	if err != nil {
		return err
	}
	base.SetAside = reason
	switch base.Status.Type {
	case Active:
		base.Status.Type = Inactive
	case Rebalancing:
		base.Status.Old = Inactive
	}
	return st.Multi(Set(path, *base, version))
}

// StatusType is where a topology is in its life.
type StatusType string

// The types of status.
const (
	Active      StatusType = "active"
	Inactive    StatusType = "inactive"
	Killed      StatusType = "killed"
	Rebalancing StatusType = "rebalancing"
)

// Status is a topology's status and the transition that it waits for.
type Status struct {
	Type StatusType `json:"type"`
	// Old is the status that a rebalance returns to.
	Old StatusType `json:"old,omitempty"`
	// Until is when the wait ends by the asker's clock. DelaySecs is its length,
	// for a host whose clock disagrees.
	Until     time.Time `json:"until,omitzero"`
	DelaySecs float64   `json:"delay_secs,omitempty"`
	// Resize is the rebalance to do. It is nil once done, while workers start.
	Resize *Resize `json:"resize,omitempty"`
}

// Resize is a rebalance that has been asked for.
type Resize struct {
	Workers     *int           `json:"workers,omitempty"`
	Ackers      *int           `json:"ackers,omitempty"`
	Parallelism map[string]int `json:"parallelism,omitempty"`
}

// Tasks lists a topology's tasks by ascending id.
type Tasks struct {
	Tasks []Task `json:"tasks"`
}

// Task is one running instance of a component.
type Task struct {
	ID        int           `json:"id"`
	Component string        `json:"component"`
	Type      topology.Role `json:"type"`
}

// TasksOf returns the record of a plan's tasks.
func TasksOf(plan cluster.Plan) Tasks {
	return Tasks{convert(plan.Tasks, func(t cluster.Task) Task { return Task{t.ID, t.Component, t.Type} })}
}

// Beats are the heartbeats of a topology's tasks. Those of one worker live and
// die together, so they share an entry.
type Beats struct {
	// Master is the topology master's task, or 0.
	Master int `json:"topology_master"`
	// Time is that of the last write. It is zero until a host runs the topology.
	Time    time.Time `json:"time,omitzero"`
	Workers []Beat    `json:"workers"`
	// Trouble says why the host does not run the topology.
	Trouble string `json:"trouble,omitempty"`
	// Warning says what is wrong with one that it does run.
	Warning string `json:"warning,omitempty"`
	// Host identifies the process that runs the topology on a shared cluster. One
	// that stops in good order clears it, so the next can tell that it died.
	Host   string     `json:"host,omitempty"`
	Deaths HostDeaths `json:"host_deaths,omitzero"`
}

// HostDeaths is the evidence that a topology kills its hosts.
type HostDeaths struct {
	// Count is how many have died lately while they ran it, and Blamed how many
	// of those did so during its trial.
	Count  int `json:"count,omitempty"`
	Blamed int `json:"blamed,omitempty"`
	// OnTrial is set while it is the last of the suspects to have been started.
	OnTrial bool `json:"on_trial,omitempty"`
	// Checkpoint tells which checkpoint it was last resumed from.
	Checkpoint int64 `json:"checkpoint,omitempty"`
}

// Beat is the last heartbeat of a worker's tasks.
type Beat struct {
	Slot Slot `json:"slot"`
	// Revision is that of the Worker which it answers to.
	Revision int       `json:"revision"`
	Started  time.Time `json:"started"`
	Time     time.Time `json:"time"`
}

// Of returns the heartbeat of each worker of a, or a zero one where that worker
// has had none since it was assigned. b may be nil.
func (b *Beats) Of(a *Assignment) []Beat {
	beats := make([]Beat, len(a.Workers))
	if b == nil {
		return beats
	}
	bySlot := make(map[Slot]int, len(b.Workers))
	for i, beat := range b.Workers {
		bySlot[beat.Slot] = i
	}
	for i, w := range a.Workers {
		if at, ok := bySlot[w.Slot]; ok && b.Workers[at].Revision == w.Revision {
			beats[i] = b.Workers[at]
		}
	}
	return beats
}

// Supervisor is a machine and the ports that it offers.
type Supervisor struct {
	Host  string    `json:"host"`
	Ports []int     `json:"ports"`
	Since time.Time `json:"since"`
	Rack  string    `json:"rack,omitempty"`
	// Capacity is nil for Storm's default.
	Capacity *Amounts `json:"capacity,omitempty"`
	// Used is held from outside, in a scratch cluster that stands for another.
	Used *Amounts `json:"used,omitempty"`
}

// Amounts are CPU in percent of a core, memory in MB, and other resources by name.
type Amounts struct {
	CPU     float64            `json:"cpu"`
	Memory  float64            `json:"memory_mb"`
	Generic map[string]float64 `json:"generic,omitempty"`
}

func (s *Supervisor) validate() error {
	if len(s.Ports) > limits.Slots {
		return fmt.Errorf("over %d ports", limits.Slots)
	}
	return nil
}
