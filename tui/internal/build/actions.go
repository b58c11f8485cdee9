package build

import (
	"cmp"
	"slices"

	"stormtui/tui/internal/shell"
)

func keys(names ...string) []string { return names }

// Actions implements shell.Screen.
func (b *Screen) Actions() []shell.Action {
	return slices.Concat(b.editActions(), b.problemActions(), b.s.HistoryActions(), b.viewActions())
}

// noComponent says why there is no component to act on.
func (b *Screen) noComponent() string {
	return cmp.Or(
		shell.Unless(b.node() == nil, "there is no component yet; a adds one"),
		shell.Unless(b.onTopology, "the topology is selected; esc goes back to its components"),
	)
}

func (b *Screen) editActions() []shell.Action {
	none := b.noComponent()
	broken := shell.Unless(b.s.Report.Unreadable && b.node() == nil, "the file cannot be read; e opens it in your editor")
	editor := shell.IfRoom
	if broken != "" {
		editor = shell.Always
	}
	return []shell.Action{
		{Keys: keys("a"), Label: "add", Help: "Add a spout, a bolt, a state spout or a worker hook.", Footer: shell.Always, Disabled: broken, Run: b.add},
		{Keys: keys("enter"), Label: "edit", Help: "Open the form of the selected component, row or problem.", Footer: shell.Always, Run: b.enter},
		{Keys: keys("c"), Label: "connect", Help: "Subscribe a bolt to this component, or this bolt to another.", Footer: shell.Always, Disabled: none, Run: b.connect},
		{Keys: keys("d", "delete"), Label: "delete", Help: "Delete the component with the subscriptions to it, or the inspector's row.", Footer: shell.Often, Disabled: b.noDeletion(), Run: b.delete},
		{Keys: keys("r"), Label: "rename", Help: "Rename the component; its subscribers follow.", Footer: shell.IfRoom, Disabled: none, Run: b.rename},
		{Keys: keys("o"), Label: "conf", Help: "See and set conf keys, of the component or, after t, of the topology.", Footer: shell.Often, Disabled: broken, Run: func() { b.pickConf(b.subject()) }},
		{Keys: keys("t"), Label: "topology", Help: "Inspect the topology: name, rules, resources, conf files, hooks and conf.", Footer: shell.Often, Disabled: broken, Run: b.showTopology},
		{Keys: keys("x"), Label: "disconnect", Help: "Remove a subscription of this component, or to it.", Disabled: none, Run: b.pickDisconnect},
		{Keys: keys("D"), Label: "duplicate", Help: "Copy the component, with its inputs, under a new id.", Disabled: none, Run: b.duplicate},
		{Keys: keys("+", "="), Label: "raise parallelism", Help: "Give the component one more executor.", Disabled: none, Run: func() { b.resize(1) }},
		{Keys: keys("-"), Label: "lower parallelism", Help: "Give the component one executor fewer.", Disabled: none, Run: func() { b.resize(-1) }},
		{Keys: keys("w"), Label: "declare a stream", Help: "Declare an output stream of the component, with its fields.", Disabled: none, Run: func() { b.editStream(b.node(), "") }},
		{Keys: keys("e"), Label: "editor", Help: "Open the draft's text in $VISUAL or $EDITOR, at the selection.", Footer: editor, Run: b.openEditor},
	}
}

