package views

import (
	"strings"

	"github.com/charmbracelet/lipgloss"

	"stormtui/lang"
	"stormtui/themes"
)

// Pane is a titled box.
type Pane struct {
	// Title is at the top left, Note at the top right and Foot at the bottom
	// right. They may be styled.
	Title, Note, Foot string
	Focused           bool
	// Top and Total place the scroll thumb: the index of the first line shown,
	// and how many there are. None is drawn when all fit.
	Top, Total int
}

// Draw returns a box of that size with the first lines of body inside it.
// Rect.Inner tells how much room they have.
func (p Pane) Draw(t *themes.Theme, body []string, width, height int) string {
	if width < 5 || height < 3 {
		return Box(body, width, height)
	}
	border, title := t.Border, t.Title
	if p.Focused {
		border, title = t.Focus, t.FocusTitle
	}
	rows := height - 2
	edges := lipgloss.RoundedBorder()
	from, to := p.thumb(rows)
	// lipgloss deals a side's glyphs out row by row, which draws the scroll thumb.
	edges.Right = strings.Repeat(edges.Left, from) + strings.Repeat("┃", to-from) + strings.Repeat(edges.Left, rows-to)
	sides := t.Plain().Border(edges, false, true).Padding(0, 1).
		BorderForeground(border.Gloss().GetForeground()).BorderBackground(border.Gloss().GetBackground())
	return rule(border, edges.TopLeft, caption(title, lang.Title(p.Title)), caption(t.Muted, p.Note), edges.TopRight, width) + "\n" +
		sides.Render(Box(body, width-4, rows)) + "\n" +
		rule(border, edges.BottomLeft, "", caption(t.Muted, p.Foot), edges.BottomRight, width)
}

func (p Pane) thumb(rows int) (from, to int) {
	if p.Total <= rows {
		return 0, 0
	}
	size, hidden := max(1, rows*rows/p.Total), p.Total-rows
	from = (min(p.Top, hidden)*(rows-size) + hidden/2) / hidden
	return from, from + size
}

func caption(style themes.Style, text string) string {
	if text == "" {
		return ""
	}
	return style.Over(" " + text + " ")
}

// rule draws a top or bottom border, since those of lipgloss hold no captions.
// The right caption gives way to the left.
func rule(border themes.Style, start, left, right, end string, width int) string {
	left = Truncate(left, width-3)
	room := width - 3 - Width(left)
	if Width(right) > room && room < 12 {
		right = ""
	}
	right = Truncate(right, room)
	return border.Render(start) + left + border.Render(strings.Repeat("─", room-Width(right))) + right + border.Render("─"+end)
}
