// Package port is where components meet whatever runs them: our workers, or a
// Storm worker on the other side of multilang.
package port

import (
	"errors"
	"io"

	"stormtui/engine/topology"
)

// AnyTask lets the groupings choose who gets an emit.
const AnyTask = 0

// ErrAsleep is what NextTuple returns when it has nothing now and needs no
// polling: a timer, a posted function, an Ack or a Fail will wake it.
var ErrAsleep = errors.New("nothing to emit yet")

// ErrUnroutable is wrapped by a custom grouping's error about one tuple. No
// replay would mend it, so the sender rejects that copy and carries on.
var ErrUnroutable = errors.New("cannot route a tuple")

// ErrOutput is wrapped by the errors that mean that output was lost.
var ErrOutput = errors.New("cannot write output")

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

// Host is what built-in kinds need beyond component.Context. Every Context
// that the engine makes is also a Host.
type Host interface {
	// Topology is the running topology, with its system components.
	Topology() *topology.Topology
	// TaskComponents returns the component of task i+1 at index i.
	TaskComponents() []string
	// ResourcesDir is where the topology's resources are unpacked.
	ResourcesDir() string
	Stdin() io.Reader
	Stdout() io.Writer
	// Shared returns the one object of that key for this submission in this
	// process, which outlives workers and is closed when the topology ends.
	// fresh is false when an earlier process already ran the submission.
	Shared(key string, open func(fresh bool) (io.Closer, error)) (io.Closer, error)
	// Hold tells the runtime that the task has delta more pieces of work under
	// way elsewhere, as in a child process, so that the topology is not idle.
	Hold(delta int)
	// SetFull stops and resumes the task's input, for back pressure.
	SetFull(full bool)
	// Abort fails the task's worker from a timer or a posted function.
	Abort(err error)
	// Count adds to a named counter of the component, such as Late.
	Count(name string, n int)
}

// Simulated is a Host that may be on a simulated clock.
type Simulated interface {
	Virtual() bool
}

// The counters that screens and summaries know by name.
const (
	// Rejected counts rows that could not be used; Context.Reject adds to it.
	Rejected = "rejected"
	Late     = "late"
	Replayed = "replayed"
	GivenUp  = "given_up"
)
