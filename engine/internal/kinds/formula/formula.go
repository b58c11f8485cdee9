// Package formula compiles expr-lang expressions over a tuple's fields and runs them.
//
// An expression is compiled twice. The library's machine runs any of them, once
// rewrite.go has given it exact numbers, null as in SQL and a budget of work.
// The usual ones, such as status >= 500, also become Go closures over tuples'
// own values (direct.go), which leave to the machine whatever surprises them.
package formula

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"
	"github.com/expr-lang/expr/types"
	"github.com/expr-lang/expr/vm"

	"stormtui/engine/internal/limits"
	"stormtui/engine/topology"
)

// Name is a variable that an expression reads.
type Name struct {
	Name string
	// Path is Name and the keys that the expression takes to be inside it, as in user.id.
	Path string
	// From and To are its place in the text, in runes.
	From, To int
}

// Program is a compiled expression. Any number of Runners may share it.
type Program struct {
	// Names are the variables that it reads, in order of appearance.
	Names []Name
	// variables are Names without repeats.
	variables []string
	// whole is set when it reaches fields through $env, by names that we cannot see.
	whole bool
	// integers are the literals that the library cannot read, by the names that stand for them.
	integers map[string]topology.Value
	tree     ast.Node
	program  *vm.Program
	direct   evaluator
}

// Compile takes every variable in text for a field of any type; the caller
// compares Names with what there is. A condition must be able to give a boolean.
func Compile(text string, condition bool) (*Program, error) {
	p := &Program{integers: map[string]topology.Value{}}
	text = p.nameBigIntegers(text)
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, plain(err)
	}
	p.tree = tree.Node
	// Unoptimised, compiling evaluates nothing.
	options := slices.Concat(functions, []expr.Option{expr.Env(p.findNames()), expr.Optimize(false), expr.DisableBuiltin("now")})
	// The types are checked before operators become calls, which take anything.
	checking := append(slices.Clip(options), expr.Patch(ownBuiltins{}))
	if condition {
		checking = append(checking, expr.AsBool())
	}
	if _, err := expr.Compile(text, checking...); err != nil {
		return nil, plain(err)
	}
	p.program, err = expr.Compile(text, append(options, expr.Patch(ownBuiltins{}), expr.Patch(&rewriter{}))...)
	if err != nil {
		return nil, plain(err)
	}
	p.direct = p.compileDirect(p.tree)
	return p, nil
}

// nameBigIntegers replaces each literal past an int64 by a name of the same length, so that columns stay.
func (p *Program) nameBigIntegers(text string) string {
	tokens, _ := lexer.Lex(file.NewSource(text)) // the parser reports what is wrong
	runes := []rune(text)
	for _, token := range tokens {
		n, _ := topology.ParseInt(token.Value)
		if token.Kind == lexer.Number && n.Type() == topology.BigIntType && len(token.Value) <= limits.Digits {
			runes[token.From] += 'a' - '0'
			p.integers[string(runes[token.From:token.To])] = n
		}
	}
	return string(runes)
}

// findNames fills in Names, and returns the types of the variables.
func (p *Program) findNames() types.Map {
	found := finder{paths: map[ast.Node]string{}, roots: map[ast.Node]*ast.IdentifierNode{}}
	ast.Walk(&p.tree, &found)
	env := types.Map{"now": types.TypeOf(time.Now), runnerVariable: types.Any, rowVariable: types.Any}
	for _, id := range found.identifiers {
		_, isInteger := p.integers[id.Value]
		switch {
		case id.Value == "$env":
			p.whole, env[types.Extra] = true, types.Any
		case slices.Contains(found.callees, id), slices.Contains(found.declared, id.Value):
		case isInteger:
			env[id.Value] = types.Any
		default:
			p.Names = append(p.Names, Name{id.Value, found.paths[id], id.Location().From, id.Location().To})
			env[id.Value] = types.Any
		}
	}
	slices.SortFunc(p.Names, func(a, b Name) int { return a.From - b.From })
	for _, n := range p.Names {
		if !slices.Contains(p.variables, n.Name) {
			p.variables = append(p.variables, n.Name)
		}
	}
	return env
}

type finder struct {
	identifiers, callees []*ast.IdentifierNode
	declared             []string
	// roots has the variable at the start of each chain of keys, and paths has its whole chain.
	roots map[ast.Node]*ast.IdentifierNode
	paths map[ast.Node]string
}

func (f *finder) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		f.identifiers = append(f.identifiers, n)
		f.roots[n], f.paths[n] = n, n.Value
	case *ast.MemberNode:
		key, isKey := n.Property.(*ast.StringNode)
		if root := f.roots[n.Node]; root != nil && isKey && !n.Optional && !n.Method {
			f.roots[n] = root
			f.paths[root] += "." + key.Value
		}
	case *ast.VariableDeclaratorNode:
		f.declared = append(f.declared, n.Name)
	case *ast.CallNode:
		if id, ok := n.Callee.(*ast.IdentifierNode); ok {
			f.callees = append(f.callees, id)
		}
	}
}

// IsCondition reports whether p compares or connects, so that a null from it means "not known to be true".
func (p *Program) IsCondition() bool {
	switch n := p.tree.(type) {
	case *ast.UnaryNode:
		return n.Operator != "-" && n.Operator != "+"
	case *ast.BinaryNode:
		_, connects := settling(n.Operator)
		return connects || strings.ContainsAny(n.Operator, "<>")
	}
	return false
}

// goTypes turns the library's names of types into ours.
var goTypes = strings.NewReplacer(
	"map[string]interface {}", "map", "[]interface {}", "list", "interface {}", "anything", "float64", "float",
	"time.Time", "time", "time.Duration", "duration", "<nil>", "null",
)

// plain drops the picture of the source that expr puts under its messages.
func plain(err error) error {
	if e := new(file.Error); errors.As(err, &e) {
		return fmt.Errorf("%s, at column %d", goTypes.Replace(e.Message), e.Column+1)
	}
	return errors.New(goTypes.Replace(err.Error()))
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
