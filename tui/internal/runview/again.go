package runview

import (
	"cmp"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/tui/internal/control"
	"stormtui/tui/internal/submit"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
)

func finished(t *cluster.Topology) bool { return t != nil && t.Metrics != nil && t.Metrics.Finished }

func (m *Screen) againAction() ui.Action {
	top := m.s.Topology()
	_, notOurs := m.s.Lab()
	why := cmp.Or(m.s.NoTopology(), notOurs, m.s.Locked())
	if why == "" {
		why = cmp.Or(
			ui.Unless(!finished(top), "only once its input has ended"),
			ui.Unless(top.Name != m.s.Report.Topology.Name, "the draft is not this topology"),
		)
	}
	return ui.Action{
		Keys: []string{"R"}, Label: "run again", Help: "Replace a topology whose input has ended with the draft, and watch from its first tuple.",
		Footer: ui.Always, Disabled: why, Run: widget.Give(submit.Resubmit(m.s, top)),
	}
}

// letGo starts the spouts of a rerun. It waits for the probe, so that even an
// input that is over in a millisecond is sampled and traced.
func (m *Screen) letGo(top *cluster.Topology) tea.Cmd {
	if top != nil && top.ID == m.rerun {
		m.rerun = ""
		return control.Activate(m.s, top)
	}
	return nil
}

// silence says why nothing has been seen, when that is known.
func (m *Screen) silence(otherwise string) string {
	switch top := m.s.Topology(); {
	case m.againAction().Disabled == "":
		return "The input ended before you looked. " + m.s.Theme.Key.Render("R") + " runs it again."
	case finished(top):
		return "The input ended before you looked."
	case top != nil && top.Status != cluster.Active:
		return "The spouts are still: the topology is " + string(top.Status) + "."
	case m.s.Snapshot.Clock.Paused:
		return "The clock is paused. " + m.s.Theme.Key.Render("space") + " lets it run."
	}
	return otherwise
}
