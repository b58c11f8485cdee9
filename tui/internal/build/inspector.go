package build

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"stormtui/engine/app"
	"stormtui/engine/document"
	"stormtui/engine/topology"
	"stormtui/views"
	"stormtui/views/graph"
)

// confLabel is that of conf keys, whose long names get a column of their own.
const confLabel = "conf"

// row is a line of the inspector.
type row struct {
	// label is plain; value and note may be styled.
	label, value, note string
	// path is where it is written, or would be.
	path document.Path
	// edit answers Enter, and remove, which may be nil, answers Delete.
	edit, remove func() tea.Cmd
}

func (r row) text() string { return r.label + " " + ansi.Strip(r.value+" "+r.note) }

// shown returns a value fit for the screen.
func shown(key string, v topology.Value) string {
	v = topology.Mask(key, v)
	if v.Equal(topology.String(topology.Masked)) {
		return topology.Masked
	}
	return views.Clean(app.FormatValue(v))
}

func (b *Screen) rows() []row {
	if n := b.subject(); n != nil {
		return slices.Concat(b.ownRows(n), b.inputRows(n), b.outputRows(n), b.confRows(n), b.defaultRows(n))
	}
	return slices.Concat(b.topologyRows(), b.fluxRows(), b.hookRows(), b.confRows(nil), b.defaultRows(nil))
}

// row returns the one under the cursor.
func (b *Screen) row() (row, bool) {
	rows := b.rows()
	if i, ok := b.panes.inspector.List.Selected(); ok && i < len(rows) {
		return rows[i], true
	}
	return row{}, false
}

func (b *Screen) drawInspector() string {
	p := b.panes.inspector
	if b.form != nil {
		return b.form.dialog.View(b.s.Theme, p.At.W, p.At.H)
	}
	t, rows, focused := b.s.Theme, b.listRows(), p.Focused()
	inner := p.At.Inner()

	p.List.SetHeight(inner.H)
	labelWidth, confWidth := 0, 0
	for _, r := range rows {
		labelWidth = max(labelWidth, min(views.Width(r.label), inner.W/4))
		if r.label == confLabel {
			confWidth = max(confWidth, views.Width(r.value))
		}
	}
	room := inner.W - views.MarkerWidth - labelWidth - 3
	var lines []string
	for at := p.List.Top; at < min(p.List.Top+inner.H, p.List.Len()); at++ {
		r := rows[p.List.Item(at)]
		if origin := b.origin(r.path); origin != "" {
			r.note = t.Note.Render("from " + views.Clean(origin))
		}
		// Notes line up in a column, unless a value is too long for it.
		column := min(room/3, 24)
		if r.label == confLabel {
			column = max(column, min(confWidth, room-2-max(views.Width(r.note), room/4)))
		}
		valueWidth := max(column, min(views.Width(r.value), room-2-min(views.Width(r.note), room/4)))
		mark := cmp.Or(b.mark(worstWithin(b.s.Report.Problems, r.path)), " ")
		text := t.Muted.Render(views.Fit(views.Clean(r.label), labelWidth)) + " " + mark + " " + views.Fit(r.value, valueWidth) + "  " + t.Faint.Over(r.note)
		lines = append(lines, views.Row(t, text, inner.W, focused && at == p.List.Cursor, true))
	}
	title := "Topology"
	if n := b.subject(); n != nil {
		title = n.name() + " · " + roleName(n.role)
	}
	return p.Rows(title, "", lines)
}

func (b *Screen) origin(path document.Path) string {
	if path == nil || b.s.Doc.Format() != document.Flux {
		return ""
	}
	return b.s.Doc.Origin(path)
}

func (b *Screen) remover(what string, path document.Path) func() tea.Cmd {
	return func() tea.Cmd { return b.remove(what, document.Delete(path)) }
}

func (b *Screen) adder(label, what string, add func() tea.Cmd) row {
	return row{label: label, value: b.s.Theme.Faint.Render("+ " + what), edit: add}
}

