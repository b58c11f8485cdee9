package lesson

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/course"
	"stormtui/lang"
	"stormtui/tui/internal/control"
	"stormtui/tui/internal/draft"
	"stormtui/tui/internal/submit"
	"stormtui/tui/internal/ui"
)

// Beginning a lesson, restoring a step and skipping one all set a course.Stage:
//
//  1. The draft becomes the stage's. The learner may refuse, if that would lose unsaved work.
//  2. draftSetMsg: a new cluster is opened, and given the stage's submission and faults.
//  3. stageSetMsg: the screens are made anew, on that cluster.
//
// Keys wait meanwhile, and nothing is judged.
type (
	beginMsg    struct{ listing course.Listing }
	draftSetMsg struct {
		play *play
		// skip is set when the stage is that of the next step.
		skip bool
		then tea.Cmd
	}
	stageSetMsg struct {
		on   cluster.Cluster
		then tea.Cmd
	}
)

// Begin starts a lesson.
func Begin(l course.Listing) tea.Cmd { return ui.Send(beginMsg{l}) }

func (p *Player) begin(listing course.Listing) tea.Cmd {
	engine, dir := p.s.Engine, filepath.Join(p.stateDir, "lessons", listing.Name)
	return ui.Do(func() tea.Cmd {
		l := listing.Read()
		if err := l.Err(); err != nil {
			return ui.Fail(errors.New("the lesson has mistakes:\n" + err.Error()))
		}
		if err := l.WriteFiles(dir); err != nil {
			return ui.Fail(err)
		}
		stages, err := l.Stages(engine.Parse(filepath.Join(dir, "lesson.yaml"), []byte(l.Topology)))
		if err != nil {
			return ui.Fail(err)
		}
		return draft.Start(stages[0].Draft, ui.Send(draftSetMsg{play: &play{lesson: l, stages: stages, result: l.Begin()}}))
	})
}

func (p *Player) restore() tea.Cmd {
	p.result.Steps[p.at].Restored++
	return p.setDraft(p.stages[p.at], draftSetMsg{play: p.play, then: ui.Say(lang.Text("The step is restored"))})
}

// skip does the step for the learner, if the next ones need that.
func (p *Player) skip() tea.Cmd {
	if p.lesson.Steps[p.at].Solution == nil {
		p.endStep(course.Skipped)
		return p.keep()
	}
	return p.setDraft(p.stages[p.at+1], draftSetMsg{play: p.play, skip: true})
}

// setDraft is an edit that can be undone, unless the learner has turned to another file.
func (p *Player) setDraft(stage course.Stage, done draftSetMsg) tea.Cmd {
	if p.s.Doc.File() == stage.Draft.File() {
		return draft.Replace("restore the lesson's step", stage.Draft, ui.Send(done))
	}
	return draft.Start(stage.Draft, ui.Send(done))
}

func (p *Player) setCluster(msg draftSetMsg) tea.Cmd {
	p.play = msg.play
	p.on, p.since, p.hint = nil, time.Time{}, ""
	if msg.skip {
		p.endStep(course.Skipped)
		msg.then = p.keep()
	}
	screen := ui.BuildScreen
	if !p.ended() && p.lesson.Steps[p.at].Screen != "" {
		screen = p.lesson.Steps[p.at].Screen
	}
	engine, dial, kind, stage := p.s.Engine, p.dial, p.lesson.Cluster(), p.stages[p.at]
	return ui.Do(func() tea.Cmd {
		ctx := context.Background() // all is in this process, and takes milliseconds
		on, err := dial(ctx, kind)
		if err != nil {
			return ui.Fail(err)
		}
		show := tea.Sequence(ui.Send(ui.ResetMsg{}), control.Use(target, on), ui.Show(screen), prepare(ctx, engine, on, stage), msg.then)
		return ui.Send(stageSetMsg{on, show})
	})
}

// prepare brings a new cluster to a stage, and returns the command that shows its submission.
func prepare(ctx context.Context, engine *app.Engine, on cluster.Cluster, stage course.Stage) tea.Cmd {
	if stage.Submitted == nil {
		return ui.Fail(stage.Disturb(ctx, on, ""))
	}
	request, err := engine.Request(stage.Submitted, on.Snapshot())
	if err != nil {
		return ui.Fail(err)
	}
	submission := on.Submit(request)
	for range stage.Steps {
		submission.Step(ctx)
	}
	return tea.Batch(submit.Adopt(on, target, request, submission), ui.Fail(stage.Disturb(ctx, on, request.Topology.Name)))
}
