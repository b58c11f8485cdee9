package submit

import (
	"context"
	"os"
	"regexp"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/engine/userfiles"
	"stormtui/lang"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views/handout"
)

// handoutMsg asks for a page about the submission in view, or else about the topology that is watched.
type handoutMsg struct{}

var notInFileName = regexp.MustCompile(`[^\pL\pN_-]+`)

func (m *Screen) askHandout() tea.Cmd {
	s := m.s
	subject, on := m.subject()
	if on == nil {
		return ui.Warn(lang.Text("Nothing has been submitted yet."))
	}
	return ui.Open(&widget.Prompt{
		Title: "Write a handout", Value: notInFileName.ReplaceAllString(subject.Name, "-") + ".html", Check: handout.CheckName,
		Body: lang.Text("One page with the graph, the steps, the placement and the timeline. The name ends in .html or .md."),
		Accept: func(file string) tea.Cmd {
			path := s.Abs(file)
			write := ui.Go(func(context.Context) tea.Cmd {
				page, err := handout.Render(path, on.Snapshot(), subject)
				if err == nil {
					err = userfiles.WriteAtomic(path, page, 0o644)
				}
				if err != nil {
					return ui.Fail(err)
				}
				return ui.Say(lang.Textf("Wrote %s", s.Short(path)))
			})
			return UnlessOverwriting(s, path, write)
		},
	})
}

// UnlessOverwriting runs write, once the user has agreed if there is a file at path already.
func UnlessOverwriting(s ui.State, path string, write tea.Cmd) tea.Cmd {
	return ui.Do(func() tea.Cmd {
		if _, err := os.Stat(path); err != nil {
			return write
		}
		return ui.Open(widget.Confirm("Overwrite?", lang.Textf("%s exists already.", s.Short(path)), "overwrite", write))
	})
}

// subject returns no cluster if there is nothing to write about.
func (m *Screen) subject() (handout.Subject, cluster.Cluster) {
	if a := m.shown; a != nil && m.s.Screen == ui.SubmitScreen {
		return handout.Subject{Name: a.request.Topology.Name, Submission: a.progress}, a.on
	}
	watched := m.s.Topology()
	if watched == nil {
		return handout.Subject{}, nil
	}
	subject := handout.Subject{Name: watched.Name}
	for _, a := range m.attempts {
		if a.on == m.s.Cluster && a.progress.ID == watched.ID {
			subject.Submission = a.progress
		}
	}
	return subject, m.s.Cluster
}
