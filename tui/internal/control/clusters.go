package control

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
)

// Actions are those that work on every screen.
func (m *Connections) Actions() []ui.Action {
	now := m.Current()
	lock := "unlock"
	if now.Unlocked {
		lock = "lock"
	}
	return []ui.Action{
		{Keys: []string{"C"}, Label: "clusters", Help: "Choose the cluster: local, virtual time, a ZooKeeper or an Apache Storm.", Footer: ui.IfRoom, Run: m.choose},
		{
			Keys: []string{"W"}, Label: lock, Help: "Allow changes to this Storm cluster, or make it read-only again.", Footer: ui.Always,
			Disabled: ui.Unless(now.Snapshot.Kind != cluster.Storm, "only a Storm cluster is locked"), Run: m.toggleLock,
		},
		{
			Keys: []string{"M"}, Label: "host this cluster", Help: "Run a shared cluster's supervisors in this workbench, or stand by to.",
			Disabled: cannotHost(now), Run: func() tea.Cmd { return askToHost(now) },
		},
		{
			Label: "disconnect", Help: "Close this cluster and go back to the local one.",
			Disabled: ui.Unless(now.Target == app.Local, "the local cluster is always open"), Run: func() tea.Cmd { return askToDisconnect(now) },
		},
	}
}

func (m *Connections) choose() tea.Cmd {
	current, connected := m.now.Target, slices.Sorted(maps.Keys(m.open))
	return ui.Do(func() tea.Cmd {
		config, err := app.LoadConfig()
		return tea.Batch(ui.Open(clusterPicker(config.Clusters, connected, current)), ui.Fail(err))
	})
}

func clusterPicker(named []app.NamedCluster, connected []string, current string) *widget.Picker {
	picker := &widget.Picker{Title: "Clusters", Placeholder: "a name, zk://host:2181/root or storm://nimbus:6627"}
	item := func(target, detail string) widget.Item {
		return widget.Item{Label: target, Detail: detail, Pick: widget.Give(Connect(target))}
	}
	add := func(target, detail string) {
		if slices.ContainsFunc(picker.Items, func(it widget.Item) bool { return it.Label == target }) {
			return
		}
		it := item(target, detail)
		if target == current {
			it.Tag = "●"
			picker.Start = len(picker.Items)
		} else if slices.Contains(connected, target) {
			it.Tag = "○"
		}
		picker.Items = append(picker.Items, it)
	}
	add(app.Local, "inside this process, in real time")
	add(app.Virtual, "inside this process, on a clock that you pause, step and speed up")
	for _, n := range named {
		add(n.Name, n.URL)
	}
	for _, target := range connected {
		add(target, "connected")
	}
	picker.Other = func(text string) (widget.Item, bool) {
		return item(strings.TrimSpace(text), "connect"), strings.Contains(text, "://")
	}
	return picker
}

func cannotHost(c ui.Connection) string {
	_, hostable := c.Cluster.(cluster.Hostable)
	host := c.Snapshot.Host
	return cmp.Or(
		ui.Unless(!hostable, "only a ZooKeeper cluster takes a host"),
		ui.Unless(host.Self || host.Standby, "this workbench is already its host or a standby"),
	)
}

func askToHost(c ui.Connection) tea.Cmd {
	hostable, ok := c.Cluster.(cluster.Hostable)
	if !ok {
		return nil
	}
	now := "Nobody runs this cluster's supervisors, so it has no slots."
	if name := c.Snapshot.Host.Name; name != "" {
		now = name + " is the host now. This workbench would stand by to take over."
	}
	body := now + "\n\nAs host, this workbench runs everyone's topologies until you quit. Those of others may not run programs or touch files here."
	return ui.Open(widget.Confirm("Host this cluster?", body, "host it", ui.Send(changeMsg{on: c.Cluster, change: hostable.Host})))
}

func (m *Connections) toggleLock() tea.Cmd {
	open := m.find(m.now.Cluster)
	if open.unlocked {
		open.unlocked = false
		return ui.Say("Read-only again.")
	}
	body := "Submit, kill and rebalance will act on " + m.now.Snapshot.Address + ". Each still asks first."
	return ui.Open(widget.Confirm("Unlock this Storm cluster?", body, "unlock", ui.Send(unlockMsg{open.Cluster})))
}

func askToDisconnect(c ui.Connection) tea.Cmd {
	disconnect := ui.Send(DisconnectMsg(c.Target))
	if !c.Snapshot.Host.Self || len(c.Snapshot.Topologies) == 0 {
		return disconnect
	}
	return ui.Open(widget.Confirm("Disconnect?", "The workers that this workbench runs for "+c.Target+" will stop.", "disconnect", disconnect))
}
