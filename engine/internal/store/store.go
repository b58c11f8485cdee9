// Package store is a watched tree of nodes with ZooKeeper's semantics, in
// memory or in a real ZooKeeper.
package store

import "errors"

// The ways in which a call fails. Errors wrap these, with the path.
var (
	ErrNoNode     = errors.New("no such node")
	ErrNodeExists = errors.New("node exists")
	ErrBadVersion = errors.New("node has changed")
	ErrNotEmpty   = errors.New("node has children")
	ErrBadPath    = errors.New("not a valid path")
	ErrTooLarge   = errors.New("too large")
	// ErrEphemeralParent refuses a child under an ephemeral node.
	ErrEphemeralParent = errors.New("an ephemeral node has no children")
	// ErrNoRoot is a root that is missing or empty, and that Options.Visit leaves so.
	ErrNoRoot = errors.New("nothing is there")
	ErrNoAuth = errors.New("not allowed")
	// ErrUnavailable means that the store could not be reached and nothing was written.
	ErrUnavailable = errors.New("store unavailable")
	// ErrOutcomeUnknown means that a write may or may not have been applied.
	ErrOutcomeUnknown = errors.New("connection lost during a write")
)

// AnyVersion matches every version of a node.
const AnyVersion = -1

// Node is the content of a node. Data must not be changed.
type Node struct {
	Data []byte
	// Size is the length of the data. A Tree of ZooKeeper leaves out the Data
	// of bulky nodes (see Options.Bulky); Get always has it.
	Size    int
	Version int32
	// Owner is the session of an ephemeral node, and 0 for a persistent one.
	Owner int64
	// Modified grows with every write in the store.
	Modified int64
}

// Store is one session on a tree. Paths start with "/" and are relative to the
// cluster's root. Every call returns within a few seconds, and any goroutine
// may make it. A node's data may be larger than one ZooKeeper request.
type Store interface {
	Get(path string) (Node, error)
	// Children returns the names under path, sorted.
	Children(path string) ([]string, error)
	// Multi applies all of ops or none. A failure is an *OpError when one op is to blame.
	Multi(ops ...Op) error
	// Watch calls changed on the store's loop after a node at or under path is
	// made, changed or deleted, and after a reconnection. Calls are merged.
	Watch(path string, changed func()) (cancel func())
	// Tree returns every node without I/O: exactly in memory, and as last
	// heard from ZooKeeper. The result is immutable, and what has not changed
	// is shared with earlier results.
	Tree() *Tree
	// Sync waits until Tree holds every write that ended before the call.
	Sync() error
	// Session identifies the live session; it changes after an expiry. The
	// error says why there is none now.
	Session() (int64, error)
	// Close ends the session, and its ephemeral nodes with it.
	Close() error
}

// Tree is a node and all under it, at one moment.
type Tree struct {
	Name string
	Node
	// Children are sorted by name.
	Children []*Tree

	// edition tells the edit that made this copy, and may still change it.
	edition uint64
}

// OpKind is what an Op does.
type OpKind uint8

// The kinds of Op.
const (
	Create OpKind = iota
	Set
	Delete
	Check
)

// Op is one part of a Multi.
type Op struct {
	Kind OpKind
	Path string
	Data []byte
	// Version is what Set, Delete and Check expect.
	Version   int32
	Ephemeral bool
}

// OpError names the op that failed a Multi.
type OpError struct {
	Index int
	Path  string
	Err   error
}

func (e *OpError) Error() string { return e.Path + ": " + e.Err.Error() }

func (e *OpError) Unwrap() error { return e.Err }
