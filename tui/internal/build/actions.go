package build

import (
	"cmp"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/tui/internal/draft"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
)

func keys(names ...string) []string { return names }

// Actions implements ui.Screen.
func (b *Screen) Actions() []ui.Action {
	return slices.Concat(b.editActions(), b.problemActions(), b.previewActions(), b.fluxActions(), draft.HistoryActions(b.s), b.viewActions(), b.PaneActions())
}

// noComponent says why there is no component to act on.
func (b *Screen) noComponent() string {
	return cmp.Or(
		ui.Unless(b.node() == nil, "there is no component yet; a adds one"),
		ui.Unless(b.onTopology, "the topology is selected; esc goes back to its components"),
	)
}

func (b *Screen) editActions() []ui.Action {
	none := b.noComponent()
	broken := ui.Unless(b.s.Report.Unreadable && b.node() == nil, "the file cannot be read; e opens it in your editor")
	editor := ui.IfRoom
	if broken != "" {
		editor = ui.Always
	}
	return []ui.Action{
		{Keys: keys("a"), Label: "add", Help: "Add a spout, a bolt, a state spout or a worker hook.", Footer: ui.Always, Disabled: broken, Run: b.add},
		{Keys: keys("enter"), Label: "edit", Help: "Open the form of the selected component, row or problem.", Footer: ui.Always, Run: b.enter},
		{Keys: keys("c"), Label: "connect", Help: "Subscribe a bolt to this component, or this bolt to another.", Footer: ui.Always, Disabled: none, Run: b.connect},
		{Keys: keys("d", "delete"), Label: "delete", Help: "Delete the component with the subscriptions to it, or the inspector's row.", Footer: ui.Often, Disabled: b.noDeletion(), Run: b.delete},
		{Keys: keys("r"), Label: "rename", Help: "Rename the component; its subscribers follow.", Footer: ui.IfRoom, Disabled: none, Run: b.rename},
		{Keys: keys("o"), Label: "conf", Help: "See and set conf keys, of the component or, after t, of the topology.", Footer: ui.Often, Disabled: broken, Run: func() tea.Cmd { return b.pickConf(b.subject()) }},
		{Keys: keys("t"), Label: "topology", Help: "Inspect the topology: name, rules, resources, conf files, hooks and conf.", Footer: ui.Often, Disabled: broken, Run: ui.Local(b.showTopology)},
		{Keys: keys("x"), Label: "disconnect", Help: "Remove a subscription of this component, or to it.", Disabled: none, Run: b.pickDisconnect},
		{Keys: keys("D"), Label: "duplicate", Help: "Copy the component, with its inputs, under a new id.", Disabled: none, Run: b.duplicate},
		{Keys: keys("+", "="), Label: "raise parallelism", Help: "Give the component one more executor.", Disabled: none, Run: func() tea.Cmd { return b.resize(1) }},
		{Keys: keys("-"), Label: "lower parallelism", Help: "Give the component one executor fewer.", Disabled: none, Run: func() tea.Cmd { return b.resize(-1) }},
		{Keys: keys("w"), Label: "declare a stream", Help: "Declare an output stream of the component, with its fields.", Disabled: none, Run: func() tea.Cmd { return b.editStream(b.node(), "") }},
		{Keys: keys("e"), Label: "editor", Help: "Open the draft's text in $VISUAL or $EDITOR, at the selection.", Footer: editor, Run: b.openEditor},
	}
}

func (b *Screen) problemActions() []ui.Action {
	none := ui.Unless(len(b.s.Report.Problems) == 0, "there are no problems")

	return []ui.Action{
		{
			Keys: keys("f"), Label: "fix", Help: "Apply the fix shown in the Problems pane.", Footer: ui.Always, Run: b.fix,
			Disabled: cmp.Or(none, ui.Unless(b.firstProblem(b.fixable) == nil, "there is no obvious fix; enter on a problem opens its form")),
		},
		{Keys: keys("n"), Label: "next problem", Help: "Go to the next problem and its component.", Footer: ui.IfRoom, Disabled: none, Run: ui.Local(func() { b.nextProblem(1) })},
		{Keys: keys("N"), Label: "previous problem", Help: "Go to the problem before.", Disabled: none, Run: ui.Local(func() { b.nextProblem(-1) })},
		{
			Keys: keys("i"), Label: "ignore", Help: "Silence a warning on its component.", Footer: ui.Always.When(b.panes.problems.Focused()), Run: b.ignore,
			Disabled: cmp.Or(none, ui.Unless(b.firstProblem(ignorable) == nil, "only a warning can be ignored")),
		},
		{Keys: keys("b"), Label: "both rule sets", Help: "Show JStorm's verdict and Apache Storm's side by side.", Run: b.compareRules},
	}
}

func (b *Screen) viewActions() []ui.Action {
	empty := ui.Unless(b.node() == nil, "there is no component yet")
	return []ui.Action{
		{Keys: keys("esc"), Label: "back", Help: "Go back to the whole graph.", Footer: ui.Often.When(b.Narrowed() || b.graph.neighbours || b.onTopology), Run: ui.Local(b.back)},
		{
			Keys: keys("/"), Label: "find", Help: "Jump to a component by name.", Footer: ui.IfRoom, Run: b.jump,
			Disabled: cmp.Or(empty, ui.Unless(!b.Focus().Scrolls, "this pane is a list, which / filters")),
		},
		{
			Keys: keys("F"), Label: "neighbours", Help: "Focus on the selected component and those next to it, or show all again.", Run: ui.Local(b.toggleNeighbours),
			Disabled: cmp.Or(empty, ui.Unless(b.listed(), "the list shows every component; v draws the graph")),
		},
		{Keys: keys("v"), Label: "list or graph", Help: "Show the components as a list, or as a graph again.", Run: ui.Local(b.toggleList)},
		{Keys: keys("y"), Label: "text", Help: "Show the draft's text, as it will be saved.", Run: ui.Local(func() { b.SetFocus(b.panes.text) })},
		{Keys: keys("HJKL", "shift+arrows"), Label: "scroll", Help: "Scroll the graph without moving the selection."},
	}
}

func (b *Screen) enter() tea.Cmd {
	switch p := b.problem(); {
	case b.panes.problems.Focused() && p != nil, b.s.Report.Unreadable && b.node() == nil && p != nil:
		return b.openProblem(p)
	case b.panes.inspector.Focused():
		r, _ := b.row()
		return widget.Call(r.edit)
	case b.in.Focused() || b.out.Focused():
		return b.Focus().Enter()
	case b.panes.text.Focused():
		return b.openEditor()
	case b.node() == nil:
		return b.add()
	case b.onTopology:
		return b.editTopology("name")
	default:
		return b.editComponent(b.node(), b.firstField(b.node()))
	}
}

func (b *Screen) noDeletion() string {
	if !b.panes.inspector.Focused() {
		return b.noComponent()
	}
	r, _ := b.row()
	return ui.Unless(r.remove == nil, "this row is not one that can be removed here")
}

func (b *Screen) delete() tea.Cmd {
	if !b.panes.inspector.Focused() {
		return b.deleteComponent()
	}
	r, _ := b.row()
	return widget.Call(r.remove)
}
