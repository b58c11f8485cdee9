package component

import (
	"context"
	"io"
	"log/slog"
	"math/rand/v2"
	"time"

	"stormtui/engine/topology"
)

// Context is a task's view of its topology. Only the engine implements it, and
// later releases may add methods. Only Post, Log and Lifetime are for other goroutines.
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
	// Topology is the running topology, with its system components.
	Topology() *topology.Topology
	// TaskComponents returns the component of task i+1 at index i.
	TaskComponents() []string
	// SharesProcess reports whether all the topology's tasks are in this process, and
	// so have the same Shared objects and parts. On Apache Storm they are not.
	SharesProcess() bool
	// Worker describes the worker that runs this task.
	Worker() Worker
	// ResourcesDir is where the topology's resources are unpacked.
	ResourcesDir() string
	// Stdin and Stdout are what a path of "-" means.
	Stdin() io.Reader
	Stdout() io.Writer
	// Shared returns the one object of that key for this submission in this
	// process, which outlives workers and is closed when the topology ends.
	// fresh is false when an earlier process already ran the submission.
	Shared(key string, open func(fresh bool) (io.Closer, error)) (io.Closer, error)

	Now() time.Time
	// Virtual reports whether Now is a simulated clock.
	Virtual() bool
	// After calls f on this task's turn once d has passed, unless stopped.
	After(d time.Duration, f func()) (stop func())
	// Post calls f on this task's turn. It never blocks.
	Post(f func())
	// Work keeps the executor busy for d: what the task emits or acks after it
	// leaves that much later.
	Work(d time.Duration)
	// Rand is seeded from the run's seed and the task's id.
	Rand() *rand.Rand

	// Lifetime is cancelled when the task's worker stops. Give it to calls
	// that wait, and look at it in loops that may run long.
	Lifetime() context.Context
	// Hold says that the task has delta more pieces of work under way
	// elsewhere, as in a child process, so that the topology is not idle.
	Hold(delta int)
	// Spent says that a bolt's latest tuples took d elsewhere, as in a child
	// process. From then on it stands for the time that Execute takes.
	Spent(d time.Duration, tuples int)
	// SetFull stops and resumes the task's input, for back pressure.
	SetFull(full bool)
	// Abort fails the task's worker from a timer or a posted function.
	Abort(err error)
	// Count adds to a named counter of the component, such as Late.
	Count(name string, n int)

	// Exact reports whether delivery is exact. If not, all is as on Storm: a bolt
	// may be given a tuple twice, and should ack it only when it could be lost.
	Exact() bool
	// Inexact says why the results can no longer be exact, as a sentence that the component's id will start.
	Inexact(reason string)
	// State returns the task's state, and is called once, in Prepare. That is
	// empty if the task has none yet, or empty with its entries loaded after a
	// resize or on a new host. Otherwise it is the one that the task had before.
	// Without exact delivery it ends with its worker, unless the bolt is stateful.
	State(empty State) (State, error)
	// Output returns the one Output of that key for this submission, which is
	// closed when the topology ends.
	Output(key string, open func(Opening) (Output, error)) (Output, error)
	// Crowded reports whether the task's results wait for room: see ErrMore.
	Crowded() bool
	// Seed is the run's, and the same on every host that runs the submission.
	Seed() uint64
	// SeedOf returns a number that is the same on every replay of t, for a bolt
	// that draws what it emits. It is random if t has no identity.
	SeedOf(t *Tuple) uint64
	// Finite reports whether every spout that feeds a component, or that it is, will end.
	Finite(component string) bool
	// Watermark is that of the tuple being executed, for an EventTimer.
	Watermark() Watermark
	// Promise says that all that an EventTimer emits from now on has times of
	// at least that. It is what moves the watermarks of later bolts.
	Promise(earliest int64)

	Log() *slog.Logger
	// ReportError records and shows an error that the task survives.
	ReportError(err error)
	// Reject counts and shows a row that cannot be used. Ack it too. It fails the run at its end,
	// unless the component has "on_error: skip" or a bolt reads its stream "rejected".
	Reject(err error)
	// Late is Reject for a row that came after its window had closed.
	Late(err error)
}

// The counters that screens and summaries know by name.
const (
	// Rejected counts rows that could not be used; Context.Reject adds to it.
	Rejected = "rejected"
	Late     = "late"
	Replayed = "replayed"
	GivenUp  = "given_up"
	// Duplicates counts replayed tuples that a bolt had already applied.
	Duplicates = "duplicates"
	// Lost counts tuples that a bolt failed and that no spout will replay.
	Lost = "lost"
)
