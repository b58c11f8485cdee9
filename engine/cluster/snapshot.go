package cluster

import (
	"slices"
	"time"

	"stormtui/engine/topology"
)

// Kind is the sort of cluster.
type Kind string

// The sorts of cluster.
const (
	Local     Kind = "local"
	ZooKeeper Kind = "zk"
	Storm     Kind = "storm"
	// Observed is the ZooKeeper tree of a real Storm or JStorm.
	Observed Kind = "observed"
)

// Snapshot is a cluster at one moment.
type Snapshot struct {
	Kind Kind
	// Address is "local" or the cluster's URL.
	Address string
	// Missing is set when there is no cluster at Address yet.
	Missing bool
	// ReadOnly says why nothing can be changed, if that is so.
	ReadOnly string
	// At is the cluster's time when the view was taken.
	At time.Time
	// Stale says why the view is not current; it is empty when it is.
	Stale string
	// User is who this process submits as.
	User  string
	Host  Host
	Clock Clock
	// Scheduler names what places a new topology; empty is its rule set's own.
	Scheduler string
	// Version and Conf are a real Nimbus's.
	Version string
	Conf    topology.Map
	// Supervisors are sorted by host, and Topologies oldest first.
	Supervisors []Supervisor
	Topologies  []*Topology
	// Events is the recent timeline, oldest first.
	Events []Event
	// Store is the node tree and Disk the nimbus directory; Storm shows neither.
	Store, Disk Node
}

// Topology returns the topology of that name, or nil.
func (s *Snapshot) Topology(name string) *Topology {
	for _, t := range s.Topologies {
		if t.Name == name {
			return t
		}
	}
	return nil
}

// Slots returns how many slots are free, and how many there are.
func (s *Snapshot) Slots() (free, total int) {
	for _, sup := range s.Supervisors {
		total += len(sup.Ports)
		free += len(sup.Free)
	}
	return free, total
}

// CountsResources reports whether CPU and memory decide placement here, or have.
func (s *Snapshot) CountsResources() bool {
	return s.Scheduler == "resource-aware" || slices.ContainsFunc(s.Supervisors, func(sup Supervisor) bool { return sup.Used.Memory > 0 })
}

// Host is the process that runs the supervisors.
type Host struct {
	// Name is empty while a shared cluster has no host.
	Name string
	// Self is set when it is this process, and Standby when we wait to be.
	Self, Standby bool
	// Trusts is set when it runs programs and touches files for anyone.
	Trusts bool
	// Warning says what this process cannot do as host, for want of a key.
	Warning string
}

// Clock is the state of virtual time.
type Clock struct {
	Virtual bool
	Paused  bool
	// Speed is 0 when flat out.
	Speed   float64
	Elapsed time.Duration
}

// Supervisor is a machine and its slots.
type Supervisor struct {
	Host  string
	Ports []int
	// Free are the ports that no assignment names.
	Free  []int
	Since time.Time
	// Rack is empty for the default rack, and where it is not known.
	Rack string
	// Used counts only what a resource-aware scheduler has placed.
	Capacity, Used Resources
}

// Resources are CPU in percent of a core, memory in MB, and others by name.
type Resources struct {
	CPU     float64            `json:"cpu"`
	Memory  float64            `json:"memory_mb"`
	Generic map[string]float64 `json:"generic,omitempty"`
}

// Status is where a topology is in its life.
type Status string

// The statuses.
const (
	Active      Status = "active"
	Inactive    Status = "inactive"
	Killed      Status = "killed"
	Rebalancing Status = "rebalancing"
)

// Topology is a submitted topology.
type Topology struct {
	Name, ID string
	Owner    string
	Rules    string
	Status   Status
	// Until is when a kill or a rebalance takes effect, if that is known.
	Until    time.Time
	Launched time.Time
	// Digest is Request.Digest.
	Digest string
	// Trouble says plainly what is wrong, such as "active but no workers".
	Trouble string
	// Graph is the user's topology, resolved and built, with no system components.
	Graph *topology.Topology
	Conf  topology.Map
	// Scheduler names the scheduler of a real Storm.
	Scheduler string
	// FullConf is set on Storm, where Conf leaves out what is the cluster's default.
	FullConf topology.Map
	Plan     Plan
	// Workers holds the state of each of Plan.Workers, in the same order.
	Workers []WorkerState
	// Explainer is nil where the reasons for Plan are not known here.
	Explainer Explainer
	// Metrics is nil until there are some.
	Metrics *Metrics
	// Errors are the recorded ones, oldest first.
	Errors []TaskError
}

// WorkerPhase is how a worker is doing.
type WorkerPhase string

// The phases of a worker.
const (
	WorkerStarting WorkerPhase = "starting"
	WorkerRunning  WorkerPhase = "running"
	// WorkerSilent has missed its heartbeats.
	WorkerSilent WorkerPhase = "silent"
)

// WorkerState is what the heartbeats of a worker's tasks tell.
type WorkerState struct {
	Phase    WorkerPhase
	Started  time.Time
	LastBeat time.Time
	// Restarted is when a real Storm's worker was last seen to restart unasked.
	Restarted time.Time
}

// TaskError is an error of a task, as the store records it.
type TaskError struct {
	At        time.Time
	Task      int
	Component string
	Message   string
}

// EventKind is the sort of thing that happened.
type EventKind string

// The sorts of event.
const (
	EventStatus     EventKind = "status"
	EventFault      EventKind = "fault"
	EventWorker     EventKind = "worker"
	EventSupervisor EventKind = "supervisor"
	EventHeartbeat  EventKind = "heartbeat"
	EventMonitor    EventKind = "monitor"
	EventAssignment EventKind = "assignment"
	EventReplay     EventKind = "replay"
	EventHost       EventKind = "host"
)

// Event is a line of the timeline.
type Event struct {
	At   time.Time `json:"at"`
	Kind EventKind `json:"kind"`
	// Topology is a name, or empty for the cluster's own events.
	Topology string `json:"topology,omitempty"`
	Text     string `json:"text"`
}

// Node is a node of the store or an entry of the nimbus directory, at one
// moment. It is decoded only when looked at.
type Node interface {
	Name() string
	// Children are sorted by name.
	Children() []Node
	Stat() NodeStat
	// Content is the data made readable, in lines, with secrets masked.
	Content() string
}

// NodeStat describes a Node.
type NodeStat struct {
	Size      int
	Children  int
	Version   int
	Ephemeral bool
	// Modified differs whenever the content does.
	Modified int64
}
