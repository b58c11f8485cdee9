package yamltree

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"stormtui/engine/document"
	"stormtui/engine/topology"
)

// flowWidth is the longest list or map that is written on one line.
const flowWidth = 72

// Layout is how a format's values are conventionally written. Either function
// may be nil.
type Layout struct {
	// Order returns the order of the keys of the map at path, or nil if the
	// order they are given in matters.
	Order func(path document.Path) []string
	// Block reports whether the list or map at path takes a line for each
	// entry, even when it would fit on one.
	Block func(path document.Path) bool
	// Dialect is that of the format's other readers.
	Dialect Dialect
}

// rank places key among the keys of the map at path; an unknown one goes last.
func (l Layout) rank(path document.Path, key string) int {
	if l.Order != nil {
		if i := slices.Index(l.Order(path), key); i >= 0 {
			return i
		}
	}
	return math.MaxInt
}

// Marshal returns m as a YAML document.
func (l Layout) Marshal(m topology.Map) []byte {
	if len(m) == 0 {
		return nil
	}
	return []byte(writer{Layout: l, step: "  "}.block(nil, topology.Object(m), "") + "\n")
}

// Format returns v as YAML on one line.
func Format(v topology.Value) string { return writer{}.inline(nil, v, false) }

// writer turns values into text. What it returns starts where the caller is,
// and only its later lines carry indent.
type writer struct {
	Layout
	json bool
	// step is one level of indentation; JSON on one line has none.
	step string
}

// members returns the entries of a map in their conventional order, or the
// items of a list under their indexes.
func (w writer) members(path document.Path, v topology.Value) topology.Map {
	m, _ := v.AsMap()
	m = slices.Clone(m)
	slices.SortStableFunc(m, func(a, b topology.Entry) int { return w.rank(path, a.Key) - w.rank(path, b.Key) })
	items, _ := v.AsList()
	for i, item := range items {
		m = append(m, topology.Entry{Key: strconv.Itoa(i), Value: item})
	}
	return m
}

func size(v topology.Value) int {
	m, _ := v.AsMap()
	items, _ := v.AsList()
	return len(m) + len(items)
}

// spreads reports whether v is better written with a line for each entry.
func (w writer) spreads(path document.Path, v topology.Value) bool {
	return size(v) > 0 && (len(path) == 0 || w.Block != nil && w.Block(path) || len(w.inline(path, v, true)) > flowWidth)
}

func brackets(v topology.Value) (left, right string) {
	if v.Type() == topology.MapType {
		return "{", "}"
	}
	return "[", "]"
}

// inline writes v on one line; nested says that it goes inside brackets.
func (w writer) inline(path document.Path, v topology.Value, nested bool) string {
	if v.Type() < topology.ListType {
		return w.scalar(v, nested)
	}
	var parts []string
	for _, e := range w.members(path, v) {
		parts = append(parts, w.label(v, e.Key)+w.inline(path.Key(e.Key), e.Value, true))
	}
	left, right := brackets(v)
	return left + strings.Join(parts, ", ") + right
}

// label returns what comes before a member of v inside brackets.
func (w writer) label(v topology.Value, key string) string {
	if v.Type() != topology.MapType {
		return ""
	}
	return w.key(key) + ": "
}

// bracketed writes v inside brackets, where only JSON takes several lines.
func (w writer) bracketed(path document.Path, v topology.Value, indent string) string {
	if !w.json || w.step == "" || !w.spreads(path, v) {
		return w.inline(path, v, true)
	}
	var lines []string
	for _, e := range w.members(path, v) {
		lines = append(lines, indent+w.step+w.label(v, e.Key)+w.bracketed(path.Key(e.Key), e.Value, indent+w.step))
	}
	left, right := brackets(v)
	return left + "\n" + strings.Join(lines, ",\n") + "\n" + indent + right
}

