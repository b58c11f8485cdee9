package cluster

import (
	"time"

	"stormtui/engine/topology"
)

// Probe says what to look into. The zero Probe costs nothing.
type Probe struct {
	// Rows keeps the first and the latest rows of every stream, and counts their keys.
	Rows bool
	// Trace follows some tuple trees, and keeps failed ones for longer.
	Trace bool
}

// RowKeeper has the rows that Probe.Rows keeps. Unlike the Metrics that holds it,
// it goes on changing. Any goroutine may ask it, and it does no I/O.
type RowKeeper interface {
	// Rows returns those of an edge, or with an empty To those of a stream that
	// nothing reads. It is nil until one has come, and the same until another has.
	Rows(Edge) *EdgeRows
}

// EdgeRows are the first and the latest tuples of an edge.
type EdgeRows struct {
	Fields []string
	// Rows are in order. Their numbers tell where some were not kept.
	Rows  []Sample
	Total int64
	// HotKeys are the commonest keys of an edge that groups by them.
	HotKeys []HotKey
	// Estimated is set when tuples came too fast for every key to be counted.
	Estimated bool
}

// Sample is a tuple that was kept.
type Sample struct {
	// Number is its place on its edge, from 1.
	Number int64
	At     time.Time
	// ToTask is 0 on a stream that nothing reads.
	FromTask, ToTask int
	Values           []topology.Value
}

// HotKey is one of the commonest keys on an edge.
type HotKey struct {
	Key []topology.Value
	// Tasks has the task that gets it, or both under partial_key.
	Tasks []int
	Count int64
	// Share is its part of the edge's tuples.
	Share float64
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
