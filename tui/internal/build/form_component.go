package build

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/document"
	"stormtui/engine/topology"
	"stormtui/tui/internal/widget"
)

// addComponent opens the form of a new component. A bolt reads the selection,
// or failing that the last component that emits anything.
func (b *Screen) addComponent(role topology.Role, kind catalog.Kind) tea.Cmd {
	c := topology.Component{ID: b.model.freeID(kind.Name), Kind: kind.Name, Parallelism: 1}
	if source := b.likelySource(); role == topology.Bolt && source != nil {
		c.Inputs = []topology.Input{{From: source.ID, Stream: b.model.firstStream(source.ID)}}
	}
	f := b.componentForm(role, &c, document.Section(role).Index(b.model.count(role)), true)
	f.title, f.label = "New "+roleName(role), "add a "+kind.Name+" "+roleName(role)
	b.SetFocus(b.panes.graph)
	return b.open(f)
}

func (b *Screen) likelySource() *node {
	if n := b.node(); n == nil || n.emits() {
		return n
	}
	for i := range slices.Backward(b.model.nodes) {
		if b.model.nodes[i].emits() {
			return &b.model.nodes[i]
		}
	}
	return b.node()
}

// firstField returns where within a component its form should start: at its first error, or
// else at its first expression, which is what one most often comes to change.
func (b *Screen) firstField(n *node) document.Path {
	for _, p := range b.s.Report.Problems {
		if p.Severity == topology.Error && p.Path.Within(n.path) {
			return p.Path[len(n.path):]
		}
	}
	for _, setting := range b.kind(n.Kind, n.role).Settings {
		if _, set := n.With.Lookup(setting.Name); set && (setting.Type == component.Expr || setting.Type == component.Map && setting.Required) {
			return document.Path{"with", setting.Name}
		}
	}
	return nil
}

func (b *Screen) editComponent(n *node, focus document.Path) tea.Cmd {
	f := b.componentForm(n.role, n.Component, n.path, false)
	f.title, f.label, f.focus, f.edits = "Edit "+n.ID, "edit "+n.ID, focus, b.withFollowers(n, f)
	return b.open(f)
}

func (b *Screen) rename() tea.Cmd {
	n, m := b.node(), b.model
	f := &form{title: "Rename " + n.ID, label: "rename " + n.ID, path: n.path, old: componentValue(n.Component), selects: true}
	f.bind = func(bd *binder) { bindID(bd, &m, n.ID) }
	f.edits = b.withFollowers(n, f)
	return b.open(f)
}

// withFollowers makes a component's subscribers follow a change of its id.
func (b *Screen) withFollowers(n *node, f *form) func(topology.Value) []document.Edit {
	var followers []document.Path
	for _, l := range b.model.links {
		if l.From == n.ID && b.onlyHolder(n) {
			followers = append(followers, l.path.Key("from"))
		}
	}
	return func(now topology.Value) []document.Edit {
		edits := difference(f.path, f.old, now)
		if id := lookup(now, document.Path{"id"}); id.String() != n.ID && !id.IsNull() {
			for _, path := range followers {
				if !path.Within(n.path) || lookup(now, path[len(n.path):]).String() == n.ID {
					edits = append(edits, document.Set(path, id))
				}
			}
		}
		return edits
	}
}

// bindID refuses an id that is taken, which would mix two components' subscribers.
func bindID(bd *binder, m *model, own string) {
	c := codec{format: formatText, parse: func(text string) (topology.Value, error) {
		if _, taken := m.byID[strings.TrimSpace(text)]; taken && strings.TrimSpace(text) != own {
			return topology.Value{}, errors.New("another component is called " + text)
		}
		return requiredText.parse(text)
	}}
	bd.field(document.Path{"id"}, c, widget.Field{Help: "Its name in the topology. Subscribers follow when it changes."})
}

