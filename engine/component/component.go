// Package component is what a Go spout, bolt, grouping or worker hook
// implements. Put yours in a Registry and hand that to engine.Run or cmd.Main.
//
// The engine calls one task from one goroutine at a time. A call should return
// promptly: take time, timers and randomness from the Context, and the same
// code runs in real and in virtual time. An error or a panic from any method
// takes down the task's worker, which its supervisor then restarts.
//
// This package is part of stormtui's stable Go API.
package component

import (
	"errors"
	"log/slog"
	"math/rand/v2"
	"time"

	"stormtui/engine/topology"
)

// ErrEnd is what NextTuple returns while it has nothing left to read or replay.
// NextTuple is called again after a Fail. A run ends once every spout is at its
// end and no tuple is pending.
var ErrEnd = errors.New("end of input")

// Spout is one task of a source of tuples.
type Spout interface {
	Open(ctx Context, out *SpoutCollector) error
	// NextTuple emits a tuple if it has one. After a call that emits none, the
	// task rests until Context.After, Context.Post or a short wait wakes it.
	NextTuple() error
	// Ack and Fail report on a tuple emitted with that id. Replay is the spout's job.
	Ack(id uint64) error
	Fail(id uint64) error
	Close() error
}

// Activator is a Spout that wants to know when it is switched on and off.
type Activator interface {
	Activate() error
	Deactivate() error
}

// Bolt is one task of a step that takes tuples.
type Bolt interface {
	Prepare(ctx Context, out *Collector) error
	// Execute borrows t until it returns; see Collector.Keep. Every tuple but
	// a tick must be acked or failed, then or later.
	Execute(t *Tuple) error
	Cleanup() error
}

// Flusher is a Bolt that holds results back. Flush is called when the input
// has ended or the run is draining, after everything upstream has flushed. It
// is called again if replays bring more tuples.
type Flusher interface {
	Flush() error
}

// StatefulBolt is a Bolt whose state can be checkpointed.
type StatefulBolt interface {
	Bolt
	// SaveState returns the state as it is now.
	SaveState() ([]byte, error)
	// InitState replaces the state, at the start and on a rollback. saved is
	// nil when nothing has been committed.
	InitState(saved []byte) error
}

// Grouping is a custom grouping. Each sending task has its own.
type Grouping interface {
	// Prepare gives the stream's fields and the subscriber's tasks, ascending.
	Prepare(fields []string, tasks []int) error
	// ChooseTasks appends the tasks that get the tuple to dst.
	ChooseTasks(dst []int, values []topology.Value) ([]int, error)
}

// Hook runs in each worker, before its executors start and after they stop.
type Hook interface {
	Start(w Worker) error
	Shutdown() error
}

// Worker is what a Hook is told.
type Worker struct {
	TopologyID string
	Host       string
	Port       int
	Tasks      []int
	Settings   topology.Map
	Conf       topology.Map
	// Dir is the folder that the topology's relative paths start from.
	Dir string
	Log *slog.Logger
}

// Context is a task's view of its topology. Only the engine implements it, and
// later releases may add methods. Only Post and Log are for other goroutines.
type Context interface {
	// Component is this task's component, with its settings and outputs.
	Component() *topology.Component
	// Conf is the topology's conf with the component's over it.
	Conf() topology.Map
	TaskID() int
	// TaskIndex is this task's place among its component's tasks, from 0.
	TaskIndex() int
	// Tasks returns the ids of a component's tasks, ascending. Do not change them.
	Tasks(component string) []int
	// Path resolves a path that is relative to the topology's file.
	Path(name string) string

	Now() time.Time
	// After calls f on this task's turn once d has passed, unless stopped.
	After(d time.Duration, f func()) (stop func())
	// Post calls f on this task's turn. It never blocks.
	Post(f func())
	// Work keeps the executor busy for d: what the task emits or acks after it
	// leaves that much later.
	Work(d time.Duration)
	// Rand is seeded from the run's seed and the task's id.
	Rand() *rand.Rand

	Log() *slog.Logger
	// ReportError records and shows an error that the task survives.
	ReportError(err error)
	// Reject counts and shows a row that cannot be used. Ack it too.
	Reject(err error)
}
