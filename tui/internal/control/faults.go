package control

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/tui/internal/shell"
	"stormtui/tui/internal/widget"
	"stormtui/views"
	"stormtui/views/account"
	"stormtui/views/live"
)

// Aim is what the cursor is on, which the fault dialogs offer first.
type Aim struct {
	Slot      cluster.Slot
	Component string
}

// FaultActions disturb a cluster that this process hosts. One key offers them all.
func (c *Control) FaultActions(aim Aim) []shell.Action {
	lab, why := c.Lab()
	needsTopology := why
	if why == "" {
		needsTopology = c.NoTopology()
	}
	faults := []shell.Action{
		{Label: "kill a worker", Help: "Crash one worker. Its supervisor restarts it, and its pending tuples replay.", Disabled: needsTopology, Run: func() { c.killWorker(lab, aim) }},
		{Label: "kill a supervisor", Help: "Lose a machine. The monitor moves its tasks once their heartbeats are missed.", Disabled: why, Run: func() { c.killSupervisor(lab, aim) }},
		{Label: "add or resize a supervisor", Help: "Give the cluster another machine, or change the slots of one.", Disabled: why, Run: func() { c.setSupervisor(lab) }},
		{Label: "slow or fail a bolt", Help: "Add time to each of a bolt's tuples, make some of them fail, or heal it.", Disabled: needsTopology, Run: func() { c.disturb(lab, aim) }},
		{Label: "reset the cluster", Help: "Remove every topology and bring back the first supervisors.", Disabled: why, Run: func() { c.reset(lab) }},
	}
	menu := func() {
		picker := &widget.Picker{Title: "Faults"}
		for _, f := range faults {
			picker.Items = append(picker.Items, widget.Item{Label: f.Label, Help: f.Help, Disabled: f.Disabled, Pick: f.Run})
		}
		c.s.Open(picker)
	}
	return append([]shell.Action{
		{Keys: []string{"!"}, Label: "faults", Help: "Break something on purpose, and watch the timeline.", Footer: shell.Often, Disabled: why, Run: menu},
	}, faults...)
}

func (c *Control) killWorker(lab cluster.Lab, aim Aim) {
	picker := &widget.Picker{Title: "Kill which worker?"}
	for _, t := range c.s.Snapshot.Topologies {
		for _, w := range t.Plan.Workers {
			if w.Slot == aim.Slot {
				picker.Start = len(picker.Items)
			}
			picker.Items = append(picker.Items, widget.Item{
				Label: w.String(), Detail: t.Name + ": " + account.Holds(w.Executors),
				Pick: func() {
					c.do("Killed the worker on "+w.String()+".", func(ctx context.Context) error { return lab.KillWorker(ctx, w.Slot) })
				},
			})
		}
	}
	c.s.Open(picker)
}

func (c *Control) killSupervisor(lab cluster.Lab, aim Aim) {
	picker := &widget.Picker{Title: "Kill which supervisor?"}
	for i, sup := range c.s.Snapshot.Supervisors {
		if sup.Host == aim.Slot.Host {
			picker.Start = i
		}
		picker.Items = append(picker.Items, widget.Item{
			Label: sup.Host, Detail: "runs " + views.Plural(len(sup.Ports)-len(sup.Free), "worker"),
			Pick: func() {
				c.do("Killed "+sup.Host+".", func(ctx context.Context) error { return lab.KillSupervisor(ctx, sup.Host) })
			},
		})
	}
	c.s.Open(picker)
}

