package control

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/tui/internal/shell"
	"stormtui/tui/internal/widget"
)

func (c *Control) clusterActions() []shell.Action {
	s, snap := c.s, c.s.Snapshot
	lock := "unlock"
	if c.unlocked[s.Cluster] {
		lock = "lock"
	}
	return []shell.Action{
		{Keys: []string{"C"}, Label: "clusters", Help: "Choose the cluster: local, virtual time, a ZooKeeper or an Apache Storm.", Footer: shell.IfRoom, Run: c.chooseCluster},
		{
			Keys: []string{"W"}, Label: lock, Help: "Allow changes to this Storm cluster, or make it read-only again.", Footer: shell.Always,
			Disabled: shell.Unless(snap.Kind != cluster.Storm, "only a Storm cluster is locked"), Run: c.toggleLock,
		},
		{
			Keys: []string{"M"}, Label: "host this cluster", Help: "Run a shared cluster's supervisors in this workbench, or stand by to.",
			Disabled: c.cannotHost(), Run: c.askToHost,
		},
		{
			Label: "disconnect", Help: "Close this cluster and go back to the local one.",
			Disabled: shell.Unless(s.Target == app.Local, "the local cluster is always open"), Run: c.disconnect,
		},
	}
}

func (c *Control) chooseCluster() {
	c.s.Go(func(context.Context) func() {
		config, err := app.LoadConfig()
		return func() {
			if c.openPicker(config.Clusters); err != nil {
				c.s.Fail(err)
			}
		}
	})
}

func (c *Control) openPicker(named []app.NamedCluster) {
	s := c.s
	picker := &widget.Picker{Title: "Clusters", Placeholder: "a name, zk://host:2181/root or storm://nimbus:6627"}
	item := func(target, detail string) widget.Item {
		return widget.Item{Label: target, Detail: detail, Pick: func() { s.Connect(target, nil) }}
	}
	add := func(target, detail string) {
		if slices.ContainsFunc(picker.Items, func(it widget.Item) bool { return it.Label == target }) {
			return
		}
		it := item(target, detail)
		if target == s.Target {
			it.Tag, picker.Start = "●", len(picker.Items)
		} else if slices.Contains(s.Connected(), target) {
			it.Tag = "○"
		}
		picker.Items = append(picker.Items, it)
	}
	add(app.Local, "inside this process, in real time")
	add(app.Virtual, "inside this process, on a clock that you pause, step and speed up")
	for _, n := range named {
		add(n.Name, n.URL)
	}
	for _, target := range s.Connected() {
		add(target, "connected")
	}
	picker.Other = func(text string) (widget.Item, bool) {
		return item(strings.TrimSpace(text), "connect"), strings.Contains(text, "://")
	}
	s.Open(picker)
}

// greet acts once on each cluster: it starts virtual time, and offers to host
// a shared cluster that has nobody.
func (c *Control) greet() {
	s := c.s
	if c.greeted[s.Cluster] || s.Snapshot.Stale != "" {
		return
	}
	c.greeted[s.Cluster] = true
	if simulator, why := c.simulator(); why == "" {
		simulator.Play(1)
	}
	if c.cannotHost() == "" && s.Snapshot.Host.Name == "" {
		c.askToHost()
	}
}

func (c *Control) cannotHost() string {
	_, hostable := c.s.Cluster.(cluster.Hostable)
	host := c.s.Snapshot.Host
	return cmp.Or(
		shell.Unless(!hostable, "only a ZooKeeper cluster takes a host"),
		shell.Unless(host.Self || host.Standby, "this workbench already stands for that"),
	)
}

func (c *Control) askToHost() {
	hostable, ok := c.s.Cluster.(cluster.Hostable)
	if !ok {
		return
	}
	now := "Nobody runs this cluster's supervisors, so it has no slots."
	if name := c.s.Snapshot.Host.Name; name != "" {
		now = name + " is the host now. This workbench would stand by to take over."
	}
	body := now + "\n\nAs host, this workbench runs everyone's topologies until you quit. Those of others may not run programs or touch files here."
	c.s.Open(widget.Confirm("Host this cluster?", body, "host it", func() { c.do("", hostable.Host) }))
}

func (c *Control) toggleLock() {
	on := c.s.Cluster
	if c.unlocked[on] {
		delete(c.unlocked, on)
		c.s.Say("Read-only again.")
		return
	}
	body := "Submit, kill and rebalance will act on " + c.s.Snapshot.Address + ". Each still asks first."
	c.s.Open(widget.Confirm("Unlock this Storm cluster?", body, "unlock", func() { c.unlocked[on] = true }))
}

func (c *Control) disconnect() {
	s, target := c.s, c.s.Target
	if !s.Snapshot.Host.Self || len(s.Snapshot.Topologies) == 0 {
		s.Disconnect(target)
		return
	}
	s.Open(widget.Confirm("Disconnect?", "The workers that this workbench runs for "+target+" will stop.", "disconnect", func() { s.Disconnect(target) }))
}
