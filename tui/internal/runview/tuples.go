package runview

import (
	"context"
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/themes"
	"stormtui/tui/internal/pane"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
	"stormtui/views/account"
	"stormtui/views/graph"
	"stormtui/views/live"
)

// prober keeps the runtime looking into just what is in view.
type prober struct {
	tracing bool
	// sent is the probe in force on that topology of that cluster.
	sent     cluster.Probe
	lab      cluster.Lab
	name, id string
	busy     bool
}

type probedMsg struct{}

func (m *Screen) probe() tea.Cmd {
	p := &m.prober
	if p.busy {
		return nil
	}
	lab, _ := m.s.Lab()
	top := m.s.Topology()
	var want cluster.Probe
	if p.sent == (cluster.Probe{}) && top != nil {
		p.lab, p.name, p.id = lab, top.Name, top.ID
	}
	if lab != nil && top != nil && lab == p.lab && top.ID == p.id {
		want.Trace = p.tracing
		if m.s.Screen == ui.RunScreen {

			if e, ok := m.selectedEdge(); ok && (m.tuples.Shown() || m.tuples.Focused()) {
				want.Edge = e.key()
			}
		}
	}
	if want == p.sent {
		return m.letGo(top)
	}
	p.sent, p.busy = want, true
	on, name := p.lab, p.name
	return ui.Go(func(ctx context.Context) tea.Cmd {
		_ = on.Probe(ctx, name, want) // the topology may have gone, and then there is nothing to see
		return ui.Send(probedMsg{})
	})
}

// selectedEdge returns one of the selected component's inputs, or of its outputs.
func (m *Screen) selectedEdge() (edge, bool) {
	if m.top == nil {
		return edge{}, false
	}
	node := m.node()
	var in, out []edge
	for _, e := range m.flow.edges {
		if e.at == node {
			in = append(in, e)
		} else if e.from == node {
			out = append(out, e)
		}
	}
	if all := append(in, out...); len(all) > 0 {
		return all[m.edge%len(all)], true
	}
	return edge{}, false
}

func (m *Screen) nextEdge() {
	if m.tuples.Focused() {
		m.edge++
	}
	m.frozen = nil
	m.SetFocus(m.tuples)
}

func (m *Screen) toggleFreeze() {
	if m.SetFocus(m.tuples); m.frozen != nil || m.top == nil {
		m.frozen = nil
		return
	}
	m.frozen = m.top.Metrics
}

// sampled returns the metrics that hold samples of e, or none.
func (m *Screen) sampled(e edge) *cluster.Metrics {
	for _, metrics := range []*cluster.Metrics{m.frozen, m.top.Metrics} {
		if metrics != nil && metrics.Probe.Edge == e.key() {
			return metrics
		}
	}
	return &cluster.Metrics{}
}

func (m *Screen) fieldsOf(e edge) []string {
	stream, _ := m.parts[e.from].component.Output(e.Stream)
	return stream.Fields
}

func (m *Screen) drawTuples() string {
	t, width := m.s.Theme, m.tuples.At.Inner().W
	content := pane.Content{
		Empty: m.silence("No tuple has come this way since you looked."), Quiet: true,
		Columns: []views.Column{{Optional: true}, {Right: true}, {Flex: true, Width: 40}},
	}
	e, ok := m.selectedEdge()
	if _, why := m.s.Lab(); why != "" || !ok {
		if content.Empty = "This component has no edge to sample."; why != "" {
			content.Empty = "Tuples can be sampled " + why + "."
		}
		m.tuples.List.SetItems(0, nil)
		return m.tuples.Table(content)
	}
	metrics, fields := m.sampled(e), m.fieldsOf(e)
	content.Note = views.Clean(e.From+" → "+e.to) + " " + graph.Label(e.Input)
	if metrics == m.frozen {
		content.Note = t.Warning.Render("frozen ") + content.Note
	}
	content.Above = hotKeys(t, metrics.HotKeys, width, m.tuples.At.Inner().H/2)
	m.tuples.Follow(len(metrics.Samples), func(i int) string { return fmt.Sprint(metrics.Samples[i].Values) })
	content.Cells = func(i int) []string {
		s := metrics.Samples[i]
		return []string{t.Faint.Render(live.Stamp(m.s.Snapshot, s.At)), t.Muted.Render(fmt.Sprintf("%d → %d", s.FromTask, s.ToTask)), live.Tuple(t, fields, s.Values)}
	}
	return m.tuples.Table(content)
}

// hotKeys draws a bar for each of the commonest keys, or with few rows one line for all.
func hotKeys(t *themes.Theme, keys []cluster.HotKey, width, rows int) []string {
	if len(keys) == 0 {
		return nil
	}
	share := func(k cluster.HotKey) string { return views.Compact(100*k.Share) + "%" }
	if rows < 5 {
		line := t.Label.Render("hot keys")
		for _, k := range keys {
			line += "  " + live.Tuple(t, nil, k.Key) + t.Muted.Render(fmt.Sprintf(" %s→%d", share(k), k.Task))
		}
		return []string{line}
	}
	table := views.Table{
		Columns: []views.Column{{Title: "hot key"}, {}, {Title: "share", Right: true, Width: 6}, {Title: "tuples", Right: true}, {Title: "to task", Right: true}},
		Rows:    min(len(keys), rows-2), Cursor: -1,
		Cells: func(i int) []string {
			k := keys[i]
			return []string{views.Truncate(live.Tuple(t, nil, k.Key), 32), views.Bar(t, t.Label, k.Share/keys[0].Share, 16), share(k), views.Count(k.Count), fmt.Sprint(k.Task)}
		},
	}
	return append(table.Draw(t, width, table.Rows+1), "")
}

func (m *Screen) openSample() tea.Cmd {
	e, ok := m.selectedEdge()
	i, selected := m.tuples.List.Selected()
	if !ok || !selected || i >= len(m.sampled(e).Samples) {
		return nil
	}
	sample, fields := m.sampled(e).Samples[i], m.fieldsOf(e)
	facts := make([]cluster.Fact, len(sample.Values))
	for n, v := range sample.Values {
		if facts[n].Text = string(v.AppendJSON(nil)); n < len(fields) {
			facts[n].Label = fields[n]
		}
	}
	return ui.Open(&widget.Text{
		Title: live.TaskName(e.From, sample.FromTask) + " → " + live.TaskName(e.to, sample.ToTask),
		Lines: func(t *themes.Theme, width int) []string { return account.Facts(t, facts, width) },
	})
}

// askKey answers "which task gets this key?".
func (m *Screen) askKey(e edge) tea.Cmd {
	lab, _ := m.s.Lab()
	name := m.top.Name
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
				return m.showRoute(e, key, route, err)
			})
		},
	})
}

func (m *Screen) showRoute(e edge, key []topology.Value, route cluster.KeyRoute, err error) tea.Cmd {
	if err != nil {
		return ui.Fail(err)
	}
	tasks := make([]string, len(route.Tasks))
	for i, task := range route.Tasks {
		tasks[i] = live.TaskName(e.to, task)
	}
	return ui.Open(&widget.Text{
		Title: "Which task?", Options: []widget.Option{{Key: "w", Label: "another key", Run: func() tea.Cmd { return m.askKey(e) }}},
		Body: live.Tuple(&themes.Theme{}, e.Fields, key) + " goes to " + strings.Join(tasks, " or ") + ".\n\n" + route.Working,
	})
}
