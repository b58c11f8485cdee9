package lesson

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/userfiles"
	"stormtui/themes"
	"stormtui/tui/internal/shell"
	"stormtui/tui/internal/start"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// target names the cluster that a lesson has to itself, so that it starts clean
// and disturbs nothing of the user's.
const target = "lesson"

// Player plays one lesson at a time, in a banner under every screen.
type Player struct {
	s *shell.Session
	// submitted returns the submissions that went to a cluster.
	submitted func(cluster.Cluster) []cluster.Progress
	lessons   []*Lesson

	lesson *Lesson
	on     cluster.Cluster
	at     int
	// slip is the way back, while the learner is astray.
	slip string
	// looking is set while a second look, after the next frame, is due.
	looking, looked bool
}

// New returns a player of the built-in lessons and the user's own.
func New(s *shell.Session, submitted func(cluster.Cluster) []cluster.Progress) *Player {
	p := &Player{s: s, submitted: submitted, lessons: Load(filepath.Join(s.ConfigDir, "lessons"))}
	s.SetBanner(p.banner)
	s.AddActions(p.actions)
	s.OnUpdate(p.update)
	return p
}

// Section lists the lessons for the Start screen.
func (p *Player) Section() start.Section {
	return start.Section{Title: "Lessons", Entries: func() []start.Entry {
		entries := make([]start.Entry, len(p.lessons))
		for i, l := range p.lessons {
			entries[i] = start.Entry{Label: l.Title, Detail: l.About, Open: func() { p.begin(l) }}
			if l.Err != nil {
				entries[i] = start.Entry{Label: l.Name, Detail: "cannot be read", Open: func() { p.s.Fail(l.Err) }}
			}
		}
		return entries
	}}
}

func (p *Player) begin(l *Lesson) {
	s := p.s
	s.Go(func(context.Context) func() {
		playing, err := l.compiled()
		if err != nil {
			return func() { s.Fail(err) }
		}
		state, err := userfiles.StateDir()
		dir := filepath.Join(state, "lessons", l.Name)
		if err == nil {
			err = playing.writeFiles(dir)
		}
		if err != nil {
			return func() { s.Fail(err) }
		}
		doc := s.Engine.Parse(filepath.Join(dir, "lesson.yaml"), []byte(l.Topology))
		return func() { s.OpenDraft(doc, func() { p.connect(playing) }) }
	})
}

func (p *Player) connect(l *Lesson) {
	s := p.s
	p.lesson = nil
	s.Go(func(ctx context.Context) func() {
		on, err := s.Dial(ctx, l.cluster())
		if err != nil {
			return func() { s.Fail(err) }
		}
		return func() {
			s.UseCluster(target, on)
			p.lesson, p.on, p.at, p.slip = l, on, 0, ""
		}
	})
}

// update looks now, and once more when the frame that follows has been drawn,
// for the conditions that ask what the screen shows.
func (p *Player) update() {
	if p.lesson == nil || p.at == len(p.lesson.Steps) {
		return
	}
	if p.looked {
		p.looked = false
		p.advance()
		p.slip = p.findSlip()
		return
	}
	if p.advance(); !p.looking {
		p.looking = true
		p.s.After(50*time.Millisecond, func() { p.looking, p.looked = false, true })
	}
}

// advance waits while a form is open, since its draft may yet be cancelled.
func (p *Player) advance() {
	s := p.s
	if s.Doc != s.Settled() || s.Cluster != p.on {
		return
	}
	for p.at < len(p.lesson.Steps) && holds(p.lesson.Steps[p.at].until, p.facts()) {
		p.next()
	}
}

func (p *Player) next() { p.at, p.slip = min(p.at+1, len(p.lesson.Steps)), "" }

func (p *Player) facts() facts {
	known := gather(p.s, p.submitted(p.on))
	known.Step = p.at + 1
	return known
}

func (p *Player) banner(width int) []string {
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

func (p *Player) actions() []shell.Action {
	return []shell.Action{{
		Keys: []string{"ctrl+e"}, Label: "lesson", Help: "Skip a step of the lesson, read it again, restart it, leave it or take the next.",
		Disabled: shell.Unless(p.lesson == nil, "no lesson is under way; they are on the Start screen"), Run: p.menu,
	}}
}

func (p *Player) menu() {
	l := p.lesson
	index := slices.IndexFunc(p.lessons, func(other *Lesson) bool { return other.Name == l.Name && other.Title == l.Title })
	var items []widget.Item
	if p.at < len(l.Steps) {
		items = append(items, widget.Item{Label: "skip this step", Pick: p.next})
	}
	if next := index + 1; next < len(p.lessons) && p.lessons[next].Err == nil {
		items = append(items, widget.Item{Label: "next lesson", Detail: p.lessons[next].Title, Pick: func() { p.begin(p.lessons[next]) }})
	}
	items = append(items,
		widget.Item{Label: "read the steps so far", Pick: p.reread},
		widget.Item{Label: "start again", Pick: func() { p.begin(l) }},
		widget.Item{Label: "leave the lesson", Detail: "its draft stays open", Pick: func() {
			p.lesson = nil
			p.s.Disconnect(target)
		}},
	)
	p.s.Open(&widget.Picker{Title: l.Title, Items: items})
}

func (p *Player) reread() {
	steps := p.lesson.Steps[:min(p.at+1, len(p.lesson.Steps))]
	p.s.Open(&widget.Text{Title: p.lesson.Title, Lines: func(t *themes.Theme, width int) []string {
		var lines []string
		for i, step := range steps {
			lines = append(append(lines, views.Hang(fmt.Sprintf("%d. ", i+1), marked(t, step.Say), width)...), "")
		}
		return lines[:len(lines)-1]
	}})
}
