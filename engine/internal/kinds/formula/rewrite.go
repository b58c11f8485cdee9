package formula

import (
	"slices"
	"strconv"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
)

// The names that rewriting adds start with a space, so that no expression can spell them.
const (
	runnerVariable = " runner"
	rowVariable    = " row"
)

// call returns a call of one of functions. The Runner comes last, since a?.b may jump out of an earlier argument.
func call(name string, arguments ...ast.Node) ast.Node {
	return &ast.CallNode{
		Callee:    &ast.IdentifierNode{Value: " " + name},
		Arguments: append(slices.Clip(arguments), &ast.IdentifierNode{Value: runnerVariable}),
	}
}

// ownBuiltins puts our functions in place of the library's that lose digits or look at the machine's zone.
type ownBuiltins struct{}

func (ownBuiltins) Visit(node *ast.Node) {
	if n, ok := (*node).(*ast.CallNode); ok {
		// A field that is called date must not hide date().
		id, isName := n.Callee.(*ast.IdentifierNode)
		if !isName || id.Value == "now" {
			return
		}
		if i, found := builtin.Index[id.Value]; found && !builtin.Builtins[i].Predicate {
			ast.Patch(node, &ast.BuiltinNode{Name: id.Value, Arguments: n.Arguments})
		}
	}
	n, ok := (*node).(*ast.BuiltinNode)
	if !ok {
		return
	}
	counts := argumentCounts[n.Name]
	switch {
	case n.Name == "sum" && len(n.Arguments) == 2:
		ast.Patch(node, call("sum", &ast.BuiltinNode{Name: "map", Arguments: n.Arguments}))
	case slices.Contains(counts, len(n.Arguments)):
		ast.Patch(node, call(n.Name, n.Arguments...))
	}
}

// rewriter turns operators into calls, and charges loops and long values to the budget:
//
//	a + b           operate(a, b, "+")
//	a && b          let x = a; x == false ? false : connect(x, b, false)
//	a.b             (a ?? {}).b
//	any(a, # > 1)   any(a, step(operate(#, 1, ">") ?? false))
//	upper(a)        upper(weigh(a))
type rewriter struct{ variables int }

// The library's functions that take a condition, and those whose cost does not grow with their arguments.
var (
	takeCondition = []string{"all", "none", "any", "one", "filter", "find", "findIndex", "findLast", "findLastIndex", "count"}
	constantCost  = []string{"type", "first", "last", "get", "take", "timezone"}
)

func (w *rewriter) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		if n.Value == "$env" {
			n.Value = rowVariable
		}
	case *ast.UnaryNode:
		if n.Operator == "-" {
			ast.Patch(node, w.binary(negation(n)))
		} else if n.Operator != "+" {
			ast.Patch(node, call("not", n.Node))
		}
	case *ast.BinaryNode:
		ast.Patch(node, w.binary(n))
	case *ast.ConditionalNode:
		n.Cond = orElse(n.Cond, &ast.BoolNode{})
	case *ast.MemberNode:
		if _, isKey := n.Property.(*ast.StringNode); isKey && !n.Method && !n.Optional {
			n.Node = orElse(call("step", n.Node), &ast.MapNode{})
		}
	case *ast.BuiltinNode:
		chargeArguments(n)
	}
}

func orElse(n, instead ast.Node) ast.Node {
	return &ast.BinaryNode{Operator: "??", Left: n, Right: instead}
}

func (w *rewriter) binary(n *ast.BinaryNode) ast.Node {
	settles, isConnective := settling(n.Operator)
	switch {
	case isConnective:
		w.variables++
		name := " " + strconv.Itoa(w.variables)
		rest := call("connect", &ast.IdentifierNode{Value: name}, n.Right, &ast.BoolNode{Value: settles})
		rest.SetLocation(n.Location())
		return &ast.VariableDeclaratorNode{Name: name, Value: call("step", n.Left), Expr: &ast.ConditionalNode{
			Cond: &ast.BinaryNode{Operator: "==", Left: &ast.IdentifierNode{Value: name}, Right: &ast.BoolNode{Value: settles}},
			Exp1: &ast.IdentifierNode{Value: name},
			Exp2: rest,
		}}
	case n.Operator == "in":
		return call("in", n.Left, n.Right)
	case n.Operator == "**" || n.Operator == "^":
		n.Left = call("approximate", n.Left)
	case n.Operator == "matches":
		n.Left = call("weigh", n.Left)
	case operators[n.Operator] != nil:
		return call("operate", n.Left, n.Right, &ast.StringNode{Value: n.Operator})
	}
	return n
}

func chargeArguments(n *ast.BuiltinNode) {
	loops := builtin.Builtins[builtin.Index[n.Name]].Predicate
	for i, argument := range n.Arguments {
		body, isBody := argument.(*ast.PredicateNode)
		switch {
		case isBody && slices.Contains(takeCondition, n.Name):
			body.Node = call("step", orElse(body.Node, &ast.BoolNode{}))
		case isBody:
			body.Node = call("step", body.Node)
		case n.Name == "uniq":
			n.Arguments[i] = call("weighPairs", argument)
		case n.Name == "floor" || n.Name == "ceil" || n.Name == "log2":
			n.Arguments[i] = call("approximate", argument)
		case n.Name == "len":
			n.Arguments[i] = call("weighText", argument)
		case loops && len(n.Arguments) > 1, slices.Contains(constantCost, n.Name):
		default:
			n.Arguments[i] = call("weigh", argument)
		}
	}
}
