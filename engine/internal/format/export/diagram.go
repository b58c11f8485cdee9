package export

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"stormtui/engine/topology"
)

// diagram is what DOT and Mermaid both draw. Nodes go by their index, so that a
// component's id is only ever a label.
type diagram struct {
	nodes []node
	edges []edge
}

type node struct {
	// role is empty for a source that the topology does not declare.
	role  topology.Role
	lines []string
}

type edge struct {
	from, to int
	label    string
}

func draw(t *topology.Topology) diagram {
	var d diagram
	index := map[string]int{}
	for role, c := range t.Components() {
		if _, ok := index[c.ID]; !ok {
			index[c.ID] = len(d.nodes)
		}
		d.nodes = append(d.nodes, node{role, []string{c.ID, fmt.Sprintf("%s ×%d", kindLabel(c), c.Parallelism)}})
	}
	to := 0
	for _, c := range t.Components() {
		for _, in := range c.Inputs {
			if _, ok := index[in.From]; !ok {
				index[in.From] = len(d.nodes)
				d.nodes = append(d.nodes, node{lines: []string{in.From}})
			}
			d.edges = append(d.edges, edge{index[in.From], to, inputLabel(in)})
		}
		to++
	}
	return d
}

func simpleName(class string) string { return class[strings.LastIndexByte(class, '.')+1:] }

func kindLabel(c *topology.Component) string {
	if class, ok := c.With.Get("class").AsString(); ok && c.Kind == "java" {
		return simpleName(class)
	}
	return c.Kind
}

func inputLabel(in topology.Input) string {
	label := string(in.Grouping)
	if detail := cmp.Or(strings.Join(in.Fields, ", "), in.Expr, in.Name, simpleName(in.Class)); detail != "" {
		label += "(" + detail + ")"
	}
	if in.Stream != topology.DefaultStream {
		label = in.Stream + ": " + label
	}
	return label
}

// undrawn names what t has beyond its graph.
func undrawn(t *topology.Topology) []string {
	var settings, conf, outputs, state bool
	for _, c := range t.Components() {
		settings, conf = settings || len(c.With) > 0, conf || len(c.Conf) > 0
		outputs, state = outputs || len(c.Outputs) > 0, state || c.Stateful
	}
	var names []string
	for _, part := range []struct {
		name string
		has  bool
	}{
		{"conf", conf || len(t.Conf)+len(t.ConfFiles) > 0},
		{"the components' settings", settings},
		{"the streams' fields", outputs},
		{"which bolts are stateful", state},
		{"hooks", len(t.Hooks) > 0},
		{"helpers", len(t.Helpers) > 0},
		{"resources", t.Resources != ""},
	} {
		if part.has {
			names = append(names, part.name)
		}
	}
	if names == nil {
		return nil
	}
	return []string{"a diagram shows only the graph, without " + strings.Join(names, ", ")}
}

// visible replaces what could end a line or reach a terminal.
func visible(s string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func dotText(lines ...string) string {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = dotEscapes.Replace(visible(line))
	}
	return `"` + strings.Join(escaped, `\n`) + `"`
}

// DOT returns the graph for Graphviz.
func DOT(t *topology.Topology) (text []byte, lost []string) {
	styles := map[topology.Role]string{topology.Spout: ", style=rounded", topology.StateSpout: ", style=rounded", "": ", style=dashed"}
	d := draw(t)
	text = fmt.Appendf(nil, "digraph %s {\n  rankdir=LR;\n  node [shape=box];\n", dotText(t.Name))
	for i, n := range d.nodes {
		text = fmt.Appendf(text, "  n%d [label=%s%s];\n", i, dotText(n.lines...), styles[n.role])
	}
	for _, e := range d.edges {
		text = fmt.Appendf(text, "  n%d -> n%d [label=%s];\n", e.from, e.to, dotText(e.label))
	}
	return append(text, "}\n"...), undrawn(t)
}

// mermaidText writes all ASCII punctuation that Mermaid, Markdown or HTML could
// act on as an entity.
func mermaidText(lines ...string) string {
	var b strings.Builder
	for i, line := range lines {
		if i > 0 {
			b.WriteString("<br>")
		}
		for _, r := range cmp.Or(visible(line), " ") {
			if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" -.,()/", r) || r == '_' && !emphatic(line) {
				b.WriteRune(r)
			} else {
				fmt.Fprintf(&b, "#%d;", r)
			}
		}
	}
	return `"` + b.String() + `"`
}

// emphatic reports whether a word starts with an underscore, as Markdown's emphasis does.
func emphatic(line string) bool {
	return strings.HasPrefix(line, "_") || strings.Contains(line, " _") || strings.Contains(line, "(_")
}

// Mermaid returns the graph as a Mermaid flowchart.
func Mermaid(t *topology.Topology) (text []byte, lost []string) {
	shapes := map[topology.Role][2]string{topology.Spout: {"([", "])"}, topology.StateSpout: {"([", "])"}, topology.Bolt: {"[", "]"}, "": {"{{", "}}"}}
	d := draw(t)
	text = []byte("flowchart LR\n")
	for i, n := range d.nodes {
		text = fmt.Appendf(text, "  n%d%s%s%s\n", i, shapes[n.role][0], mermaidText(n.lines...), shapes[n.role][1])
	}
	for _, e := range d.edges {
		text = fmt.Appendf(text, "  n%d -->|%s| n%d\n", e.from, mermaidText(e.label), e.to)
	}
	return text, undrawn(t)
}
