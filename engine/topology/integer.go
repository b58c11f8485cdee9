package topology

import (
	"math/big"
	"strconv"
	"strings"
	"unsafe"
)

// BigInt returns an integer of any size. One that fits an int64 is the same as Int's.
func BigInt(n *big.Int) Value {
	if n.IsInt64() {
		return Int(n.Int64())
	}
	return bigInt(n.String())
}

// A big integer is kept as its digits, since most are ids that are only compared and written.
func bigInt(digits string) Value {
	return sequence(BigIntType, unsafe.Pointer(unsafe.StringData(digits)), len(digits))
}

func (v Value) digits() string { return unsafe.String((*byte)(v.p), v.n&lengthMask) }

// ParseInt returns the integer that text spells in decimal, with every digit,
// and whether text is one.
func ParseInt(text string) (Value, bool) {
	digits, negative := strings.CutPrefix(text, "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	var n int64
	for i := range len(digits) {
		digit := digits[i] - '0'
		if digit > 9 {
			return Value{}, false
		}
		n = 10*n + int64(digit)
	}
	const alwaysFits = 18
	switch {
	case digits == "":
		return Value{}, false
	case len(digits) > alwaysFits:
		return parseLong(digits, negative), true
	case negative:
		return Int(-n), true
	}
	return Int(n), true
}

func parseLong(digits string, negative bool) Value {
	text := "0"
	if significant := strings.TrimLeft(digits, "0"); significant != "" {
		text = strings.Clone(significant)
	}
	if negative {
		text = "-" + text
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Int(n)
	}
	return bigInt(text)
}

// AsBigInt returns a copy of the integer in v, of any size, and whether v is one.
func (v Value) AsBigInt() (*big.Int, bool) {
	switch v.Type() {
	case IntType:
		return big.NewInt(int64(v.n)), true
	case BigIntType:
		return new(big.Int).SetString(v.digits(), 10)
	default:
		return nil, false
	}
}
