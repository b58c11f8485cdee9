package runview

import (
	"cmp"
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/themes"
	"stormtui/tui/internal/control"
	"stormtui/tui/internal/pane"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
	"stormtui/views/live"
)

// traces is a dialog of the tuple trees being followed, the failed ones first.
type traces struct {
	s ui.State
	// held is set once the user has started to read, so that the list stays still.
	held   bool
	all    []cluster.Trace
	list   widget.List
	rows   views.Rect
	detail widget.Scroll
}

func (m *Screen) openTraces() tea.Cmd { return tea.Batch(m.trace(true), ui.Open(&traces{})) }

// probe is what the selected topology is looked into for.
func (m *Screen) probe() cluster.Probe {
	if m.top == nil || m.top.Metrics == nil {
		return cluster.Probe{}
	}
	return m.top.Metrics.Probe
}

func (m *Screen) trace(on bool) tea.Cmd {
	lab, _ := m.s.Lab()
	name := m.top.Name
	return ui.Go(func(ctx context.Context) tea.Cmd {
		return ui.Fail(lab.Probe(ctx, name, cluster.Probe{Rows: true, Trace: on}))
	})
}

var outcomeOrder = []cluster.Outcome{cluster.TreeTimedOut, cluster.TreeFailed, cluster.TreeAcked, cluster.TreePending}

func (d *traces) refresh() {
	top := d.s.Topology()
	if d.held && len(d.all) > 0 || top == nil || top.Metrics == nil {
		return
	}
	d.all = slices.Clone(top.Metrics.Traces)
	slices.SortStableFunc(d.all, func(a, b cluster.Trace) int {
		return cmp.Or(slices.Index(outcomeOrder, a.Outcome)-slices.Index(outcomeOrder, b.Outcome), min(len(b.Hops), 1)-min(len(a.Hops), 1), a.Started.Compare(b.Started))
	})
	d.list.SetItems(len(d.all), nil)
}

func (d *traces) Update(msg tea.Msg) (tea.Cmd, bool) {
	switch msg := msg.(type) {
	case ui.State:
		d.s = msg
		d.refresh()
	case tea.KeyMsg:
		return d.key(msg)
	case tea.MouseMsg:
		d.held = true
		if d.rows.Contains(msg.X, msg.Y) {
			d.list.Mouse(msg, d.rows)
		} else {
			d.detail.Mouse(msg)
		}
	}
	return nil, false
}

func (d *traces) key(k tea.KeyMsg) (tea.Cmd, bool) {
	switch k.String() {
	case "f":
		d.held = !d.held
		d.refresh()
	case "R":
		if again := againAction(d.s); again.Disabled == "" {
			d.held = false
			return again.Run(), false
		}
	case "pgup", "pgdown", "ctrl+u", "ctrl+d":
		d.held = true
		d.detail.Key(k)
	case " ", ".", ",", ">", "<":
		return control.ClockKey(d.s, k), false
	default:
		if !d.list.Key(k) {
			return nil, widget.Cancels(k) || k.String() == "q" || k.String() == "t"
		}
		d.held = true
		d.detail.Rewind()
	}
	return nil, false
}

func (d *traces) Hints() []widget.Hint {
	freeze := "freeze"
	if d.held {
		freeze = "unfreeze"
	}
	return []widget.Hint{{Key: "↑↓", Label: "tree"}, {Key: "pgdn", Label: "scroll it"}, {Key: "f", Label: freeze}, {Key: "esc", Label: "close"}}
}

func (d *traces) View(t *themes.Theme, width, height int) string {
	area := views.Rect{W: min(width, 130), H: height}
	top, bottom := area.CutTop(max(height/4, 5))
	d.rows = top.Inner()
	d.list.SetHeight(d.rows.H)
	frame := d.list.Pane(t, "Tuple trees", true)
	frame.Note = live.Clock(t, d.s.Snapshot)
	if d.held {
		frame.Note = t.Warning.Render("frozen")
	}
	i, ok := d.list.Selected()
	if !ok {
		text := silence(d.s, "Waiting for a spout to emit. Trees are followed only while there are ackers.")
		return frame.Draw(t, pane.Message(t, text, max(area.W-4, 1), d.rows.H), area.W, top.H)
	}
	table := d.list.Table([]views.Column{{Width: 11}, {Right: true, Width: 7}, {}, {Flex: true}}, true, func(i int) []string {
		tr := d.all[i]
		return []string{live.Outcome(t, tr.Outcome), views.Duration(tr.Took), t.Spout.Render(live.TaskName(tr.Spout, tr.Task)), live.Tuple(t, nil, tr.Values)}
	})
	tree := live.Trace(t, d.all[i], max(area.W-4, 1))
	return views.Stack(
		frame.Draw(t, table.Draw(t, d.rows.W, d.rows.H), top.W, top.H),
		d.detail.Draw(t, views.Pane{Title: "Hops and acks", Focused: true}, tree, bottom.W, bottom.H),
	)
}
