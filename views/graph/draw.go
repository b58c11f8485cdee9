package graph

import (
	"slices"
	"strings"

	"stormtui/themes"
	"stormtui/views"
)

// NodeLook is how a box is drawn. Its two lines may be styled.
type NodeLook struct {
	Title, Detail string
	Border        themes.Style
	// Selected draws a heavy border, which shows without colours.
	Selected bool
}

// EdgeLook is how an edge is drawn. Its label may be styled.
type EdgeLook struct {
	// Short is shown where there is no room for Label.
	Label, Short string
	Line         themes.Style
	// Raised edges keep their style where they share a line with others.
	Raised bool
}

// Looks is asked only about what is in view.
type Looks struct {
	Node func(i int) NodeLook
	Edge func(i int) EdgeLook
}

// Draw returns the part of the graph in view, as a block of view's size. A
// view that starts left of or above the drawing gives it a margin.
func (l *Layout) Draw(view views.Rect, looks Looks) []string {
	if view.W <= 0 || view.H <= 0 {
		return views.Block(nil, view.W, view.H)
	}
	c := newCanvas(view)
	defer canvases.Put(c)
	first, _ := slices.BinarySearchFunc(l.columns, view.X, func(c column, x int) int { return c.x + c.w - x })
	last, _ := slices.BinarySearchFunc(l.columns, view.X+view.W, func(c column, x int) int { return c.channelX - x })
	for i := range l.edges {
		if e := &l.edges[i]; !e.skip {
			from, to := l.channels(e)
			from, to = max(from, first), min(to, last)
			if from <= to {
				l.drawEdge(c, e, looks.Edge(i), from, to)
			}
		}
	}
	for i := range l.nodes {
		if box := l.Box(i); c.shows(box) && l.compact {
			drawName(c, &l.nodes[i], box, looks.Node(i))
		} else if c.shows(box) {
			l.drawBox(c, &l.nodes[i], box, looks.Node(i))
		}
	}
	return c.lines()
}

// channels returns the first and the last channel that e touches.
func (l *Layout) channels(e *edge) (from, to int) {
	source, target := l.nodes[e.From].rank, l.nodes[e.To].rank
	if e.named {
		return target, target
	}
	return min(source+1, target), max(source+1, target)
}

func (l *Layout) drawEdge(c *canvas, e *edge, look EdgeLook, from, to int) {
	source, target := &l.nodes[e.From], &l.columns[l.nodes[e.To].rank]
	label, x, y := look.Label, target.labelX, l.entryRow(e)
	room := target.x - 2 - x
	if l.short {
		label = look.Short
	}
	if e.named {
		label = look.Line.Render(views.Truncate(views.Clean(source.ID), nameWidth)+": ") + label
	} else {
		pen := pen{c, int32(e.From) + 1, look.Line, look.Raised}
		for channel := from; channel <= to; channel++ {
			l.drawHop(pen, e, channel)
		}
	}
	label = views.Truncate(label, room)
	w := views.Width(label)
	c.text(x+(room-w)/2, y, label, w)
	c.text(target.x-1, y, look.Line.Render("▶"), 1)
}

// drawHop draws the part of e in one channel, and its lanes on either side.
// Lines run into the boxes' borders, which are drawn over them.
func (l *Layout) drawHop(p pen, e *edge, channel int) {
	n, c := &l.nodes[e.From], &l.columns[channel]
	left, right := c.channelX-1, c.x+c.w-1
	if channel > 0 {
		left = l.columns[channel-1].x
	}
	var from *item
	var fromX, track int
	toX, toY := c.x, l.entryRow(e)
	arrives := channel == l.nodes[e.To].rank
	switch {
	case channel <= n.rank: // on the way back
		from = n.back[n.rank-channel]
		fromX, track = right, from.trackIn
		if !arrives {
			toX, toY = left, n.back[n.rank-channel+1].y
		}
	case l.span(e) <= 0: // turning back
		from = &n.item
		fromX, track, toX, toY = left, from.trackOut, left, n.back[0].y
	default:
		from = n.carrier(channel - 1)
		fromX, track = left, from.trackOut
		if !arrives {
			toX, toY = right, n.carrier(channel).y
		}
	}
	x := c.channelX + track
	p.across(from.row(), fromX, x)
	p.down(x, from.row(), toY)
	p.across(toY, x, toX)
}

func (l *Layout) drawBox(c *canvas, n *node, box views.Rect, look NodeLook) {
	glyph := []string{"╭", "╮", "╰", "╯", "─", "│", "├"}
	if look.Selected {
		glyph = []string{"┏", "┓", "┗", "┛", "━", "┃", "┠"}
	}
	rule, side := strings.Repeat(glyph[4], box.W-2), look.Border.Render(glyph[5])
	c.text(box.X, box.Y, look.Border.Render(glyph[0]+rule+glyph[1]), box.W)
	c.text(box.X, box.Y+box.H-1, look.Border.Render(glyph[2]+rule+glyph[3]), box.W)
	for row := 1; row < box.H-1; row++ {
		text, end := "", side
		switch row {
		case 1:
			text = look.Title
			if len(n.next)+len(n.back) > 0 {
				end = look.Border.Render(glyph[6])
			}
		case 2:
			text = look.Detail
		}
		c.text(box.X, box.Y+row, side+" "+views.Fit(text, box.W-boxChrome)+" "+end, box.W)
	}
}

// drawName draws a node of a compact layout. A bar joins the rows of its inputs.
func drawName(c *canvas, n *node, box views.Rect, look NodeLook) {
	name := flanked(look)
	if len(n.next)+len(n.back) == 0 {
		name = views.Fit(name, box.W)
	}
	name = views.Truncate(name, box.W)
	c.text(box.X, box.Y, name, views.Width(name))
	for row := 1; row < box.H; row++ {
		glyph := "┤"
		if row == box.H-1 {
			glyph = "╯"
		}
		c.text(box.X, box.Y+row, look.Border.Render("─"+glyph), 2)
	}
}

// flanked returns a node's title with a cell on each side, where bars mark the selection.
func flanked(look NodeLook) string {
	side := " "
	if look.Selected {
		side = look.Border.Render("┃")
	}
	return side + look.Title + side
}
