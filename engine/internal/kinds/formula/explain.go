package formula

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"

	"stormtui/engine/topology"
)

// errTypes is for operands of the wrong type; explain says which they were.
var errTypes = errors.New("invalid operation")

// aboutGo finds the library's messages that speak of Go's types.
var aboutGo = regexp.MustCompile(`interface|reflect|<nil>|\((type|got) |invalid operation|invalid argument|cannot |not defined on|json\.Number`)

// explain words a failure by the part of the expression that failed and the fields in that part:
//
//	amount is null, so amount * 0.13 has no value
func (r *Runner) explain(err error) error {
	if stopped := r.lifetime.Err(); stopped != nil {
		return stopped
	}
	failure := new(file.Error)
	if errors.Is(err, errBudget) || !errors.As(err, &failure) {
		return errBudget
	}
	part := r.program.tree
	visit(r.program.tree, func(n ast.Node) {
		if _, isName := n.(*ast.IdentifierNode); n.Location() == failure.Location && !isName {
			part = n
		}
	})
	operands := r.operands(part)
	if len(operands) == 0 {
		part = r.program.tree
		operands = r.operands(part)
	}
	text := fmt.Sprintf("%.80s has no value", r.program.spell(part))
	if len(operands) > 0 {
		text = strings.Join(operands, " and ") + ", so " + text
	}
	if !aboutGo.MatchString(failure.Message) {
		text += ": " + strings.TrimPrefix(failure.Message, "runtime error: ")
	}
	return errors.New(text)
}

type visitor func(ast.Node)

func (v visitor) Visit(node *ast.Node) { v(*node) }

// visit calls f on each node, children first.
func visit(root ast.Node, f func(ast.Node)) { ast.Walk(&root, visitor(f)) }

// spell returns the text of a part of p.
func (p *Program) spell(part ast.Node) string {
	text := part.String()
	for name, n := range p.integers {
		text = strings.ReplaceAll(text, name, n.String())
	}
	return text
}

// operands says what the first few fields in a part of the expression hold.
func (r *Runner) operands(part ast.Node) (said []string) {
	const most = 4
	say := func(name string, v topology.Value) {
		sentence := name + " is " + describe(topology.Mask(name, v))
		if len(said) < most && !slices.Contains(said, sentence) {
			said = append(said, sentence)
		}
	}
	visit(part, func(n ast.Node) {
		if field, ok := envField(n); ok && slices.Contains(r.fields, field) {
			say(field, r.values[slices.Index(r.fields, field)])
		}
		for _, name := range r.program.Names {
			if _, isName := n.(*ast.IdentifierNode); !isName || name.From != n.Location().From {
				continue
			}
			v := r.variable(slices.Index(r.program.variables, name.Name))
			if inside, dotted := strings.CutPrefix(name.Path, name.Name+"."); dotted && v.Type() == topology.MapType {
				v, _ = v.Reach(inside)
				say(name.Path, v)
			} else {
				say(name.Name, v)
			}
		}
	})
	return said
}

// envField returns the name in $env["unit price"].
func envField(n ast.Node) (string, bool) {
	member, ok := n.(*ast.MemberNode)
	if !ok {
		return "", false
	}
	env, isName := member.Node.(*ast.IdentifierNode)
	key, isKey := member.Property.(*ast.StringNode)
	if !isName || !isKey || env.Value != "$env" {
		return "", false
	}
	return key.Value, true
}

func describe(v topology.Value) string {
	switch v.Type() {
	case topology.StringType:
		return fmt.Sprintf("the text %.40q", v)
	case topology.ListType, topology.MapType:
		return fmt.Sprintf("the %s %.40s", v.Type(), v)
	default:
		return fmt.Sprintf("%.40s", v)
	}
}