func (b *Screen) ownRows(n *node) []row {
	field := func(label, value string, at ...string) row {
		return row{label: label, value: value, path: n.path.Key(at...), edit: func() tea.Cmd { return b.editComponent(n, at) }}
	}
	kind := b.kind(n.Kind, n.role)
	rows := []row{field("kind", views.Clean(n.Kind), "kind"), field("parallelism", strconv.Itoa(n.Parallelism), "parallelism")}
	rows[0].note = views.Clean(kind.Help)
	if worstWithin(b.s.Report.Problems, n.path.Key("id")) != "" {
		rows = slices.Insert(rows, 0, field("id", n.name(), "id"))
	}
	for _, e := range n.With {
		if entries, _ := topology.Mask(e.Key, e.Value).AsMap(); len(entries) > 0 && hasSetting(kind, e.Key) {
			for _, entry := range entries {
				r := field(e.Key, b.s.Theme.Label.Render(views.Clean(entry.Key)+":")+" "+views.Clean(entry.Value.String()), "with", e.Key, entry.Key)
				r.remove = b.remover(entry.Key+" of "+n.ID, r.path)
				rows = append(rows, r)
			}
			continue
		}
		r := field(e.Key, shown(e.Key, e.Value), "with", e.Key)
		r.remove = b.remover(e.Key+" of "+n.ID, r.path)
		rows = append(rows, r)
	}
	for _, setting := range kind.Settings {
		if _, set := n.With.Lookup(setting.Name); setting.Required && !set {
			rows = append(rows, field(setting.Name, b.s.Theme.Faint.Render("required"), "with", setting.Name))
		}
	}
	if n.Stateful {
		rows = append(rows, field("stateful", "true", "stateful"))
	}
	if len(n.Ignore) > 0 {
		r := field("ignore", views.Clean(strings.Join(n.Ignore, ", ")), "ignore")
		r.remove = b.remover("ignore of "+n.ID, r.path)
		rows = append(rows, r)
	}
	return rows
}

func (b *Screen) inputRows(n *node) []row {
	t := b.s.Theme
	var rows []row
	for _, l := range b.model.links[n.firstLink:][:len(n.Inputs)] {
		rows = append(rows, row{
			label: "input", value: views.Clean(l.From) + " " + t.Label.Render(graph.Label(*l.resolved)), path: l.path,
			note: carried(b.model.fields(l.From, l.Stream)),
			edit: func() tea.Cmd { return b.editInput(l) }, remove: func() tea.Cmd { return b.disconnect(l) },
		})
	}
	if n.role == topology.Bolt && len(rows) == 0 {
		rows = append(rows, b.adder("input", "subscribe to a stream", b.connect))
	}
	return rows
}

func carried(fields []string) string {
	if len(fields) == 0 {
		return ""
	}
	return "carries " + views.Clean(strings.Join(fields, ", "))
}

func (b *Screen) outputRows(n *node) []row {
	t := b.s.Theme
	var rows []row
	for _, stream := range n.resolved.Outputs {
		_, written := n.Output(stream.ID)
		inferred := n.resolved.UnknownOutputs && !written
		if inferred && stream.ID == topology.DefaultStream && len(stream.Fields) == 0 {
			continue // the row about unknown outputs says all there is
		}
		r := row{label: "output", value: views.Clean(strings.Join(stream.Fields, ", ")), path: n.path.Key("outputs", stream.ID)}
		r.value = cmp.Or(r.value, t.Faint.Render("no fields"))
		if stream.ID != topology.DefaultStream {
			r.value = t.Label.Render(views.Clean(stream.ID)+":") + " " + r.value
		}
		if stream.Direct {
			r.value += t.Muted.Render(" (direct)")
		}
		r.edit = func() tea.Cmd { return b.editComponent(n, nil) }
		if inferred {
			r.note = "judging by its subscribers"
		} else if written {
			r.edit, r.remove = func() tea.Cmd { return b.editStream(n, stream.ID) }, b.remover("stream "+stream.ID+" of "+n.ID, r.path)
		}
		rows = append(rows, r)
	}
	if n.resolved.UnknownOutputs {
		rows = append(rows, row{label: "output", value: t.Muted.Render("unknown, so fields are not checked"), edit: func() tea.Cmd { return b.editStream(n, "") }})
	} else if b.kind(n.Kind, n.role).Declared {
		rows = append(rows, b.adder("output", "declare a stream", func() tea.Cmd { return b.editStream(n, "") }))
	}
	_, out := b.model.touching(b.selected)
	for _, l := range out {
		rows = append(rows, row{
			label: "feeds", value: b.model.nodes[l.to].name() + " " + t.Label.Render(graph.Label(*l.resolved)), path: l.path,
			edit: func() tea.Cmd { return b.editInput(l) }, remove: func() tea.Cmd { return b.disconnect(l) },
		})
	}
	return rows
}

