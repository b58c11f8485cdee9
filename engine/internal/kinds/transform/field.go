package transform

import (
	"slices"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/topology"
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

var keepSetting = component.Setting{Name: "keep", Type: component.Boolean, Default: topology.Bool(false), Help: "also emits the input's fields, before its own"}

// keeper lays out the rows of a bolt that may keep its input's fields. One of its
// own takes the place of the input's of that name, and the others come after.
type keeper struct {
	keep bool
	own  []string
	kept kit.Picker
	// at is where each of its own fields is in a row.
	at []int
	// fresh is the row of a bolt that keeps nothing.
	fresh []topology.Value
}

func readKeeper(r *component.Reader, own []string) (keeper, component.Plan) {
	k := keeper{keep: r.Bool("keep"), own: own}
	if !k.keep || own == nil {
		return k, component.Plan{Fields: own, UnknownFields: own == nil}
	}
	kept, known := kit.CommonFields(r.Inputs)
	return k, component.Plan{Fields: kit.Union(kept, own), UnknownFields: !known, PassesFields: true}
}

// prepare returns the fields of a row.
func (k *keeper) prepare(ctx component.Context) []string {
	if k.keep {
		k.kept.Names = kit.PassedFields(ctx)
	}
	k.kept.Names = kit.Union(k.kept.Names, k.own)
	k.at, _ = kit.FitByName(k.kept.Names, k.own)
	k.fresh = kit.ScratchRow(len(k.own))
	return k.kept.Names
}

// row returns a row with what is kept of t, for the bolt to put all its own fields in. The next call reuses it.
func (k *keeper) row(t *component.Tuple) []topology.Value {
	if k.keep {
		return k.kept.Pick(t)
	}
	return k.fresh
}
