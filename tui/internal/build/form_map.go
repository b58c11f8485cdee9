package build

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"stormtui/engine/app"
	"stormtui/engine/component"
	"stormtui/engine/document"
	"stormtui/engine/topology"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
)

// bindEntries gives a setting that is a map a field for each entry, and one more in
// which to type a new one as "name: value". So a comma in an expression is only a comma.
func bindEntries(bd *binder, setting component.Setting, inputFields []string) {
	at := document.Path{"with", setting.Name}
	old := lookup(bd.old, at)
	entries, isMap := old.AsMap()
	whole, field := settingField(setting, inputFields)
	if !isMap && !old.IsNull() {
		bd.field(at, whole, field)
		return
	}
	example, _ := app.ParseValue(setting.Example)
	examples, _ := example.AsMap()
	value := yamlValue
	if len(examples) > 0 && !slices.ContainsFunc(examples, func(e topology.Entry) bool { return e.Value.Type() != topology.StringType }) {
		value = plainText
		field.Choices, field.Many = widget.Choices(inputFields...), true
	}
	for _, e := range entries {
		c := value
		if e.Value.IsNull() { // {word} is short for {word: word}
			c.format = func(topology.Value) string { return e.Key }
		}
		bd.field(at.Key(e.Key), c, widget.Field{
			Label: setting.Name + "." + e.Key, Choices: field.Choices, Many: true, Help: ui.Sentence(setting.Help) + ". Empty it to remove it.",
		})
	}
	field.Label = setting.Name + " +"
	field.Help = "Type name: value to add to " + setting.Name + ": " + field.Help
	if len(examples) > 0 {
		field.Placeholder = "such as " + examples[0].Key + ": " + value.format(examples[0].Value)
	}
	for n := 0; ; n++ {
		field.Key = fieldKey(at.Key("+", strconv.Itoa(n)))
		bd.bindings = append(bd.bindings, binding{Field: field, at: at, codec: newEntry(value), adds: true})
		if bd.changed[field.Key] == "" && bd.changed[fieldKey(at.Key("+", strconv.Itoa(n+1)))] == "" {
			return
		}
	}
}

// newEntry reads "name: value" or "name = value" as a map of one entry, and a map in braces as it is.
func newEntry(value codec) codec {
	return codec{format: formatYAML, parse: func(text string) (topology.Value, error) {
		if strings.HasPrefix(strings.TrimSpace(text), "{") {
			return app.ParseValue(text)
		}
		cut := strings.IndexAny(text+":", ":=")
		name, rest := strings.TrimSpace(text[:cut]), strings.TrimSpace(text[min(cut+1, len(text)):])
		if name == "" {
			return topology.Value{}, errors.New("start with a name, as in name: value")
		}
		v, err := value.parse(rest)
		return topology.Object(topology.Map{entry(name, v)}), err
	}}
}

// fixAdded returns the text that gives a new entry another value, or nil if no field adds it.
func (f *form) fixAdded(name string, to topology.Value, values widget.Values) widget.Values {
	for _, b := range f.bindings {
		v, _ := b.parse(values[b.Key]) // a field that cannot be read has no findings
		if added, _ := v.AsMap(); b.adds && len(added) == 1 && added[0].Key == name {
			return widget.Values{b.Key: name + ": " + to.String()}
		}
	}
	return nil
}
