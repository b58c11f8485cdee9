package topofile

import (
	"slices"

	"stormtui/engine/document"
	"stormtui/engine/internal/format/yamltree"
)

// The keys of the format, in their conventional order.
var (
	topKeys       = []string{"version", "name", "rules", "delivery", "conf", "conf_files", "resources", "ignore", "helpers", "spouts", "bolts", "state_spouts", "hooks"}
	componentKeys = []string{"id", "kind", "parallelism", "stateful", "with", "conf", "outputs", "ignore", "inputs"}
	inputKeys     = []string{"from", "stream", "grouping", "fields", "expr", "name", "class", "with"}
	streamKeys    = []string{"fields", "direct"}
	hookKeys      = []string{"kind", "with"}
	sections      = []string{"spouts", "bolts", "state_spouts"}
)

// part is what a path leads to, where the format gives that a shape.
type part uint8

const (
	other part = iota
	top
	topConf
	componentList
	oneComponent
	componentConf
	inputList
	input
	outputs
	stream
	hookList
	hook
	helperList
	helper
	textList
)

func partAt(path document.Path) part {
	p := top
	for _, key := range path {
		p = p.under(key)
	}
	return p
}

var (
	topParts       = map[string]part{"conf": topConf, "conf_files": textList, "ignore": textList, "hooks": hookList, "helpers": helperList}
	componentParts = map[string]part{"conf": componentConf, "inputs": inputList, "outputs": outputs, "ignore": textList}
	memberParts    = map[part]part{componentList: oneComponent, inputList: input, outputs: stream, hookList: hook, helperList: helper}
	partKeys       = map[part][]string{top: topKeys, oneComponent: componentKeys, input: inputKeys, stream: streamKeys, hook: hookKeys}
)

func (p part) under(key string) part {
	switch {
	case p == top && slices.Contains(sections, key):
		return componentList
	case p == top:
		return topParts[key]
	case p == oneComponent:
		return componentParts[key]
	case (p == input || p == stream) && key == "fields":
		return textList
	}
	return memberParts[p]
}

var layout = yamltree.Layout{
	Order: func(path document.Path) []string { return partKeys[partAt(path)] },
	Block: func(path document.Path) bool {
		return slices.Contains([]part{topConf, componentList, oneComponent, inputList, hookList, helperList, helper}, partAt(path))
	},
}

// dialectAt returns how words are read under path: conf has yes and no, as
// storm.yaml does.
func dialectAt(path document.Path) yamltree.Dialect {
	for i := range path {
		if p := partAt(path[:i+1]); p == topConf || p == componentConf {
			return yamltree.Switches
		}
	}
	return yamltree.Core
}
