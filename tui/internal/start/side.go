package start

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/app"
	"stormtui/engine/topology"
	"stormtui/lang"
	"stormtui/themes"
	"stormtui/tui/internal/pane"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
	"stormtui/views/graph"
)

// glance is what the side shows of a file before it is opened.
type glance struct {
	file string
	// topology is nil until it has been read, or if it cannot be.
	topology *topology.Topology
	// text is set only for an example, which holds no secret.
	text  []string
	graph pane.Graph
	nodes []graph.NodeLook
	edges []topology.Input
}

// glanceAt reads the selected entry's file, once.
func (st *Screen) glanceAt(file string) tea.Cmd {
	if file == "" || st.glances[file] != nil || st.s.Screen != ui.StartScreen || !st.split() {
		return nil
	}
	st.glances[file] = &glance{}
	engine := st.s.Engine
	return ui.Go(func(context.Context) tea.Cmd {
		doc, err := engine.Open(file)
		if err != nil { // opening it will say why
			return nil
		}
		g := &glance{file: file, topology: doc.Topology()}
		if strings.HasPrefix(file, app.ExamplePrefix) {
			g.text = views.Lines(string(doc.Text()))
		}
		g.layOut()
		return ui.Send(g)
	})
}

func (g *glance) layOut() {
	var nodes []graph.Node
	var edges []graph.Edge
	index := map[string]int{}
	for _, c := range g.topology.Components() {
		look := graph.NodeLook{Title: views.Truncate(views.Clean(c.ID), 24), Detail: views.Clean(fmt.Sprintf("%.20s ×%d", c.Kind, c.Parallelism))}
		index[c.ID] = len(nodes)
		nodes = append(nodes, graph.Node{ID: c.ID, Width: max(views.Width(look.Title), views.Width(look.Detail)), TitleWidth: views.Width(look.Title)})
		g.nodes = append(g.nodes, look)
	}
	for _, c := range g.topology.Bolts {
		for _, in := range c.Inputs {
			if from, ok := index[in.From]; ok {
				edges = append(edges, graph.Edge{From: from, To: index[c.ID], LabelWidth: views.Width(graph.Label(in)), ShortWidth: views.Width(graph.ShortLabel(in))})
				g.edges = append(g.edges, in)
			}
		}
	}
	g.graph.Set(nodes, edges)
}

func (g *glance) drawGraph(t *themes.Theme, at views.Rect) string {
	body := g.graph.Draw(at.Inner(), -1, graph.Looks{
		Node: func(i int) graph.NodeLook {
			return graph.NodeLook{Title: t.Strong.Render(g.nodes[i].Title), Detail: t.Muted.Render(g.nodes[i].Detail), Border: t.Edge}
		},
		Edge: func(i int) graph.EdgeLook {
			return graph.EdgeLook{Label: t.Label.Render(graph.Label(g.edges[i])), Short: t.Label.Render(graph.ShortLabel(g.edges[i])), Line: t.Edge}
		},
	})
	return views.Pane{Title: "Graph", Note: views.Clean(g.topology.Name), Foot: g.graph.More()}.Draw(t, body, at.W, at.H)
}

// drawSide shows what the selected entry holds, and otherwise the way round the workbench.
func (st *Screen) drawSide(area views.Rect) string {
	t, e := st.s.Theme, st.entry()
	detail := views.Wrap(views.Clean(e.Detail), area.Inner().W)
	top, rest := area.CutTop(min(len(detail), 4) + 2)
	boxes := []string{views.Pane{Title: views.Clean(e.Label)}.Draw(t, detail, top.W, top.H)}
	g := cmp.Or(st.glances[e.file], &glance{})
	if len(g.nodes) > 0 {
		top, rest = rest.CutTop(min(g.graph.Fit(rest.W, rest.H/3, rest.H/2), rest.H/2))
		boxes = append(boxes, g.drawGraph(t, top))
	}
	if g.text != nil {
		return views.Stack(append(boxes, views.Pane{Title: "Text"}.Draw(t, commented(t, g.text), rest.W, rest.H))...)
	}
	return views.Stack(append(boxes, views.Pane{Title: "The way round"}.Draw(t, guide(t, rest.Inner().W), rest.W, rest.H))...)
}

func commented(t *themes.Theme, lines []string) []string {
	styled := make([]string, len(lines))
	for i, line := range lines {
		at := strings.Index(" "+line+" #", " #")
		styled[i] = line[:min(at, len(line))] + t.Faint.Render(line[min(at, len(line)):])
	}
	return styled
}

// guide names each screen, and the keys to know there.
func guide(t *themes.Theme, width int) []string {
	var lines []string
	for i, s := range []struct {
		about string
		keys  []widget.Hint
	}{
		{lang.Text("Wire spouts and bolts, and see their rows change as you type."), []widget.Hint{{Key: "a", Label: "add"}, {Key: "enter", Label: "edit"}, {Key: "c", Label: "connect"}, {Key: "u", Label: "undo"}}},
		{lang.Text("Follow the client and nimbus step by step, with all that they decide and write."), []widget.Hint{{Key: "s", Label: "submit"}, {Key: "S", Label: "step through"}}},
		{lang.Text("See where each task runs and why, and break things on purpose."), []widget.Hint{{Key: "w", Label: "why here?"}, {Key: "B", Label: "rebalance"}, {Key: "!", Label: "faults"}}},
		{lang.Text("Watch rates and latency, read the results, and find why a tuple failed."), []widget.Hint{{Key: "e", Label: "edge"}, {Key: "t", Label: "trace"}, {Key: "i", Label: "advice"}}},
		{lang.Text("Read what the cluster keeps in ZooKeeper and on nimbus's disk."), []widget.Hint{{Key: "/", Label: "filter"}}},
	} {
		for n := range s.keys {
			s.keys[n].Label = lang.Text(s.keys[n].Label)
		}
		lines = append(lines, "", t.Tab.Render(fmt.Sprintf(" %d %s ", i+1, lang.Text(ui.Screens[i+1]))))
		lines = append(lines, views.Hang("   ", s.about, width)...)
		lines = append(lines, "   "+widget.HintLine(t, s.keys...))
	}
	return append(lines, "", "", " "+t.Key.Render("?")+" "+lang.Text("Search all that can be done here, and do it."))
}
