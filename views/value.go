package views

import (
	"cmp"
	"strings"

	"stormtui/engine/topology"
	"stormtui/themes"
)

// Cell returns a value as a table shows it. Text has no quotes, and null recedes.
func Cell(t *themes.Theme, v topology.Value) string {
	const longest = 400
	text := v.String()
	switch {
	case v.IsNull():
		return t.Faint.Render("null")
	case text == "":
		return t.Faint.Render(`""`)
	case len(text) > longest:
		text = strings.ToValidUTF8(text[:longest], "") + themes.GlyphEllipsis
	}
	text = Clean(text)
	if IsNumber(v) || v.Type() == topology.BoolType {
		return t.Note.Render(text)
	}
	return text
}

// IsNumber reports whether v is an integer or a fraction.
func IsNumber(v topology.Value) bool {
	return v.Type() == topology.IntType || v.Type() == topology.FloatType || v.Type() == topology.BigIntType
}

// ColumnType sums up the types of a column's values. The zero ColumnType has seen none.
type ColumnType struct {
	name     string
	nullable bool
}

// See takes one more value into account.
func (c *ColumnType) See(v topology.Value) {
	name := v.Type().String()
	switch {
	case v.IsNull():
		c.nullable = true
	case c.name == "" || c.name == name:
		c.name = name
	case c.Numeric() && IsNumber(v):
		c.name = topology.FloatType.String()
	default:
		c.name = "mixed"
	}
}

// Numeric reports whether every value that is not null is a number.
func (c ColumnType) Numeric() bool {
	return c.name == topology.IntType.String() || c.name == topology.FloatType.String()
}

// String ends in a question mark if some values are null.
func (c ColumnType) String() string {
	switch {
	case c.nullable && c.name == "":
		return "null"
	case c.nullable:
		return c.name + "?"
	}
	return c.name
}

// CompareValues orders nulls first, then numbers by size, then the rest as text.
func CompareValues(a, b topology.Value) int {
	switch {
	case a.IsNull() || b.IsNull() || IsNumber(a) != IsNumber(b):
		return sortGroup(a) - sortGroup(b)
	case !IsNumber(a):
		return strings.Compare(a.String(), b.String())
	}
	if x, ok := a.AsBigInt(); ok {
		if y, ok := b.AsBigInt(); ok {
			return x.Cmp(y)
		}
	}
	x, _ := a.AsFloat()
	y, _ := b.AsFloat()
	return cmp.Compare(x, y)
}

func sortGroup(v topology.Value) int {
	switch {
	case v.IsNull():
		return 0
	case IsNumber(v):
		return 1
	}
	return 2
}
