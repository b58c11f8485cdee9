package control

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/themes"
	"stormtui/tui/internal/shell"
	"stormtui/tui/internal/widget"
	"stormtui/views"
	"stormtui/views/account"
)

// TopologyActions act on the selected topology.
func (c *Control) TopologyActions() []shell.Action {
	t, none := c.Topology(), c.NoTopology()
	barred := cmp.Or(none, c.Locked())
	unless := func(allowed ...cluster.Status) string {
		if barred != "" || slices.Contains(allowed, t.Status) {
			return barred
		}
		return t.Name + " is " + string(t.Status)
	}
	settled := unless(cluster.Active, cluster.Inactive)
	return []shell.Action{
		{Keys: []string{"A"}, Label: "activate", Help: "Let the topology's spouts emit again.", Footer: shell.Often, Disabled: unless(cluster.Inactive), Run: func() { c.setActive(t, true) }},
		{Keys: []string{"A"}, Label: "deactivate", Help: "Stop the topology's spouts; bolts and acks go on.", Footer: shell.Often, Disabled: unless(cluster.Active), Run: func() { c.setActive(t, false) }},
		{Keys: []string{"B"}, Label: "rebalance", Help: "Change the workers, ackers or parallelism, after a preview.", Footer: shell.Often, Disabled: settled, Run: func() { c.askRebalance(t) }},
		{Keys: []string{"X"}, Label: "kill", Help: "Remove the topology and free its slots.", Footer: shell.Often, Disabled: barred, Run: func() { c.askKill(t) }},
		{Label: "update conf", Help: "Set a conf key of the running topology.", Disabled: unless(cluster.Active), Run: func() { c.askConf(t) }},
		{Label: "running conf", Help: "Show the conf that the topology runs with.", Disabled: none, Run: func() { c.showConf(t) }},
		{Keys: []string{"="}, Label: "diff", Help: "Compare the draft with the running topology.", Footer: shell.IfRoom, Disabled: none, Run: func() { c.showDiff(t) }},
		{Keys: []string{"P"}, Label: "pull", Help: "Make a draft of the running topology, whose models carry its measured rates and latencies.", Disabled: none, Run: func() { c.pull(t) }},
	}
}

// Confirm asks before a change to a topology, as much as the change deserves:
// its name on Storm or when it is another's, a key if it destroys something,
// and otherwise nothing.
func (c *Control) Confirm(t *cluster.Topology, verb, consequence string, then func(cluster.Target)) {
	snap := c.s.Snapshot
	target := cluster.Target{Name: t.Name, Force: snap.Kind == cluster.ZooKeeper && t.Owner != snap.User}
	title := fmt.Sprintf("%s%s %s on %s?", strings.ToUpper(verb[:1]), verb[1:], t.Name, snap.Address)
	yes := func() { then(target) }
	switch {
	case target.Force:
		c.s.Open(widget.ConfirmName(title, strings.TrimSpace("It belongs to "+t.Owner+". "+consequence), t.Name, yes))
	case snap.Kind == cluster.Storm:
		c.s.Open(widget.ConfirmName(title, consequence, t.Name, yes))
	case consequence != "":
		c.s.Open(widget.Confirm(title, consequence, verb, yes))
	default:
		yes()
	}
}

// Activate starts the spouts of a topology that this user has just submitted, without a word.
func (c *Control) Activate(t *cluster.Topology) {
	on := c.s.Cluster
	c.do("", func(ctx context.Context) error { return on.Activate(ctx, cluster.Target{Name: t.Name}) })
}

func (c *Control) setActive(t *cluster.Topology, active bool) {
	verb, change := "deactivate", c.s.Cluster.Deactivate
	if active {
		verb, change = "activate", c.s.Cluster.Activate
	}
	c.Confirm(t, verb, "", func(target cluster.Target) {
		c.do(t.Name+" is "+verb+"d.", func(ctx context.Context) error { return change(ctx, target) })
	})
}

func (c *Control) askKill(t *cluster.Topology) {
	on := c.s.Cluster
	kill := func(wait *time.Duration) func() {
		return func() {
			c.Confirm(t, "kill", "", func(target cluster.Target) {
				c.do(t.Name+" is killed.", func(ctx context.Context) error { return on.Kill(ctx, target, wait) })
			})
		}
	}
	c.s.Open(&widget.Question{
		Title: "Kill " + t.Name + " on " + c.s.Snapshot.Address + "?",
		Body:  "Its spouts stop at once. Storm then waits one message timeout, so that the tuples under way can finish, before it removes the workers.",
		Options: []widget.Option{
			{Key: "y", Label: "kill now", Run: kill(new(time.Duration))},
			{Key: "w", Label: "kill after that wait", Run: kill(nil)},
			{Key: "n", Label: "keep it"},
		},
	})
}

func (c *Control) askConf(t *cluster.Topology) {
	on := c.s.Cluster
	var keys []widget.Choice
	for _, k := range c.s.Engine.ConfKeys(t.Rules) {
		keys = append(keys, widget.Choice{Value: k.Name, Help: k.Help})
	}
	c.s.Open(&widget.Form{
		Title: "Update the conf of " + t.Name, Verb: "update",
		Fields: func(v widget.Values) []widget.Field {
			now := account.Value(v["key"], t.Conf.Get(v["key"]))
			return []widget.Field{{Key: "key", Choices: keys}, {Key: "value", Placeholder: "now " + now, Secret: now == strconv.Quote(topology.Masked)}}
		},
		Check: func(v widget.Values) []widget.Note {
			if strings.TrimSpace(v["key"]) == "" || strings.TrimSpace(v["value"]) == "" {
				return []widget.Note{{Severity: topology.Note, Text: "Give a key and its new value.", Blocks: true}}
			}
			return nil
		},
		Accept: func(v widget.Values) {
			conf := topology.Map{{Key: strings.TrimSpace(v["key"]), Value: app.ParseOption(v["value"])}}
			c.Confirm(t, "update", "", func(target cluster.Target) {
				c.do("The conf of "+t.Name+" is updated.", func(ctx context.Context) error { return on.UpdateConf(ctx, target, conf) })
			})
		},
	})
}

func (c *Control) showConf(t *cluster.Topology) {
	picker := &widget.Picker{Title: "Conf of " + t.Name, Placeholder: "type to search"}
	for _, e := range (topology.Layers{{Conf: t.Conf}}).Effective() {
		value := account.Value(e.Key, e.Value)
		picker.Items = append(picker.Items, widget.Item{Label: e.Key, Detail: value, Help: value})
	}
	c.s.Open(picker)
}

func (c *Control) showDiff(t *cluster.Topology) {
	diff := c.s.Engine.Diff(c.s.Doc, t)
	if len(diff) == 0 {
		c.s.Say("The draft is the same as the running " + t.Name + ".")
		return
	}
	c.s.Open(&widget.Text{
		Title: "From the running " + t.Name + " to the draft", Width: 110,
		Lines: func(theme *themes.Theme, width int) []string {
			var lines []string
			for _, line := range diff {
				sign, text, _ := strings.Cut(line, " ")
				lines = append(lines, views.Hang(account.Sign(theme, cluster.WriteOp(sign)), views.Clean(text), width)...)
			}
			return lines
		},
	})
}

func (c *Control) pull(t *cluster.Topology) { c.s.OpenDraft(c.s.Engine.Pull(t), nil) }
