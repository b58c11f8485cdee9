package handout

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"stormtui/engine/topology"
	"stormtui/views"
	"stormtui/views/graph"
)

// mostCells bounds a picture. A larger graph is left to the table of components.
const mostCells = 1 << 19

// picture draws the graph as the workbench does, without styles.
func picture(t *topology.Topology) []string {
	var nodes []graph.Node
	var boxes []graph.NodeLook
	index := map[string]int{}
	for _, c := range t.Components() {
		box := graph.NodeLook{Title: views.Truncate(views.Clean(c.ID), 28), Detail: views.Clean(fmt.Sprintf("%s ×%d", c.Kind, c.Parallelism))}
		index[c.ID] = len(nodes)
		nodes = append(nodes, graph.Node{ID: c.ID, Width: max(views.Width(box.Title), views.Width(box.Detail))})
		boxes = append(boxes, box)
	}
	var edges []graph.Edge
	var labels []string
	for _, c := range t.Components() {
		for _, in := range c.Inputs {
			if from, known := index[in.From]; known {
				edges = append(edges, graph.Edge{From: from, To: index[c.ID], LabelWidth: views.Width(graph.Label(in))})
				labels = append(labels, graph.Label(in))
			}
		}
	}
	layout := graph.New(nodes, edges)
	w, h := layout.Size()
	if len(nodes) == 0 || w*h > mostCells {
		return nil
	}
	lines := layout.Draw(views.Rect{W: w, H: h}, graph.Looks{
		Node: func(i int) graph.NodeLook { return boxes[i] },
		Edge: func(i int) graph.EdgeLook { return graph.EdgeLook{Label: labels[i]} },
	})
	for i, line := range lines {
		lines[i] = strings.TrimRight(ansi.Strip(line), " ")
	}
	return lines
}

// The size of a cell in the SVG.
const cellWidth, cellHeight = 8, 18

// strokes draws each line glyph from the centre of its cell. A browser's fonts
// would leave gaps between them, and misplace all that follows a Chinese name.
var strokes = map[string]string{
	"─": "m-4 0h8", "│": "m0-9v18", "┼": "m-4 0h8m-4-9v18",
	"├": "h4m-4-9v18", "┤": "h-4m4-9v18", "┬": "v9m-4-9h8", "┴": "v-9m-4 9h8",
	"╭": "m4 0q-4 0-4 4v5", "╮": "m-4 0q4 0 4 4v5", "╰": "m4 0q-4 0-4-4v-5", "╯": "m-4 0q4 0 4-4v-5",
	"▶": "m-4 0h12m-6-4l6 4l-6 4",
}

// drawing is a picture as SVG needs it.
type drawing struct {
	Width, Height int
	Path          string
	Words         []word
}

type word struct {
	X, Y, Width int
	Text        string
}

func vectors(picture []string) drawing {
	d := drawing{Height: len(picture) * cellHeight}
	var path strings.Builder
	for row, line := range picture {
		x, y, inWord := 0, row*cellHeight+cellHeight/2, false
		for line != "" {
			glyph, cells := ansi.FirstGraphemeCluster(line, ansi.GraphemeWidth)
			stroke := strokes[glyph]
			switch {
			case stroke != "":
				fmt.Fprintf(&path, "M%d %d%s", x+cellWidth/2, y, stroke)
			case glyph == " ":
			case inWord:
				last := &d.Words[len(d.Words)-1]
				last.Text += glyph
				last.Width += cells * cellWidth
			default:
				d.Words = append(d.Words, word{x, y, cells * cellWidth, glyph})
			}
			inWord = stroke == "" && glyph != " "
			x += cells * cellWidth
			line = line[len(glyph):]
		}
		d.Width = max(d.Width, x)
	}
	d.Path = path.String()
	return d
}
