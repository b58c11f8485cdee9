package kit

import (
	"cmp"
	"fmt"
	"strings"

	"stormtui/engine/internal/kinds/typed"
	"stormtui/engine/topology"
)

// TypeHelp lists what ReadType takes.
const TypeHelp = "text, int, float, bool, time or time:FORMAT"

var typeNames = map[string]typed.Name{
	"null": typed.Any, "any": typed.Any,
	"text": typed.Text, "string": typed.Text, "str": typed.Text,
	"int": typed.Int, "integer": typed.Int, "long": typed.Int,
	"float": typed.Float, "number": typed.Float, "double": typed.Float,
	"bool": typed.Bool, "boolean": typed.Bool,
	"time": typed.Time, "timestamp": typed.Time, "date": typed.Time, "datetime": typed.Time,
}

// ReadType reads a type as it is written under types.
func ReadType(written topology.Value) (typed.Type, error) {
	c, _ := ParseCall(written, func(name string) bool { return name == "time" })
	name, ok := typeNames[c.Name]
	if !ok {
		return typed.Type{}, fmt.Errorf("%.40q is not a type; there are: text, int, float, bool, time", cmp.Or(c.Name, written.String()))
	}
	if name != typed.Time {
		return typed.Type{Name: name}, nil
	}
	format, _ := c.Take("format", "layout").AsString()
	if m := CallText.FindStringSubmatch(written.String()); m != nil {
		format = strings.Trim(m[2]+m[3], `"' `) // a format may have commas of its own
	}
	return typed.TimeIn(format)
}
