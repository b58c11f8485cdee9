package formula

import (
	"math/big"
	"strings"

	"stormtui/engine/internal/kinds/number"
	"stormtui/engine/internal/limits"
	"stormtui/engine/topology"
)

// operator works on scalars. It reports false for operands that it leaves to the library.
type operator func(a, b topology.Value) (topology.Value, bool)

var operators = map[string]operator{
	"+":  arithmetic(number.Add, numbers),
	"-":  arithmetic(number.Subtract, asNumbers),
	"*":  arithmetic(number.Multiply, asNumbers),
	"/":  divide,
	"%":  remainder,
	"==": equality(true),
	"!=": equality(false),
	"<":  ordering(func(order int) bool { return order < 0 }),
	"<=": ordering(func(order int) bool { return order <= 0 }),
	">":  ordering(func(order int) bool { return order > 0 }),
	">=": ordering(func(order int) bool { return order >= 0 }),

	"contains":   onTexts(strings.Contains),
	"startsWith": onTexts(strings.HasPrefix),
	"endsWith":   onTexts(strings.HasSuffix),
}

// numbers also reads text that meets a number, since one stray word makes a whole CSV column text.
func numbers(a, b topology.Value) (x, y topology.Value, ok bool) {
	if !number.Is(a) && !number.Is(b) {
		return a, b, false
	}
	return asNumbers(a, b)
}

// asNumbers is numbers for an operator that has no other meaning for two texts.
func asNumbers(a, b topology.Value) (x, y topology.Value, ok bool) {
	x, okA := number.Of(a)
	y, okB := number.Of(b)
	return x, y, okA && okB
}

func arithmetic(f func(a, b topology.Value) topology.Value, read func(a, b topology.Value) (x, y topology.Value, ok bool)) operator {
	return func(a, b topology.Value) (topology.Value, bool) {
		x, y, ok := read(a, b)
		if !ok {
			return a, false
		}
		result := f(x, y)
		return result, inRange(result)
	}
}

// inRange reports false for an infinity, and for an integer of too many digits.
func inRange(v topology.Value) bool {
	_, finite := number.Of(v)
	return finite && (v.Type() != topology.BigIntType || len(v.String()) <= limits.Digits)
}

func divide(a, b topology.Value) (topology.Value, bool) {
	x, y, ok := asNumbers(a, b)
	if divisor, _ := y.AsFloat(); !ok || divisor == 0 {
		return a, false
	}
	result := number.Divide(x, y)
	return result, inRange(result)
}

func remainder(a, b topology.Value) (topology.Value, bool) {
	x, y, ok := asNumbers(a, b)
	if divisor, _ := y.AsFloat(); !ok || divisor == 0 {
		return a, false
	}
	x, y = number.Whole(x), number.Whole(y)
	i, smallX := x.AsInt()
	j, smallY := y.AsInt()
	if smallX && smallY {
		return topology.Int(i % j), true
	}
	m, wholeX := x.AsBigInt()
	n, wholeY := y.AsBigInt()
	if !wholeX || !wholeY {
		return a, false
	}
	return topology.BigInt(new(big.Int).Rem(m, n)), true
}

func equality(want bool) operator {
	return func(a, b topology.Value) (topology.Value, bool) {
		if s, isText := a.AsString(); isText && b.Type() == topology.StringType {
			t, _ := b.AsString()
			return topology.Bool((s == t) == want), true
		}
		if x, y, ok := numbers(a, b); ok {
			return topology.Bool((number.Compare(x, y) == 0) == want), true
		}
		// What is left of one type are floats that are not finite, lists and maps.
		return topology.Bool(a.Equal(b) == want), a.Type() != b.Type() || a.IsNull() || a.Type() == topology.BoolType
	}
}

// ordering gives null where an operand is null, as SQL does.
func ordering(holds func(order int) bool) operator {
	return func(a, b topology.Value) (topology.Value, bool) {
		if x, y, ok := numbers(a, b); ok {
			return topology.Bool(holds(number.Compare(x, y))), true
		}
		if a.IsNull() || b.IsNull() {
			return topology.Value{}, true
		}
		s, textA := a.AsString()
		t, textB := b.AsString()
		return topology.Bool(holds(strings.Compare(s, t))), textA && textB
	}
}

func onTexts(f func(s, part string) bool) operator {
	return func(a, b topology.Value) (topology.Value, bool) {
		s, textA := a.AsString()
		t, textB := b.AsString()
		return topology.Bool(textA && textB && f(s, t)), (textA || a.IsNull()) && (textB || b.IsNull())
	}
}

// connective is && or ||, by the operand that settles it: false for &&. With
// a null operand and none that settles it, the result is null.
func connective(settles bool, a, b topology.Value) (topology.Value, bool) {
	switch {
	case !isTruth(a) || !isTruth(b):
		return a, false
	case a.IsNull() && !b.Equal(topology.Bool(settles)):
		return a, true
	}
	return b, true
}

func isTruth(v topology.Value) bool { return v.IsNull() || v.Type() == topology.BoolType }

func not(v topology.Value) (topology.Value, bool) {
	if b, ok := v.AsBool(); ok {
		return topology.Bool(!b), true
	}
	return v, v.IsNull()
}

// settling returns the operand that settles a connective, and whether op is one.
func settling(op string) (settles, ok bool) {
	settles = op == "||" || op == "or"
	return settles, settles || op == "&&" || op == "and"
}
