// Package control is what the workbench can do to a cluster: choose one, and
// change, disturb or step what runs there. The screens that watch a cluster
// share it. It serves the application and is not a stable API.
package control

import (
	"context"
	"slices"

	"stormtui/engine/cluster"
	"stormtui/tui/internal/shell"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// The names of the screens that watch a cluster.
const (
	SubmitScreen  = "Submit"
	ClusterScreen = "Cluster"
	RunScreen     = "Run"
	StoreScreen   = "Store"
)

// Control holds the topology that those screens look at.
type Control struct {
	s    *shell.Session
	name string
	// unlocked are the Storm clusters that may be changed, and greeted the
	// clusters whose first snapshot has been acted on.
	unlocked, greeted map[cluster.Cluster]bool
	// turns are closed when the latest change to each cluster has been made.
	turns map[cluster.Cluster]chan struct{}
}

// New returns a session's Control, and adds the actions that work on every screen.
func New(s *shell.Session) *Control {
	c := &Control{
		s: s, unlocked: map[cluster.Cluster]bool{}, greeted: map[cluster.Cluster]bool{}, turns: map[cluster.Cluster]chan struct{}{},
	}
	s.AddActions(c.clusterActions)
	s.OnSnapshot(c.greet)
	return c
}

// Select makes the topology of that name the one looked at.
func (c *Control) Select(name string) { c.name = name }

// Topology returns the one selected, or else the newest. It is nil when there is none.
func (c *Control) Topology() *cluster.Topology {
	snap := c.s.Snapshot
	if t := snap.Topology(c.name); t != nil || len(snap.Topologies) == 0 {
		return t
	}
	return snap.Topologies[len(snap.Topologies)-1]
}

// Locked says why the cluster may not be changed, and is empty when it may.
func (c *Control) Locked() string {
	switch {
	case c.s.Connecting != "":
		return "still connecting"
	case c.s.Snapshot.Kind == cluster.Storm && !c.unlocked[c.s.Cluster]:
		return "this Storm cluster is read-only until you unlock it with W"
	}
	return ""
}

// Lab returns the cluster as a Lab, or says why its topologies cannot be looked into.
func (c *Control) Lab() (cluster.Lab, string) {
	lab, ok := c.s.Cluster.(cluster.Lab)
	if !ok || !c.s.Snapshot.Host.Self {
		return nil, "only on a cluster that this process hosts"
	}
	return lab, ""
}

// NoTopology is the reason for an action that needs a topology, while there is none.
func (c *Control) NoTopology() string {
	return shell.Unless(c.Topology() == nil, "nothing runs on this cluster yet")
}

// do changes the cluster in the background, after the changes asked for before
// it, and says how it went.
func (c *Control) do(done string, change func(context.Context) error) {
	on, before, turn := c.s.Cluster, c.turns[c.s.Cluster], make(chan struct{})
	c.turns[on] = turn
	c.s.Go(func(ctx context.Context) func() {
		defer close(turn)
		if before != nil {
			<-before
		}
		if err := change(ctx); err != nil {
			return func() { c.s.Fail(err) }
		}
		_, _ = on.Refresh(ctx) // only hastens what the next snapshot would bring
		return func() {
			if c.s.TakeSnapshot(); done != "" {
				c.s.Say(done)
			}
		}
	})
}

// ChooseTopology lets the user pick the topology to look at.
func (c *Control) ChooseTopology() {
	all := c.s.Snapshot.Topologies
	picker := &widget.Picker{Title: "Topology", Start: max(slices.Index(all, c.Topology()), 0)}
	for _, t := range all {
		picker.Items = append(picker.Items, widget.Item{
			Label: t.Name, Detail: string(t.Status) + ", " + views.Plural(len(t.Plan.Tasks), "task"), Pick: func() { c.Select(t.Name) },
		})
	}
	c.s.Open(picker)
}

// Trouble returns lines for above a screen when its data is not current, or
// nobody is there to run anything.
func (c *Control) Trouble(width int) []string {
	t, snap := c.s.Theme, c.s.Snapshot
	var text string
	switch {
	case c.s.Connecting != "":
		text = t.Warning.Render("▲ Waiting for " + views.Clean(c.s.Connecting) + ". Until it answers, this is " + views.Clean(c.s.Target) + "; C chooses another.")
	case snap.Stale != "":
		text = t.Error.Render("✗ Stale, and trying again: " + views.Clean(snap.Stale))
	case snap.Kind == cluster.ZooKeeper && snap.Host.Name == "":
		text = t.Warning.Render("▲ This cluster has no host, so nothing runs. Press M to host it here, or start stormtui host.")
	default:
		return nil
	}
	lines := views.Hang(" ", text, width)
	return views.Block(lines, width, min(len(lines), 2))
}
