package kit

import (
	"cmp"
	"fmt"
	"strings"

	"stormtui/engine/internal/coerce"
	"stormtui/engine/internal/kinds/formula"
	"stormtui/engine/topology"
)

// Conversion gives a parsed field its type.
type Conversion func(topology.Value) (topology.Value, error)

// Converter returns nil for a field that stays as it is.
func Converter(written topology.Value) (Conversion, error) {
	c, _ := ParseCall(written, func(name string) bool { return name == "time" })
	switch c.Name {
	case "null", "any":
		return nil, nil
	case "text", "string", "str":
		return func(v topology.Value) (topology.Value, error) { return topology.String(v.String()), nil }, nil
	case "int", "integer", "long":
		return scalarConversion("an integer", coerce.Int, topology.Int), nil
	case "float", "number", "double":
		return scalarConversion("a number", coerce.Float, topology.Float), nil
	case "bool", "boolean":
		return scalarConversion("true or false", coerce.Bool, topology.Bool), nil
	case "time", "timestamp", "date", "datetime":
		format, _ := c.Take("format", "layout").AsString()
		if m := CallText.FindStringSubmatch(written.String()); m != nil {
			format = strings.Trim(m[2]+m[3], `"' `) // a format may have commas of its own
		}
		times, err := NewTimeReader(format)
		return func(v topology.Value) (topology.Value, error) {
			t, err := times.Read(v)
			return formula.Time(t), err
		}, err
	}
	return nil, fmt.Errorf("%.40q is not a type; there are: text, int, float, bool, time", cmp.Or(c.Name, written.String()))
}

// scalarConversion gives null for a blank, and for the dash that logs write in place of one.
func scalarConversion[T any](what string, read func(topology.Value) (T, bool), wrap func(T) topology.Value) Conversion {
	return func(v topology.Value) (topology.Value, error) {
		if typed, ok := read(v); ok {
			return wrap(typed), nil
		}
		if coerce.IsBlank(v) || v.String() == "-" {
			return topology.Value{}, nil
		}
		return v, fmt.Errorf("%.40q is not %s", v, what)
	}
}
