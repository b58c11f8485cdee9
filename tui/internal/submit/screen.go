// Package submit is the Submit screen: the pipeline as a debugger.
// It serves the application and is not a stable API.
package submit

import (
	"cmp"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/tui/internal/control"
	"stormtui/tui/internal/pane"
	"stormtui/tui/internal/shell"
)

// Screen shows one of the session's submissions, step by step.
type Screen struct {
	*pane.Set
	s *shell.Session
	c *control.Control
	// showStore opens the Store screen as it was after a step.
	showStore func(cluster.Step)

	attempts []*attempt
	shown    *attempt
	// owed counts the steps asked for while one was running.
	owed      int
	replacing bool

	pipeline, step, outcome *pane.Pane
	// told is the step whose account is in the step pane.
	told int
	// split is set while what it wrote is drawn beside it.
	split bool
	graph graphView
}

// New returns the screen, and adds the actions that submit from anywhere.
func New(s *shell.Session, c *control.Control, showStore func(cluster.Step)) *Screen {
	m := &Screen{s: s, c: c, showStore: showStore}
	m.pipeline = &pane.Pane{Name: "Pipeline", Draw: m.drawPipeline, Enter: func() { m.SetFocus(m.step) }, Key: m.pageStep}
	m.step = &pane.Pane{Name: "Step", Draw: m.drawStep, Scrolls: true}
	m.outcome = &pane.Pane{Name: "Outcome", Draw: m.drawOutcome, Scrolls: true}
	m.Set = pane.NewSet(s, m.pipeline, m.step, m.outcome)
	s.AddActions(m.submitActions)
	return m
}

// Submitted returns the progress of the submissions to a cluster, oldest first.
func (m *Screen) Submitted(to cluster.Cluster) []cluster.Progress {
	var all []cluster.Progress
	for _, a := range m.attempts {
		if a.on == to {
			all = append(all, a.progress)
		}
	}
	return all
}

func (m *Screen) look(a *attempt) {
	m.shown, m.owed = a, 0
	m.pipeline.List.ClearFilter()
	m.pipeline.List.SetItems(len(a.progress.Steps), func(i int) string { return a.progress.Steps[i].Name })
	m.pipeline.List.Select(newest(a.progress))
	m.SetFocus(m.pipeline)
}

// pageStep gives the page keys to the step's account, since the steps all fit.
func (m *Screen) pageStep(k tea.KeyMsg) bool {
	return (k.Type == tea.KeyPgUp || k.Type == tea.KeyPgDown) && m.step.Shown() && m.step.Scroll.Key(k)
}

// selected returns the step under the cursor.
func (m *Screen) selected() (int, cluster.Step) {
	if i, ok := m.pipeline.List.Selected(); ok && i < len(m.shown.progress.Steps) {
		return i, m.shown.progress.Steps[i]
	}
	return 0, cluster.Step{}
}

func (m *Screen) submitActions() []shell.Action {
	rank, lesser := shell.Rank(0), shell.Rank(0)
	if showing := m.s.Showing(); showing == shell.BuildScreen || showing == control.SubmitScreen {
		rank, lesser = shell.Always, shell.Often
	}
	locked := cmp.Or(m.s.NoDraft(), m.c.Locked())
	return []shell.Action{
		{Keys: []string{"s"}, Label: "submit", Help: "Send the draft through the whole pipeline.", Footer: rank, Disabled: locked, Run: func() { m.begin(false, false) }},
		{Keys: []string{"S"}, Label: "step through", Help: "Submit the draft one step at a time.", Footer: lesser, Disabled: locked, Run: func() { m.begin(true, false) }},
		{Label: "submit inactive", Help: "Submit the draft with its spouts switched off.", Disabled: locked, Run: func() { m.begin(false, true) }},
	}
}

