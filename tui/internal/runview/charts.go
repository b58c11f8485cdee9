package runview

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"stormtui/themes"
	"stormtui/tui/internal/pane"
	"stormtui/views"
	"stormtui/views/live"
)

// chart is one of the quantities over time.
type chart struct {
	// heading names it, with its latest value.
	heading string
	series  []views.Series
	label   func(float64) string
}

func (m *Screen) course() *course { return cmp.Or(m.courses[m.top.Name], &course{}) }

// charted reports whether there is a curve to see, which a run that ended at once does not leave.
func (m *Screen) charted() bool { return len(m.course().points) > 5 || !finished(m.top) }

func (m *Screen) drawCharts() string {
	t, c, at := m.s.Theme, m.course(), m.charts.At
	inner, frame := at.Inner(), m.charts.Frame("")
	if len(c.points) == 0 {
		return frame.Draw(t, pane.Message(t, silence(m.s, "The charts start with the first figures."), inner.W, inner.H), at.W, at.H)
	}
	const gap = 2
	width, height := (inner.W-2*gap)/3, inner.H
	stacked := inner.H >= 15 && inner.W < 8*inner.H
	if stacked {
		width, height = inner.W, inner.H/3
	}
	columns := max(width-views.AxisWidth, 1)
	var boxes []string
	for _, chart := range m.chartsOf(c, columns) {
		lines := append([]string{chart.heading}, views.Chart(t, chart.series, chart.label, m.axis(c, columns), width, height-1)...)
		boxes = append(boxes, views.Box(lines, width+gap, height))
	}
	body := views.Beside(boxes...)
	if stacked {
		body = views.Stack(boxes...)
	}
	lines := strings.Split(body, "\n")
	for i, line := range lines {
		lines[i] = views.Slice(line, 0, inner.W)
	}
	_, length := c.span()
	frame.Note, frame.Foot = "over "+live.Age(length), m.legend(c, inner.W)
	return frame.Draw(t, lines, at.W, at.H)
}

func (m *Screen) chartsOf(c *course, columns int) []chart {
	t, now := m.s.Theme, c.points[len(c.points)-1]
	series := func(style themes.Style, value func(point) float64) views.Series {
		return views.Series{Values: c.columns(columns, value), Style: style}
	}
	failed := series(t.Error, func(p point) float64 { return p.failed })
	failed.Hatched = t.Name == themes.Colourless
	failedStyle := t.Muted
	if now.failed > 0 {
		failedStyle = t.Error
	}
	latency := func(ns float64) string { return views.Duration(time.Duration(ns)) }
	return []chart{
		{
			t.OK.Render("acked "+live.Rate(now.acked)) + "  " + failedStyle.Render("failed "+live.Rate(now.failed)),
			[]views.Series{series(t.OK, func(p point) float64 { return p.acked }), failed}, live.Rate,
		},
		{
			t.Series(1).Render("latency ") + live.Latency(t, time.Duration(now.latency)),
			[]views.Series{series(t.Series(1), func(p point) float64 { return p.latency })}, latency,
		},
		{
			t.Series(0).Render("pending ") + views.Count(int64(now.pending)),
			[]views.Series{series(t.Series(0), func(p point) float64 { return p.pending })}, views.Compact,
		},
	}
}

// axis is the line under a chart, with the marks at their times.
func (m *Screen) axis(c *course, columns int) string {
	t := m.s.Theme
	from, length := c.span()
	glyphs := map[int]string{}
	for _, mark := range c.marks {
		x := int(float64(columns) * mark.at.Sub(from).Seconds() / length.Seconds())
		glyphs[min(max(x, 0), columns-1)] = mark.glyph
	}
	line, done := "", 0
	for _, x := range slices.Sorted(maps.Keys(glyphs)) {
		line += t.Border.Render(strings.Repeat("─", x-done)) + markStyle(t, glyphs[x]).Render(glyphs[x])
		done = x + 1
	}
	return line + t.Border.Render(strings.Repeat("─", columns-done))
}

func markStyle(t *themes.Theme, glyph string) themes.Style {
	if glyph == faultMark {
		return t.Error
	}
	return t.Key
}

// legend tells of the latest marks that fit.
func (m *Screen) legend(c *course, width int) string {
	legend := ""
	for _, mark := range slices.Backward(c.marks) {
		longer := markStyle(m.s.Theme, mark.glyph).Render(mark.glyph) + " " + views.Truncate(views.Clean(mark.text), 48) + "  " + legend
		if views.Width(longer) > width {
			break
		}
		legend = longer
	}
	return strings.TrimSpace(legend)
}
