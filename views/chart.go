package views

import (
	"math"
	"strings"

	"stormtui/themes"
)

var (
	eighths = []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}
	levels  = []rune("▁▂▃▄▅▆")
)

// Bar draws a fraction from 0 to 1 in width cells. Anything above 0 shows,
// in eighths of a cell, which the progress bar of bubbles would round away.
func Bar(t *themes.Theme, style themes.Style, fraction float64, width int) string {
	width = max(width, 0)
	n := 0
	if fraction > 0 && width > 0 {
		n = max(1, int(math.Round(min(fraction, 1)*float64(width*8))))
	}
	return style.Render(strings.Repeat("█", n/8)+eighths[n%8]) + t.Border.Render(strings.Repeat("·", width-(n+7)/8))
}

// Sparkline draws the last values in width cells, newest on the right, scaled
// from 0 to the greatest of those shown.
func Sparkline(values []float64, width int) string {
	values = values[max(0, len(values)-max(width, 0)):]
	top := 0.0
	for _, v := range values {
		if v > top && !math.IsInf(v, 1) {
			top = v
		}
	}
	line := make([]rune, len(values))
	for i, v := range values {
		line[i] = levels[0]
		if v > 0 {
			line[i] = levels[int(math.Ceil(min(v/top, 1)*float64(len(levels)-1)))]
		}
	}
	return Spaces(width-len(line)) + string(line)
}
