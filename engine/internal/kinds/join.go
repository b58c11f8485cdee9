package kinds

import (
	"slices"
	"strings"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/document"
	"stormtui/engine/topology"
)

func joinKind() *kind {
	// YAML 1.1 tools rewrite a bare "on" as "true".
	aliases := map[string]string{"true": "on", "by": "on", "window": "length", "within": "length", "how": "type"}
	return &kind{read: readJoin, aliases: aliases, Kind: catalog.Kind{
		Name: "join", Role: topology.Bolt, Help: "pairs the tuples of two inputs that have the same key and come close together",
		Outputs: "both sides' fields; a name that clashes gets its source's id before it",
		Settings: boltSettings(slices.Concat([]catalog.Setting{
			{Name: "on", Type: catalog.FieldList, Help: "the key, or a map from each source to its key; if absent, what the inputs are grouped on", Example: "[order_id]"},
			{Name: "length", Type: catalog.Extent, Default: topology.String("10s"), Help: "how long a tuple waits for partners, or how many each side keeps", Example: "1m"},
			{Name: "type", Type: catalog.Choice, Choices: []string{"inner", "left", "right", "outer"}, Default: topology.String("inner"),
				Help: "which side's tuples are emitted, with nulls, when they find no partner; left is the first input", Example: "left"},
		}, eventTimeSettings())...),
	}}
}

func readJoin(r *reader) blueprint {
	j := &joinBolt{bolt: readBolt(r), length: r.extent("length"), events: readEventTime(r)}
	how := r.choice("type", map[string]string{"full": "outer"})
	j.sides[0].outer, j.sides[1].outer = how == "left" || how == "outer", how == "right" || how == "outer"
	if j.events != nil && !j.length.timed && j.length.size > 0 {
		r.refuse("time", nil, "event time needs length as a duration, such as 1m")
	}
	b := blueprint{opaque: true, bolt: func() component.Bolt { return j }}
	all := graph(nil).inputs(r.component)
	if len(all) != 2 {
		way := "subscribe it to both of the streams to join"
		if len(all) > 2 {
			way = "to join more streams, feed one join into another"
		}
		r.report(topology.Error, codeInputsInvalid, document.Path{"inputs"}, "%s is a join, which needs two inputs, and it has %d", r.subject(), len(all)).
			hint("%s", way)
		return b
	}
	if len(r.inputs) == 2 {
		all = r.inputs
	}
	keys := [2][]string{joinKey(r, all, 0), joinKey(r, all, 1)}
	switch {
	case len(keys[0]) == 0 || len(keys[1]) == 0:
		r.missing("on", "the fields that must be equal, for each of its two inputs")
		return b
	case len(keys[0]) != len(keys[1]):
		r.refuse("on", nil, "the two keys have %d and %d fields", len(keys[0]), len(keys[1]))
		return b
	case !r.has("on"):
		b.with = topology.Map{{Key: "on", Value: topology.Object(topology.Map{
			{Key: "left", Value: topology.Strings(keys[0]...)}, {Key: "right", Value: topology.Strings(keys[1]...)},
		})}}
	}
	j.sides[0].key.names, j.sides[1].key.names = keys[0], keys[1]
	b.fields, _ = joinFields(all, keys)
	b.opaque, b.passes = !all[0].known || !all[1].known, true
	return b
}

// joinKey returns the key of one side: the first input is 0.
func joinKey(r *reader, inputs []input, side int) []string {
	in, written := inputs[side], r.value("on")
	if written.IsNull() && in.Grouping == topology.Fields {
		return in.Fields
	}
	var at []string
	if bySource, ok := written.AsMap(); ok {
		names := []string{in.Stream, in.From, [...]string{"left", "right"}[side]}
		i := slices.IndexFunc(bySource, func(e topology.Entry) bool { return slices.Contains(names, e.Key) })
		if i < 0 {
			return nil
		}
		written, at = bySource[i].Value, []string{bySource[i].Key}
	}
	key, _ := toTexts(written)
	for i, field := range key {
		if left, right, differ := strings.Cut(field, "="); differ {
			key[i] = strings.Trim([...]string{left, right}[side], "= ")
		}
		if side == 1 && at == nil && key[i] == field && inputs[0].known && !slices.Contains(inputs[0].fields, field) {
			continue // said once already
		}
		r.needField(key[i], inputs[side:side+1], r.at("on", at...), nil)
	}
	return key
}

// joinFields returns the left's fields and then the right's, and where each of
// the right's goes. A key field that both call the same appears once.
func joinFields(inputs []input, keys [2][]string) (fields []string, rightAt []int) {
	fields = append(fields, inputs[0].fields...)
	for _, name := range inputs[1].fields {
		if k := slices.Index(keys[1], name); k >= 0 && keys[0][k] == name && slices.Contains(fields, name) {
			rightAt = append(rightAt, slices.Index(fields, name))
			continue
		}
		for slices.Contains(fields, name) {
			name = inputs[1].From + "_" + name
		}
		fields, rightAt = append(fields, name), append(rightAt, len(fields))
	}
	return fields, rightAt
}
