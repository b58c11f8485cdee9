// Package control is what the workbench can do to a cluster: choose one, and
// change, disturb or step what runs there. The screens that watch a cluster
// share its actions. It serves the application and is not a stable API.
package control

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// do changes the current cluster in the background, and says how it went.
func do(s ui.State, done string, change func(context.Context) error) tea.Cmd {
	return ui.Send(changeMsg{s.Cluster, done, change})
}

// ChooseTopology lets the user pick the topology to look at.
func ChooseTopology(s ui.State) tea.Cmd {
	all := s.Snapshot.Topologies
	picker := &widget.Picker{Title: "Topology", Start: max(slices.Index(all, s.Topology()), 0)}
	for _, t := range all {
		picker.Items = append(picker.Items, widget.Item{
			Label: t.Name, Detail: string(t.Status) + ", " + views.Plural(len(t.Plan.Tasks), "task"), Pick: widget.Give(Watch(t.Name)),
		})
	}
	return ui.Open(picker)
}

// UnderTrouble draws a screen under a warning, when its data is not current,
// nobody is there to run anything, or the host has stopped one of the user's own.
func UnderTrouble(s ui.State, draw func(views.Rect) string) string {
	t, snap := s.Theme, s.Snapshot
	area := views.Rect{W: s.Width, H: s.Height}
	aside := slices.IndexFunc(snap.Topologies, func(top *cluster.Topology) bool {
		return top.Owner == snap.User && top.Status == cluster.Inactive && top.Trouble != ""
	})
	var text string
	switch {
	case s.Connecting != "":
		text = t.Warning.Render("▲ Waiting for " + views.Clean(s.Connecting) + ". Until it answers, this is " + views.Clean(s.Target) + "; C chooses another.")
	case snap.Stale != "":
		text = t.Error.Render("✗ Stale, and trying again: " + views.Clean(snap.Stale))
	case snap.Kind == cluster.ZooKeeper && snap.Host.Name == "":
		text = t.Warning.Render("▲ This cluster has no host, so nothing runs. Press M to host it here, or start stormtui host.")
	case aside >= 0:
		top := snap.Topologies[aside]
		text = t.Error.Render("✗ " + views.Clean(top.Name+": "+top.Trouble))
	case snap.Host.Warning != "":
		text = t.Warning.Render("▲ As a host, " + views.Clean(snap.Host.Warning))
	default:
		return draw(area)
	}
	lines := views.Hang(" ", text, area.W)
	top, rest := area.CutTop(min(len(lines), 2))
	return views.Stack(views.Box(lines, top.W, top.H), draw(rest))
}
