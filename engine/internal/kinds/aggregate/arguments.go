package aggregate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"stormtui/engine/component"
	"stormtui/engine/internal/coerce"
	"stormtui/engine/internal/kinds/formula"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/internal/kinds/number"
	"stormtui/engine/topology"
)

// need is what an aggregate wants of an argument. A blank is null under all of them.
type need uint8

const (
	anything need = iota
	numeric
	// rank is anything, but text that spells a number is that number.
	rank
	// presence is anything, but an expression that is false is null.
	presence
)

var (
	plainName = regexp.MustCompile(`^[\pL_][\pL\d_]*(\.[\pL\d_]+)*$`)
	words     = regexp.MustCompile(`^[\pL\d_ ]*$`)
)

// isField tells a field from an expression. A field called unit-price wins over the subtraction.
func isField(argument string, inputs []component.Input) bool {
	has := func(in component.Input) bool { return slices.Contains(in.StreamFields, argument) }
	if plainName.MatchString(argument) || slices.ContainsFunc(inputs, has) {
		return true
	}
	_, known := kit.CommonFields(inputs)
	_, err := kit.Compile(argument, false)
	return err != nil && (!known || words.MatchString(argument))
}

// checkArgument holds an argument to the inputs' fields. written is its whole aggregate, at those keys.
func checkArgument(r *component.Reader, argument string, written topology.Value, keys []string) {
	if r.Running {
		return // only the inputs can tell what it is
	}
	reported := len(r.Problems())
	if isField(argument, r.Inputs) {
		r.NeedField(argument, r.Inputs, r.At("aggregates", keys...), func(other string) component.Edit {
			return r.Set("aggregates", topology.String(other), keys...)
		})
	} else {
		kit.Expression(r, argument, false, r.At("aggregates", keys...), r.Inputs)
	}
	// Each fix has a new argument, which must go back into its aggregate.
	text, _ := written.AsString()
	i := strings.LastIndex(text, argument)
	for _, p := range r.Problems()[reported:] {
		if i < 0 || len(p.Edits) == 0 {
			p.WithFix("")
			continue
		}
		p.Edits[0].Value = topology.String(text[:i] + p.Edits[0].Value.String() + text[i+len(argument):])
	}
}

// rowReader takes a window's key and arguments from tuples.
type rowReader struct {
	picker    kit.Picker
	keyWidth  int
	arguments []argument
}

type argument struct {
	text string
	need need
	// program and runner are nil for a field.
	program *formula.Program
	runner  *formula.Runner
}

func newRowReader(b *kit.Bolt, ctx component.Context, by []string, aggregates []aggregate) (*rowReader, error) {
	r := &rowReader{picker: kit.Picker{Names: slices.Clone(by)}, keyWidth: len(by)}
	inputs := kit.InputsOf(ctx)
	for _, a := range aggregates {
		for i, text := range a.arguments {
			arg := argument{text: text, need: a.operation.needs[i]}
			if isField(text, inputs) {
				b.Watch(text)
			} else if err := arg.compile(b, ctx); err != nil {
				return nil, fmt.Errorf("%s has a bad expression: %w", a.name, err)
			}
			r.picker.Names = append(r.picker.Names, text)
			r.arguments = append(r.arguments, arg)
		}
	}
	return r, nil
}

func (a *argument) compile(b *kit.Bolt, ctx component.Context) (err error) {
	a.program, err = kit.Compile(a.text, false)
	if err != nil {
		return err
	}
	a.runner = a.program.Runner(ctx)
	for _, name := range a.program.Names {
		b.Watch(name.Path)
	}
	return nil
}

// read returns the key and then the arguments, in a slice that the next call reuses.
func (r *rowReader) read(t *component.Tuple) (values []topology.Value, err error) {
	values = r.picker.Pick(t)
	for i := range r.arguments {
		v := &values[r.keyWidth+i]
		*v, err = r.arguments[i].value(t, *v)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (a *argument) value(t *component.Tuple, v topology.Value) (_ topology.Value, err error) {
	if a.runner != nil {
		v, err = a.evaluate(t)
		if err != nil {
			return v, fmt.Errorf("%s: %w", a.text, err)
		}
	}
	switch {
	case a.need == numeric:
		return toNumber(a.text, v)
	case coerce.IsBlank(v), a.need == presence && a.runner != nil && v.Equal(topology.Bool(false)):
		return topology.Value{}, nil
	case a.need == rank:
		if n, ok := number.Of(v); ok {
			return n, nil
		}
	}
	return v, nil
}

// evaluate gives null for an expression that fails on a blank, so that the row still counts in the other aggregates.
func (a *argument) evaluate(t *component.Tuple) (topology.Value, error) {
	v, err := a.runner.Run(t.Source.Fields, t.Values)
	isBlank := func(name formula.Name) bool { return coerce.IsBlank(t.Field(name.Path)) }
	if err != nil && slices.ContainsFunc(a.program.Names, isBlank) {
		return topology.Value{}, nil
	}
	return v, err
}
