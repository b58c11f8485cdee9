package cluster

import (
	"time"

	"stormtui/engine/topology"
)

// Probe says what to look into. The zero Probe costs nothing.
type Probe struct {
	// Edge is the one whose tuples are sampled and whose keys are counted.
	Edge Edge
	// Trace follows some tuple trees, and keeps failed ones for longer.
	Trace bool
}

// Sample is a tuple seen on the probed edge.
type Sample struct {
	At       time.Time        `json:"at"`
	FromTask int              `json:"from_task"`
	ToTask   int              `json:"to_task"`
	Values   []topology.Value `json:"values"`
}

// HotKey is one of the commonest keys on the probed edge.
type HotKey struct {
	Key   []topology.Value `json:"key"`
	Task  int              `json:"task"`
	Count int64            `json:"count"`
	// Share is its part of the edge's tuples since the probe was set.
	Share float64 `json:"share"`
}

// KeyRoute is where a key goes, and the arithmetic.
type KeyRoute struct {
	// Tasks has one task, or the two that partial_key chooses between.
	Tasks   []int
	Working string
}

// Outcome is how a tuple tree ended.
type Outcome string

// The outcomes of a tuple tree.
const (
	TreePending  Outcome = "pending"
	TreeAcked    Outcome = "acked"
	TreeFailed   Outcome = "failed"
	TreeTimedOut Outcome = "timed out"
)

// Trace is the life of one tuple tree.
type Trace struct {
	Root    uint64           `json:"root"`
	Spout   string           `json:"spout"`
	Task    int              `json:"task"`
	Values  []topology.Value `json:"values"`
	Started time.Time        `json:"started"`
	Took    time.Duration    `json:"took"`
	Outcome Outcome          `json:"outcome"`
	// Cause says who failed it, or where it waited when time ran out.
	Cause string `json:"cause,omitempty"`
	// Hops are depth first, so Depth draws the tree.
	Hops  []Hop          `json:"hops"`
	Acker []AckerMessage `json:"acker"`
}

// Hop is one delivery of a tuple of the tree to a task.
type Hop struct {
	Depth     int              `json:"depth"`
	Component string           `json:"component"`
	Task      int              `json:"task"`
	Edge      uint64           `json:"edge"`
	Values    []topology.Value `json:"values"`
	// Sent is the time from the tree's start, and Waited that in the queue.
	Sent   time.Duration `json:"sent"`
	Waited time.Duration `json:"waited"`
	// State is queued, held (executed but not acked), acked, failed or lost.
	State string `json:"state"`
}

// AckerMessage is a message to the tree's acker and the XOR value after it.
type AckerMessage struct {
	At        time.Duration `json:"at"`
	Component string        `json:"component"`
	Task      int           `json:"task"`
	// Kind is init, ack or fail.
	Kind  string `json:"kind"`
	Value uint64 `json:"value"`
	XOR   uint64 `json:"xor"`
}
