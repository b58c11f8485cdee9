package course

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/document"
	"stormtui/engine/internal/format/yamltree"
)

// Solution is what a step leaves behind when it is done as the lesson says.
type Solution struct {
	edits []document.Edit
	// through is the last step of the pipeline that a submission of the draft has run,
	// "false" if none is left, or "" for no change.
	through string
	slow    map[string]time.Duration
	// slots gives supervisors that many, and kills those with 0.
	slots map[string]int
}

var pipeline = []string{
	cluster.StepBuild, cluster.StepCollectConf, cluster.StepUpload, cluster.StepCheckName, cluster.StepCheckActive, cluster.StepReserve,
	cluster.StepNormalize, cluster.StepValidate, cluster.StepStoreCode, cluster.StepMakeTasks, cluster.StepAssign, cluster.StepStart,
}

func (r *reader) solution(n yamltree.Node) *Solution {
	if !r.Keys(n, "a solution", []string{"append", "set", "delete", "submit", "slow", "supervisors"}, map[string]string{"add": "append"}) {
		return nil
	}
	s := &Solution{through: r.Text(n.Get("submit"), ""), slow: map[string]time.Duration{}, slots: map[string]int{}}
	path := func(text string) document.Path { return strings.Split(text, "/") }
	for _, f := range r.fields(n.Get("append")) {
		s.edits = append(s.edits, document.Append(path(f.Key.Text()), f.Value.Value(yamltree.Core)))
	}
	for _, f := range r.fields(n.Get("set")) {
		s.edits = append(s.edits, document.Set(path(f.Key.Text()), f.Value.Value(yamltree.Core)))
	}
	for _, text := range r.Texts(n.Get("delete")) {
		s.edits = append(s.edits, document.Delete(path(text)))
	}
	if s.through == "true" {
		s.through = cluster.StepStart
	}
	if s.through != "" && s.through != "false" && !slices.Contains(pipeline, s.through) {
		r.WrongType(n.Get("submit"), "true, false, or the step to pause it after").Hint = "The steps are " + strings.Join(pipeline, ", ")
	}
	for _, f := range r.fields(n.Get("slow")) {
		s.slow[f.Key.Text()] = r.duration(f.Value)
		r.named = append(r.named, naming{f.Key.Text(), f.Key})
	}
	for _, f := range r.fields(n.Get("supervisors")) {
		s.slots[f.Key.Text()] = r.Int(f.Value, 0)
	}
	return s
}

// Stage is the state that a step starts from: the lesson's draft on a new
// cluster, and then the solutions of the steps before it.
type Stage struct {
	Draft document.Document
	// Submitted is the draft as it was last submitted, or nil, and Steps is how many of the pipeline's have run.
	Submitted document.Document
	Steps     int

	slow  map[string]time.Duration
	slots map[string]int
}

// Running reports whether the submission has gone all the way.
func (s Stage) Running() bool { return s.Steps == len(pipeline) }

// StageAsItIs is for a lesson with no solutions, whose steps start from what the learner made.
func StageAsItIs(draft document.Document, running bool) Stage {
	if !running {
		return Stage{Draft: draft}
	}
	return Stage{Draft: draft, Submitted: draft, Steps: len(pipeline)}
}

// Solved reports whether the lesson gives solutions, so that Stages are true to it.
func (l *Lesson) Solved() bool {
	return slices.ContainsFunc(l.Steps, func(s Step) bool { return s.Solution != nil })
}

// Stages returns the stage of each step and of the lesson's end, given its first draft.
// After a solution that cannot be applied it returns those that it has.
func (l *Lesson) Stages(first document.Document) ([]Stage, error) {
	stages := []Stage{{Draft: first}}
	for i, step := range l.Steps {
		next, err := stages[i].after(step.Solution)
		if err != nil {
			return stages, fmt.Errorf("the solution of step %d cannot be applied: %w", i+1, err)
		}
		stages = append(stages, next)
	}
	return stages, nil
}

func (s Stage) after(solution *Solution) (Stage, error) {
	if solution == nil {
		return s, nil
	}
	draft, err := s.Draft.Apply(solution.edits...)
	if err != nil {
		return s, err
	}
	s.Draft = draft
	if solution.through != "" {
		s.Submitted, s.Steps = draft, slices.Index(pipeline, solution.through)+1
		s.slow = nil // a new topology starts healthy
	}
	if solution.through == "false" {
		s.Submitted = nil
	}
	s.slow, s.slots = merged(s.slow, solution.slow), merged(s.slots, solution.slots)
	return s, nil
}

func merged[V any](old, changes map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, old)
	maps.Copy(all, changes)
	return all
}

// Disturb brings about the stage's faults, once its topology has been submitted under name.
func (s Stage) Disturb(ctx context.Context, c cluster.Cluster, name string) error {
	on, isLab := c.(cluster.Lab)
	if !isLab {
		return errors.New("a lesson needs a cluster that this process hosts")
	}
	if _, err := c.Refresh(ctx); err != nil { // by then its workers have started
		return err
	}
	for bolt, by := range s.slow {
		if err := on.Disturb(ctx, name, bolt, cluster.Fault{Slow: by}); err != nil {
			return err
		}
	}
	for _, host := range slices.Sorted(maps.Keys(s.slots)) {
		var err error
		if s.slots[host] > 0 {
			err = on.SetSupervisor(ctx, host, s.slots[host])
		} else {
			err = on.KillSupervisor(ctx, host)
		}
		if err != nil {
			return err
		}
	}
	_, err := c.Refresh(ctx)
	return err
}
