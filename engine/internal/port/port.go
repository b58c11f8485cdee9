// Package port is where components meet whatever runs them: our workers, or a
// Storm worker on the other side of multilang.
package port

import (
	"stormtui/engine/topology"
)

// AnyTask lets the groupings choose who gets an emit.
const AnyTask = 0

// Ref is the runtime's hold on a tuple: what it needs to anchor to it and ack it.
type Ref struct {
	// ID tells the tuple from others that the task holds.
	ID uint64
	// Tree is the first tree that the tuple belongs to; its Root is 0 for an
	// untracked tuple. More holds the others, after anchoring to several.
	Tree
	More []Tree
	// Children is the XOR of the edges anchored to the tuple so far.
	Children uint64
	State    RefState
}

// Tree is a tuple's place in one tuple tree.
type Tree struct{ Root, Edge uint64 }

// RefState says what may still be done with a Ref.
type RefState uint8

// The states of a Ref.
const (
	// Lent is good until Execute returns, and Kept until acked or failed.
	// Copied is Lent with a Kept copy, and either of them may be acked.
	Lent RefState = iota
	Copied
	Kept
	// Settled was acked or failed, or is a tick, which needs neither.
	Settled
	// Expired was lent to a call that has returned.
	Expired
)

// Emit is a tuple on its way out. It and its slices are borrowed for the call.
type Emit struct {
	Stream string
	// Task is the target of a direct emit, or AnyTask.
	Task   int
	Values []topology.Value
	// Anchors are a bolt's inputs that this tuple descends from.
	Anchors []*Ref
	// Tracked is set when a spout wants to hear of MessageID again.
	Tracked   bool
	MessageID uint64
	// WantTasks asks the sink to append the tasks that got a copy to Tasks.
	WantTasks bool
	Tasks     []int
	// Chosen is set when the sender has applied some groupings itself.
	Chosen *Chosen
}

// Chosen is the outcome of the groupings that a sender has applied itself.
type Chosen struct {
	// Subscribers are the bolts whose groupings the engine is to skip.
	Subscribers []string
	// Tasks are those of their tasks that get the tuple.
	Tasks []int
}

// Sink takes what one task gives out. A mistake, such as the wrong number of
// values, fails the task's worker once the call into the component returns.
type Sink interface {
	Emit(*Emit)
	Ack(*Ref)
	Fail(*Ref)
	// Keep returns a Ref that outlives the call in which r was lent.
	Keep(r *Ref) Ref
}
