// Package cluster is a place to submit topologies, and the plain data that
// screens show of it. Whatever a Cluster hands out is immutable, with its
// secrets masked. It serves the application and is not a stable API.
package cluster

import (
	"context"
	"time"

	"stormtui/engine/topology"
)

// Cluster is the local cluster, a shared one in ZooKeeper, or an Apache Storm.
// Any goroutine may call it. Methods that take a context may wait for I/O; the
// others never do.
type Cluster interface {
	// Submit prepares a submission; nothing happens until it is stepped.
	Submit(Request) Submission
	// Snapshot returns the latest view. It is never nil.
	Snapshot() *Snapshot
	// Changed signals a new Snapshot to one reader, at most ten times a second,
	// and not at all while nothing changes. It is closed by Close.
	Changed() <-chan struct{}
	// Refresh returns a view that holds everything done before the call.
	Refresh(ctx context.Context) (*Snapshot, error)

	Activate(ctx context.Context, t Target) error
	Deactivate(ctx context.Context, t Target) error
	// Kill removes the topology after wait; nil means its message timeout.
	Kill(ctx context.Context, t Target, wait *time.Duration) error
	Rebalance(ctx context.Context, t Target, r Rebalance) error
	// PreviewRebalance works out what Rebalance would do, and changes nothing.
	PreviewRebalance(ctx context.Context, t Target, r Rebalance) (Preview, error)
	// UpdateConf merges conf into a running topology's.
	UpdateConf(ctx context.Context, t Target, conf topology.Map) error

	// Close stops what this process runs, draining and flushing until ctx ends.
	Close(ctx context.Context) error
}

// ConfRestartsWorkers is what to tell a user of UpdateConf on Storm.
const ConfRestartsWorkers = "Storm restarts every worker of the topology to apply new conf, and what they hold in memory is lost"

// Target names a topology to change.
type Target struct {
	Name string
	// Force allows changing another owner's topology.
	Force bool
}

// Rebalance is a change of size. What is nil or absent stays as it is.
type Rebalance struct {
	Wait        *time.Duration
	Workers     *int
	Ackers      *int
	Parallelism map[string]int
}

// Preview is a placement before and after a rebalance.
type Preview struct {
	Before, After Plan
	Warnings      []string
}

// Hostable is a shared cluster whose supervisors this process can run.
type Hostable interface {
	// Host stands for election until Close; Snapshot.Host tells how it goes.
	Host(ctx context.Context) error
}

// Watchable is a shared cluster whose host publishes metrics only on request.
type Watchable interface {
	// Watch asks for those of one topology, or with "" of all, until Close. It
	// waits a few seconds at most for the first. Call it once.
	Watch(ctx context.Context, name string)
}

// Lab is a cluster that may run its topologies in this process, where they can
// be disturbed and looked into. While another process is host, calls fail.
type Lab interface {
	KillWorker(ctx context.Context, slot Slot) error
	KillSupervisor(ctx context.Context, host string) error
	// SetSupervisor adds a supervisor, or resizes one.
	SetSupervisor(ctx context.Context, host string, slots int) error
	// Disturb changes how a bolt behaves; the zero Fault heals it.
	Disturb(ctx context.Context, name, bolt string, f Fault) error
	// Reset removes every topology and restores the first supervisors.
	Reset(ctx context.Context) error
	// Probe chooses what Metrics of that topology carry beyond the counts.
	Probe(ctx context.Context, name string, p Probe) error
	// Route answers "which task gets this key?" for a keyed edge.
	Route(ctx context.Context, name string, edge Edge, key []topology.Value) (KeyRoute, error)
	// Drain stops the spouts, lets what is under way finish and flushes; the
	// topology's Metrics then say Finished.
	Drain(ctx context.Context, name string) error
}

// Simulator is a cluster on virtual time. Snapshot.Clock tells its state.
type Simulator interface {
	// Play runs at speed times the wall clock; 0 is flat out.
	Play(speed float64)
	Pause()
	// Advance runs the next d flat out and leaves the cluster paused.
	Advance(ctx context.Context, d time.Duration) error
}

// Fault is a disturbance of a bolt.
type Fault struct {
	// Slow is added to each tuple.
	Slow time.Duration `json:"slow,omitempty"`
	// Fail is the chance that a delivery is failed.
	Fail float64 `json:"fail,omitempty"`
}
