// Package number does the arithmetic of tuples exactly. Integers have any size,
// and a float stands for the decimal that it is written as, so 0.1 + 0.2 is 0.3.
package number

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"

	"stormtui/engine/internal/limits"
	"stormtui/engine/topology"
)

// Is reports whether v is an integer or a float.
func Is(v topology.Value) bool {
	t := v.Type()
	return t == topology.IntType || t == topology.FloatType || t == topology.BigIntType
}

// Of returns v as a finite number, reading it if it is text.
func Of(v topology.Value) (topology.Value, bool) {
	switch v.Type() {
	case topology.IntType, topology.BigIntType:
		return v, true
	case topology.FloatType:
		f, _ := v.AsFloat()
		return v, finite(f)
	case topology.StringType:
		return Parse(strings.TrimSpace(v.String()))
	default:
		return v, false
	}
}

// Parse reads a finite number in decimal, such as 12, -0.5 or 1e6.
func Parse(text string) (topology.Value, bool) {
	if len(text) > limits.Digits {
		return topology.Value{}, false
	}
	if n, ok := topology.ParseInt(text); ok {
		return n, true
	}
	for i := range len(text) {
		if b := text[i]; b-'0' > 9 && b != '.' && b != '-' && b != '+' && b|0x20 != 'e' {
			return topology.Value{}, false
		}
	}
	f, err := strconv.ParseFloat(text, 64)
	return topology.Float(f), err == nil
}

func finite(f float64) bool { return f-f == 0 }

// Whole returns a float that is whole, such as 12.0, as an integer, and any other value as it is.
func Whole(v topology.Value) topology.Value {
	if v.Type() != topology.FloatType {
		return v
	}
	f, _ := v.AsFloat()
	switch {
	case !finite(f) || f != math.Trunc(f):
		return v
	case math.Abs(f) < 1<<53:
		return topology.Int(int64(f))
	}
	n, _ := topology.ParseInt(strconv.FormatFloat(f, 'f', -1, 64))
	return n
}

// Compare is a total order: numbers by size, and after them everything else as text.
func Compare(a, b topology.Value) int {
	x, smallA := a.AsInt()
	y, smallB := b.AsInt()
	if smallA && smallB {
		return cmp.Compare(x, y)
	}
	f, numberA := a.AsFloat()
	g, numberB := b.AsFloat()
	switch {
	case !numberA && !numberB:
		return strings.Compare(a.String(), b.String())
	case !numberA:
		return 1
	case !numberB:
		return -1
	case f != g || math.Abs(f) < 1<<53:
		return cmp.Compare(f, g)
	}
	// Integers that differ may round to one float.
	m, wholeA := Whole(a).AsBigInt()
	n, wholeB := Whole(b).AsBigInt()
	if !wholeA || !wholeB {
		return 0
	}
	return m.Cmp(n)
}

// Add returns a + b. Both must be finite numbers, as in Subtract and Multiply.
// The result is an integer if both are, and else the float nearest to the exact one.
// To add many, use a Sum, which rounds only once.
func Add(a, b topology.Value) topology.Value {
	var s Sum
	s.Add(a)
	s.Add(b)
	return s.Value()
}

// Subtract returns a - b.
func Subtract(a, b topology.Value) topology.Value {
	var s, taken Sum
	s.Add(a)
	taken.Add(b)
	s.merge(taken.negated())
	return s.Value()
}

// Multiply returns a × b.
func Multiply(a, b topology.Value) topology.Value {
	x, y := decimalOf(a), decimalOf(b)
	product := Sum{scale: x.scale + y.scale, floats: x.floats + y.floats}
	units, fits := multiply(x.units, y.units)
	if fits && x.wide == nil && y.wide == nil {
		product.units = units
	} else {
		product.wide = new(big.Int).Mul(x.big(), y.big())
	}
	return product.Value()
}

// Divide returns the float nearest to a ÷ b, where b is not zero.
func Divide(a, b topology.Value) topology.Value { return decimalOf(a).over(decimalOf(b)) }

// Round returns the float nearest to a at that many decimal places, with halves going away from zero.
func Round(a topology.Value, places int) topology.Value {
	s := decimalOf(a)
	s.floats = 1
	if dropped := int(s.scale) - places; dropped > 0 {
		unit := powerOfTen(dropped)
		half := new(big.Int).Rsh(unit, 1)
		units := half.Add(s.big(), half.Mul(half, big.NewInt(int64(s.big().Sign()))))
		s.wide = units.Sub(units, new(big.Int).Rem(units, unit))
	}
	return s.Value()
}