// Actions implements shell.Screen.
func (m *Screen) Actions() []shell.Action {
	a, none := m.shown, shell.Unless(m.shown == nil, "nothing has been submitted yet")
	if a == nil {
		a = &attempt{}
	}
	i, step := m.selected()
	ended := cmp.Or(none, shell.Unless(a.progress.Done, "this submission has ended"))
	through := shell.Unless(a.running() && !a.hold.Load(), "it is running")
	holder := m.holder()
	return slices.Concat([]shell.Action{
		{
			Keys: []string{"R"}, Label: "replace", Help: "Kill the running topology of this name, and submit this one in its place.", Footer: shell.Always,
			Disabled: cmp.Or(shell.Unless(holder == nil || m.replacing, "only after a running topology refused the name"), m.c.Locked()), Run: func() { m.replace(a, holder) },
		},
		{Keys: []string{"space"}, Label: "next step", Help: "Run the next step, and hold there.", Footer: shell.Always, Disabled: cmp.Or(ended, through), Run: func() { m.next(a) }},
		{
			Keys: []string{"space"}, Label: "pause", Help: "Hold the submission after the step under way.", Footer: shell.Always,
			Disabled: cmp.Or(ended, shell.Unless(through == "", "it is held")), Run: func() { a.hold.Store(true) },
		},
		{Keys: []string{">"}, Label: "run the rest", Help: "Run every step that is left.", Footer: shell.Always, Disabled: ended, Run: func() { m.runRest(a) }},
		{
			Keys: []string{"!"}, Label: "fail here", Help: "Make the selected step fail when it runs, to watch the undo.", Footer: shell.Often,
			Disabled: cmp.Or(ended, shell.Unless(i < a.progress.Next, "move the cursor to a step that has not run")), Run: func() { m.failAt(a, step.Name) },
		},
		{Keys: []string{"X"}, Label: "cancel", Help: "Give the submission up, and undo its steps.", Footer: shell.Often, Disabled: ended, Run: func() { m.cancel(a) }},
		{
			Keys: []string{"w"}, Label: "why here?", Help: "Replay the assignment task by task, with the reason for each place.", Footer: shell.Often,
			Disabled: shell.Unless(a.progress.Explainer == nil, "only once our assign step has run"), Run: func() { m.c.Replay(a.progress.Explainer, a.progress.Plan, 0) },
		},
		{
			Keys: []string{"b"}, Label: "graph", Help: "See the graph before and after nimbus adds its system components.", Footer: shell.Often,
			Disabled: shell.Unless(m.graphStep() == nil, "no step has changed the graph yet"), Run: m.openGraph,
		},
		{
			Keys: []string{"t"}, Label: "store then", Help: "Open the store as it was after the selected step.", Footer: shell.Often,
			Disabled: shell.Unless(step.Store == nil, "the selected step has no store to show"), Run: func() { m.showStore(step) },
		},
		{Keys: []string{"pgdown", "pgup"}, Label: "scroll", Help: "Scroll the selected step's account.", Footer: shell.IfRoom, Disabled: none},
		{Keys: []string{"["}, Label: "earlier", Help: "Look at the submission before this one.", Footer: shell.Often, Disabled: m.noNeighbour(-1), Run: func() { m.look(m.neighbour(-1)) }},
		{Keys: []string{"]"}, Label: "later", Help: "Look at the submission after this one.", Footer: shell.Often, Disabled: m.noNeighbour(1), Run: func() { m.look(m.neighbour(1)) }},
	}, m.PaneActions())
}

func (m *Screen) runRest(a *attempt) {
	if a.running() {
		m.owed = len(a.progress.Steps)
		return
	}
	m.advance(a, true)
}

func (m *Screen) failAt(a *attempt, step string) {
	if a.failAt == step {
		step = ""
	}
	a.failAt = step
	a.FailAt(step)
}

// holder returns the running topology that refused the shown submission its name.
func (m *Screen) holder() *cluster.Topology {
	a := m.shown
	if a == nil || a.on != m.s.Cluster || a.progress.Err == nil || a.progress.Err.Kind != cluster.AlreadyAlive {
		return nil
	}
	return m.s.Snapshot.Topology(a.request.Topology.Name)
}

func (m *Screen) neighbour(by int) *attempt {
	if i := slices.Index(m.attempts, m.shown) + by; i >= 0 && i < len(m.attempts) {
		return m.attempts[i]
	}
	return nil
}

func (m *Screen) noNeighbour(by int) string {
	return shell.Unless(m.neighbour(by) == nil, "there is no such submission")
}
