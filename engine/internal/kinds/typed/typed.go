// Package typed gives a field the type that a setting asks for.
package typed

import (
	"fmt"
	"time"

	"stormtui/engine/internal/coerce"
	"stormtui/engine/internal/kinds/number"
	"stormtui/engine/internal/kinds/times"
	"stormtui/engine/topology"
)

// Name is a type without its format.
type Name uint8

// The names. Any leaves a value as it is.
const (
	Any Name = iota
	Text
	Int
	Float
	Bool
	Time
)

// Type converts the values of one field. Each task needs a copy of its own.
type Type struct {
	Name  Name
	times times.Reader
	// lastRead and lastTime spare writing the same time again.
	lastRead, lastTime topology.Value
}

// TimeIn returns the type of times in a format, which may be "".
func TimeIn(format string) (Type, error) {
	reader, err := times.NewReader(format, "its type as time:FORMAT", nil)
	return Type{Name: Time, times: reader}, err
}

// Convert returns v in the type. Null stays null, and so does a word for it where text is not wanted.
func (t *Type) Convert(v topology.Value) (topology.Value, error) {
	if v.IsNull() || t.Name == Any {
		return v, nil
	}
	if t.Name == Text {
		return topology.String(v.String()), nil
	}
	converted, err := t.convert(v)
	if text, isText := v.AsString(); err != nil && isText && MeansNull(text) {
		return topology.Value{}, nil
	}
	return converted, err
}

func (t *Type) convert(v topology.Value) (topology.Value, error) {
	switch t.Name {
	case Int:
		n, ok := number.Of(v)
		n = number.Whole(n)
		return n, unless(ok && n.Type() != topology.FloatType, v, "an integer")
	case Float:
		n, ok := number.Of(v)
		f, _ := n.AsFloat()
		return topology.Float(f), unless(ok, v, "a number")
	case Bool:
		b, ok := coerce.Bool(v)
		if text := v.String(); text == "0" || text == "1" {
			b, ok = text == "1", true
		}
		return topology.Bool(b), unless(ok, v, "true or false")
	default:
		return t.toTime(v)
	}
}

func (t *Type) toTime(v topology.Value) (topology.Value, error) {
	if !v.Equal(t.lastRead) {
		ms, err := t.times.Read(v)
		if err != nil {
			return v, err
		}
		t.lastRead, t.lastTime = v, times.Text(time.UnixMilli(ms))
	}
	return t.lastTime, nil
}

func unless(ok bool, v topology.Value, what string) error {
	if ok {
		return nil
	}
	return fmt.Errorf("%.40q is not %s", v, what)
}

// MeansNull reports whether text is what programs and people write in place of a number that is missing.
func MeansNull(text string) bool {
	switch text {
	case "", "NA", "na", "N/A", "n/a", "N.A.", "n.a.", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null", "Null", "(null)",
		"None", "none", "nil", `\N`, "-", "--", "–", "—", ".", "?":
		return true
	}
	return false
}