func (c *Control) setSupervisor(lab cluster.Lab) {
	var hosts []widget.Choice
	taken := map[string]bool{}
	for _, sup := range c.s.Snapshot.Supervisors {
		hosts, taken[sup.Host] = append(hosts, widget.Choice{Value: sup.Host, Help: views.Plural(len(sup.Ports), "slot")}), true
	}
	next := 1
	for taken["node"+strconv.Itoa(next)] {
		next++
	}
	slots := func(v widget.Values) (int, error) {
		n, err := strconv.ParseUint(strings.TrimSpace(v["slots"]), 10, 16)
		if err != nil || strings.TrimSpace(v["host"]) == "" {
			return 0, errors.New("give a host, and its slots as a whole number")
		}
		return int(n), nil
	}
	c.s.Open(&widget.Form{
		Title: "Add or resize a supervisor", Verb: "apply",
		Fields: func(widget.Values) []widget.Field {
			return []widget.Field{
				{Key: "host", Value: "node" + strconv.Itoa(next), Choices: hosts, Help: "A new name adds a supervisor."},
				{Key: "slots", Value: "4", Help: "How many workers it can run."},
			}
		},
		Check: blocking(slots),
		Accept: func(v widget.Values) {
			host := strings.TrimSpace(v["host"])
			n, _ := slots(v)
			c.do(host+" has "+views.Plural(n, "slot")+".", func(ctx context.Context) error { return lab.SetSupervisor(ctx, host, n) })
		},
	})
}

// blocking checks a form by reading it.
func blocking[T any](read func(widget.Values) (T, error)) func(widget.Values) []widget.Note {
	return func(v widget.Values) []widget.Note {
		if _, err := read(v); err != nil {
			return []widget.Note{{Severity: topology.Error, Text: err.Error(), Blocks: true}}
		}
		return nil
	}
}

func (c *Control) disturb(lab cluster.Lab, aim Aim) {
	t := c.Topology()
	var bolts []string
	first := ""
	for _, b := range t.Graph.Bolts {
		if live.IsSystem(b.ID) {
			continue
		}
		if bolts = append(bolts, b.ID); first == "" || b.ID == aim.Component {
			first = b.ID
		}
	}
	if bolts == nil {
		c.s.Warn(t.Name + " has no bolt.")
		return
	}
	c.s.Open(&widget.Form{
		Title: "Slow or fail a bolt of " + t.Name, Verb: "apply", Focus: "slow",
		Fields: func(widget.Values) []widget.Field {
			return []widget.Field{
				{Key: "bolt", Value: first, Choices: widget.Choices(bolts...), Closed: true},
				{Key: "slow", Label: "slow by", Placeholder: "as in 20ms", Help: "Time added to every tuple. Leave both empty to heal the bolt."},
				{Key: "fail", Placeholder: "as in 20%", Help: "The share of deliveries that it fails. Leave both empty to heal the bolt."},
			}
		},
		Check: blocking(readFault),
		Accept: func(v widget.Values) {
			fault, _ := readFault(v)
			done := v["bolt"] + " is disturbed."
			if fault == (cluster.Fault{}) {
				done = v["bolt"] + " is healed."
			}
			c.do(done, func(ctx context.Context) error { return lab.Disturb(ctx, t.Name, v["bolt"], fault) })
		},
	})
}

func readFault(v widget.Values) (f cluster.Fault, err error) {
	if slow := strings.ReplaceAll(v["slow"], " ", ""); slow != "" {
		if f.Slow, err = time.ParseDuration(slow); err != nil || f.Slow < 0 {
			return f, fmt.Errorf("%q is not a duration, such as 20ms or 1s", slow)
		}
	}
	if fail := strings.ReplaceAll(v["fail"], " ", ""); fail != "" {
		number, percent := strings.CutSuffix(fail, "%")
		if f.Fail, err = strconv.ParseFloat(number, 64); percent {
			f.Fail /= 100
		}
		if inRange := f.Fail >= 0 && f.Fail <= 1; err != nil || !inRange {
			return f, fmt.Errorf("%q is not a share, such as 20%% or 0.2", fail)
		}
	}
	return f, nil
}

func (c *Control) reset(lab cluster.Lab) {
	body := "This removes every topology, whoever owns it, and brings back the first supervisors. The draft is kept."
	c.s.Open(widget.Confirm("Reset "+c.s.Snapshot.Address+"?", body, "reset", func() { c.do("The cluster is reset.", lab.Reset) }))
}
