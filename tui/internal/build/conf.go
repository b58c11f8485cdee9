package build

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/document"
	"stormtui/engine/topology"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
)

// confScope is the conf of the topology, or of one component.
type confScope struct {
	name string
	path document.Path
	// written is what the file says there, and own the name of that layer.
	written topology.Map
	own     string
	layers  topology.Layers
}

func (b *Screen) confScope(n *node) confScope {
	if n == nil {
		return confScope{"the topology", document.Path{"conf"}, b.s.Doc.Topology().Conf, topology.LayerSubmit, b.s.Report.Layers}
	}
	return confScope{n.ID, n.path.Key("conf"), n.Conf, topology.LayerComponent, b.s.Report.ComponentLayers(n.ID)}
}

// setKeys returns the keys that a layer above the defaults sets, the highest layer's first.
func (c confScope) setKeys() []string {
	var keys []string
	seen := map[string]bool{}
	for _, layer := range slices.Backward(c.layers) {
		for _, e := range layer.Conf {
			if layer.Name != topology.LayerDefaults && !seen[e.Key] {
				keys = append(keys, e.Key)
				seen[e.Key] = true
			}
		}
	}
	return keys
}

// account says which value won a key, and what it hides.
func (c confScope) account(key string) string {
	e, ok := c.layers.Lookup(key)
	if !ok {
		return "not set"
	}
	text := shown(key, e.Value) + " (" + c.layerName(e.Origin) + ")"
	for i, hidden := range e.Hidden {
		text += []string{", hiding ", " and "}[min(i, 1)] + shown(key, hidden.Value) + " (" + c.layerName(hidden) + ")"
	}
	return text
}

func (b *Screen) confKey(name string) (catalog.ConfKey, bool) {
	for _, k := range b.s.Engine.ConfKeys(b.s.Report.Rules) {
		if k.Name == name {
			return k, true
		}
	}
	return catalog.ConfKey{Setting: component.Setting{Name: name, Type: component.Anything, Help: "A key of your own, for your components to read."}}, false
}

// pickConf lists the keys that are set, then the others that have an effect there.
func (b *Screen) pickConf(n *node) tea.Cmd {
	scope := b.confScope(n)
	keys := scope.setKeys()
	for _, k := range b.s.Engine.ConfKeys(b.s.Report.Rules) {
		if (n == nil || k.PerComponent) && !slices.Contains(keys, k.Name) {
			keys = append(keys, k.Name)
		}
	}
	item := func(key string) widget.Item {
		k, _ := b.confKey(key)
		return widget.Item{Label: key, Detail: scope.account(key), Help: settingHelp(k.Setting), Pick: func() tea.Cmd { return b.editConf(n, key) }}
	}
	picker := &widget.Picker{Title: "Conf of " + scope.name, Placeholder: "type to search, or type a key of your own"}
	for _, key := range keys {
		picker.Items = append(picker.Items, item(key))
	}
	picker.Other = func(text string) (widget.Item, bool) {
		text = strings.TrimSpace(text)
		other := item(text)
		if _, known := b.confKey(text); !known {
			other.Detail = "a key of your own"
		}
		return other, text != "" && !slices.Contains(keys, text) && !strings.Contains(text, " ")
	}
	if n != nil {
		picker.Items = append(picker.Items, widget.Item{
			Label: "the topology's conf", Detail: "workers, ackers, timeouts", Help: "Keys that hold for the whole topology.",
			Pick: func() tea.Cmd {
				b.showTopology()
				return b.pickConf(nil)
			},
		})
	}
	return ui.Open(picker)
}

func (b *Screen) editConf(n *node, key string) tea.Cmd {
	scope := b.confScope(n)
	known, _ := b.confKey(key)
	c, field := settingField(known.Setting, nil)
	field.Label, field.Placeholder = "value", "not set here"
	if known.Type != component.Text && !field.Closed {
		c = yamlValue
	}
	return b.open(&form{
		title: key + " in " + scope.name, label: "set " + key, path: scope.path, old: topology.Object(scope.written),
		bind: func(bd *binder) { bd.field(document.Path{key}, c, field) },
		edits: func(now topology.Value) []document.Edit {
			return difference(scope.path.Key(key), scope.written.Get(key), lookup(now, document.Path{key}))
		},
		remarks: func() []widget.Note {
			return []widget.Note{{Severity: topology.Note, Text: "In effect: " + b.confScope(n).account(key)}}
		},
	})
}
