// Package export writes a topology as JSON and as diagrams. Each function also
// returns what its format cannot hold.
package export

import (
	"fmt"
	"math"
	"slices"

	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/topology"
)

// JSON returns the topology file as one line of JSON.
func JSON(t *topology.Topology) (text []byte, lost []string) {
	note := func(owner string, m topology.Map) {
		for _, e := range m {
			if !finite(e.Value) {
				lost = append(lost, fmt.Sprintf("%s: %s holds NaN or infinity, which JSON writes as null", owner, e.Key))
			}
		}
	}
	note("conf", t.Conf)
	for _, c := range t.Components() {
		note(c.ID, c.With)
		note(c.ID, c.Conf)
		for _, in := range c.Inputs {
			note(c.ID, in.With)
		}
	}
	for _, h := range t.Hooks {
		note("hooks", h.With)
	}
	for _, h := range t.Helpers {
		note("helpers", h)
	}
	return topofile.MarshalJSON(t), lost
}

func finite(v topology.Value) bool {
	f, _ := v.AsFloat()
	items, _ := v.AsList()
	m, _ := v.AsMap()
	return !math.IsNaN(f) && !math.IsInf(f, 0) &&
		!slices.ContainsFunc(items, func(item topology.Value) bool { return !finite(item) }) &&
		!slices.ContainsFunc(m, func(e topology.Entry) bool { return !finite(e.Value) })
}
