package aggregate

import (
	"slices"
	"strings"

	"stormtui/engine/component"
	"stormtui/engine/internal/coerce"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/topology"
)

const joinKind = "join"

// Join describes the join bolt.
func Join() component.Kind {
	return component.Kind{
		Name: joinKind, Role: topology.Bolt, Help: "pairs the tuples of two inputs that have the same key",
		Emits: "both sides' fields; a name that clashes gets its source's id before it", CanBeStateful: true,
		Takes: kit.BoltSettings(slices.Concat([]component.Setting{
			// YAML 1.1 tools rewrite a bare "on" as "true".
			{Name: "on", Aliases: []string{"true", "by"}, Type: component.FieldList, Help: "the key, or a map from each source to its key; if absent, what the inputs are grouped on", Example: "[order_id]"},
			{Name: "length", Aliases: []string{"window", "within"}, Type: component.Extent, Help: "how long a tuple waits for partners, or how many each side keeps; to the end if absent", Example: "1m"},
			{Name: "type", Aliases: []string{"how"}, Type: component.Choice, Choices: []string{"inner", "left", "right", "outer"}, Default: topology.String("inner"),
				Help: "which side's tuples are emitted, with nulls, when they find no partner; left is the first input", Example: "left"},
		}, eventTimeSettings())...),
		Touches: component.Nothing, Plan: readJoin,
	}
}

// readJoinSettings leaves out event time where it would change nothing. It also
// returns the conf that the join takes from the topology's.
func readJoinSettings(r *component.Reader) (j *joinBolt, inherited topology.Map) {
	j = &joinBolt{Bolt: kit.ReadBolt(r), length: readExtent(r, "length")}
	inherited = inheritedConf(r, j.length.timed())
	j.events = readEventTime(r, inherited.Merge(r.Component.Conf), readZone(r))
	how := r.Choice("type", map[string]string{"full": "outer"})
	j.sides[0].outer, j.sides[1].outer = how == "left" || how == "outer", how == "right" || how == "outer"
	switch {
	case j.length.unit == months:
		r.Refuse("length", nil, "months differ in length; give days")
	case j.events == nil:
	case !r.Has("length"):
		r.Report(topology.Warning, component.CodeSettingMissing, r.At("time"), "%s has time but no length, so partners may be any time apart", r.Subject()).
			WithHint("say how far apart they may be, or remove time").WithFix("set length to 10s", r.Set("length", topology.String("10s")))
		j.events = nil
	case !j.length.timed() && j.length.size > 0:
		r.Refuse("time", nil, "event time needs length as a duration, such as 1m")
	}
	return j, inherited
}

func readJoin(r *component.Reader) component.Plan {
	j, inherited := readJoinSettings(r)
	unbounded := !r.Has("length")
	b := component.Plan{
		UnknownFields: true, Keeps: component.KeepsState, AcksEarly: true, Match: topology.MatchText, Conf: inherited,
		InOrder: !unbounded && !j.length.timed(), PassesOrder: unbounded, TablesFirst: unbounded,
		NewBolt: func() component.Bolt { return j },
	}
	j.events.describe(&b, &j.Bolt, r)
	all := kit.Graph(nil).Inputs(r.Component)
	if len(all) != 2 {
		way := "subscribe it to both of the streams to join"
		if len(all) > 2 {
			way = "to join more streams, feed one join into another"
		}
		r.Report(topology.Error, component.CodeInputsInvalid, component.Place{"inputs"}, "%s is a join, which needs two inputs, and it has %d", r.Subject(), len(all)).
			WithHint("%s", way)
		return b
	}
	if len(r.Inputs) == 2 {
		all = r.Inputs
	}
	keys := [2][]string{joinKey(r, all, 0), joinKey(r, all, 1)}
	switch {
	case len(keys[0]) == 0 || len(keys[1]) == 0:
		r.Missing("on", "the fields that must be equal, for each of its two inputs")
		return b
	case len(keys[0]) != len(keys[1]):
		r.Refuse("on", nil, "the two keys have %d and %d fields", len(keys[0]), len(keys[1]))
		return b
	case !r.Has("on"):
		b.With = topology.Map{{Key: "on", Value: topology.Object(topology.Map{
			{Key: "left", Value: topology.Strings(keys[0]...)}, {Key: "right", Value: topology.Strings(keys[1]...)},
		})}}
	}
	j.sides[0].key.Names, j.sides[1].key.Names = keys[0], keys[1]
	b.Key = func(in topology.Input) []string {
		if in.From == all[0].From && in.Stream == all[0].Stream {
			return keys[0]
		}
		return keys[1]
	}
	checkPartnersMeet(r, all, keys, [2]bool{j.sides[0].outer, j.sides[1].outer})
	b.Fields, _ = joinFields(all, keys)
	b.UnknownFields, b.PassesFields = !all[0].Known || !all[1].Known, true
	return b
}

// joinKey returns the key of one side: the first input is 0.
func joinKey(r *component.Reader, inputs []component.Input, side int) []string {
	in, written := inputs[side], r.Value("on")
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
	key, _ := coerce.Texts(written)
	for i, field := range key {
		if left, right, differ := strings.Cut(field, "="); differ {
			key[i] = strings.Trim([...]string{left, right}[side], "= ")
		}
		if side == 1 && at == nil && key[i] == field && inputs[0].Known && !slices.Contains(inputs[0].StreamFields, field) {
			continue // said once already
		}
		r.NeedField(key[i], inputs[side:side+1], r.At("on", at...), nil)
	}
	return key
}

// joinFields returns the left's fields and then the right's, and where each of
// the right's goes. A key field that both call the same appears once.
func joinFields(inputs []component.Input, keys [2][]string) (fields []string, rightAt []int) {
	fields = append(fields, inputs[0].StreamFields...)
	for _, name := range inputs[1].StreamFields {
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
