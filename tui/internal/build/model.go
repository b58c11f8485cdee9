package build

import (
	"slices"
	"strconv"
	"strings"

	"stormtui/engine/app"
	"stormtui/engine/document"
	"stormtui/engine/topology"
)

// model is the draft, indexed for drawing and editing.
type model struct {
	nodes []node
	links []link
	// byID holds the first node of each id.
	byID map[string]int
	// first is the index of each section's first node.
	first map[string]int
}

// node is a component as it is written.
type node struct {
	*topology.Component
	role topology.Role
	path document.Path
	// resolved has its kind's outputs and conf filled in.
	resolved *topology.Component
	// worst is the severity of its gravest problem, if it has any.
	worst topology.Severity
	// firstLink is the index of the link of its first input.
	firstLink int
}

// link is an input, between two nodes. from is -1 if it names none.
type link struct {
	*topology.Input
	// resolved has the grouping that it gets, if none is written.
	resolved *topology.Input
	from, to int
	path     document.Path
	worst    topology.Severity
}

func newModel(doc document.Document, report *app.Report) model {
	t := doc.Topology()
	if slices.ContainsFunc(doc.Problems(), notYAML) {
		t = &topology.Topology{} // the part that was read cannot be edited, and would mislead
	}
	size := len(t.Spouts) + len(t.Bolts) + len(t.StateSpouts)
	m := model{nodes: make([]node, 0, size), links: make([]link, 0, 2*size), byID: make(map[string]int, size), first: map[string]int{}}
	resolved := make([]*topology.Component, 0, size)
	for _, c := range report.Topology.Components() {
		resolved = append(resolved, c)
	}
	for role, c := range t.Components() {
		i, section := len(m.nodes), document.Section(role)
		if _, ok := m.first[section[0]]; !ok {
			m.first[section[0]] = i
		}
		if _, ok := m.byID[c.ID]; !ok {
			m.byID[c.ID] = i
		}
		n := node{Component: c, role: role, path: section.Index(i - m.first[section[0]]), resolved: c}
		if i < len(resolved) && resolved[i].ID == c.ID {
			n.resolved = resolved[i]
		}
		m.nodes = append(m.nodes, n)
	}
	m.link()
	m.mark(report.Problems)
	return m
}

func notYAML(p document.Problem) bool {
	return p.Severity == topology.Error && (p.Code == "syntax" || p.Code == "tab-indent")
}

func (m *model) link() {
	for to := range m.nodes {
		n := &m.nodes[to]
		n.firstLink = len(m.links)
		for i := range n.Inputs {
			from, ok := m.byID[n.Inputs[i].From]
			if !ok {
				from = -1
			}
			resolved := &n.Inputs[i]
			if i < len(n.resolved.Inputs) && n.resolved.Inputs[i].From == resolved.From {
				resolved = &n.resolved.Inputs[i]
			}
			m.links = append(m.links, link{Input: &n.Inputs[i], resolved: resolved, from: from, to: to, path: n.path.Key("inputs", strconv.Itoa(i))})
		}
	}
}

// mark goes backwards, since the gravest problems come first.
func (m *model) mark(problems []document.Problem) {
	for _, p := range slices.Backward(problems) {
		owner := m.owner(&p)
		if owner < 0 {
			continue
		}
		n := &m.nodes[owner]
		n.worst = p.Severity
		if len(p.Path) > 3 && p.Path.Within(n.path) && p.Path[2] == "inputs" {
			if i, err := strconv.Atoi(p.Path[3]); err == nil && i < len(n.Inputs) {
				m.links[n.firstLink+i].worst = p.Severity
			}
		}
	}
}

// at returns the node that path lies in, or -1.
func (m *model) at(path document.Path) int {
	if len(path) < 2 {
		return -1
	}
	first, ok := m.first[path[0]]
	i, err := strconv.Atoi(path[1])
	if !ok || err != nil || first+i >= len(m.nodes) || !path.Within(m.nodes[first+i].path) {
		return -1
	}
	return first + i
}

// owner returns the node that a problem is about, or -1.
func (m *model) owner(p *document.Problem) int {
	if i := m.at(p.Path); i >= 0 {
		return i
	}
	if i, ok := m.byID[p.Component]; ok && p.Component != "" {
		return i
	}
	return -1
}

func (m *model) count(role topology.Role) int {
	n := 0
	for _, node := range m.nodes {
		if node.role == role {
			n++
		}
	}
	return n
}

// touching returns the links into node i, then those out of it.
func (m *model) touching(i int) (in, out []link) {
	for _, l := range m.links {
		if l.to == i {
			in = append(in, l)
		} else if l.from == i {
			out = append(out, l)
		}
	}
	return in, out
}

// streams returns what the component of that id emits.
func (m *model) streams(id string) []topology.Stream {
	if i, ok := m.byID[id]; ok {
		return m.nodes[i].resolved.Outputs
	}
	return nil
}

// fields returns the fields of a component's stream.
func (m *model) fields(id, stream string) []string {
	for _, s := range m.streams(id) {
		if s.ID == stream {
			return s.Fields
		}
	}
	return nil
}

// firstStream returns the stream that a new subscriber would read.
func (m *model) firstStream(id string) string {
	streams := m.streams(id)
	if len(streams) == 0 || slices.ContainsFunc(streams, func(s topology.Stream) bool { return s.ID == topology.DefaultStream }) {
		return topology.DefaultStream
	}
	return streams[0].ID
}

// freeID returns base, or base with the first number that makes it unused.
func (m *model) freeID(base string) string {
	if stem := strings.TrimRight(base, "0123456789"); stem != "" {
		if _, taken := m.byID[base]; taken {
			base = stem
		}
	}
	id := base
	for n := 2; ; n++ {
		if _, taken := m.byID[id]; !taken {
			return id
		}
		id = base + strconv.Itoa(n)
	}
}

// worstWithin returns the severity of the gravest problem at or under path.
func worstWithin(problems []document.Problem, path document.Path) topology.Severity {
	for _, p := range problems {
		if path != nil && p.Path.Within(path) {
			return p.Severity
		}
	}
	return ""
}
