package kinds

import (
	"slices"

	"stormtui/engine/document"
	"stormtui/engine/internal/kinds/formula"
	"stormtui/engine/topology"
)

type programKey struct {
	text      string
	condition bool
}

var programs memo[programKey, *formula.Program]

func compile(text string, condition bool) (*formula.Program, error) {
	return programs.get(programKey{text, condition}, func() (*formula.Program, error) { return formula.Compile(text, condition) })
}

// expression compiles the text at a path under the component and holds it to the
// fields of inputs; given names variables that are not fields. It is nil if wrong.
func (r *reader) expression(text string, condition bool, at document.Path, inputs []input, given ...string) *formula.Program {
	program, err := compile(text, condition)
	if err != nil {
		r.report(topology.Error, codeExprInvalid, at, "%s has a bad expression, %.80q: %v", r.subject(), text, err).
			hint(`expressions are expr-lang's, over the input's fields: status >= 500 && url startsWith "/api"`)
		return nil
	}
	for i, name := range program.Names {
		if slices.Contains(given, name.Name) || slices.ContainsFunc(program.Names[:i], func(n formula.Name) bool { return n.Name == name.Name }) {
			continue
		}
		r.needField(name.Name, inputs, at, func(other string) document.Edit {
			return document.Set(r.path(at...), topology.String(program.Rename(text, name.Name, other)))
		})
	}
	return program
}
