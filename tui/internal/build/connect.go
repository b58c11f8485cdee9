package build

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/topology"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
)

// connect offers the bolts that could read the selection, and for a bolt what
// it could read. What exists already or would close a loop comes last.
func (b *Screen) connect() tea.Cmd {
	n := b.node()
	upstream, downstream := b.model.reach(b.selected)
	var to, from, unusual []widget.Item
	offer := func(usual *[]widget.Item, label string, source, bolt *node, loops bool) {
		item := widget.Item{Label: label, Detail: source.ID + " → " + bolt.ID, Pick: func() tea.Cmd { return b.addInput(source, bolt) }}
		switch {
		case slices.ContainsFunc(bolt.Inputs, func(in topology.Input) bool { return in.From == source.ID }):
			item.Detail, usual = item.Detail+", connected already", &unusual
		case loops:
			item.Detail, usual = item.Detail+", closes a loop", &unusual
		}
		*usual = append(*usual, item)
	}
	for i := range b.model.nodes {
		other := &b.model.nodes[i]
		if other.role == topology.Bolt && other != n && n.emits() {
			offer(&to, "to "+other.ID, n, other, upstream[i])
		}
		if n.role == topology.Bolt && other != n && other.emits() {
			offer(&from, "from "+other.ID, other, n, downstream[i])
		}
	}
	if n.role == topology.Bolt && n.emits() {
		offer(&to, "to itself", n, n, true)
	}
	items := slices.Concat(to, from, unusual)
	if len(n.Inputs) == 0 {
		items = slices.Concat(from, to, unusual)
	}
	if len(items) == 0 && !n.emits() {
		return ui.Warn(n.ID + " emits nothing, so no bolt can read from it")
	}
	if len(items) == 0 {
		return ui.Warn("There is no bolt to connect " + n.ID + " to; a adds one")
	}
	return ui.Open(&widget.Picker{Title: "Connect " + n.ID, Items: items})
}

// reach marks the nodes whose tuples can lead to node i, and those that its own can lead to.
func (m *model) reach(i int) (upstream, downstream []bool) {
	sources, readers := make([][]int, len(m.nodes)), make([][]int, len(m.nodes))
	for _, l := range m.links {
		if l.from >= 0 {
			sources[l.to], readers[l.from] = append(sources[l.to], l.from), append(readers[l.from], l.to)
		}
	}
	walk := func(next [][]int) []bool {
		seen := make([]bool, len(next))
		for queue := []int{i}; len(queue) > 0; queue = queue[1:] {
			for _, n := range next[queue[0]] {
				if !seen[n] {
					seen[n] = true
					queue = append(queue, n)
				}
			}
		}
		return seen
	}
	return walk(sources), walk(readers)
}

// emits reports whether a bolt could read from n. A spout that declares nothing yet soon will.
func (n *node) emits() bool {
	return len(n.resolved.Outputs) > 0 || n.resolved.UnknownOutputs || n.role != topology.Bolt
}
