package storm

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/rules"
)

// step is a part of a submission. Nimbus does its own steps in one call and
// reports on none of them, so they are not listed one by one.
type step struct {
	name, about string
	run         func(*submission, context.Context, *cluster.Step) error
}

var steps = []step{
	{cluster.StepBuild, "The client fills in what each kind declares, and builds the topology.", (*submission).build},
	{cluster.StepCollectConf, "The client gathers the conf to send. Nimbus lays it over the cluster's own.", (*submission).collectConf},
	{cluster.StepCheckName, "The client checks the name by Storm's rules, to spare an upload that Nimbus would refuse.", (*submission).checkName},
	{cluster.StepCheckActive, "The client asks Nimbus whether a topology of that name is alive.", (*submission).checkActive},
	{cluster.StepValidate, "The client looks for what Nimbus would refuse, and for what it would accept though workers cannot run it.", (*submission).validate},
	{cluster.StepUpload, "The client makes the jar, and uploads it to Nimbus's inbox.", (*submission).upload},
	{cluster.StepStart, "In one call Nimbus validates and normalises the topology, gives it an id, stores its code and sets its status.", (*submission).start},
	{cluster.StepAssign, "On its next round Nimbus's scheduler numbers the tasks and places them. The client waits, and reads the result.", (*submission).assign},
}

type submission struct {
	*Cluster

	// stepping is held for a whole step, and guards what the steps hand on.
	stepping sync.Mutex
	shipment
	location string
	started  bool

	mu       sync.Mutex
	progress cluster.Progress
	failAt   string
}

// Submit implements cluster.Cluster.
func (c *Cluster) Submit(request cluster.Request) cluster.Submission {
	s := &submission{Cluster: c, shipment: shipment{request: request}}
	for _, st := range steps {
		source := rules.SourceOf(rules.Storm, st.name)
		source.Differs = "" // that compares our own nimbus, and this one is Storm's
		s.progress.Steps = append(s.progress.Steps, cluster.Step{Name: st.name, About: st.about, Source: source})
	}
	return s
}

func (s *submission) Progress() cluster.Progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.progress
	p.Steps, p.Warnings = slices.Clone(p.Steps), slices.Clone(p.Warnings)
	return p
}

func (s *submission) change(f func(*cluster.Progress)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f(&s.progress)
}

func (s *submission) warn(warnings ...string) {
	s.change(func(p *cluster.Progress) { p.Warnings = append(p.Warnings, warnings...) })
}

func (s *submission) FailAt(step string) { s.change(func(*cluster.Progress) { s.failAt = step }) }

func (s *submission) Step(ctx context.Context) cluster.Progress {
	s.stepping.Lock()
	defer s.stepping.Unlock()
	p := s.Progress()
	if p.Done {
		return p
	}
	record, start := p.Steps[p.Next], time.Now()
	err := steps[p.Next].run(s, ctx, &record)
	record.Took, record.State = time.Since(start), cluster.StepDone
	s.change(func(p *cluster.Progress) {
		if err == nil && s.failAt == record.Name {
			err = unavailable("%s was made to fail", record.Name)
		}
		if err != nil {
			record.State = cluster.StepFailed
		}
		p.Steps[p.Next] = record
		if err == nil {
			p.Next++
			p.Done = p.Next == len(steps)
		}
	})
	if err != nil {
		s.undo(ctx, refusal(err))
	}
	return s.Progress()
}

func (s *submission) Cancel(ctx context.Context) cluster.Progress {
	s.stepping.Lock()
	defer s.stepping.Unlock()
	if !s.Progress().Done {
		s.undo(ctx, cluster.Errorf(cluster.Cancelled, "the submission was cancelled"))
	}
	return s.Progress()
}

// undoWait lets a Supervisor finish fetching the files of a topology that was
// just assigned; removing them under it can crash it.
const undoWait = 3 * time.Second

// undo kills what was started. An upload cannot be taken back, but Nimbus
// empties its inbox by itself.
func (s *submission) undo(ctx context.Context, cause *cluster.Error) {
	var undid []cluster.Write
	name := s.request.Topology.Name
	if s.started {
		if err := s.Kill(context.WithoutCancel(ctx), cluster.Target{Name: name}, new(undoWait)); err != nil {
			s.warn(fmt.Sprintf("%s is still on the cluster, since it could not be killed: %v", name, err))
			s.change(func(p *cluster.Progress) { p.Done, p.Err = true, cause })
			return
		}
		undid = []cluster.Write{{Op: cluster.Removed, Path: name, Summary: "killed; Nimbus removes it in " + undoWait.String()}}
	}
	s.change(func(p *cluster.Progress) {
		p.Done, p.Err = true, cause
		for i := range p.Steps {
			if p.Steps[i].State == cluster.StepDone {
				p.Steps[i].State = cluster.StepUndone
			}
			if p.Steps[i].Name == cluster.StepStart {
				p.Steps[i].Undid = undid
			}
		}
	})
}

func note(record *cluster.Step, label, format string, args ...any) {
	record.Decided = append(record.Decided, cluster.Fact{Label: label, Text: fmt.Sprintf(format, args...)})
}
