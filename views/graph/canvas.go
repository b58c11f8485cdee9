package graph

import (
	"slices"
	"strings"
	"sync"

	"stormtui/themes"
	"stormtui/views"
)

// The directions in which a line leaves a cell.
const (
	north = 1 << iota
	south
	west
	east
)

var lineGlyphs = [16]string{
	" ", "│", "│", "│", "─", "╯", "╮", "┤", "─", "╰", "╭", "├", "─", "┴", "┬", "┼",
}

// cell remembers whose lines pass, so that a crossing is not drawn as a junction.
type cell struct {
	ways         uint8
	raised       bool
	across, down int32
	style        themes.Style
}

type span struct {
	x, w int
	text string
}

// canvas is the view: lines cell by cell, and over them spans of text.
type canvas struct {
	view  views.Rect
	cells []cell
	spans [][]span
}

// canvases are reused, since their cells would be the largest allocation of every frame.
var canvases = sync.Pool{New: func() any { return new(canvas) }}

// newCanvas returns a blank canvas, to be put back in canvases.
func newCanvas(view views.Rect) *canvas {
	c := canvases.Get().(*canvas)
	c.view, c.spans = view, make([][]span, view.H)
	c.cells = slices.Grow(c.cells[:0], view.W*view.H)[:view.W*view.H]
	clear(c.cells)
	return c
}

func (c *canvas) shows(r views.Rect) bool {
	v := c.view
	return r.X < v.X+v.W && v.X < r.X+r.W && r.Y < v.Y+v.H && v.Y < r.Y+r.H
}

func (c *canvas) text(x, y int, text string, w int) {
	if w == 0 || !c.shows(views.Rect{X: x, Y: y, W: w, H: 1}) {
		return
	}
	x, y = x-c.view.X, y-c.view.Y
	if from, to := max(x, 0), min(x+w, c.view.W); to-from < w {
		x, w, text = from, to-from, views.Slice(text, from-x, to-from)
	}
	c.spans[y] = append(c.spans[y], span{x, w, text})
}

// pen draws the lines of one source.
type pen struct {
	*canvas
	owner  int32
	style  themes.Style
	raised bool
}

func (p pen) across(y, x0, x1 int) {
	v := p.view
	x0, x1 = min(x0, x1), max(x0, x1)
	if x0 == x1 || y < v.Y || y >= v.Y+v.H {
		return
	}
	for x := max(x0, v.X); x <= min(x1, v.X+v.W-1); x++ {
		c := &p.cells[(y-v.Y)*v.W+x-v.X]
		c.across = p.owner
		p.mark(c, ways(x, x0, x1, west, east), c.down == 0 || c.down == p.owner)
	}
}

func (p pen) down(x, y0, y1 int) {
	v := p.view
	y0, y1 = min(y0, y1), max(y0, y1)
	if y0 == y1 || x < v.X || x >= v.X+v.W {
		return
	}
	for y := max(y0, v.Y); y <= min(y1, v.Y+v.H-1); y++ {
		c := &p.cells[(y-v.Y)*v.W+x-v.X]
		c.raised = c.raised && (c.down == p.owner || c.across == p.owner)
		c.down = p.owner
		p.mark(c, ways(y, y0, y1, north, south), true)
	}
}

func (p pen) mark(c *cell, ways uint8, onTop bool) {
	c.ways |= ways
	if onTop && (p.raised || !c.raised) {
		c.style, c.raised = p.style, p.raised
	}
}

func ways(at, from, to int, back, on uint8) uint8 {
	switch at {
	case from:
		return on
	case to:
		return back
	}
	return back | on
}

func (c *canvas) lines() []string {
	lines := make([]string, c.view.H)
	var b strings.Builder
	for y := range lines {
		b.Reset()
		b.Grow(3 * c.view.W)
		row, x := c.cells[y*c.view.W:][:c.view.W], 0
		slices.SortFunc(c.spans[y], func(a, b span) int { return a.x - b.x })
		for _, s := range c.spans[y] {
			paint(&b, row[x:s.x])
			b.WriteString(s.text)
			x = s.x + s.w
		}
		paint(&b, row[x:])
		lines[y] = b.String()
	}
	return lines
}

// paint writes cells in runs of one style. At a crossing the vertical passes over.
func paint(b *strings.Builder, cells []cell) {
	var run strings.Builder
	for i, c := range cells {
		if c.down != 0 && c.across != c.down {
			c.ways &= north | south
		}
		run.WriteString(lineGlyphs[c.ways])
		if i+1 == len(cells) || cells[i+1].style != c.style {
			b.WriteString(c.style.Render(run.String()))
			run.Reset()
		}
	}
}
