package lesson

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/engine/userfiles"
	"stormtui/themes"
	"stormtui/tui/internal/control"
	"stormtui/tui/internal/draft"
	"stormtui/tui/internal/start"
	"stormtui/tui/internal/submit"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// target names the cluster that a lesson has to itself, so that it starts clean
// and disturbs nothing of the user's.
const target = "lesson"

// Player plays one lesson at a time, in a banner under every screen.
type Player struct {
	s       ui.State
	dial    control.Dial
	lessons []*Lesson

	lesson *Lesson
	at     int
	// on is the lesson's cluster, and submitted what went to it.
	on        cluster.Cluster
	closed    bool
	submitted []cluster.Progress
	// drawn is what the screen shows.
	drawn string
	// slip is the way back, while the learner is astray.
	slip string
}

type (
	beginMsg struct{ lesson *Lesson }
	// openedMsg says that a lesson's draft is open, and connectedMsg that its cluster is.
	openedMsg    struct{ lesson *Lesson }
	connectedMsg struct {
		lesson *Lesson
		on     cluster.Cluster
	}
)

// New returns a player of the built-in lessons and of those in dir.
func New(dir string, dial control.Dial) *Player { return &Player{dial: dial, lessons: Load(dir)} }

// Playing reports whether a lesson is under way, which then needs a DrawnMsg after each change.
func (p *Player) Playing() bool { return p.lesson != nil }

// Update follows the learner.
func (p *Player) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case ui.State:
		p.s = msg
	case beginMsg:
		return p.begin(msg.lesson)
	case openedMsg:
		p.lesson = nil
		return connect(p.dial, msg.lesson)
	case connectedMsg:
		*p = Player{s: p.s, dial: p.dial, lessons: p.lessons, lesson: msg.lesson, on: msg.on}
	case submit.HistoryMsg:
		if msg.On == p.on {
			p.submitted = msg.Submissions
		}
	case control.DisconnectMsg:
		p.closed = p.closed || msg == target
	case ui.DrawnMsg:
		p.drawn = string(msg)
		p.advance()
		p.slip = p.findSlip()
	}
	return nil
}

// Section lists the lessons for the Start screen.
func (p *Player) Section() start.Section {
	return start.Section{Title: "Lessons", Entries: func() []start.Entry {
		entries := make([]start.Entry, len(p.lessons))
		for i, l := range p.lessons {
			entries[i] = start.Entry{Label: l.Title, Detail: l.About, Open: ui.Send(beginMsg{l})}
			if l.Err != nil {
				entries[i] = start.Entry{Label: l.Name, Detail: "cannot be read", Open: ui.Fail(l.Err)}
			}
		}
		return entries
	}}
}

func (p *Player) begin(l *Lesson) tea.Cmd {
	engine := p.s.Engine
	return ui.Do(func() tea.Cmd {
		playing, err := l.compiled()
		if err != nil {
			return ui.Fail(err)
		}
		state, err := userfiles.StateDir()
		dir := filepath.Join(state, "lessons", l.Name)
		if err == nil {
			err = playing.writeFiles(dir)
		}
		if err != nil {
			return ui.Fail(err)
		}
		return draft.Start(engine.Parse(filepath.Join(dir, "lesson.yaml"), []byte(l.Topology)), ui.Send(openedMsg{playing}))
	})
}

func connect(dial control.Dial, l *Lesson) tea.Cmd {
	return ui.Go(func(ctx context.Context) tea.Cmd {
		on, err := dial(ctx, l.cluster())
		if err != nil {
			return ui.Fail(err)
		}
		return tea.Sequence(control.Use(target, on), ui.Send(connectedMsg{l, on}))
	})
}

// advance waits while a form is open, since its draft may yet be cancelled.
func (p *Player) advance() {
	s := p.s
	if s.Doc != s.Settled || s.Cluster != p.on {
		return
	}
	for p.at < len(p.lesson.Steps) && holds(p.lesson.Steps[p.at].until, p.facts()) {
		p.next()
	}
}

