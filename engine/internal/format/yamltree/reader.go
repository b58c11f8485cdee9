package yamltree

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"stormtui/engine/document"
	"stormtui/engine/internal/near"
	"stormtui/engine/topology"
)

// maxProblems keeps a file of nothing but mistakes quick to refuse.
const maxProblems = 1000

// Reader takes typed values from a tree, noting each problem and carrying on.
// It accepts what people mean: a quoted number, or one item for a list of one.
type Reader struct {
	Tree *Tree
	// Component is whom the next problems are about.
	Component string
	// Dialect reads numbers.
	Dialect  Dialect
	problems []*document.Problem
}

// NewReader returns a reader that has noted the tree's syntax error, or its
// duplicate keys with that severity.
func NewReader(t *Tree, duplicates topology.Severity) *Reader {
	r := &Reader{Tree: t}
	if f := t.fault; f != nil {
		r.problems = append(r.problems, new(t.problem(topology.Error, f.at, f.code, f.message, f.hint)))
	} else if t.root.Exists() {
		r.duplicates(t.root, duplicates)
	}
	return r
}

func (r *Reader) duplicates(n Node, severity topology.Severity) {
	if !n.n.repeats || n.borrowed {
		return
	}
	for _, pair := range n.n.repeated() {
		key, first := n.child(pair[1].key, pair[1].at), r.Tree.position(n.start+pair[0].at)
		p := r.Report(severity, key, CodeDuplicateKey, "the key %q is already set on line %d", key.Text(), first.Line)
		p.Hint = "Keep one of the two; if a new list item was meant, start it with a dash"
	}
	for _, e := range n.n.entries {
		r.duplicates(n.child(e.value, e.valueAt), severity)
	}
}

