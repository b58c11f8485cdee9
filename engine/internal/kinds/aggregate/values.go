package aggregate

import (
	"cmp"
	"strings"

	"stormtui/engine/internal/coerce"
	"stormtui/engine/topology"
)

// asKey makes 12.0 the same key as 12.
func asKey(v topology.Value) topology.Value {
	if v.Type() == topology.FloatType {
		if n, whole := coerce.Int(v); whole {
			return topology.Int(n)
		}
	}
	return v
}

// plus adds two numbers. Integers stay integers until they overflow.
func plus(a, b topology.Value) topology.Value {
	x, wholeA := a.AsInt()
	y, wholeB := b.AsInt()
	if sum := x + y; wholeA && wholeB && (sum > x) == (y > 0) {
		return topology.Int(sum)
	}
	f, _ := a.AsFloat()
	g, _ := b.AsFloat()
	return topology.Float(f + g)
}

// compare orders numbers by size, and anything else as text.
func compare(a, b topology.Value) int {
	x, wholeA := a.AsInt()
	y, wholeB := b.AsInt()
	if wholeA && wholeB {
		return cmp.Compare(x, y)
	}
	f, numberA := a.AsFloat()
	g, numberB := b.AsFloat()
	if numberA && numberB {
		return cmp.Compare(f, g)
	}
	return strings.Compare(a.String(), b.String())
}
