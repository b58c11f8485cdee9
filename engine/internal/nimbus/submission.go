package nimbus

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/scheduler"
	"stormtui/engine/internal/stormdist"
	"stormtui/engine/topology"
)

// submission implements cluster.Submission.
type submission struct {
	*Nimbus
	request cluster.Request
	// token is in this submission's claim and in no other.
	token string

	// turn is held while a step or an undo runs, and guards work.
	turn sync.Mutex
	work

	// shown guards what other goroutines may ask for during a step.
	shown    sync.Mutex
	progress cluster.Progress
	failAt   string
}

// work is what the steps hand on to one another.
type work struct {
	rules     *rules.Set
	scheduler scheduler.Scheduler
	built     *topology.Topology
	layers    topology.Layers
	archive   stormdist.Archive
	id        string
	code      records.Code
	system    *topology.Topology
	plan      cluster.Plan
	workers   []records.Worker
	// lockChanged is set once the lock differs from the one that store-code wrote.
	lockChanged bool
	// backup is the name's backup from before this submission, or nil.
	backup    *records.Backup
	explainer cluster.Explainer
	warnings  []string
}

// record is a step's account of itself, while the step writes it.
type record struct {
	cluster.Step
	// mustFail is set when the step is to fail after doing its work.
	mustFail bool
}

func (r *record) decide(label, format string, args ...any) {
	r.Decided = append(r.Decided, cluster.Fact{Label: label, Text: fmt.Sprintf(format, args...)})
}

func (r *record) wrote(op cluster.WriteOp, path, summary string) {
	r.Wrote = append(r.Wrote, cluster.Write{Op: op, Path: path, Summary: summary})
}

func (r *record) undid(op cluster.WriteOp, path, summary string) {
	r.Undid = append(r.Undid, cluster.Write{Op: op, Path: path, Summary: summary})
}

// Submit prepares a submission; nothing happens until it is stepped.
func (n *Nimbus) Submit(request cluster.Request) cluster.Submission {
	s := &submission{Nimbus: n, request: request, token: rand.Text()}
	for _, st := range pipeline {
		s.progress.Steps = append(s.progress.Steps, cluster.Step{Name: st.name, About: st.about, Source: rules.SourceOf(request.Rules, st.name)})
	}
	return s
}

func (s *submission) FailAt(step string) {
	s.shown.Lock()
	defer s.shown.Unlock()
	s.failAt = step
}

func (s *submission) Progress() cluster.Progress {
	s.shown.Lock()
	defer s.shown.Unlock()
	return s.progress
}

func (s *submission) Step(ctx context.Context) cluster.Progress {
	s.turn.Lock()
	defer s.turn.Unlock()
	p := s.Progress()
	switch {
	case p.Done:
		return p
	case !s.enter():
		return s.fail(ctx, p, cluster.Errorf(cluster.Unavailable, "the cluster is closed"))
	case ctx.Err() != nil:
		return s.fail(ctx, p, refusal(ctx.Err(), cluster.Cancelled))
	}
	p.Steps = slices.Clone(p.Steps)
	if refused := s.run(ctx, pipeline[p.Next], &p.Steps[p.Next]); refused != nil {
		return s.fail(ctx, p, refused)
	}
	p.Next++
	p.Done = p.Next == len(pipeline)
	return s.show(p)
}

func (s *submission) run(ctx context.Context, st step, account *cluster.Step) *cluster.Error {
	s.shown.Lock()
	r := record{*account, s.failAt == st.name}
	s.shown.Unlock()
	began := time.Now()
	err := st.run(s, ctx, &r)
	if err == nil && r.mustFail {
		err = fmt.Errorf("%s was made to fail on request", st.name)
	}
	r.Took = time.Since(began)
	r.Store = records.Browse(s.Store.Tree())
	r.State = cluster.StepDone
	*account = r.Step
	if err == nil {
		return nil
	}
	account.State = cluster.StepFailed
	return refusal(err, st.refuses)
}

func (s *submission) Cancel(ctx context.Context) cluster.Progress {
	s.turn.Lock()
	defer s.turn.Unlock()
	p := s.Progress()
	if p.Done {
		return p
	}
	return s.fail(ctx, p, cluster.Errorf(cluster.Cancelled, "cancelled before %s", pipeline[p.Next].name))
}

// fail ends the submission and undoes its steps, the last first.
func (s *submission) fail(ctx context.Context, p cluster.Progress, refused *cluster.Error) cluster.Progress {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleTime)
	defer cancel()
	p.Steps = slices.Clone(p.Steps)
	p.Done, p.Err = true, refused
	var left error
	for i, st := range slices.Backward(pipeline) {
		r := record{Step: p.Steps[i]}
		if r.State == cluster.StepWaiting {
			continue
		}
		var err error
		if st.undo != nil {
			err = st.undo(s, ctx, &r)
		}
		if errors.Is(err, errStarted) {
			s.warnings = append(s.warnings, s.id+" did start, though the reply was lost")
			return s.show(p)
		}
		if err != nil && left == nil {
			left = err
			cancel() // one wait for a store that is away is enough
		}
		if r.State == cluster.StepDone && err == nil {
			r.State = cluster.StepUndone
		}
		p.Steps[i] = r.Step
	}
	if left != nil {
		s.warnings = append(s.warnings, fmt.Sprintf("the undo is not complete (%v); the sweep removes the rest", left))
		s.releaseLater()
	}
	return s.show(p)
}

func (s *submission) show(p cluster.Progress) cluster.Progress {
	p.ID = s.id
	p.Plan, p.Explainer = s.plan, s.explainer
	p.Warnings = slices.Clip(s.warnings)
	s.shown.Lock()
	s.progress = p
	s.shown.Unlock()
	if p.Done {
		s.archive = stormdist.Archive{}
		s.leave()
	}
	s.Changed()
	return p
}

// enter lists the submission for Close to cancel, unless it is too late.
func (s *submission) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.open[s] = true
	}
	return !s.closed
}

func (s *submission) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, s)
}
