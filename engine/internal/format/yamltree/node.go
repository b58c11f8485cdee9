// Package yamltree reads YAML and JSON into a tree that knows where each value
// is written, and edits the text in place so that all around an edit survives.
package yamltree

import (
	"iter"
	"slices"
	"strconv"

	"stormtui/engine/document"
)

// Kind is the shape of a Node.
type Kind uint8

// The shapes. A missing value is Null too.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

// style is how a node is written.
type style uint8

const (
	plain style = iota
	singleQuoted
	doubleQuoted
	// verbatim is any other scalar that is a string whatever it looks like.
	verbatim
	block
	flow
)

// node is immutable, and holds offsets only from its own start, so the trees
// before and after an edit share all that the edit did not touch.
type node struct {
	kind     Kind
	style    style
	anchored bool
	// odd marks a map with explicit keys, or without its braces or a colon.
	odd     bool
	merges  bool
	length  int
	text    string
	entries []entry
	// target is what an alias names.
	target *node
	totals
}

// totals describe a node and all under it, with aliases expanded.
type totals struct {
	values, bytes, depth int
	// linked is set by an anchor or an alias, and repeats by a duplicate key.
	linked, repeats bool
}

// entry is an item of a list or a key of a map. It starts at its dash or key;
// lead is just past the dash or colon.
type entry struct {
	at, lead, valueAt int
	key, value        *node
}

func (e entry) end() int { return e.valueAt + e.value.length }

func (e entry) shifted(by int) entry {
	return entry{e.at + by, e.lead + by, e.valueAt + by, e.key, e.value}
}

func (e entry) isMerge() bool { return e.key != nil && e.key.text == "<<" && e.key.style == plain }

// sum fills in the totals of n from those of its entries.
func (n *node) sum() *node {
	if n.target != nil {
		n.totals = n.target.totals
		n.linked, n.repeats = true, false
		return n
	}
	t := totals{values: 1, bytes: len(n.text), linked: n.anchored, repeats: len(n.repeated()) > 0}
	n.merges = false
	for _, e := range n.entries {
		for _, child := range [...]*node{e.key, e.value} {
			if child != nil {
				t.values, t.bytes = t.values+child.values, t.bytes+child.bytes
				t.depth = max(t.depth, child.depth+1)
				t.linked, t.repeats = t.linked || child.linked, t.repeats || child.repeats
			}
		}
		n.merges = n.merges || e.isMerge()
	}
	n.totals = t
	return n
}

// repeated returns each entry whose key came before, after that earlier entry.
func (n *node) repeated() (pairs [][2]entry) {
	if n.kind != Map || len(n.entries) < 2 {
		return nil
	}
	seen := map[string]int{}
	for i, e := range n.entries {
		if first, ok := seen[e.key.text]; !ok {
			seen[e.key.text] = i
		} else if !e.isMerge() && len(pairs) < maxProblems {
			pairs = append(pairs, [2]entry{n.entries[first], e})
		}
	}
	return pairs
}

// index returns the entry written under a key or list index, or -1. Of
// duplicate keys the last counts.
func (n *node) index(key string) int {
	if n.kind == List {
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(n.entries) {
			return i
		}
		return -1
	}
	for i, e := range slices.Backward(n.entries) {
		if e.key.text == key && !e.isMerge() {
			return i
		}
	}
	return -1
}

// Node is a value in a Tree, with aliases and merge keys followed. The zero
// Node is a missing value.
type Node struct {
	n     *node
	start int
	// borrowed is set under an alias, whose place then stands for all of it.
	borrowed bool
}

// Field is a key of a map and its value.
type Field struct {
	Key, Value Node
}

func (n Node) child(c *node, at int) Node {
	if !n.borrowed {
		n.start += at
	}
	if c.target != nil {
		return Node{c.target, n.start, true}
	}
	return Node{c, n.start, n.borrowed}
}

// Exists reports whether n is written, if only as an empty value.
func (n Node) Exists() bool { return n.n != nil }

// Kind returns the shape of n.
func (n Node) Kind() Kind {
	if n.n == nil {
		return Null
	}
	return n.n.kind
}

// Text returns a scalar as written, less its quotes and escapes.
func (n Node) Text() string {
	if n.n == nil {
		return ""
	}
	return n.n.text
}

// Len returns the number of items of a list.
func (n Node) Len() int {
	if n.Kind() != List {
		return 0
	}
	return len(n.n.entries)
}

// Items yields the items of a list.
func (n Node) Items() iter.Seq2[int, Node] {
	return func(yield func(int, Node) bool) {
		for i := range n.Len() {
			if e := n.n.entries[i]; !yield(i, n.child(e.value, e.valueAt)) {
				return
			}
		}
	}
}

// Fields returns the keys of a map, each once: those merged in, then its own.
func (n Node) Fields() []Field {
	if n.Kind() != Map {
		return nil
	}
	fields := n.inherited()
	fields = slices.Grow(fields, len(n.n.entries))
	for _, e := range n.n.entries {
		if !e.isMerge() {
			fields = append(fields, Field{n.child(e.key, e.at), n.child(e.value, e.valueAt)})
		}
	}
	if n.n.merges || n.n.repeats {
		return distinct(fields, true)
	}
	return fields
}

// inherited returns the keys that the merge keys of a map bring in.
func (n Node) inherited() []Field {
	if !n.n.merges {
		return nil
	}
	var fields []Field
	for _, e := range n.n.entries {
		if !e.isMerge() {
			continue
		}
		source := n.child(e.value, e.valueAt)
		fields = append(fields, source.Fields()...)
		for _, item := range source.Items() {
			fields = append(fields, item.Fields()...)
		}
	}
	return distinct(fields, false)
}

func distinct(fields []Field, lastWins bool) []Field {
	at := make(map[string]int, len(fields))
	kept := fields[:0]
	for _, f := range fields {
		if i, ok := at[f.Key.Text()]; !ok {
			at[f.Key.Text()] = len(kept)
			kept = append(kept, f)
		} else if lastWins {
			kept[i] = f
		}
	}
	return kept
}

func (n Node) field(key string) Field {
	if n.n == nil {
		return Field{}
	}
	if i := n.n.index(key); i >= 0 {
		e := n.n.entries[i]
		f := Field{Value: n.child(e.value, e.valueAt)}
		if e.key != nil {
			f.Key = n.child(e.key, e.at)
		}
		return f
	}
	for _, f := range n.inherited() {
		if f.Key.Text() == key {
			return f
		}
	}
	return Field{}
}

// Get returns the value under those keys and list indexes.
func (n Node) Get(path ...string) Node {
	for _, key := range path {
		n = n.field(key).Value
	}
	return n
}

// Nearest returns the value at path, or its nearest written ancestor, with its
// key if it has one, and how many steps of path lead to it.
func (n Node) Nearest(path document.Path) (Field, int) {
	at := Field{Value: n}
	for i, key := range path {
		next := at.Value.field(key)
		if !next.Value.Exists() {
			return at, i
		}
		at = next
	}
	return at, len(path)
}

// Scalars yields every key and scalar written in n.
func (n Node) Scalars() iter.Seq[Node] {
	return func(yield func(Node) bool) { n.scalars(yield) }
}

func (n Node) scalars(yield func(Node) bool) bool {
	if n.Kind() <= Scalar {
		return n.Kind() == Null || yield(n)
	}
	for _, e := range n.n.entries {
		if e.key != nil && !yield(n.child(e.key, e.at)) || !n.child(e.value, e.valueAt).scalars(yield) {
			return false
		}
	}
	return true
}
