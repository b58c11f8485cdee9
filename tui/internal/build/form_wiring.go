package build

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/catalog"
	"stormtui/engine/document"
	"stormtui/engine/topology"
	"stormtui/tui/internal/widget"
)

func (b *Screen) addInput(from, to *node) tea.Cmd {
	in := topology.Input{From: from.ID, Stream: b.model.firstStream(from.ID)}
	f := b.inputForm(in, to.path.Key("inputs").Index(len(to.Inputs)))
	f.title, f.label, f.isNew = "New input of "+to.ID, "connect "+from.ID+" to "+to.ID, true
	return b.open(f)
}

func (b *Screen) editInput(l link) tea.Cmd {
	f := b.inputForm(*l.Input, l.path)
	f.title, f.label = "Input of "+b.model.nodes[l.to].ID, "edit "+b.linkName(l)
	return b.open(f)
}

func (b *Screen) inputForm(in topology.Input, path document.Path) *form {
	m := b.model
	return &form{path: path, old: inputValue(in), focus: document.Path{"grouping"}, bind: func(bd *binder) { b.bindInput(bd, &m, nil) }}
}

// bindInput adds the fields of the input at a path, and returns those of the stream that it reads.
func (b *Screen) bindInput(bd *binder, m *model, at document.Path) []string {
	old := func(key string) string { return formatText(lookup(bd.old, at.Key(key))) }
	sources := widget.Field{Label: "input from", Closed: true, Help: "The component whose tuples it receives."}
	for _, n := range m.nodes {
		if n.resolved.UnknownOutputs || len(n.resolved.Outputs) > 0 || n.ID == old("from") {
			sources.Choices = append(sources.Choices, widget.Choice{Value: n.ID, Help: emits(&n)})
		}
	}
	from := bd.field(at.Key("from"), requiredText, sources)

	stream := old("stream")
	if from != old("from") {
		stream = m.firstStream(from)
	}
	offered := b.offeredStreams(m, from)
	if streams := m.streamField(from, stream, offered); len(streams.Choices) > 1 || stream != topology.DefaultStream || stream != old("stream") || !streams.Closed {
		stream = bd.field(at.Key("stream"), requiredText, streams)
	}
	var fields []string
	if i := slices.IndexFunc(offered, func(s topology.Stream) bool { return s.ID == stream }); i >= 0 {
		fields = offered[i].Fields
	}

	groupings := groupingField()
	direct := slices.ContainsFunc(m.streams(from), func(s topology.Stream) bool { return s.ID == stream && s.Direct })
	if direct && (bd.isNew || from != old("from") || stream != old("stream")) {
		groupings.Value = string(topology.Direct)
	}
	grouping := bd.field(at.Key("grouping"), plainText, groupings)
	b.bindGrouping(bd, at, topology.Grouping(grouping), grouping != old("grouping"), fields)
	return fields
}

func groupingField() widget.Field {
	field := widget.Field{
		Label: "  grouping", Closed: true, Placeholder: "automatic", Choices: []widget.Choice{{}},
		Help: "With none written, a bolt that has a key gets its tuples by that key, and any other by shuffle.",
	}
	for _, g := range catalog.Groupings() {
		field.Choices = append(field.Choices, widget.Choice{Value: string(g.Name), Help: g.Help})
	}
	return field
}

func emits(n *node) string {
	if n.resolved.UnknownOutputs {
		return "a " + roleName(n.role) + " whose outputs are not known"
	}
	var streams []string
	for _, s := range n.resolved.Outputs {
		streams = append(streams, s.ID+" ("+strings.Join(s.Fields, ", ")+")")
	}
	return "a " + roleName(n.role) + " that emits " + cmp.Or(strings.Join(streams, ", "), "nothing")
}

// offeredStreams adds to a component's streams those that it declares only once
// they are read, such as late and rejected.
func (b *Screen) offeredStreams(m *model, id string) []topology.Stream {
	i, known := m.byID[id]
	if !known {
		return nil
	}
	n := m.nodes[i]
	streams := slices.Clone(n.resolved.Outputs)
	for _, side := range b.s.Engine.Plan(n.resolved, n.role).SideStreams {
		if _, declared := n.resolved.Output(side.ID); !declared {
			streams = append(streams, side)
		}
	}
	return streams
}

