package rows

import (
	"net/netip"
	"strconv"
	"strings"

	"stormtui/engine/internal/limits"
	"stormtui/engine/topology"
)

// groupMarks set thousands apart, and can mean nothing else.
var groupMarks = []string{"\u00a0", "\u202f", "\u2009", "'", "\u2019"}

const typographicMinus = "\u2212"

// shape is how a cell spells a number.
type shape struct {
	// group sets its thousands apart.
	group string
	// fraction is set if it has decimals or an exponent.
	fraction bool
}

// shapeOf refuses what a number would change: 007, +49, 12e45 and addresses stay text.
func shapeOf(cell string, decimal byte) (s shape, ok bool) {
	rest, negative := strings.CutPrefix(cell, "-")
	if !negative {
		rest = strings.TrimPrefix(rest, typographicMinus)
	}
	whole := leadingDigits(rest)
	if whole > 1 && rest[0] == '0' || len(cell) > limits.Digits {
		return s, false
	}
	mayGroup := whole >= 1 && whole <= 3 && rest[0] != '0'
	rest = rest[whole:]
	if mayGroup && rest != "" && rest[0] != decimal {
		s.group, rest = cutGroups(rest, decimal)
	}
	if rest != "" && rest[0] == decimal && (whole > 0 || decimal == '.') {
		decimals := leadingDigits(rest[1:])
		if decimals == 0 {
			return s, false
		}
		s.fraction, rest = true, rest[1+decimals:]
	}
	switch {
	case whole == 0 && !s.fraction:
		return s, false
	case rest == "":
		return s, s.group != "." || !isAddress(cell)
	}
	exponent := strings.TrimLeft(rest[1:], "+-")
	signs := len(rest) - 1 - len(exponent)
	ok = rest[0]|0x20 == 'e' && (signs == 1 || signs == 0 && s.fraction) && exponent != "" && leadingDigits(exponent) == len(exponent)
	s.fraction = true
	return s, ok
}

// cutGroups takes the groups of three digits off the start of text.
func cutGroups(text string, decimal byte) (mark, rest string) {
	mark = ","
	if decimal == ',' {
		mark = "."
	}
	for _, other := range groupMarks {
		if strings.HasPrefix(text, other) {
			mark = other
		}
	}
	for strings.HasPrefix(text, mark) && leadingDigits(text[len(mark):]) == 3 {
		text = text[len(mark)+3:]
	}
	return mark, text
}

func isAddress(cell string) bool {
	_, err := netip.ParseAddr(cell)
	return err == nil
}

// number returns the number that a cell plainly is, given the decimal mark.
func number(cell string, decimal byte) (topology.Value, bool) {
	s, ok := shapeOf(cell, decimal)
	if !ok {
		return topology.Value{}, false
	}
	if s.group != "" {
		cell = strings.ReplaceAll(cell, s.group, "")
	}
	if digits, negative := strings.CutPrefix(cell, typographicMinus); negative {
		cell = "-" + digits
	}
	if !s.fraction {
		return topology.ParseInt(cell)
	}
	if decimal == ',' {
		cell = strings.Replace(cell, ",", ".", 1)
	}
	f, err := strconv.ParseFloat(cell, 64)
	return topology.Float(f), err == nil
}

// isNumber reports whether a cell is a number with either decimal mark.
func isNumber(cell string) bool {
	_, point := shapeOf(cell, '.')
	_, comma := shapeOf(cell, ',')
	return point || comma
}

// smallInteger is number for the commonest case: a few digits and nothing else.
func smallInteger(cell string) (n int64, ok bool) {
	const alwaysFits = 18
	if len(cell) == 0 || len(cell) > alwaysFits || len(cell) > 1 && cell[0] == '0' {
		return 0, false
	}
	for i := range len(cell) {
		digit := cell[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = 10*n + int64(digit)
	}
	return n, true
}

func leadingDigits(s string) int {
	n := 0
	for n < len(s) && s[n]-'0' <= 9 {
		n++
	}
	return n
}
