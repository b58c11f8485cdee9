package transform

import (
	"slices"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/kit"
)

var textFieldSetting = component.Setting{Name: "field", Type: component.Field, Help: "the field to read; if absent, the input's only one, or line", Example: kit.LineField}

// textField returns the field that split and parse read, or "" for each input's only one.
func textField(r *component.Reader) string {
	if r.Has("field") {
		return r.Field("field")
	}
	if slices.ContainsFunc(r.Inputs, func(in component.Input) bool {
		return in.Known && len(in.StreamFields) != 1 && !slices.Contains(in.StreamFields, kit.LineField)
	}) {
		r.Missing("field", "its input has no single field to go by")
	}
	r.NeedField(kit.LineField, nil, nil, nil)
	return ""
}
