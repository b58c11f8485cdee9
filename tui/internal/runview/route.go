package runview

import (
	"context"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/themes"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views/live"
)

// askKey answers "which task gets this key?".
func askKey(s ui.State, e edge) tea.Cmd {
	lab, _ := s.Lab()
	name := s.Topology().Name
	var fields []widget.Field
	for _, field := range e.Fields {
		fields = append(fields, widget.Field{Key: field, Help: `42 is a number and "42" is text; they hash differently.`})
	}
	return ui.Open(&widget.Form{
		Title: "Which task of " + e.to + " gets this key?", Verb: "ask",
		Fields: func(widget.Values) []widget.Field { return fields },
		Accept: func(v widget.Values) tea.Cmd {
			var key []topology.Value
			for _, field := range e.Fields {
				value, err := app.ParseValue(v[field])
				if err != nil || strings.TrimSpace(v[field]) == "" {
					value = topology.String(v[field])
				}
				key = append(key, value)
			}
			return ui.Go(func(ctx context.Context) tea.Cmd {
				route, err := lab.Route(ctx, name, e.key(), key)
				return showRoute(s, e, key, route, err)
			})
		},
	})
}

func showRoute(s ui.State, e edge, key []topology.Value, route cluster.KeyRoute, err error) tea.Cmd {
	if err != nil {
		return ui.Fail(err)
	}
	tasks := make([]string, len(route.Tasks))
	for i, task := range route.Tasks {
		tasks[i] = live.TaskName(e.to, task)
	}
	return ui.Open(&widget.Text{
		Title: "Which task?", Options: []widget.Option{{Key: "w", Label: "another key", Run: func() tea.Cmd { return askKey(s, e) }}},
		Body: live.Tuple(&themes.Theme{}, e.Fields, key) + " goes to " + strings.Join(tasks, " or ") + ".\n\n" + route.Working,
	})
}
