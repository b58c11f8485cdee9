package submit

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"stormtui/engine/cluster"
	"stormtui/tui/internal/control"
	"stormtui/tui/internal/widget"
)

// attempt is one submission, and the cluster that it went to.
type attempt struct {
	cluster.Submission
	request cluster.Request
	on      cluster.Cluster
	target  string
	// progress is as last heard.
	progress cluster.Progress
	// failAt is the step that was told to fail.
	failAt string
	// stop is set while steps run, and ends the one under way.
	stop context.CancelFunc
	// hold asks a run to pause after the step under way.
	hold atomic.Bool
	// then, if set, is given the id on success. Such an attempt shows its screen only to be refused.
	then func(id string)
}

func (a *attempt) running() bool { return a.stop != nil }

// keptAttempts bounds the finished submissions that can be looked back at.
const keptAttempts = 20

// begin submits the draft, once that is confirmed on a cluster that others share.
func (m *Screen) begin(stepwise, inactive bool) {
	s, a := m.s, m.draft(inactive)
	if a == nil {
		return
	}
	name, start := a.request.Topology.Name, func() { m.start(a, stepwise) }
	switch title := "Submit " + name + " to " + s.Snapshot.Address + "?"; s.Snapshot.Kind {
	case cluster.Storm:
		s.Open(widget.ConfirmName(title, "This is a real Apache Storm.", name, start))
	case cluster.ZooKeeper:
		s.Open(widget.Confirm(title, "Everyone on this cluster will see it.", "submit", start))
	default:
		start()
	}
}

// draft returns an attempt that has yet to start, or says why there is none.
func (m *Screen) draft(inactive bool) *attempt {
	s := m.s
	req, err := s.Engine.Request(s.Doc, s.Snapshot)
	if err != nil {
		s.Fail(errors.New("the draft cannot be read, so there is nothing to submit yet:\n" + err.Error()))
		return nil
	}
	req.Inactive = inactive
	return &attempt{request: req, on: s.Cluster, target: s.Target}
}

// Resubmit puts the draft in a running topology's place with its spouts off, and
// gives then the new id. The screen in view stays, unless nimbus refuses.
func (m *Screen) Resubmit(running *cluster.Topology, then func(id string)) {
	if m.replacing {
		return
	}
	if a := m.draft(true); a != nil {
		a.then = then
		m.replace(a, running)
	}
}

func (m *Screen) start(a *attempt, stepwise bool) {
	a.Submission = a.on.Submit(a.request)
	a.progress = a.Progress()
	if len(m.attempts) >= keptAttempts && m.attempts[0].progress.Done {
		m.attempts = m.attempts[1:]
	}
	m.attempts = append(m.attempts, a)
	m.look(a)
	if a.then == nil {
		m.s.Show(control.SubmitScreen)
	}
	if !stepwise {
		m.advance(a, true)
	}
}

// advance runs the next step, or all that are left.
func (m *Screen) advance(a *attempt, all bool) {
	a.hold.Store(!all)
	m.work(a, func(ctx context.Context) {
		for !a.Step(ctx).Done && !a.hold.Load() {
			m.s.Post(func() { m.hear(a) })
		}
	})
	m.poll(a)
}

// cancel undoes the submission. A step under way fails, which undoes it too.
func (m *Screen) cancel(a *attempt) {
	if a.running() {
		a.stop()
		return
	}
	m.work(a, func(ctx context.Context) { a.Cancel(ctx) })
}

func (m *Screen) work(a *attempt, do func(context.Context)) {
	stopped, stop := context.WithCancel(context.Background())
	a.stop = stop
	m.s.Go(func(ctx context.Context) func() {
		defer context.AfterFunc(ctx, stop)()
		do(stopped)
		if stopped.Err() != nil {
			a.Cancel(context.WithoutCancel(ctx))
		}
		_, _ = a.on.Refresh(ctx) // only hastens what the next snapshot would bring
		return func() {
			stop()
			a.stop = nil
			m.s.TakeSnapshot()
			m.hear(a)
			if a.progress.Done {
				m.ended(a)
			}
			m.takeOwed(a)
		}
	})
}

func (m *Screen) ended(a *attempt) {
	if a.progress.Err == nil {
		m.c.Select(a.request.Topology.Name)
	}
	switch {
	case a.then == nil:
	case a.progress.Err == nil:
		a.then(a.progress.ID)
	default:
		m.s.Show(control.SubmitScreen)
	}
}

// next runs one step. Keys pressed while one runs are not lost.
func (m *Screen) next(a *attempt) {
	if a.running() {
		m.owed++
		return
	}
	m.advance(a, false)
}

func (m *Screen) takeOwed(a *attempt) {
	switch {
	case a != m.shown || a.progress.Done:
		m.owed = 0
	case m.owed > 0:
		m.owed--
		m.advance(a, false)
	}
}

// poll follows an upload, which tells of its progress only when asked.
func (m *Screen) poll(a *attempt) {
	m.s.After(100*time.Millisecond, func() {
		if a.running() {
			m.hear(a)
			m.poll(a)
		}
	})
}

// hear takes in the latest progress, and moves the cursor to the newest step.
func (m *Screen) hear(a *attempt) {
	before := newest(a.progress)
	if a.progress = a.Progress(); a == m.shown && newest(a.progress) != before {
		m.pipeline.List.Select(newest(a.progress))
	}
}

// newest returns the last step that has run, or the first.
func newest(p cluster.Progress) int {
	last := 0
	for i, step := range p.Steps {
		if step.State != cluster.StepWaiting {
			last = i
		}
	}
	return last
}

// replace kills the topology that holds the name, and submits again once it has gone.
func (m *Screen) replace(a *attempt, running *cluster.Topology) {
	consequence := ""
	if m.s.Snapshot.Kind != cluster.Local {
		consequence = "The running one is killed at once."
	}
	m.c.Confirm(running, "replace", consequence, func(target cluster.Target) {
		m.replacing = true
		m.s.Go(func(ctx context.Context) func() {
			err := remove(ctx, a.on, target)
			return func() {
				if m.replacing = false; err != nil {
					m.s.Fail(err)
					return
				}
				m.start(&attempt{request: a.request, on: a.on, target: a.target, then: a.then}, false)
			}
		})
	})
}

func remove(ctx context.Context, on cluster.Cluster, target cluster.Target) error {
	ctx, stop := context.WithTimeoutCause(ctx, 30*time.Second, errors.New(target.Name+" was killed, but is still there after 30 s"))
	defer stop()
	if err := on.Kill(ctx, target, new(time.Duration)); err != nil {
		return err
	}
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		snap, err := on.Refresh(ctx)
		if err != nil || snap.Topology(target.Name) == nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}
