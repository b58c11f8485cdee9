package number

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"stormtui/engine/topology"
)

// Sum is an exact total, so the order of its terms never shows in it. The zero
// Sum is 0, and a Sum may be copied.
//
// It counts units of 10^-scale. Adding 0.25 to 3 makes 3 units at scale 0 into
// 300 at scale 2, and then 325. Only units past an int64 cost an allocation.
type Sum struct {
	units int64
	// wide takes the place of units if it is set. What it points to never changes.
	wide *big.Int
	// floats is how many of the terms are floats.
	floats int64
	scale  int32
}

// powers are those of ten that an int64 and a float64 both hold exactly.
var powers = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// Add adds a finite number, as Of returns. Any other value counts as 0.
func (s *Sum) Add(v topology.Value) {
	n, small := v.AsInt()
	total := s.units + n
	if small && s.scale == 0 && s.wide == nil && (total > s.units) == (n > 0) {
		s.units = total
		return
	}
	s.merge(decimalOf(v))
}

// Merge adds the terms of other.
func (s *Sum) Merge(other Sum) { s.merge(other) }

// Remove takes out the terms of other, which were added before, as if they never had been.
func (s *Sum) Remove(other Sum) {
	other = other.negated()
	other.floats = -other.floats
	s.merge(other)
}

func (s *Sum) merge(other Sum) {
	if s.scale != other.scale {
		scale := max(s.scale, other.scale)
		*s = s.at(scale)
		other = other.at(scale)
	}
	s.floats += other.floats
	total := s.units + other.units
	if s.wide == nil && other.wide == nil && (total > s.units) == (other.units > 0) {
		s.units = total
		return
	}
	s.wide = new(big.Int).Add(s.big(), other.big())
}

func (s Sum) negated() Sum {
	if s.wide != nil || s.units == math.MinInt64 {
		s.wide = new(big.Int).Neg(s.big())
	}
	s.units = -s.units
	return s
}

func (s Sum) big() *big.Int {
	if s.wide != nil {
		return s.wide
	}
	return big.NewInt(s.units)
}

// at returns s at a scale that is no less than its own.
func (s Sum) at(scale int32) Sum {
	shift := int(scale - s.scale)
	s.scale = scale
	if shift == 0 {
		return s
	}
	if s.wide == nil && shift < len(powers) {
		if units, fits := multiply(s.units, powers[shift]); fits {
			s.units = units
			return s
		}
	}
	s.wide = new(big.Int).Mul(s.big(), powerOfTen(shift))
	return s
}

func powerOfTen(n int) *big.Int {
	if n < len(powers) {
		return big.NewInt(powers[n])
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

func multiply(a, b int64) (product int64, fits bool) {
	high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b)))
	return a * b, high == 0 && low <= math.MaxInt64
}

// decimalOf takes a float for the shortest decimal that reads back as it.
func decimalOf(v topology.Value) Sum {
	if n, ok := v.AsInt(); ok {
		return Sum{units: n}
	}
	if n, ok := v.AsBigInt(); ok {
		return Sum{wide: n}
	}
	f, ok := v.AsFloat()
	if !ok || !finite(f) {
		return Sum{}
	}
	// No two decimals of 15 digits read as the same float, so the first that fits is the one.
	for scale, power := range powers[:10] {
		units := math.RoundToEven(f * float64(power))
		if math.Abs(units) < 1e15 && units/float64(power) == f {
			return Sum{units: int64(units), scale: int32(scale), floats: 1}
		}
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e")
	first, fraction, _ := strings.Cut(mantissa, ".")
	units, _ := strconv.ParseInt(first+fraction, 10, 64) // at most 17 digits
	shift, _ := strconv.Atoi(exponent)
	s := Sum{units: units, scale: int32(len(fraction) - shift), floats: 1}
	return s.at(max(s.scale, 0))
}

// Value returns the total: an integer if every term is one, and else the nearest float.
func (s Sum) Value() topology.Value {
	switch {
	case s.floats > 0 && s.isFloat() && int(s.scale) < len(powers):
		return topology.Float(float64(s.units) / float64(powers[s.scale]))
	case s.floats > 0:
		f, _ := strconv.ParseFloat(s.big().String()+"e-"+strconv.Itoa(int(s.scale)), 64) // past the range, an infinity
		return topology.Float(f)
	case s.wide == nil && s.scale == 0:
		return topology.Int(s.units)
	}
	return topology.BigInt(new(big.Int).Quo(s.big(), powerOfTen(int(s.scale))))
}

// Mean returns the float nearest to the total divided by n, which is not zero.
func (s Sum) Mean(n int64) topology.Value { return s.over(Sum{units: n}) }

func (s Sum) over(divisor Sum) topology.Value {
	scale := max(s.scale, divisor.scale)
	a, b := s.at(scale), divisor.at(scale)
	if a.isFloat() && b.isFloat() {
		return topology.Float(float64(a.units) / float64(b.units))
	}
	f, _ := new(big.Rat).SetFrac(a.big(), b.big()).Float64()
	return topology.Float(f)
}

// isFloat reports whether a float64 holds the units exactly.
func (s Sum) isFloat() bool { return s.wide == nil && -1<<53 <= s.units && s.units <= 1<<53 }

// Save returns s as a value for a checkpoint. A total of integers is that integer.
func (s Sum) Save() topology.Value {
	if s.floats == 0 {
		return s.Value()
	}
	return topology.List(topology.BigInt(s.big()), topology.Int(int64(s.scale)), topology.Int(s.floats))
}

// Load undoes Save. It also takes any number, as a total of that one term.
func Load(saved topology.Value) (Sum, error) {
	if Is(saved) {
		return decimalOf(saved), nil
	}
	if parts, _ := saved.AsList(); len(parts) == 3 {
		s := decimalOf(parts[0])
		scale, _ := parts[1].AsInt()
		s.floats, _ = parts[2].AsInt()
		s.scale = int32(scale)
		const finest = 400 // no float has a digit further from the point
		if scale >= 0 && scale <= finest && s.floats > 0 {
			return s, nil
		}
	}
	return Sum{}, fmt.Errorf("%.40s is not a saved sum", saved)
}
