package control

import (
	"context"
	"strconv"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/themes"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views/account"
	"stormtui/views/live"
)

// The keys of the form's fields; a component's is its id after componentField.
const (
	workersField   = "workers"
	ackersField    = "ackers"
	waitField      = "wait"
	componentField = "×"
)

func askRebalance(s ui.State, t *cluster.Topology) tea.Cmd {
	fields := []widget.Field{{Key: workersField, Value: t.Conf.Get("topology.workers").String(), Help: "How many workers to spread the tasks over."}}
	if _, err := strconv.Atoi(fields[0].Value); err != nil {
		fields[0].Value = strconv.Itoa(len(t.Plan.Workers))
	}
	ackers := widget.Field{Key: ackersField, Value: "0", Help: "How many acker executors track the tuple trees."}
	for _, part := range account.ByComponent(t.Plan) {
		if size := strconv.Itoa(len(part.Executors)); part.ID == "__acker" {
			ackers.Value = size
		} else if !live.IsSystem(part.ID) {
			fields = append(fields, widget.Field{Key: componentField + part.ID, Label: part.ID, Value: size, Help: "The parallelism of " + part.ID + "."})
		}
	}
	fields = append(fields, ackers, widget.Field{Key: waitField, Label: "wait, seconds", Value: "0", Help: "How long the spouts pause first, so that tuples under way can finish."})
	return ui.Open(&widget.Form{
		Title: "Rebalance " + t.Name, Verb: "preview",
		Fields: func(widget.Values) []widget.Field { return fields },
		Check: func(v widget.Values) []widget.Note {
			_, notes := readRebalance(fields, v)
			return notes
		},
		Accept: func(v widget.Values) tea.Cmd {
			r, _ := readRebalance(fields, v)
			return previewRebalance(s, t, r)
		},
	})
}

// readRebalance asks only for what the form changed.
func readRebalance(fields []widget.Field, v widget.Values) (cluster.Rebalance, []widget.Note) {
	r := cluster.Rebalance{Parallelism: map[string]int{}}
	var notes []widget.Note
	for _, f := range fields {
		least := 1
		if f.Key == ackersField || f.Key == waitField {
			least = 0
		}
		n, err := strconv.ParseInt(strings.TrimSpace(v[f.Key]), 10, 32)
		switch size := int(n); {
		case err != nil || size < least:
			notes = append(notes, widget.Note{Key: f.Key, Severity: topology.Error, Blocks: true, Text: "Give a whole number, " + strconv.Itoa(least) + " or more."})
		case f.Key == waitField:
			r.Wait = new(time.Duration(n) * time.Second)
		case strconv.Itoa(size) == f.Value:
		case f.Key == workersField:
			r.Workers = &size
		case f.Key == ackersField:
			r.Ackers = &size
		default:
			r.Parallelism[f.Label] = size
		}
	}
	return r, notes
}

func previewRebalance(s ui.State, t *cluster.Topology, r cluster.Rebalance) tea.Cmd {
	on := s.Cluster
	apply := func() tea.Cmd {
		return Confirm(s, t, "rebalance", "", func(target cluster.Target) tea.Cmd {
			return do(s, t.Name+" is rebalancing.", func(ctx context.Context) error { return on.Rebalance(ctx, target, r) })
		})
	}
	return ui.Go(func(ctx context.Context) tea.Cmd {
		preview, err := on.PreviewRebalance(ctx, cluster.Target{Name: t.Name, Force: true}, r)
		if err != nil {
			return ui.Fail(err)
		}
		return ui.Open(&widget.Text{
			Title: "Rebalance " + t.Name + "?", Width: 110,
			Lines:   func(theme *themes.Theme, width int) []string { return account.Preview(theme, preview, width) },
			Options: []widget.Option{{Key: "y", Label: "rebalance", Run: apply}},
		})
	})
}