// Problems returns those noted, in the order of the text. After a syntax error
// it is the only one, since the rest could be its echoes.
func (r *Reader) Problems() []document.Problem {
	var all []document.Problem
	for _, p := range r.problems {
		all = append(all, *p)
	}
	slices.SortStableFunc(all, func(a, b document.Problem) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return all
}

// Report notes a problem at n, and returns it for a hint or a fix to be added.
func (r *Reader) Report(severity topology.Severity, n Node, code, format string, args ...any) *document.Problem {
	limit := maxProblems
	if severity == topology.Error {
		limit *= 2 // warnings must not crowd out an error
	}
	if r.Tree.Broken() || len(r.problems) >= limit {
		return &document.Problem{}
	}
	p := r.Tree.problem(severity, n.start, code, fmt.Sprintf(format, args...), "")
	p.Component, p.Path = r.Component, r.Tree.PathTo(n)
	r.problems = append(r.problems, &p)
	return &p
}

// WrongType notes that n is not what is wanted there.
func (r *Reader) WrongType(n Node, want string) *document.Problem {
	path := r.Tree.PathTo(n)
	name := "the file"
	for _, key := range path {
		if _, err := strconv.Atoi(key); err == nil {
			name = "an item of " + strings.TrimPrefix(name, "an item of ")
		} else {
			name = key
		}
	}
	got := [...]string{Null: "empty", List: "a list", Map: "a map"}[n.Kind()]
	if n.Kind() == Scalar {
		got = Quote(topology.Mask(name, topology.String(n.Text())).String())
	}
	return r.Report(topology.Error, n, CodeWrongType, "%s must be %s, but is %s", name, want, got)
}

// Quote returns text in quotes for a message, cut short if it is long.
func Quote(text string) string {
	const most = 60
	if short := fmt.Sprintf("%.*s", most, text); short != text {
		text = short + "..."
	}
	return strconv.Quote(text)
}

// Text returns a scalar as written, or fallback if it is empty.
func (r *Reader) Text(n Node, fallback string) string {
	if n.Kind() > Scalar {
		r.WrongType(n, "text")
	}
	if n.Kind() != Scalar {
		return fallback
	}
	return n.Text()
}

// Int returns a whole number that fits Java's int, or fallback.
func (r *Reader) Int(n Node, fallback int) int {
	if n.Kind() == Null {
		return fallback
	}
	f, ok := r.Dialect.resolve(strings.TrimSpace(n.Text())).AsFloat()
	switch {
	case !ok || f != math.Trunc(f):
		r.WrongType(n, "a whole number")
	case math.Abs(f) > math.MaxInt32:
		r.WrongType(n, fmt.Sprintf("a whole number up to %d", math.MaxInt32))
	default:
		return int(f)
	}
	return fallback
}

// Bool returns a boolean, or false.
func (r *Reader) Bool(n Node) bool {
	b, ok := Switches.resolve(strings.TrimSpace(n.Text())).AsBool()
	if !ok && n.Kind() != Null {
		r.WrongType(n, "true or false")
	}
	return b
}

// Items returns the items of a list. Anything else is a list of one.
func (r *Reader) Items(n Node) []Node {
	switch n.Kind() {
	case Null:
		return nil
	case List:
		items := make([]Node, n.Len())
		for i, item := range n.Items() {
			items[i] = item
		}
		return items
	default:
		return []Node{n}
	}
}

// Texts returns a list of scalars as written.
func (r *Reader) Texts(n Node) []string {
	if n.Kind() == Map {
		r.WrongType(n, "a list")
		return nil
	}
	if n.Kind() == Scalar && n.n.style == plain && strings.Contains(n.Text(), ",") {
		r.WrongType(n, "a list in brackets").Hint = "Write [" + n.Text() + "], or quote it if the comma is part of one name"
	}
	var texts []string
	for _, item := range r.Items(n) {
		if item.Kind() != Scalar && item.Text() == "" {
			r.WrongType(item, "text")
		}
		texts = append(texts, item.Text())
	}
	return texts
}

// IsMap reports whether n is a map, and notes a problem unless it is empty.
func (r *Reader) IsMap(n Node) bool {
	if n.Kind() == Scalar || n.Kind() == List {
		p := r.WrongType(n, "a map of keys and values")
		if strings.ContainsAny(n.Text(), ":=") {
			p.Hint = "Write key: value, with a space after the colon"
		}
	}
	return n.Kind() == Map
}

// Map returns a map of any keys and values.
func (r *Reader) Map(n Node, d Dialect) topology.Map {
	if !r.IsMap(n) {
		return nil
	}
	for _, e := range n.n.entries {
		if e.key.style == plain && strings.HasPrefix(e.key.text, "\u00a0") {
			r.Report(topology.Error, n.child(e.key, e.at), CodeSyntax, "this line is indented with no-break spaces").Hint = "Type plain spaces"
		}
		if n.n.odd && e.value.length == 0 && e.key.style == plain && strings.ContainsAny(e.key.text, ":=") {
			name, _, _ := strings.Cut(strings.ReplaceAll(e.key.text, "=", ":"), ":")
			p := r.Report(topology.Error, n.child(e.key, e.at), CodeSyntax, "%s and its value are read as one key", Quote(name))
			p.Hint = "Write key: value, with a space after the colon"
		}
	}
	m, _ := n.Value(d).AsMap()
	return m
}

// Keys reports whether n is a map, and notes each of its keys that is not
// known. Keys that start with "x-" are the writer's own, and "$schema" an
// editor's. Synonyms maps words that people reach for to the right key.
func (r *Reader) Keys(n Node, what string, known []string, synonyms map[string]string) bool {
	if !r.IsMap(n) {
		return false
	}
	for _, f := range n.Fields() {
		key := f.Key.Text()
		if slices.Contains(known, key) || strings.HasPrefix(key, "x-") || key == "$schema" {
			continue
		}
		p := r.Report(topology.Error, f.Key, CodeUnknownKey, "%s has no key %s", what, Quote(key))
		p.Hint = "Its keys are " + strings.Join(known, ", ")
		right, ok := synonyms[key], true
		if !slices.Contains(known, right) {
			right, ok = near.Nearest(key, known)
		}
		if !ok {
			continue
		}
		p.Message += fmt.Sprintf("; did you mean %q?", right)
		if !f.Key.borrowed && !n.Get(right).Exists() {
			p.Fix = &document.Fix{Label: fmt.Sprintf("use %q", right), Edits: []document.Edit{document.RenameKey(p.Path, right)}}
		}
	}
	return true
}