func (b *Screen) componentForm(role topology.Role, c *topology.Component, path document.Path, isNew bool) *form {
	m := b.model // as it is now: previews replace the screen's
	f := &form{path: path, isNew: isNew, old: componentValue(c), selects: true}
	f.bind = func(bd *binder) {
		bindID(bd, &m, c.ID)
		kind := b.bindKind(bd, role, c.Kind, c.With)
		bd.field(document.Path{"parallelism"}, wholeNumber, widget.Field{Placeholder: "1", Help: "How many executors run it: its parallelism hint."})
		var fields []string
		for i := range c.Inputs {
			for _, name := range b.bindInput(bd, &m, document.Path{"inputs", strconv.Itoa(i)}) {
				if !slices.Contains(fields, name) {
					fields = append(fields, name)
				}
			}
		}
		bindOutputs(bd, c, kind, fields)
		bindSettings(bd, kind, c.Kind, c.With, fields)
		if kind.CanBeStateful && role == topology.Bolt || c.Stateful {
			bd.field(document.Path{"stateful"}, flag, flagField("Checkpoint its state, so that it outlives its worker."))
		}
		b.bindIgnore(bd, "Warning codes to silence on this component.")
	}
	return f
}

func flagField(help string) widget.Field {
	return widget.Field{Closed: true, Choices: widget.Choices("false", "true"), Help: help}
}

// bindKind drops the settings that a newly chosen kind does not have.
func (b *Screen) bindKind(bd *binder, role topology.Role, was string, with topology.Map) catalog.Kind {
	field := widget.Field{Closed: true}
	for _, k := range b.offeredKinds(role) {
		field.Choices = append(field.Choices, widget.Choice{Value: k.Name, Help: k.Help})
	}
	name := bd.field(document.Path{"kind"}, requiredText, field)
	kind := b.kind(name, role)
	for _, e := range with {
		if name != was && !hasSetting(kind, e.Key) {
			bd.drop(document.Path{"with", e.Key})
		}
	}
	kind.Name = name
	return kind
}

func hasSetting(kind catalog.Kind, name string) bool {
	return slices.ContainsFunc(kind.Settings, func(s component.Setting) bool { return s.Name == name })
}

func bindSettings(bd *binder, kind catalog.Kind, was string, with topology.Map, inputFields []string) {
	for _, setting := range kind.Settings {
		if setting.Type == component.Map {
			bindEntries(bd, setting, inputFields)
			continue
		}
		c, field := settingField(setting, inputFields)
		if setting.Offer != nil {
			c, field = bd.withOffer(setting, field)
		}
		if text := bd.field(document.Path{"with", setting.Name}, c, field); setting.Type == component.Path {
			bd.offerPaths(text)
		}
	}
	for _, e := range with {
		if kind.Name == was && !hasSetting(kind, e.Key) {
			bd.field(document.Path{"with", e.Key}, yamlValue, widget.Field{Help: "Not a setting of this kind. Empty it to remove it."})
		}
	}
}

func bindOutputs(bd *binder, c *topology.Component, kind catalog.Kind, inputFields []string) {
	field := widget.Field{
		Label: "emits", Choices: widget.Choices(inputFields...), Many: true, Placeholder: "such as word, count",
		Help: "The fields of the stream, with commas between them.",
	}
	if len(c.Outputs) == 0 && kind.Declared {
		bd.field(document.Path{"outputs", topology.DefaultStream}, names, field)
	}
	for _, s := range c.Outputs {
		at := document.Path{"outputs", s.ID}
		if s.Direct {
			at = at.Key("fields")
		}
		field.Label = "emits"
		if s.ID != topology.DefaultStream {
			field.Label += " on " + s.ID
		}
		bd.field(at, fieldNames, field)
	}
}

// bindIgnore offers the warnings that the part has, and those that it silences.
func (b *Screen) bindIgnore(bd *binder, help string) {
	codes := widget.SplitList(formatNames(lookup(bd.old, document.Path{"ignore"})))
	for _, p := range b.s.Report.Problems {
		if ignorable(&p) && p.Path.Within(bd.path) && !slices.Contains(codes, p.Code) {
			codes = append(codes, p.Code)
		}
	}
	bd.field(document.Path{"ignore"}, names, widget.Field{Choices: widget.Choices(codes...), Many: true, Help: help})
}
