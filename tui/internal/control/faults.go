package control

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/lang"
	"stormtui/tui/internal/ui"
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
func FaultActions(s ui.State, aim Aim) []ui.Action {
	lab, why := s.Lab()
	needsTopology := why
	if why == "" {
		needsTopology = s.NoTopology()
	}
	faults := []ui.Action{
		{Label: "kill a worker", Help: "Crash one worker. Its supervisor restarts it, and its pending tuples replay.", Disabled: needsTopology, Run: func() tea.Cmd { return killWorker(s, lab, aim) }},
		{Label: "kill a supervisor", Help: "Lose a machine. The monitor moves its tasks once their heartbeats are missed.", Disabled: why, Run: func() tea.Cmd { return killSupervisor(s, lab, aim) }},
		{Label: "add or resize a supervisor", Help: "Give the cluster another machine, or change the slots of one.", Disabled: why, Run: func() tea.Cmd { return setSupervisor(s, lab) }},
		{Label: "slow or fail a bolt", Help: "Add time to each of a bolt's tuples, make some of them fail, or remove that fault.", Disabled: needsTopology, Run: func() tea.Cmd { return disturb(s, lab, aim) }},
		{Label: "reset the cluster", Help: "Remove every topology and bring back the first supervisors.", Disabled: why, Run: func() tea.Cmd { return reset(s, lab) }},
	}
	menu := func() tea.Cmd {
		picker := &widget.Picker{Title: "Faults"}
		for _, f := range faults {
			picker.Items = append(picker.Items, widget.Item{Label: lang.Text(f.Label), Help: lang.Text(f.Help), Disabled: f.Disabled, Pick: f.Run})
		}
		return ui.Open(picker)
	}
	return append([]ui.Action{
		{Keys: []string{"!"}, Label: "faults", Help: "Break something on purpose, and watch the timeline.", Footer: ui.Often, Disabled: why, Run: menu},
	}, faults...)
}

func killWorker(s ui.State, lab cluster.Lab, aim Aim) tea.Cmd {
	picker := &widget.Picker{Title: "Kill which worker?"}
	for _, t := range s.Snapshot.Topologies {
		for _, w := range t.Plan.Workers {
			if w.Slot == aim.Slot {
				picker.Start = len(picker.Items)
			}
			picker.Items = append(picker.Items, widget.Item{
				Label: w.String(), Detail: t.Name + ": " + account.Holds(w.Executors),
				Pick: func() tea.Cmd {
					return do(s, "Killed the worker on "+w.String()+".", func(ctx context.Context) error { return lab.KillWorker(ctx, w.Slot) })
				},
			})
		}
	}
	return ui.Open(picker)
}

func killSupervisor(s ui.State, lab cluster.Lab, aim Aim) tea.Cmd {
	picker := &widget.Picker{Title: "Kill which supervisor?"}
	for i, sup := range s.Snapshot.Supervisors {
		if sup.Host == aim.Slot.Host {
			picker.Start = i
		}
		picker.Items = append(picker.Items, widget.Item{
			Label: sup.Host, Detail: "runs " + views.Plural(len(sup.Ports)-len(sup.Free), "worker"),
			Pick: func() tea.Cmd {
				return do(s, "Killed "+sup.Host+".", func(ctx context.Context) error { return lab.KillSupervisor(ctx, sup.Host) })
			},
		})
	}
	return ui.Open(picker)
}

func setSupervisor(s ui.State, lab cluster.Lab) tea.Cmd {
	var hosts []widget.Choice
	taken := map[string]bool{}
	for _, sup := range s.Snapshot.Supervisors {
		hosts = append(hosts, widget.Choice{Value: sup.Host, Help: views.Plural(len(sup.Ports), "slot")})
		taken[sup.Host] = true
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
	return ui.Open(&widget.Form{
		Title: "Add or resize a supervisor", Verb: "apply",
		Fields: func(widget.Values) []widget.Field {
			return []widget.Field{
				{Key: "host", Value: "node" + strconv.Itoa(next), Choices: hosts, Help: "A new name adds a supervisor."},
				{Key: "slots", Value: "4", Help: "How many workers it can run."},
			}
		},
		Check: blocking(slots),
		Accept: func(v widget.Values) tea.Cmd {
			host := strings.TrimSpace(v["host"])
			n, _ := slots(v)
			return do(s, host+" has "+views.Plural(n, "slot")+".", func(ctx context.Context) error { return lab.SetSupervisor(ctx, host, n) })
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

func disturb(s ui.State, lab cluster.Lab, aim Aim) tea.Cmd {
	t := s.Topology()
	var bolts []string
	first := ""
	for _, b := range t.Graph.Bolts {
		if live.IsSystem(b.ID) {
			continue
		}
		bolts = append(bolts, b.ID)
		if first == "" || b.ID == aim.Component {
			first = b.ID
		}
	}
	if bolts == nil {
		return ui.Warn(t.Name + " has no bolt.")
	}
	return ui.Open(&widget.Form{
		Title: "Slow or fail a bolt of " + t.Name, Verb: "apply", Focus: "slow",
		Fields: func(widget.Values) []widget.Field {
			return []widget.Field{
				{Key: "bolt", Value: first, Choices: widget.Choices(bolts...), Closed: true},
				{Key: "slow", Label: "slow by", Placeholder: "as in 20ms", Help: "Time added to every tuple. Leave both empty to remove the fault."},
				{Key: "fail", Placeholder: "as in 20%", Help: "The share of deliveries that it fails. Leave both empty to remove the fault."},
			}
		},
		Check: blocking(readFault),
		Accept: func(v widget.Values) tea.Cmd {
			fault, _ := readFault(v)
			done := v["bolt"] + " now has that fault."
			if fault == (cluster.Fault{}) {
				done = v["bolt"] + " works normally again."
			}
			return do(s, done, func(ctx context.Context) error { return lab.Disturb(ctx, t.Name, v["bolt"], fault) })
		},
	})
}

func readFault(v widget.Values) (f cluster.Fault, err error) {
	if slow := strings.ReplaceAll(v["slow"], " ", ""); slow != "" {
		f.Slow, err = time.ParseDuration(slow)
		if err != nil || f.Slow < 0 {
			return f, fmt.Errorf("%q is not a duration, such as 20ms or 1s", slow)
		}
	}
	if fail := strings.ReplaceAll(v["fail"], " ", ""); fail != "" {
		number, percent := strings.CutSuffix(fail, "%")
		f.Fail, err = strconv.ParseFloat(number, 64)
		if percent {
			f.Fail /= 100
		}
		if inRange := f.Fail >= 0 && f.Fail <= 1; err != nil || !inRange {
			return f, fmt.Errorf("%q is not a share, such as 20%% or 0.2", fail)
		}
	}
	return f, nil
}

func reset(s ui.State, lab cluster.Lab) tea.Cmd {
	body := "This removes every topology, whoever owns it, and brings back the first supervisors. The draft is kept."
	return ui.Open(widget.Confirm("Reset "+s.Snapshot.Address+"?", body, "reset", do(s, "The cluster is reset.", lab.Reset)))
}
