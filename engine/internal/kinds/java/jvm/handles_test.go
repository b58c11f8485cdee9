package jvm

import (
	"runtime"
	"slices"
	"testing"

	"stormtui/engine/topology"
)

func TestAViewStandsForItsObjectUntilItIsCollected(t *testing.T) {
	known := &handles{}
	first, second := &JVM{handles: known}, &JVM{handles: known}
	var views []topology.Value
	for id, view := range []topology.Value{
		topology.Strings("a", "b"), topology.Object(topology.Map{{Key: "k"}}), topology.String("x"), topology.Int(7), topology.List(),
	} {
		views = append(views, known.add(first, uint64(id), view))
	}
	runtime.GC()
	for id, view := range views {
		if h, ok := known.find(view); !ok || h.id != uint64(id) {
			t.Errorf("%s is object %d, %t", view, h.id, ok)
		}
	}
	items, _ := views[0].AsList()
	for _, lookalike := range []topology.Value{topology.Strings("a", "b"), topology.List(items[:1]...), topology.String("x")} {
		if _, ok := known.find(lookalike); ok {
			t.Errorf("%s passes for an object", lookalike)
		}
	}
	w := Writer{jvm: second}
	if w.Begin(Tuple).Values(topology.List(views[1])).End() || len(w.Bytes) > 0 {
		t.Error("an object of a dead JVM was sent to its successor")
	}
	if released := known.sweep(first); len(released) > 0 {
		t.Errorf("released %v while in use", released)
	}
	runtime.KeepAlive(views)

	runtime.GC()
	released := known.sweep(first)
	slices.Sort(released)
	if !slices.Equal(released, []uint64{0, 1, 2, 3, 4}) {
		t.Errorf("released %v", released)
	}
}
