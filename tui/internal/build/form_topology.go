package build

import (
	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/document"
	"stormtui/engine/topology"
	"stormtui/tui/internal/widget"
)

func (b *Screen) editTopology(focus string) tea.Cmd {
	t := b.s.Doc.Topology()
	old := object(
		entry("name", topology.String(t.Name)), entry("rules", topology.String(t.Rules)), entry("resources", topology.String(t.Resources)),
		entry("delivery", topology.String(string(t.Delivery))),
		entry("conf_files", topology.Strings(t.ConfFiles...)), entry("ignore", topology.Strings(t.Ignore...)),
	)
	return b.open(&form{
		title: "Topology", label: "edit the topology", old: old, focus: document.Path{focus},
		bind: func(bd *binder) {
			bd.field(document.Path{"name"}, requiredText, widget.Field{Help: "What it is submitted as. A cluster runs one topology of each name."})
			bd.field(document.Path{"rules"}, plainText, widget.Field{
				Closed: true, Placeholder: "the cluster's own", Help: "How it is checked, numbered, placed and hashed.",
				Choices: []widget.Choice{{}, {Value: "jstorm", Help: "as JStorm 2.1 does"}, {Value: "storm", Help: "as Apache Storm 2.8 does"}},
			})
			bd.field(document.Path{"delivery"}, plainText, widget.Field{
				Closed: true, Placeholder: "exact", Help: "What the results are when something fails: by default, those of an undisturbed run.",
				Choices: []widget.Choice{{}, {Value: string(topology.AtLeastOnce), Help: "as on Storm: replays count twice, and state ends with its worker"}},
			})
			bd.offerPaths(bd.field(document.Path{"resources"}, plainText, widget.Field{Help: "A folder shipped with the topology, relative to its file."}))
			bd.field(document.Path{"conf_files"}, names, widget.Field{
				Label: "conf files", Placeholder: "such as prod.yaml", Help: "Files laid under the topology's conf, in order, with commas between them.",
			})
			b.bindIgnore(bd, "Warning codes to silence everywhere.")
		},
	})
}

func (b *Screen) addHook(kind string) tea.Cmd {
	f := b.hookForm(topology.Hook{Kind: kind}, len(b.s.Doc.Topology().Hooks))
	f.title, f.label, f.isNew = "New worker hook", "add a "+kind+" hook", true
	b.showTopology()
	return b.open(f)
}

func (b *Screen) editHook(i int) tea.Cmd {
	f := b.hookForm(b.s.Doc.Topology().Hooks[i], i)
	f.title, f.label = "Worker hook", "edit a hook"
	return b.open(f)
}

func (b *Screen) hookForm(hook topology.Hook, i int) *form {
	return &form{
		path: document.Path{"hooks"}.Index(i), old: object(entry("kind", topology.String(hook.Kind)), entry("with", topology.Object(hook.With))),
		bind: func(bd *binder) {
			bindSettings(bd, b.bindKind(bd, "", hook.Kind, hook.With), hook.Kind, hook.With, nil)
		},
	}
}
