package views

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/lipgloss"

	"stormtui/themes"
)

// Rect is a part of the screen, in cells.
type Rect struct{ X, Y, W, H int }

// Contains reports whether the cell lies in r.
func (r Rect) Contains(x, y int) bool { return x >= r.X && x < r.X+r.W && y >= r.Y && y < r.Y+r.H }

// CutLeft splits r into its first w columns and the rest.
func (r Rect) CutLeft(w int) (left, rest Rect) {
	w = max(0, min(w, r.W))
	return Rect{r.X, r.Y, w, r.H}, Rect{r.X + w, r.Y, r.W - w, r.H}
}

// CutTop splits r into its first h rows and the rest.
func (r Rect) CutTop(h int) (top, rest Rect) {
	h = max(0, min(h, r.H))
	return Rect{r.X, r.Y, r.W, h}, Rect{r.X, r.Y + h, r.W, r.H - h}
}

// Inner returns what a Pane of that size has for its content: all but the
// border, and a column of padding on each side.
func (r Rect) Inner() Rect { return Rect{r.X + 2, r.Y + 1, max(r.W-4, 0), max(r.H-2, 0)} }

// Block returns lines as exactly height lines of width cells.
func Block(lines []string, width, height int) []string {
	block := make([]string, max(height, 0))
	for i := range block {
		if i < len(lines) {
			block[i] = Fit(lines[i], width)
		} else {
			block[i] = Spaces(width)
		}
	}
	return block
}

// Beside joins boxes from left to right, and skips the empty ones.
func Beside(boxes ...string) string { return lipgloss.JoinHorizontal(lipgloss.Top, drawn(boxes)...) }

// Stack joins boxes from top to bottom, and skips the empty ones.
func Stack(boxes ...string) string { return lipgloss.JoinVertical(lipgloss.Left, drawn(boxes)...) }

func drawn(boxes []string) []string {
	return slices.DeleteFunc(boxes, func(box string) bool { return box == "" })
}

// Box returns lines as one string of exactly that size.
func Box(lines []string, width, height int) string {
	return strings.Join(Block(lines, width, height), "\n")
}

// Middle returns a block with lines in its centre, for an empty pane's message.
func Middle(lines []string, width, height int) []string {
	text := lipgloss.JoinVertical(lipgloss.Center, lines...)
	return Block(strings.Split(lipgloss.Place(width, height, lipgloss.Center, lipgloss.Center, text), "\n"), width, height)
}

// Overlay returns base with the block top laid over it at x, y.
func Overlay(base, top []string, x, y int) []string {
	out := append([]string(nil), base...)
	for i, line := range top {
		if y+i < 0 || y+i >= len(out) {
			continue
		}
		under := out[y+i]
		width, end := Width(under), x+Width(line)
		out[y+i] = Slice(under, 0, x) + line + Slice(under, end, width-end)
		if end > width {
			out[y+i] = Slice(out[y+i], 0, width)
		}
	}
	return out
}

// Frame turns lines into what the terminal gets: exactly that size, in the
// theme's glyphs, and with no control character other than those of styles,
// even if a screen forgot to Clean something.
func Frame(t *themes.Theme, lines []string, width, height int) string {
	var b strings.Builder
	b.Grow(2 * max(width*height, 0))
	for i := range height {
		if i > 0 {
			b.WriteByte('\n')
		}
		line := ""
		if i < len(lines) {
			line = disarm(lines[i])
		}
		b.WriteString(Fit(line, width))
	}
	if t.ASCII {
		return themes.ToASCII(b.String())
	}
	return b.String()
}

func disarm(line string) string {
	var b strings.Builder
	done := 0
	for i := 0; i < len(line); {
		if c := line[i]; c >= ' ' && c < 0x7f {
			i++
			continue
		}
		if n := styleLen(line[i:]); n > 0 {
			i += n
			continue
		}
		r, n := utf8.DecodeRuneInString(line[i:])
		if !narrow(r) && unsafeRune(r) {
			b.WriteString(line[done:i] + Clean(line[i:i+n]))
			done = i + n
		}
		i += n
	}
	if done == 0 {
		return line
	}
	return b.String() + line[done:]
}
