package widget

import (
	"errors"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/lang"
	"stormtui/themes"
	"stormtui/views"
)

const questionWidth = 66

// Option is an answer and its key.
type Option struct {
	Key, Label string
	// Run may be nil, for an answer that only closes the dialog.
	Run func() tea.Cmd
}

func choose(options []Option, k tea.KeyMsg) (cmd tea.Cmd, chosen bool) {
	i := slices.IndexFunc(options, func(o Option) bool { return o.Key == k.String() })
	if i < 0 {
		return nil, false
	}
	return Call(options[i].Run), true
}

func optionHints(options []Option) []Hint {
	hints := make([]Hint, len(options))
	for i, o := range options {
		hints[i] = Hint{o.Key, o.Label}
	}
	return hints
}

// Question is a dialog answered by one key. Enter is no answer unless an option
// says so, which keeps a key typed ahead from confirming anything.
type Question struct {
	Title, Body string
	Options     []Option

	firstOption int
}

// Confirm returns a question whose "y" does what verb says.
func Confirm(title, body, verb string, yes tea.Cmd) *Question {
	return &Question{Title: title, Body: body, Options: []Option{{"y", verb, Give(yes)}, {"n", "cancel", nil}}}
}

// Update implements Dialog.
func (q *Question) Update(msg tea.Msg) (tea.Cmd, bool) {
	switch msg := msg.(type) {
	case tea.KeyMsg:
		cmd, chosen := choose(q.Options, msg)
		return cmd, chosen || Cancels(msg)
	case tea.MouseMsg:
		if i := msg.Y - q.firstOption; Clicked(msg) && i >= 0 && i < len(q.Options) {
			return Call(q.Options[i].Run), true
		}
	}
	return nil, false
}

// View implements Dialog.
func (q *Question) View(t *themes.Theme, width, height int) string {
	width = min(width, questionWidth)
	body := clip(prose(lang.Text(q.Body), width-4), height-3-len(q.Options), width-4)
	if len(body) > 0 {
		body = append(body, "")
	}
	q.firstOption = len(body) + 1
	for _, o := range q.Options {
		body = append(body, "  "+t.Key.Render(o.Key)+"  "+views.Clean(lang.Text(o.Label)))
	}
	return box(t, views.Pane{Title: q.Title}, body, width, height)
}

// Hints implements Dialog.
func (q *Question) Hints() []Hint { return append(optionHints(q.Options), Hint{"esc", "back"}) }

// Prompt is a dialog that asks for a line.
type Prompt struct {
	Title, Body string
	// Value is offered at first; typing replaces it.
	Value, Placeholder string
	// Check, if set, runs after every key. Its error is shown and bars Enter.
	Check  func(text string) error
	Accept func(text string) tea.Cmd

	input   Input
	started bool
	problem error
}

// ConfirmName returns a prompt that runs yes once name has been typed.
func ConfirmName(title, body, name string, yes tea.Cmd) *Prompt {
	return &Prompt{
		Title: title, Body: strings.TrimSpace(body + "\n\nType " + name + " to go on."),
		Check: func(text string) error {
			if text != name {
				return errors.New("that is not " + name + " yet")
			}
			return nil
		},
		Accept: func(string) tea.Cmd { return yes },
	}
}

func (p *Prompt) start() {
	if !p.started {
		p.started = true
		p.input.Offer(p.Value)
	}
}

// Update implements Dialog.
func (p *Prompt) Update(msg tea.Msg) (tea.Cmd, bool) {
	p.start()
	k, isKey := msg.(tea.KeyMsg)
	if !isKey || Cancels(k) {
		return nil, isKey
	}
	enter := k.Type == tea.KeyEnter
	changed := !enter && p.input.Key(k)
	if (enter || changed) && p.Check != nil {
		p.problem = p.Check(p.input.Value())
	}
	if enter && p.problem == nil {
		return p.Accept(p.input.Value()), true
	}
	return nil, false
}

// View implements Dialog.
func (p *Prompt) View(t *themes.Theme, width, height int) string {
	p.start()
	width = min(width, questionWidth)
	status := []string{""}
	if p.problem != nil {
		status = styled(t.Error, clip(prose(themes.GlyphError+" "+p.problem.Error(), width-4), 3, width-4))
	}
	body := clip(prose(p.Body, width-4), height-4-len(status), width-4)
	if len(body) > 0 {
		body = append(body, "")
	}
	body = append(body, t.Accent.Render("› ")+p.input.View(t, width-6, p.Placeholder))
	return box(t, views.Pane{Title: p.Title}, append(body, status...), width, height)
}

// Hints implements Dialog.
func (p *Prompt) Hints() []Hint { return []Hint{{"enter", "accept"}, {"esc", "cancel"}} }
