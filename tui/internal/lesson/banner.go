package lesson

import (
	"regexp"
	"strings"

	"stormtui/engine/course"
	"stormtui/lang"
	"stormtui/themes"
	"stormtui/views"
)

// View returns the banner, or nothing while no lesson is under way.
func (p *Player) View(width int) []string {
	if p.play == nil {
		return nil
	}
	t := p.s.Theme
	text, menu := p.lesson.End.String(), lang.Text("next lesson or leave")
	if !p.ended() {
		step := p.lesson.Steps[p.at]
		text, menu = step.Say.String(), lang.Text("restore, skip or leave")
		if step.Ask != nil {
			text += " " + lang.Text("`ctrl+a` answers.")
		}
	}
	right := views.KeyHint(t, "ctrl+e", menu) + " "
	progress := p.progress()
	title := views.Truncate(views.Clean(p.lesson.Title.String()), max(width-views.Width(right+progress)-4, 8))
	lines := []string{views.Spread(t.Tab.Render(" "+title+" ")+" "+progress, right, width)}
	width = min(width-1, 130)
	if p.hint != "" {
		lines = append(lines, views.Hang(t.Warning.Render(" "+themes.GlyphWarning+" "), t.Warning.Over(marked(t, p.hint)), width)...)
	}
	return append(lines, views.Hang(" ", marked(t, text), width)...)
}

// mostDots is how many steps a lesson may have for each to get a dot.
const mostDots = 15

func (p *Player) progress() string {
	t, steps := p.s.Theme, p.result.Steps
	dots := ""
	if len(steps) <= mostDots {
		marks := map[course.Outcome]string{course.Done: t.OK.Render("●"), course.Skipped: t.Warning.Render("-"), course.Open: t.Faint.Render("○")}
		for _, step := range steps {
			dots += marks[step.Outcome]
		}
		dots += " "
	}
	switch {
	case p.result.Finished:
		return dots + t.OK.Render(themes.GlyphOK+" "+lang.Text("finished"))
	case p.ended():
		return dots + t.Warning.Render(lang.Textf("ended: %d of %d done", p.result.Done, len(steps)))
	}
	return dots + t.Muted.Render(lang.Textf("step %d of %d", p.at+1, len(steps)))
}

// foldedSpace is the space that a line's end leaves in Chinese, which has none of its own.
var foldedSpace = regexp.MustCompile(`([，。、；：？！）]) |(\p{Han}) (\p{Han})`)

// oneLine joins the lines of a text as they were written in the file.
func oneLine(text string) string {
	return foldedSpace.ReplaceAllString(views.Clean(strings.Join(strings.Fields(text), " ")), "$1$2$3")
}

// marked draws `keys` and *names* in their styles.
func marked(t *themes.Theme, text string) string {
	parts := strings.Split(oneLine(text), "`")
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

// unmarked is for dialogs that take plain text.
func unmarked(text string) string { return marked(&themes.Theme{}, text) }
