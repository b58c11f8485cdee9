package build

import (
	"cmp"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/document"
	"stormtui/engine/topology"
	"stormtui/tui/internal/draft"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views/graph"
)

// kind describes a kind in a role, or a hook for no role. An unknown one has no settings.
func (b *Screen) kind(name string, role topology.Role) catalog.Kind {
	for _, k := range b.kinds(role) {
		if k.Name == name {
			return k
		}
	}
	return catalog.Kind{}
}

func (b *Screen) kinds(role topology.Role) []catalog.Kind {
	if role == topology.StateSpout {
		role = topology.Spout
	}
	return slices.DeleteFunc(slices.Clone(b.s.Engine.Kinds()), func(k catalog.Kind) bool { return k.Role != role })
}

// offeredKinds leaves out those that the document's format cannot hold.
func (b *Screen) offeredKinds(role topology.Role) []catalog.Kind {
	return slices.DeleteFunc(b.kinds(role), func(k catalog.Kind) bool {
		if b.s.Doc.Format() != document.Flux {
			return false
		}
		return role == topology.StateSpout || b.s.Engine.Plan(&topology.Component{Kind: k.Name}, role).Storm.As == component.OwnBinary
	})
}

func (b *Screen) kindItems(role topology.Role) []widget.Item {
	var items []widget.Item
	for _, k := range b.offeredKinds(role) {
		item := widget.Item{Tag: roleName(role), Label: k.Name, Detail: k.Help, Help: k.Help, Pick: func() tea.Cmd { return b.addComponent(role, k) }}
		if role == "" {
			item.Tag, item.Pick = "hook", func() tea.Cmd { return b.addHook(k.Name) }
		} else if k.Outputs != "" {
			item.Help += ". Outputs: " + k.Outputs
		}
		items = append(items, item)
	}
	return items
}

// add offers spouts first until there is one, and bolts from then on.
func (b *Screen) add() tea.Cmd {
	first, second := b.kindItems(topology.Bolt), b.kindItems(topology.Spout)
	if b.model.count(topology.Spout) == 0 {
		first, second = second, first
	}
	stateSpout := widget.Item{
		Tag: "spout", Label: "state spout", Detail: "any kind of spout, declared as a state spout",
		Pick: func() tea.Cmd { return b.pickKind("Add a state spout", topology.StateSpout) },
	}
	items := slices.Concat(first, second)
	if len(b.offeredKinds(topology.StateSpout)) > 0 {
		items = append(items, stateSpout)
	}
	return ui.Open(&widget.Picker{Title: "Add", Items: append(items, b.kindItems("")...)})
}

func (b *Screen) pickKind(title string, role topology.Role) tea.Cmd {
	if items := b.kindItems(role); len(items) > 0 {
		return ui.Open(&widget.Picker{Title: title, Items: items})
	}
	return ui.Warn("A Flux file holds only Java hooks; e opens it in your editor")
}

func (b *Screen) pickDisconnect() tea.Cmd {
	in, out := b.model.touching(b.selected)
	var items []widget.Item
	for _, l := range slices.Concat(in, out) {
		items = append(items, widget.Item{Label: b.linkName(l), Detail: graph.Label(*l.resolved), Pick: func() tea.Cmd { return b.disconnect(l) }})
	}
	if len(items) == 0 {
		return ui.Warn(b.node().ID + " is not connected to anything")
	}
	return ui.Open(&widget.Picker{Title: "Disconnect", Items: items})
}

func (b *Screen) linkName(l link) string { return l.From + " → " + b.model.nodes[l.to].ID }

func (b *Screen) disconnect(l link) tea.Cmd { return b.remove(b.linkName(l), document.Delete(l.path)) }

// remove asks nothing, since undo takes it back.
func (b *Screen) remove(what string, edits ...document.Edit) tea.Cmd {
	return draft.Edit("delete "+what, edits, ui.Say("Deleted "+what+"; u brings it back"))
}

func (b *Screen) deleteComponent() tea.Cmd {
	n := b.node()
	var edits []document.Edit
	if b.onlyHolder(n) {
		_, out := b.model.touching(b.selected)
		for _, l := range slices.Backward(out) {
			edits = append(edits, document.Delete(l.path))
		}
	}
	return b.remove(n.ID, append(edits, document.Delete(n.path))...)
}

// onlyHolder reports whether n alone has its id. If not, subscribers stay with the id.
func (b *Screen) onlyHolder(n *node) bool {
	return !slices.ContainsFunc(b.model.nodes, func(other node) bool { return other.ID == n.ID && other.Component != n.Component })
}

func (b *Screen) duplicate() tea.Cmd {
	n := b.node()
	twin := *n.Component
	twin.ID = b.model.freeID(n.ID)
	section := document.Section(n.role)
	path := section.Index(b.model.count(n.role))
	then := tea.Batch(ui.Send(selectMsg(path)), ui.Say("Added "+twin.ID+", a copy of "+n.ID))
	add := draft.Edit("duplicate "+n.ID, []document.Edit{document.Append(section, brief(componentValue(&twin)))}, then)
	if origin := b.originWithin(n.path, componentValue(n.Component)); origin != "" {
		body := n.ID + " takes something from " + origin + ". The copy would have today's value written out, even if it is a secret."
		return ui.Open(widget.Confirm("Duplicate?", body, "copy the values", add))
	}
	return add
}

// originWithin returns the first placeholder or include that any part of v, at path, comes from.
func (b *Screen) originWithin(path document.Path, v topology.Value) string {
	origin := b.origin(path)
	entries, _ := v.AsMap()
	for _, e := range entries {
		origin = cmp.Or(origin, b.originWithin(path.Key(e.Key), e.Value))
	}
	items, _ := v.AsList()
	for i, item := range items {
		origin = cmp.Or(origin, b.originWithin(path.Index(i), item))
	}
	return origin
}

func (b *Screen) resize(by int) tea.Cmd {
	n := b.node()
	edit := document.Set(n.path.Key("parallelism"), topology.Int(int64(max(n.Parallelism+by, 1))))
	return draft.Edit("change the parallelism of "+n.ID, []document.Edit{edit}, nil)
}