func (b *Screen) problemActions() []shell.Action {
	none := shell.Unless(len(b.s.Report.Problems) == 0, "there are no problems")
	ignore := shell.Rank(0)
	if b.focus == problemsPane {
		ignore = shell.Always
	}
	return []shell.Action{
		{
			Keys: keys("f"), Label: "fix", Help: "Apply the fix shown in the Problems pane.", Footer: shell.Always, Run: b.fix,
			Disabled: cmp.Or(none, shell.Unless(b.firstProblem(fixable) == nil, "there is no obvious fix; enter on a problem opens its form")),
		},
		{Keys: keys("n"), Label: "next problem", Help: "Go to the next problem and its component.", Footer: shell.IfRoom, Disabled: none, Run: func() { b.nextProblem(1) }},
		{Keys: keys("N"), Label: "previous problem", Help: "Go to the problem before.", Disabled: none, Run: func() { b.nextProblem(-1) }},
		{
			Keys: keys("i"), Label: "ignore", Help: "Silence a warning on its component.", Footer: ignore, Run: b.ignore,
			Disabled: cmp.Or(none, shell.Unless(b.firstProblem(ignorable) == nil, "only a warning can be ignored")),
		},
		{Keys: keys("b"), Label: "both rule sets", Help: "Show JStorm's verdict and Apache Storm's side by side.", Run: b.compareRules},
	}
}

func (b *Screen) viewActions() []shell.Action {
	empty := shell.Unless(b.node() == nil, "there is no component yet")
	narrowed := b.zoomed || b.focus != graphPane || b.graph.neighbours || b.onTopology
	return []shell.Action{
		{Keys: keys("esc"), Label: "back", Help: "Go back to the whole graph.", Footer: footerIf(narrowed), Run: b.back},
		{Keys: keys("tab"), Label: "pane", Help: "Go to the next pane: graph, inspector, text, problems.", Footer: shell.Often, Run: func() { b.cycle(1) }},
		{Keys: keys("shift+tab"), Label: "previous pane", Help: "Go to the pane before.", Run: func() { b.cycle(paneCount - 1) }},
		{Keys: keys("/"), Label: "find", Help: "Jump to a component by name, or filter the focused list.", Footer: shell.IfRoom, Disabled: empty, Run: b.find},
		{Keys: keys("F"), Label: "neighbours", Help: "Focus on the selected component and those next to it, or show all again.", Disabled: cmp.Or(empty, shell.Unless(b.listed(), "the list shows every component; v draws the graph")), Run: b.toggleNeighbours},
		{Keys: keys("v"), Label: "list or graph", Help: "Show the components as a list, or as a graph again.", Run: func() { b.graph.otherForm = !b.graph.otherForm }},
		{Keys: keys("y"), Label: "text", Help: "Show the draft's text, as it will be saved.", Run: func() { b.cycle(sourcePane + paneCount - b.focus) }},
		{Keys: keys("z"), Label: "zoom", Help: "Give the focused pane the whole screen, or give it back.", Footer: shell.IfRoom, Run: func() { b.zoomed = !b.zoomed }},
		{Keys: keys("HJKL", "shift+arrows"), Label: "scroll", Help: "Scroll the graph without moving the selection."},
	}
}

func footerIf(condition bool) shell.Rank {
	if condition {
		return shell.Often
	}
	return 0
}

func (b *Screen) find() {
	if list := b.list(); list != nil {
		list.StartFilter()
	} else {
		b.jump()
	}
}

func (b *Screen) enter() {
	switch p := b.problem(); {
	case b.focus == problemsPane && p != nil, b.s.Report.Unreadable && b.node() == nil && p != nil:
		b.openProblem(p)
	case b.focus == inspectorPane:
		if r, ok := b.row(); ok {
			r.edit()
		}
	case b.focus == sourcePane:
		b.openEditor()
	case b.node() == nil:
		b.add()
	case b.onTopology:
		b.editTopology("name")
	default:
		b.editComponent(b.node(), b.firstError(b.node()))
	}
}

func (b *Screen) noDeletion() string {
	if b.focus != inspectorPane {
		return b.noComponent()
	}
	r, _ := b.row()
	return shell.Unless(r.remove == nil, "this row is not one that can be removed here")
}

func (b *Screen) delete() {
	if b.focus != inspectorPane {
		b.deleteComponent()
	} else if r, _ := b.row(); r.remove != nil {
		r.remove()
	}
}