func (p *Player) next() { p.at, p.slip = min(p.at+1, len(p.lesson.Steps)), "" }

func (p *Player) facts() facts {
	known := gather(p.s, p.drawn, p.submitted)
	known.Step = p.at + 1
	return known
}

// View returns the banner, or nothing while no lesson is under way.
func (p *Player) View(width int) []string {
	if p.lesson == nil {
		return nil
	}
	t, steps := p.s.Theme, p.lesson.Steps
	text, progress := p.lesson.End, t.OK.Render(themes.GlyphOK+" done")
	if p.at < len(steps) {
		text, progress = steps[p.at].Say, fmt.Sprintf("step %d of %d", p.at+1, len(steps))
	}
	title := t.Tab.Render(" "+views.Clean(p.lesson.Title)+" ") + " " + t.OK.Render(strings.Repeat("●", p.at)) + t.Faint.Render(strings.Repeat("○", len(steps)-p.at))
	lines := []string{views.Spread(title+" "+t.Muted.Render(progress), views.KeyHint(t, "ctrl+e", "skip, reread or leave")+" ", width)}
	width = min(width-1, 130)
	if p.slip != "" {
		lines = append(lines, views.Hang(t.Warning.Render(" "+themes.GlyphWarning+" "), t.Warning.Over(marked(t, p.slip)), width)...)
	}
	return append(lines, views.Hang(" ", marked(t, text), width)...)
}

// marked draws `keys` and *names* in their styles.
func marked(t *themes.Theme, text string) string {
	parts := strings.Split(views.Clean(strings.Join(strings.Fields(text), " ")), "`")
	for i, part := range parts {
		if i%2 == 1 {
			parts[i] = t.Key.Render(part)
			continue
		}
		words := strings.Split(part, "*")
		for j := 1; j < len(words); j += 2 {
			words[j] = t.Label.Render(words[j])
		}
		parts[i] = strings.Join(words, "")
	}
	return strings.Join(parts, "")
}

// Actions are those that work on every screen.
func (p *Player) Actions() []ui.Action {
	return []ui.Action{{
		Keys: []string{"ctrl+e"}, Label: "lesson", Help: "Skip a step of the lesson, read it again, restart it, leave it or take the next.",
		Disabled: ui.Unless(p.lesson == nil, "no lesson is under way; they are on the Start screen"), Run: p.menu,
	}}
}

func (p *Player) menu() tea.Cmd {
	l := p.lesson
	index := slices.IndexFunc(p.lessons, func(other *Lesson) bool { return other.Name == l.Name && other.Title == l.Title })
	var items []widget.Item
	if p.at < len(l.Steps) {
		items = append(items, widget.Item{Label: "skip this step", Pick: ui.Local(p.next)})
	}
	if next := index + 1; next < len(p.lessons) && p.lessons[next].Err == nil {
		items = append(items, widget.Item{Label: "next lesson", Detail: p.lessons[next].Title, Pick: func() tea.Cmd { return p.begin(p.lessons[next]) }})
	}
	items = append(items,
		widget.Item{Label: "read the steps so far", Pick: p.reread},
		widget.Item{Label: "start again", Pick: func() tea.Cmd { return p.begin(l) }},
		widget.Item{Label: "leave the lesson", Detail: "its draft stays open", Pick: func() tea.Cmd {
			p.lesson = nil
			return ui.Send(control.DisconnectMsg(target))
		}},
	)
	return ui.Open(&widget.Picker{Title: l.Title, Items: items})
}

func (p *Player) reread() tea.Cmd {
	steps := p.lesson.Steps[:min(p.at+1, len(p.lesson.Steps))]
	return ui.Open(&widget.Text{Title: p.lesson.Title, Lines: func(t *themes.Theme, width int) []string {
		var lines []string
		for i, step := range steps {
			lines = append(append(lines, views.Hang(fmt.Sprintf("%d. ", i+1), marked(t, step.Say), width)...), "")
		}
		return lines[:len(lines)-1]
	}})
}
