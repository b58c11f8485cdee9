package draft

import (
	"cmp"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/document"
	"stormtui/engine/topology"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
)

// SetDelivery makes the draft ask for that guarantee, and runs then. Exact is the default, so it is not written.
func SetDelivery(to topology.Delivery, then tea.Cmd) tea.Cmd {
	edit := document.Set(document.Path{"delivery"}, topology.String(string(to)))
	if to == topology.Exact {
		edit = document.Delete(edit.Path)
	}
	return Edit("set delivery to "+string(to), []document.Edit{edit}, then)
}

func deliveryAction(s ui.State) ui.Action {
	written, to := cmp.Or(s.Doc.Topology().Delivery, topology.Exact), topology.AtLeastOnce
	said := "Delivery is at-least-once, as on Storm: replays count twice, and state ends with its worker."
	if written == topology.AtLeastOnce {
		to, said = topology.Exact, "Delivery is exact: results are those of an undisturbed run."
	}
	if s.Snapshot.Topology(s.Report.Topology.Name) != nil {
		said += " R on the Run screen runs it again."
	}
	return ui.Action{
		Keys: []string{"E"}, Label: "switch delivery", Help: "Switch the draft between exact results and Storm's at-least-once, to compare them under one fault.",
		Footer: ui.IfRoom.When(s.Screen == ui.BuildScreen || s.Screen == ui.RunScreen), Run: widget.Give(SetDelivery(to, ui.Say(said))),
		Disabled: cmp.Or(
			s.NoDraft(),
			ui.Unless(s.Doc.Format() == document.Flux, "a Flux file cannot say; start with --delivery"),
			ui.Unless(s.Engine.Delivery() != "", "--delivery has decided that"),
		),
	}
}
