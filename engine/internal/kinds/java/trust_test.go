package java_test

import (
	"testing"

	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/internal/kinds"
)

func TestWhateverStartsAJVMNeedsTrust(t *testing.T) {
	catalog := must(kinds.New(nil))(t)
	const loaded = "loaded: {serialized: rO0AB, jars: [/a.jar]}"
	for text, want := range map[string]bool{
		"spouts: [{id: s, kind: java, with: {class: C}}]":                                           false,
		"spouts: [{id: s, kind: java, with: {class: C, " + loaded + "}}]":                           true,
		"hooks: [{kind: java, with: {class: C, " + loaded + "}}]":                                   true,
		"bolts: [{id: b, inputs: [{from: s, grouping: custom, class: C, with: {" + loaded + "}}]}]": true,
	} {
		effects := catalog.Effects(topofile.Parse("t", []byte(text)).Topology())
		if got := len(effects) == 1 && effects[0].Touches.NeedsTrust(); got != want {
			t.Errorf("%s: %v", text, effects)
		}
	}
}
