package aggregate

import (
	"slices"
	"strconv"
	"strings"

	"stormtui/engine/component"
	"stormtui/engine/internal/coerce"
	"stormtui/engine/topology"
)

const codeJoinNotKeyed = "join-not-keyed"

// checkPartnersMeet refuses a join of several tasks whose groupings would make it lose pairs, or repeat rows.
func checkPartnersMeet(r *component.Reader, inputs []component.Input, keys [2][]string, outer [2]bool) {
	tasks, _ := coerce.Int(r.Component.Conf.Get("topology.tasks"))
	tasks = max(tasks, int64(r.Component.Parallelism))
	if !r.Reporting || r.Running || r.Failed() || tasks < 2 || partnersMeet(inputs, keys, outer) {
		return
	}
	var edits []component.Edit
	for side, in := range inputs {
		if in.Grouping == topology.Fields && slices.Equal(in.Fields, keys[side]) {
			continue
		}
		i := slices.IndexFunc(r.Component.Inputs, func(other topology.Input) bool { return other.From == in.From && other.Stream == in.Stream })
		at := component.Place{"inputs", strconv.Itoa(i)}
		edits = append(edits,
			component.Edit{At: at.Key("grouping"), Value: topology.String(string(topology.Fields))},
			component.Edit{At: at.Key("fields"), Value: topology.Strings(keys[side]...)})
	}
	if len(edits) == 0 {
		return
	}
	result := "partners can go to different tasks, and never meet"
	if inputs[0].Grouping == topology.All || inputs[1].Grouping == topology.All {
		result = "each task would emit the same rows"
	}
	r.Report(topology.Error, codeJoinNotKeyed, edits[0].At, "%s joins on %s and has %d tasks, but reads %s and %s: %s",
		r.Subject(), strings.Join(keys[0], ", "), tasks, describeInput(inputs[0]), describeInput(inputs[1]), result).
		WithHint("group both inputs on the key's fields, in the same order, or write no grouping").
		WithFix("group both on the key", edits...)
}

func describeInput(in component.Input) string {
	text := in.From + " by " + string(in.Grouping) + " grouping"
	if in.Grouping.Keyed() {
		text += " on " + strings.Join(in.Fields, ", ")
	}
	return text
}

func partnersMeet(inputs []component.Input, keys [2][]string, outer [2]bool) bool {
	left, right := inputs[0], inputs[1]
	toOneTask := func(in component.Input) bool {
		return in.Grouping == topology.Global || in.Grouping == topology.Fields && len(in.Fields) == 0
	}
	switch {
	case left.Grouping == topology.All:
		return right.Grouping != topology.All && !outer[0]
	case right.Grouping == topology.All:
		return !outer[1]
	case toOneTask(left):
		return toOneTask(right)
	case left.Grouping == topology.Fields && right.Grouping == topology.Fields:
		// Part of the key is enough, if it is the same part.
		return slices.EqualFunc(left.Fields, right.Fields, func(a, b string) bool {
			i := slices.Index(keys[0], a)
			return i >= 0 && keys[1][i] == b
		})
	}
	// Where the user's own code routes both, only the user can tell.
	own := func(g topology.Grouping) bool { return g == topology.Custom || g == topology.Direct }
	return own(left.Grouping) && own(right.Grouping)
}
