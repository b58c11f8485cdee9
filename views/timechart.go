package views

import (
	"math"
	"strings"

	"stormtui/themes"
)

// Series is one quantity over time, a value for each column.
type Series struct {
	// Values are NaN where nothing is known.
	Values []float64
	Style  themes.Style
	// Hatched tells it from the series behind it without colour.
	Hatched bool
}

// AxisWidth is the room that Chart takes on the left of its columns.
const AxisWidth = 8

// Chart draws series as areas, each in front of those before it, on one scale from
// zero. label writes a value for the axis, and under goes beneath the columns.
func Chart(t *themes.Theme, series []Series, label func(float64) string, under string, width, height int) []string {
	rows, top := max(height-1, 1), 0.0
	for _, s := range series {
		for _, v := range s.Values {
			if v > top {
				top = v
			}
		}
	}
	lines := make([]string, 0, height)
	for row := rows - 1; row >= 0; row-- {
		axis := Spaces(AxisWidth-1) + t.Border.Render("│")
		if row == rows-1 {
			axis = t.Muted.Render(FitRight(label(top), AxisWidth-1)) + t.Border.Render("┤")
		}
		lines = append(lines, axis+chartRow(series, top, row, rows))
	}
	return Block(append(lines, t.Faint.Render(FitRight("0", AxisWidth-1))+t.Border.Render("╰")+under), width, height)
}

// chartRow draws one row of the areas, in runs of one style.
func chartRow(series []Series, top float64, row, rows int) string {
	blocks := []rune(" ▁▂▃▄▅▆▇█")
	var line, run strings.Builder
	var style themes.Style
	for x := range series[0].Values {
		glyph, next := ' ', style
		for _, s := range series {
			if !(s.Values[x] > 0) {
				continue
			}
			if eighths := max(int(math.Round(s.Values[x]/top*float64(8*rows))), 1) - 8*row; eighths > 0 {
				glyph, next = blocks[min(eighths, 8)], s.Style
				if s.Hatched && eighths >= 8 {
					glyph = '▒'
				}
			}
		}
		if next != style {
			line.WriteString(style.Render(run.String()))
			run.Reset()
			style = next
		}
		run.WriteRune(glyph)
	}
	return line.String() + style.Render(run.String())
}