// block writes a list or a map that is not empty with a line for each entry.
func (w writer) block(path document.Path, v topology.Value, indent string) string {
	var lines []string
	for _, e := range w.members(path, v) {
		lines = append(lines, w.blockEntry(v.Type() == topology.MapType, path.Key(e.Key), e.Value, indent))
	}
	return strings.Join(lines, "\n"+indent)
}

// blockEntry writes v after its key, which ends path, or after a dash.
func (w writer) blockEntry(keyed bool, path document.Path, v topology.Value, indent string) string {
	lead := "-"
	if keyed {
		lead = w.key(path[len(path)-1]) + ":"
	}
	switch {
	case !w.spreads(path, v):
		return lead + " " + w.inline(path, v, false)
	case keyed:
		return lead + "\n" + indent + w.step + w.block(path, v, indent+w.step)
	default:
		return lead + " " + w.block(path, v, indent+"  ")
	}
}

func (w writer) key(key string) string {
	if key == "on" && !w.json && w.Dialect != Java { // a join's setting; we never read a key as a boolean
		return key
	}
	return w.scalar(topology.String(key), true)
}

func (w writer) scalar(v topology.Value, nested bool) string {
	if s, ok := v.AsString(); ok {
		switch {
		case !w.json && canBePlain(s, nested) && isOnlyText(s):
			return s
		case !w.json && strings.ContainsAny(s, `\"`) && allPrintable(s):
			return singleQuote(s)
		}
		return doubleQuote(s)
	}
	switch f, _ := v.AsFloat(); {
	case w.json:
	case math.IsNaN(f):
		return ".nan"
	case math.IsInf(f, 1):
		return ".inf"
	case math.IsInf(f, -1):
		return "-.inf"
	}
	return v.String()
}

func allPrintable(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !printable(r) || r == '\ufffd' })
}

// canBePlain reports whether s reads back as one scalar without quotes.
func canBePlain(s string, nested bool) bool {
	switch {
	case s == "" || !allPrintable(s) || strings.TrimSpace(s) != s || s == "<<":
	case strings.ContainsAny(s[:1], "?:,[]{}#&*!|>'\"%@`"):
	case s == "-" || strings.HasPrefix(s, "- ") || strings.HasPrefix(s, "---") || strings.HasPrefix(s, "..."):
	case strings.Contains(s, ": ") || strings.Contains(s, " #") || strings.HasSuffix(s, ":"):
	case nested && strings.ContainsAny(s, ",[]{}?:"):
	default:
		return true
	}
	return false
}

// numeric matches what some reader of YAML takes for a number or a date.
var numeric = regexp.MustCompile(`^([-+]?[0-9_:]*\.?[0-9_]*([eE][-+]?[0-9]+)?|0x[0-9a-fA-F_]+|[0-9]{4}-[0-9]+-[0-9]+.*)$`)

// isOnlyText reports whether every dialect reads plain s as a string.
func isOnlyText(s string) bool {
	if isNull(s) || s == "=" || Java.resolve(s).Type() != topology.StringType {
		return false
	}
	return strings.IndexByte("0123456789+-.", s[0]) < 0 || !numeric.MatchString(s)
}

func singleQuote(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }

// doubleQuote uses only the escapes that JSON and YAML share.
func doubleQuote(s string) string {
	var b strings.Builder
	for _, r := range string(topology.String(s).AppendJSON(nil)) {
		if printable(r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

// copy writes n on one line without its anchors and aliases, and with its plain
// words as they are, so that it means the same in every dialect.
func (w writer) copy(n Node) string {
	var parts []string
	switch n.Kind() {
	case Null:
		return "null"
	case Scalar:
		if n.n.style == plain && !isOnlyText(n.Text()) && canBePlain(n.Text(), false) {
			return n.Text()
		}
		return w.scalar(topology.String(n.Text()), true)
	case List:
		for _, item := range n.Items() {
			parts = append(parts, w.copy(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	default:
		for _, f := range n.Fields() {
			parts = append(parts, w.key(f.Key.Text())+": "+w.copy(f.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
}