func (b *Screen) topologyRows() []row {
	topo := b.s.Doc.Topology()
	field := func(label, key, value, otherwise string) row {
		r := row{label: label, value: views.Clean(value), path: document.Path{key}, edit: func() tea.Cmd { return b.editTopology(key) }}
		if value == "" {
			r.value = b.s.Theme.Faint.Render(otherwise)
		} else if key != "name" {
			r.remove = b.remover(label, r.path)
		}
		return r
	}
	return []row{
		field("name", "name", topo.Name, "none"),
		field("rules", "rules", topo.Rules, b.s.Report.Rules),
		field("delivery", "delivery", string(topo.Delivery), string(cmp.Or(b.s.Report.Topology.Delivery, topology.Exact))),
		field("resources", "resources", topo.Resources, "none"),
		field("conf files", "conf_files", strings.Join(topo.ConfFiles, ", "), "none"),
		field("ignore", "ignore", strings.Join(topo.Ignore, ", "), "no warnings"),
	}
}

func (b *Screen) hookRows() []row {
	var rows []row
	for i, hook := range b.s.Doc.Topology().Hooks {
		path := document.Path{"hooks"}.Index(i)
		r := row{label: "hook", value: views.Clean(hook.Kind), path: path, edit: func() tea.Cmd { return b.editHook(i) }, remove: b.remover("hook "+hook.Kind, path)}
		if len(hook.With) > 0 {
			r.value += " " + b.s.Theme.Muted.Render(shown("", topology.Object(hook.With)))
		}
		rows = append(rows, r)
	}
	return append(rows, b.adder("hook", "add a worker hook", func() tea.Cmd { return b.pickKind("Add a worker hook", "") }))
}

// confRows lists the keys that something other than the defaults sets.
func (b *Screen) confRows(n *node) []row {
	scope := b.confScope(n)
	var rows []row
	for _, key := range scope.setKeys() {
		e, _ := scope.layers.Lookup(key)
		r := row{
			label: confLabel, value: views.Clean(key) + " " + b.s.Theme.Accent.Render(shown(key, e.Value)), note: views.Clean(scope.layerName(e.Origin)),
			path: scope.path.Key(key), edit: func() tea.Cmd { return b.editConf(n, key) },
		}
		if _, written := scope.written.Lookup(key); written {
			r.remove = b.remover(key, r.path)
		}
		rows = append(rows, r)
	}
	return append(rows, b.adder(confLabel, "set a key", func() tea.Cmd { return b.pickConf(n) }))
}

// defaultRows lists what is in effect without being written: the kind's other
// settings, and the commonest conf keys.
func (b *Screen) defaultRows(n *node) []row {
	const commonest = 12
	t, scope := b.s.Theme, b.confScope(n)
	var rows []row
	if n != nil {
		for _, s := range b.kind(n.Kind, n.role).Settings {
			if _, set := n.With.Lookup(s.Name); !set && !s.Required {
				rows = append(rows, row{
					label: s.Name, value: t.Faint.Render(cmp.Or(views.Clean(formatYAML(s.Default)), "not set")), note: views.Clean(s.Help),
					edit: func() tea.Cmd { return b.editComponent(n, document.Path{"with", s.Name}) },
				})
			}
		}
	}
	known := b.s.Engine.ConfKeys(b.s.Report.Rules)
	for _, k := range known[:min(len(known), commonest)] {
		if e, ok := scope.layers.Lookup(k.Name); ok && e.Layer == topology.LayerDefaults && !e.Value.IsNull() && (n == nil || k.PerComponent) {
			rows = append(rows, row{
				label: confLabel, value: t.Faint.Render(k.Name + " " + shown(k.Name, e.Value)), note: e.Layer, edit: func() tea.Cmd { return b.editConf(n, k.Name) },
			})
		}
	}
	return rows
}

func (c confScope) layerName(o topology.Origin) string {
	switch {
	case o.Layer == c.own:
		return "here"
	case o.Layer == topology.LayerSubmit:
		return "topology"
	case o.Layer == topology.LayerConfFile && o.File != "":
		return filepath.Base(o.File)
	}
	return o.Layer
}
