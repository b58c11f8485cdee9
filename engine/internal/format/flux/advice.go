package flux

import (
	"slices"

	"stormtui/engine/document"
	"stormtui/engine/internal/kinds/java/objects"
	"stormtui/engine/topology"
)

// hints replace those that speak of what only our own format can hold.
var hints = map[string]string{
	"not-checked":       "pass --jvm, and --jar with its jar, to have the class loaded and checked",
	"grouping-stand-in": "pass --jar with its jar to run the class here",
	"cycle":             "bound how often a tuple goes round, and set topology.max.spout.pending",
	"stream-unconsumed": "add a stream from it to a bolt",
	"fields-empty":      "name the key under the grouping's args",
	"unknown-stream":    "name one of its streams as the grouping's streamId",
	"direct-mismatch":   "use DIRECT if the sender declares the stream direct, and else another type",
	"tick-suspect":      "set it to 1 or more, and only in getComponentConfiguration of the bolt that needs ticks",
}

// Advise leaves the checker's problems with only hints and fixes that a Flux file can follow.
func Advise(doc document.Document, problems []document.Problem) {
	d, isFlux := doc.(*parsedFile)
	if !isFlux {
		return
	}
	for i := range problems {
		p := &problems[i]
		if hint, ok := hints[p.Code]; ok {
			p.Hint = hint
		}
		if p.Hint == objects.HintDefine {
			p.Hint = "define it under components, in this file or an include"
		}
		if p.Fix != nil && slices.ContainsFunc(p.Fix.Edits, d.cannotHold) {
			p.Fix = nil
		}
	}
}

// cannotHold reports whether e is of a sort that Apply refuses.
func (d *parsedFile) cannotHold(e document.Edit) bool {
	if len(e.Path) < 3 {
		return slices.Contains(e.Path, "ignore")
	}
	places, components := d.section(e.Path[0])
	i, ok := index(e.Path, 1, len(components))
	if !ok {
		return false
	}
	isJava := components[i].Kind == javaKind
	switch e.Path[2] {
	case "ignore", "stateful":
		return true
	case "outputs":
		return isJava || e.Value.Type() == topology.MapType // only a direct stream is written as a map
	case "conf":
		_, isLoad := fluxName(loadPairs, e.Path[len(e.Path)-1])
		return isJava && !isLoad && !places[i].key("config").node().Exists()
	}
	return false
}
