package rows

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"stormtui/engine/topology"
)

// undecided is the decimal mark of a file that has not shown which it uses.
const undecided = '?'

// groupMarks set thousands apart, and can mean nothing else.
const groupMarks = "\u00a0\u202f'\u2019"

var (
	spaceGrouped = regexp.MustCompile(`^-?[1-9]\d{0,2}([` + groupMarks + `]\d{3})+([.,]\d+)?$`)
	// eitherWay is 1,234 or 1.234: a thousand and more, or little more than one.
	eitherWay    = regexp.MustCompile(`^-?[1-9]\d{0,2}[.,]\d{3}$`)
	pointGrouped = regexp.MustCompile(`^-?[1-9]\d{0,2}(\.\d{3}|(\.\d{3})+,\d+)$`)
	commaGrouped = regexp.MustCompile(`^-?[1-9]\d{0,2}(,\d{3})+\.\d+$`)
)

// findDecimal goes by the sample where commas are free to be decimal marks.
func findDecimal(sample []record, delimiter byte) byte {
	if delimiter == ',' {
		return '.'
	}
	for _, mark := range []byte(".,") {
		for _, r := range sample {
			for _, cell := range r.cells {
				if v, _ := number(cell, mark); v.Type() == topology.FloatType && !eitherWay.MatchString(cell) {
					return mark
				}
			}
		}
	}
	if delimiter == ';' {
		return undecided
	}
	return '.'
}

// numericCells marks the columns that are mostly numbers, their header aside.
func numericCells(sample []record, decimal byte) (numeric []bool) {
	var lead []int
	for _, r := range sample {
		for i, cell := range r.cells {
			if i == len(lead) {
				lead = append(lead, 1)
			}
			if v, _ := cellValue(cell, decimal); v.Type() != topology.StringType {
				lead[i]++
			} else if cell != "" {
				lead[i]--
			}
		}
	}
	for _, n := range lead {
		numeric = append(numeric, n > 0)
	}
	return numeric
}

// cellValue returns a number where the cell plainly is one, and else its text.
func cellValue(cell string, decimal byte) (topology.Value, error) {
	if cell == "" || cell[0] != '-' && cell[0]-'0' > 9 {
		return topology.String(cell), nil
	}
	if decimal == undecided {
		if eitherWay.MatchString(cell) {
			return topology.Value{}, fmt.Errorf(`%s can be read two ways; set decimal to "." or ","`, cell)
		}
		if decimal = '.'; strings.LastIndexByte(cell, ',') > strings.LastIndexByte(cell, '.') {
			decimal = ','
		}
	}
	v, ok := number(cell, decimal)
	switch {
	case ok:
	case decimal == ',' && pointGrouped.MatchString(cell):
		v, ok = number(strings.ReplaceAll(cell, ".", ""), ',')
	case decimal == '.' && strings.Contains(cell, ",") && commaGrouped.MatchString(cell):
		v, ok = number(strings.ReplaceAll(cell, ",", ""), '.')
	}
	if !ok && strings.ContainsAny(cell, groupMarks) && spaceGrouped.MatchString(cell) {
		v, ok = number(strings.Join(strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune(groupMarks, r) }), ""), decimal)
	}
	if !ok {
		v = topology.String(cell)
	}
	return v, nil
}

// number refuses what a number would change: 007, +49, 12e45 and very long ids stay text.
func number(cell string, decimal byte) (topology.Value, bool) {
	digits := strings.TrimPrefix(cell, "-")
	whole := leadingDigits(digits)
	if whole == 0 || whole > 1 && digits[0] == '0' {
		return topology.Value{}, false
	}
	rest := digits[whole:]
	if rest == "" {
		n, err := strconv.ParseInt(cell, 10, 64)
		return topology.Int(n), err == nil
	}
	if rest[0] == decimal && leadingDigits(rest[1:]) > 0 {
		rest = rest[1+leadingDigits(rest[1:]):]
	} else if !strings.ContainsAny(rest, "+-") {
		return topology.Value{}, false
	}
	if rest != "" && rest[0]|0x20 != 'e' {
		return topology.Value{}, false
	}
	f, err := strconv.ParseFloat(strings.Replace(cell, string(decimal), ".", 1), 64)
	if err != nil {
		return topology.Value{}, false
	}
	return topology.Float(f), true
}

func leadingDigits(s string) int {
	n := 0
	for n < len(s) && s[n]-'0' <= 9 {
		n++
	}
	return n
}
