// Package formula compiles expr-lang expressions over a tuple's fields and runs them.
package formula

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/types"
	"github.com/expr-lang/expr/vm"

	"stormtui/engine/topology"
)

// Name is a variable that an expression reads.
type Name struct {
	Name string
	// From and To are its place in the text, in runes.
	From, To int
}

// Program is a compiled expression. Any number of Runners may share it.
type Program struct {
	// Names are the variables that it reads, in order of appearance.
	Names []Name
	// whole is set when it reaches fields through $env, by names that we cannot see.
	whole   bool
	program *vm.Program
}

// Compile takes every variable in text for a field of any type; the caller
// compares Names with what there is. A condition must be able to give a boolean.
func Compile(text string, condition bool) (*Program, error) {
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, plain(err)
	}
	var found finder
	ast.Walk(&tree.Node, &found)
	p := &Program{}
	env := types.Map{"now": types.TypeOf(time.Now)}
	for _, id := range found.identifiers {
		switch {
		case id.Value == "$env":
			p.whole, env[types.Extra] = true, types.Any
		case slices.Contains(found.callees, id):
		case !slices.Contains(found.declared, id.Value):
			p.Names = append(p.Names, Name{id.Value, id.Location().From, id.Location().To})
			env[id.Value] = types.Any
		}
	}
	slices.SortFunc(p.Names, func(a, b Name) int { return a.From - b.From })
	// Unoptimised, compiling evaluates nothing.
	options := []expr.Option{expr.Env(env), expr.Optimize(false), expr.DisableBuiltin("now")}
	if condition {
		if _, err := expr.Compile(text, append(options, expr.AsBool())...); err != nil {
			return nil, plain(err)
		}
	}
	if p.program, err = expr.Compile(text, options...); err != nil {
		return nil, plain(err)
	}
	return p, nil
}

type finder struct {
	identifiers, callees []*ast.IdentifierNode
	declared             []string
}

func (f *finder) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		f.identifiers = append(f.identifiers, n)
	case *ast.VariableDeclaratorNode:
		f.declared = append(f.declared, n.Name)
	case *ast.CallNode:
		if id, ok := n.Callee.(*ast.IdentifierNode); ok {
			f.callees = append(f.callees, id)
		}
	}
}

// plain drops the picture of the source that expr puts under its messages.
func plain(err error) error {
	if e := new(file.Error); errors.As(err, &e) {
		return fmt.Errorf("%s, at column %d", e.Message, e.Column+1)
	}
	return err
}

// Runner runs a Program for one task.
type Runner struct {
	program *Program
	machine vm.VM
	env     map[string]any
}

// Runner returns a Runner whose now() is the given clock.
func (p *Program) Runner(now func() time.Time) *Runner {
	return &Runner{program: p, env: map[string]any{"now": now}}
}

// Set gives a variable that is not a field.
func (r *Runner) Set(name string, v topology.Value) { r.env[name] = toGo(v) }

// Run evaluates the expression on one tuple.
func (r *Runner) Run(fields []string, values []topology.Value) (topology.Value, error) {
	for i, field := range fields {
		if r.program.whole || slices.ContainsFunc(r.program.Names, func(n Name) bool { return n.Name == field }) {
			r.env[field] = toGo(values[i])
		}
	}
	result, err := r.machine.Run(r.program.program, r.env)
	if err != nil {
		return topology.Value{}, plain(err)
	}
	return fromGo(result)
}

// Rename returns text, from which p was compiled, with a variable replaced by a field.
func (p *Program) Rename(text, old, field string) string {
	if !identifier.MatchString(field) {
		field = "$env[" + strconv.Quote(field) + "]"
	}
	runes := []rune(text)
	for _, n := range slices.Backward(p.Names) {
		if n.Name == old && n.To <= len(runes) {
			runes = slices.Replace(runes, n.From, n.To, []rune(field)...)
		}
	}
	return string(runes)
}

var identifier = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)
