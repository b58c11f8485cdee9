package lang_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"stormtui/engine/app"
	"stormtui/tui"
)

func TestEveryActionHasAnEntry(t *testing.T) {
	e, err := app.New(app.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	groups, err := tui.Actions(e)
	if err != nil {
		t.Fatal(err)
	}
	m := missing{}
	for _, group := range groups[1:] {
		m.add(group.Title, "Help: "+group.Title)
	}
	for _, group := range groups {
		for _, a := range group.Actions {
			m.add(a.Label, a.Help, a.Disabled)
		}
	}
	m.report(t)
}

// TestEveryTitleAndHintHasAnEntry reads the source, since no one run shows every
// dialog. Whatever a text takes from a variable stands as 7.
func TestEveryTitleAndHintHasAnEntry(t *testing.T) {
	m := missing{}
	for _, dir := range []string{"../tui", "../views", "../cmd", "../engine/internal/nimbus", "../engine/internal/backend/storm"} {
		err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			if err == nil {
				ast.Inspect(file, m.addNode)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	m.report(t)
}

// shownFields names, for each type, the fields whose text is translated where it is drawn.
var shownFields = map[string][]string{
	"Action": {"Label", "Help", "Disabled"}, "Hint": {"Label"}, "Option": {"Label"}, "Pane": {"Name", "Title"}, "Content": {"Title"},
	"Picker": {"Title", "Placeholder"}, "Form": {"Title", "Verb"}, "Prompt": {"Title"}, "Question": {"Title"}, "Text": {"Title"}, "Section": {"Title"},
	"Write": {"Summary"},
}

// shownArguments does the same for functions.
var shownArguments = map[string][]int{"lang.Text": {0}, "widget.Confirm": {0, 2}, "widget.ConfirmName": {0}, "pane.Feed": {1}}

func (m missing) addNode(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.CompositeLit:
		m.addLiteral(node, node.Type)
	case *ast.CallExpr:
		name := types.ExprString(node.Fun)
		switch {
		case name == "lang.Textf":
			m.addText(node)
		case name == "r.decide":
			m.addFact(node.Args)
		case name == "note" && types.ExprString(node.Args[0]) == "record":
			m.addFact(node.Args[1:])
		}
		for _, i := range shownArguments[name] {
			m.addText(node.Args[i])
		}
	}
	return true
}

// addFact takes a step's label, format and arguments. Some come only on a shared or a real cluster.
func (m missing) addFact(args []ast.Expr) {
	m.addText(args[0])
	m.addSample(formatted(args[1:]))
}

func (m missing) addLiteral(literal *ast.CompositeLit, of ast.Expr) {
	if of == nil {
		return
	}
	name := types.ExprString(of)
	name = name[strings.LastIndex(name, ".")+1:]
	list, isList := of.(*ast.ArrayType)
	for i, element := range literal.Elts {
		switch element := element.(type) {
		case *ast.CompositeLit:
			if isList && element.Type == nil {
				m.addLiteral(element, list.Elt)
			}
		case *ast.KeyValueExpr:
			if slices.Contains(shownFields[name], types.ExprString(element.Key)) {
				m.addText(element.Value)
			}
		default:
			if i == 1 && (name == "Hint" || name == "Option") {
				m.addText(element)
			}
		}
	}
}

var (
	verb  = regexp.MustCompile(`%[.0-9]*[dsvqfg]`)
	words = regexp.MustCompile(`^[^7].*[a-z]{2}|^7 [a-z]{2}`)
)

// elsewhere are the texts whose variable is itself translated, which other tests fill in, and a title that is all data.
var elsewhere = []string{"Help: 7", "7 screen", "Switch to the 7 screen.", "This is done on the 7 screen: press `7`.", "7 tasks in 7", "7 at 7"}

func (m missing) addText(e ast.Expr) {
	if call, isCall := e.(*ast.CallExpr); isCall {
		switch types.ExprString(call.Fun) {
		case "cmp.Or":
			for _, argument := range call.Args {
				m.addText(argument)
			}
		case "ui.Unless":
			m.addText(call.Args[1])
		}
	}
	m.addSample(sample(e))
}

func (m missing) addSample(text string) {
	if words.MatchString(text) && !slices.Contains(elsewhere, text) {
		m.add(text)
	}
}

func sample(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.BasicLit:
		text, _ := strconv.Unquote(e.Value)
		return text
	case *ast.BinaryExpr:
		return sample(e.X) + sample(e.Y)
	case *ast.CallExpr:
		switch types.ExprString(e.Fun) {
		case "fmt.Sprintf", "lang.Textf":
			return formatted(e.Args)
		case "rules.Plural", "views.Plural":
			return "7 " + sample(e.Args[1]) + "s"
		}
	}
	return "7"
}

// formatted returns the sample of a format and its arguments.
func formatted(args []ast.Expr) string {
	next := 0
	return verb.ReplaceAllStringFunc(sample(args[0]), func(string) string {
		next++
		return sample(args[next])
	})
}