// streamField is open to any name only where the source hides its streams.
func (m *model) streamField(from, stream string, offered []topology.Stream) widget.Field {
	i, known := m.byID[from]
	field := widget.Field{Label: "  stream", Value: stream, Closed: known && !m.nodes[i].resolved.UnknownOutputs, Help: "The stream that it reads."}
	for _, s := range offered {
		field.Choices = append(field.Choices, widget.Choice{Value: s.ID, Help: "has the fields " + strings.Join(s.Fields, ", ")})
	}
	return field
}

// bindGrouping adds what the grouping takes. When it has changed, what it does not take goes.
func (b *Screen) bindGrouping(bd *binder, at document.Path, g topology.Grouping, changed bool, fields []string) {
	key := widget.Field{Label: "  key fields", Choices: widget.Choices(fields...), Many: true, Help: "Tuples with equal values in these fields go to the same task."}
	if len(fields) > 0 && (changed || bd.isNew) && lookup(bd.old, at.Key("fields")).IsNull() {
		key.Value = fields[0]
	}
	if g.Keyed() {
		bd.field(at.Key("fields"), names, key)
	} else if changed {
		bd.drop(at.Key("fields"))
	}
	if g != topology.Custom {
		for _, custom := range []string{"expr", "name", "class", "with"} {
			if changed {
				bd.drop(at.Key(custom))
			}
		}
		return
	}
	bd.field(at.Key("expr"), plainText, widget.Field{
		Label: "  expr", Choices: key.Choices, Many: true, Help: "An expression over the tuple's fields that picks the task. Give one of expr, name and class.",
	})
	if registered := b.s.Engine.GoGroupings(); len(registered) > 0 || !lookup(bd.old, at.Key("name")).IsNull() {
		bd.field(at.Key("name"), plainText, widget.Field{
			Label: "  name", Closed: true, Choices: widget.Choices(append([]string{""}, registered...)...), Help: "A grouping registered in Go.",
		})
	}
	bd.field(at.Key("class"), plainText, widget.Field{Label: "  class", Help: "A Java CustomStreamGrouping, which runs on Apache Storm."})
}

// editStream opens the form of a declared stream, or with no id of a new one.
// Subscribers follow a change of its name.
func (b *Screen) editStream(n *node, id string) tea.Cmd {
	stream, exists := n.Output(id)
	f := &form{title: "Stream of " + n.ID, label: "edit a stream of " + n.ID, path: n.path.Key("outputs")}
	if !exists {
		stream.ID, f.label = freeStream(n.resolved), "declare a stream of "+n.ID
	}
	f.old = object(entry("name", topology.String(stream.ID)), entry("fields", topology.Strings(stream.Fields...)), entry("direct", topology.Bool(stream.Direct)))
	name := codec{format: formatText, parse: func(text string) (topology.Value, error) {
		if _, taken := n.Output(strings.TrimSpace(text)); taken && strings.TrimSpace(text) != id {
			return topology.Value{}, errors.New(n.ID + " has that stream already")
		}
		return requiredText.parse(text)
	}}
	f.bind = func(bd *binder) {
		bd.field(document.Path{"name"}, name, widget.Field{Help: "Subscribers that name no stream read the one called default."})
		bd.field(document.Path{"fields"}, names, widget.Field{Placeholder: "such as word, count", Help: "The fields of its tuples, with commas between them."})
		bd.field(document.Path{"direct"}, flag, flagField("On a direct stream the sender names the receiving task."))
	}
	readers := slices.DeleteFunc(slices.Clone(b.model.links), func(l link) bool { return !exists || l.From != n.ID || l.Stream != id })
	f.edits = func(now topology.Value) []document.Edit {
		m, _ := now.AsMap()
		to := topology.Stream{ID: m.Get("name").String(), Fields: widget.SplitList(formatNames(m.Get("fields"))), Direct: !m.Get("direct").IsNull()}
		return streamEdits(f.path, stream, to, exists, readers)
	}
	return b.open(f)
}

func freeStream(c *topology.Component) string {
	for id, n := topology.DefaultStream, 2; ; id, n = "stream"+strconv.Itoa(n), n+1 {
		if _, taken := c.Output(id); !taken {
			return id
		}
	}
}

func streamEdits(outputs document.Path, old, now topology.Stream, exists bool, readers []link) []document.Edit {
	if !exists {
		return []document.Edit{document.Set(outputs.Key(now.ID), streamValue(now))}
	}
	edits := difference(outputs.Key(old.ID), streamValue(old), streamValue(now))
	if now.ID != old.ID {
		edits = append(edits, document.RenameKey(outputs.Key(old.ID), now.ID))
		for _, l := range readers {
			edits = append(edits, document.Set(l.path.Key("stream"), topology.String(now.ID)))
		}
	}
	return edits
}
