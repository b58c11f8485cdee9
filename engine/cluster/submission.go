package cluster

import (
	"context"
	"time"

	"stormtui/engine/topology"
)

// Request is a topology to submit.
type Request struct {
	// Topology is as its author wrote it: not resolved, built or checked.
	Topology *topology.Topology
	// Rules names the rule set, already decided.
	Rules string
	// Layers is its conf, from the defaults up to -c.
	Layers topology.Layers
	// Dir is the absolute folder that its relative paths start from.
	Dir      string
	Inactive bool
	// Digest identifies what was submitted; Topology.Digest gives it back, so
	// that a draft can tell whether it is what runs.
	Digest string
}

// The steps of a submission: three of the client, then nimbus's.
const (
	StepBuild       = "build"
	StepCollectConf = "collect-conf"
	StepUpload      = "upload"
	StepCheckName   = "check-name"
	StepCheckActive = "check-active"
	StepReserve     = "reserve"
	StepNormalize   = "normalize"
	StepValidate    = "validate"
	StepStoreCode   = "store-code"
	StepMakeTasks   = "make-tasks"
	StepAssign      = "assign"
	StepStart       = "start"
)

// Submission is one topology on its way through the pipeline.
type Submission interface {
	// Step runs the next step. If that fails, the earlier ones are undone.
	Step(ctx context.Context) Progress
	// Cancel undoes the steps run so far. It does nothing once Done.
	Cancel(ctx context.Context) Progress
	// FailAt makes the named step fail after doing its work.
	FailAt(step string)
	// Progress returns the state so far, even while a step runs.
	Progress() Progress
}

// Finish runs the steps that s has left.
func Finish(ctx context.Context, s Submission) Progress {
	p := s.Progress()
	for !p.Done {
		p = s.Step(ctx)
	}
	return p
}

// Progress is the record of a submission.
type Progress struct {
	// Steps holds every step of the pipeline, run or not.
	Steps []Step
	// Next is the index of the step to run next.
	Next int
	Done bool
	// Err is set when the submission was refused or cancelled.
	Err *Error
	// ID is known from reserve on, and Plan fills from make-tasks on.
	ID   string
	Plan Plan
	// Explainer is nil before assign, and where the reasons are not ours to know.
	Explainer Explainer
	Warnings  []string
	// Sent and Size are the bytes of an upload under way.
	Sent, Size int64
}

// StepState is how far a step has come.
type StepState uint8

// The states of a step.
const (
	StepWaiting StepState = iota
	StepDone
	StepFailed
	// StepUndone was done, and taken back when a later step failed.
	StepUndone
)

// Step is the record of one step.
type Step struct {
	Name string
	// About says in plain words what the step is for.
	About string
	// Source is where the original does it, under the submission's rules.
	Source Source
	State  StepState
	Took   time.Duration
	// Decided is what the step found and chose, with the arithmetic.
	Decided []Fact
	Wrote   []Write
	// Undid is what its undo wrote.
	Undid []Write
	// Conf is the conf that it changed, and Layers the stack that it collected.
	Conf   []ConfChange
	Layers topology.Layers
	// Before and After are set by steps that change the graph.
	Before, After *topology.Topology
	// Store is the store as it was after the step.
	Store Node
}

// Fact is one line of a step's account.
type Fact struct {
	Label string
	Text  string
}

// ConfChange is a key that a step set.
type ConfChange struct {
	Key           string
	Before, After topology.Value
	// Added is set when the key was absent before.
	Added bool
	Why   string
}

// WriteOp is what a Write did, as the sign that screens show.
type WriteOp string

// The kinds of Write.
const (
	Created WriteOp = "+"
	Updated WriteOp = "~"
	Removed WriteOp = "-"
)

// Write is a change to a node, or to a file under the local directory.
type Write struct {
	Op   WriteOp
	Disk bool
	Path string
	// Summary is the content in a line.
	Summary string
}
