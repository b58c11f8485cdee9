package topology

import (
	"math"
	"strconv"
)

// Match says which values are the same key to a bolt, and so must reach the same task.
type Match uint8

// The ways to match keys.
const (
	// MatchJava is Java's equals, to which 12, 12.0 and a Long of 12 all differ.
	MatchJava Match = iota
	// MatchNumbers goes by a number's value.
	MatchNumbers
	// MatchText goes by how a value is written, so that 12 and 12.0 are also "12".
	MatchText
)

// Key returns the one value that stands for all that match v. That is v itself
// for an Int, and for text that does not spell one.
func (m Match) Key(v Value) Value {
	if m == MatchJava {
		return v
	}
	switch v.Type() {
	case IntType:
		return Int(int64(v.n))
	case FloatType:
		if f, _ := v.AsFloat(); f == math.Trunc(f) && !math.IsInf(f, 0) {
			n, _ := ParseInt(strconv.FormatFloat(f, 'f', -1, 64))
			return n
		}
	case StringType:
		if m == MatchText {
			return integerSpelt(v)
		}
	case NullType, BigIntType:
		return v
	default:
	}
	if m == MatchText {
		return String(v.String())
	}
	return v
}

// integerSpelt leaves "007" and "+7" as they are, since no integer is written so.
func integerSpelt(text Value) Value {
	s := text.String()
	n, ok := ParseInt(s)
	if !ok || s[0] == '+' || len(s) > 1 && s[0] == '0' || s[0] == '-' && s[1] == '0' {
		return text
	}
	return n
}
