package lesson

import (
	"errors"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/course"
	"stormtui/lang"
	"stormtui/themes"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// choiceWidth is what a choice has of its row in the dialog.
const choiceWidth = 57

func (p *Player) asking() bool { return p.play != nil && !p.ended() && p.lesson.Steps[p.at].Ask != nil }

func (p *Player) ask() tea.Cmd {
	if p.s.Cluster != p.on || !p.reached() {
		return ui.Warn(lang.Text("First do what the step says."))
	}
	step := p.lesson.Steps[p.at]
	body := unmarked(step.Say.String())
	if step.Ask.Choices == nil {
		return p.open(&widget.Prompt{
			Title: "Question", Body: body, Placeholder: lang.Text("type your answer"), Accept: p.answer,
			Check: func(given string) error {
				if strings.TrimSpace(given) == "" {
					return errors.New(lang.Text("type your answer"))
				}
				return nil
			},
		})
	}
	dialog := &widget.Question{Title: "Question", Body: body}
	for i, choice := range step.Ask.Choices {
		text := unmarked(choice.String())
		if views.Width(text) > choiceWidth {
			dialog.Body += "\n" + course.Letter(i) + ": " + text
		}
		dialog.Options = append(dialog.Options, widget.Option{Key: course.Letter(i), Label: text, Run: func() tea.Cmd { return p.answer(choice.String()) }})
	}
	return p.open(dialog)
}

func (p *Player) answer(given string) tea.Cmd {
	if !p.asking() {
		return nil
	}
	question := p.lesson.Steps[p.at].Ask
	right, err := question.Judge(given, p.facts())
	switch {
	case errors.Is(err, course.ErrNotANumber):
		return ui.Warn(ui.Sentence(lang.Text("the answer is a number")))
	case err != nil:
		return ui.Warn(lang.Text("First do what the step says."))
	}
	record := &p.result.Steps[p.at]
	record.Answers = append(record.Answers, strings.TrimSpace(given))
	if !right {
		return tea.Batch(p.keep(), ui.Warn(lang.Textf("Not %s. Look again, and press ctrl+a for another try.", `"`+views.Truncate(unmarked(given), 30)+`"`)))
	}
	p.endStep(course.Done)
	why := question.Why.String()
	if why == "" {
		return tea.Batch(p.keep(), ui.Say(lang.Text("Right")))
	}
	lines := func(t *themes.Theme, width int) []string { return views.Wrap(marked(t, why), width) }
	return tea.Batch(p.keep(), ui.Open(&widget.Text{Title: "Right", Width: 66, Lines: lines}))
}
