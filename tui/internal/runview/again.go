package runview

import (
	"cmp"

	"stormtui/engine/cluster"
	"stormtui/tui/internal/submit"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
)

func finished(t *cluster.Topology) bool { return t != nil && t.Metrics != nil && t.Metrics.Finished }

func againAction(s ui.State) ui.Action {
	top := s.Topology()
	_, notOurs := s.Lab()
	why := cmp.Or(s.NoTopology(), notOurs, s.Locked())
	if why == "" {
		why = cmp.Or(
			ui.Unless(!finished(top) && !s.Differs, "only once its input has ended, or the draft has changed"),
			ui.Unless(top.Name != s.Report.Topology.Name, "the draft is not this topology"),
		)
	}
	return ui.Action{
		Keys: []string{"R"}, Label: "run again", Help: "Replace the topology with the draft, once its input has ended or the draft has changed.",
		Footer: ui.Always, Disabled: why, Run: widget.Give(submit.Resubmit(s, top)),
	}
}

// silence says why nothing has been seen, when that is known.
func silence(s ui.State, otherwise string) string {
	switch top := s.Topology(); {
	case finished(top):
		return "The input has ended, and there is nothing to show here."
	case top != nil && top.Status != cluster.Active:
		return "The spouts emit nothing, since the topology is " + string(top.Status) + "."
	case s.Snapshot.Clock.Paused:
		return "The clock is paused. " + s.Theme.Key.Render("space") + " lets it run."
	}
	return otherwise
}
