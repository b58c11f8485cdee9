package runview

import (
	"cmp"

	"stormtui/engine/cluster"
	"stormtui/tui/internal/shell"
)

// Resubmit puts the draft in a running topology's place with its spouts off,
// and gives then the new id.
type Resubmit func(running *cluster.Topology, then func(id string))

func finished(t *cluster.Topology) bool { return t != nil && t.Metrics != nil && t.Metrics.Finished }

func (m *Screen) againAction() shell.Action {
	top := m.c.Topology()
	_, notOurs := m.c.Lab()
	why := cmp.Or(m.c.NoTopology(), notOurs, m.c.Locked())
	if why == "" {
		why = cmp.Or(
			shell.Unless(!finished(top), "only once its input has ended"),
			shell.Unless(top.Name != m.s.Report.Topology.Name, "the draft is not this topology"),
		)
	}
	return shell.Action{
		Keys: []string{"R"}, Label: "run again", Help: "Replace a topology whose input has ended with the draft, and watch from its first tuple.",
		Footer: shell.Always, Disabled: why, Run: func() { m.resubmit(top, func(id string) { m.rerun = id }) },
	}
}

// letGo starts the spouts of a rerun. It waits for the probe, so that even an
// input that is over in a millisecond is sampled and traced.
func (m *Screen) letGo(top *cluster.Topology) {
	if top != nil && top.ID == m.rerun {
		m.rerun = ""
		m.c.Activate(top)
	}
}

// silence says why nothing has been seen, when that is known.
func (m *Screen) silence(otherwise string) string {
	switch top := m.c.Topology(); {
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
