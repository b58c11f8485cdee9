package kinds

import (
	"cmp"
	"fmt"
	"strings"

	"stormtui/engine/internal/kinds/formula"
	"stormtui/engine/topology"
)

// conversion gives a parsed field its type.
type conversion func(topology.Value) (topology.Value, error)

// converter returns nil for a field that stays as it is.
func converter(written topology.Value) (conversion, error) {
	c, _ := parseCall(written, func(name string) bool { return name == "time" })
	switch c.name {
	case "null", "any":
		return nil, nil
	case "text", "string", "str":
		return func(v topology.Value) (topology.Value, error) { return topology.String(v.String()), nil }, nil
	case "int", "integer", "long":
		return scalarConversion("an integer", toInt, topology.Int), nil
	case "float", "number", "double":
		return scalarConversion("a number", toFloat, topology.Float), nil
	case "bool", "boolean":
		return scalarConversion("true or false", toBool, topology.Bool), nil
	case "time", "timestamp", "date", "datetime":
		format, _ := c.take("format", "layout").AsString()
		if m := callText.FindStringSubmatch(written.String()); m != nil {
			format = strings.Trim(m[2]+m[3], `"' `) // a format may have commas of its own
		}
		times, err := newTimeReader(format)
		return func(v topology.Value) (topology.Value, error) {
			t, err := times.read(v)
			return formula.Time(t), err
		}, err
	}
	return nil, fmt.Errorf("%.40q is not a type; there are: text, int, float, bool, time", cmp.Or(c.name, written.String()))
}

// scalarConversion gives null for a blank, and for the dash that logs write in place of one.
func scalarConversion[T any](what string, read func(topology.Value) (T, bool), wrap func(T) topology.Value) conversion {
	return func(v topology.Value) (topology.Value, error) {
		if typed, ok := read(v); ok {
			return wrap(typed), nil
		}
		if isBlank(v) || v.String() == "-" {
			return topology.Value{}, nil
		}
		return v, fmt.Errorf("%.40q is not %s", v, what)
	}
}
