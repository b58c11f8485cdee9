package lesson

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/course"
	"stormtui/lang"
	"stormtui/themes"
	"stormtui/tui/internal/control"
	"stormtui/tui/internal/submit"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// Actions are those that work on every screen.
func (p *Player) Actions() []ui.Action {
	none := ui.Unless(p.play == nil, "no lesson is under way; they are on the Start screen")
	return []ui.Action{
		{
			Keys: []string{"ctrl+a"}, Label: "answer", Help: "Answer the lesson's question.", Footer: ui.Always,
			Disabled: cmp.Or(none, ui.Unless(!p.asking(), "this step asks no question")), Run: p.ask,
		},
		{
			Keys: []string{"ctrl+e"}, Label: "lesson", Help: "Restore or skip a step of the lesson, read it again, write your results, or leave it.",
			Disabled: none, Run: p.menu,
		},
	}
}

// Takes reports whether the key is one of the lesson's, which work over any dialog
// but its own: a question is often about what a dialog shows.
func (p *Player) Takes(k tea.KeyMsg, top widget.Dialog) bool {
	meant := func(a ui.Action) bool { return a.Disabled == "" && key.Matches(k, a.Binding()) }
	return p.play != nil && (top == nil || top != p.dialog) && slices.ContainsFunc(p.Actions(), meant)
}

func (p *Player) open(d widget.Dialog) tea.Cmd {
	p.dialog = d
	return ui.Open(d)
}

// ifStill guards a dialog's choice, since the step may end while the dialog is open.
func (p *Player) ifStill(do func() tea.Cmd) func() tea.Cmd {
	then, at := p.play, p.at
	return func() tea.Cmd {
		if p.play != then || p.at != at {
			return nil
		}
		return do()
	}
}

func (p *Player) menu() tea.Cmd {
	var items []widget.Item
	if !p.ended() {
		items = append(items,
			widget.Item{Label: lang.Text("restore this step"), Detail: lang.Text("the draft and the cluster as the step needs them"), Pick: p.ifStill(p.restore)},
			widget.Item{Label: lang.Text("skip this step"), Detail: lang.Text("it will not count as done"), Pick: p.ifStill(p.skip)})
	}
	if p.asking() { // for terminals that keep ctrl+a to themselves
		items = append(items, widget.Item{Label: lang.Text("answer the question"), Pick: p.ifStill(p.ask)})
	}
	index := slices.IndexFunc(p.library, p.result.Of)
	if next := index + 1; index >= 0 && next < len(p.library) {
		items = append(items, widget.Item{Label: lang.Text("next lesson"), Detail: p.library[next].Title.String(), Pick: widget.Give(Begin(p.library[next]))})
	}
	items = append(items,
		widget.Item{Label: lang.Text("write your results"), Detail: lang.Text("a file to hand in"), Pick: p.askResults},
		widget.Item{Label: lang.Text("read the steps so far"), Pick: p.reread},
		widget.Item{Label: lang.Text("start again"), Pick: widget.Give(Begin(p.lesson.Listing))},
		widget.Item{Label: lang.Text("leave the lesson"), Detail: lang.Text("its draft stays open"), Pick: p.leave},
	)
	return p.open(&widget.Picker{Title: p.lesson.Title.String(), Items: items})
}

func (p *Player) leave() tea.Cmd {
	p.play = nil
	return ui.Send(control.DisconnectMsg(target))
}

func (p *Player) reread() tea.Cmd {
	var texts []string
	for i, step := range p.lesson.Steps[:min(p.at+1, len(p.lesson.Steps))] {
		text := step.Say.String()
		if step.Ask != nil && p.result.Steps[i].Outcome == course.Done {
			text += " " + step.Ask.Why.String()
		}
		texts = append(texts, text)
	}
	return p.open(&widget.Text{Title: p.lesson.Title.String(), Lines: func(t *themes.Theme, width int) []string {
		var lines []string
		for i, text := range texts {
			lines = append(append(lines, views.Hang(fmt.Sprintf("%d. ", i+1), marked(t, text), width)...), "")
		}
		return lines[:len(lines)-1]
	}})
}

func (p *Player) askResults() tea.Cmd {
	s, results := p.s, p.results()
	return p.open(&widget.Prompt{
		Title: "Your results", Body: lang.Text("Your best attempt at each lesson, with the answers that you gave."),
		Value: "stormtui-results.json", Check: course.CheckHandInName,
		Accept: func(file string) tea.Cmd {
			path := s.Abs(file)
			return submit.UnlessOverwriting(s, path, ui.Do(func() tea.Cmd {
				n, err := results.HandIn(path)
				if err != nil {
					return ui.Fail(err)
				}
				return ui.Say(lang.Textf("Wrote the results of %s to %s", views.Plural(n, "lesson"), s.Short(path)))
			}))
		},
	})
}
