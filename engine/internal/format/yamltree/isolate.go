package yamltree

import (
	"slices"

	"stormtui/engine/document"
)

// isolate rewrites, with no change of meaning, whatever would make e reach
// beyond its path or keep it from being a plain splice.
func (t *Tree) isolate(e document.Edit) (*Tree, error) {
	for {
		next, err := t.isolateOnce(e)
		if err != nil || next == t {
			return next, err
		}
		t = next
	}
}

func (t *Tree) isolateOnce(e document.Edit) (*Tree, error) {
	if !t.root.Exists() {
		return t, nil
	}
	r := t.route(e.Path)
	at, reached := t.end(r), len(r) == len(e.Path)
	if splices := t.aliasesOf(r, reached && (e.Op == document.OpSet || e.Op == document.OpDelete)); len(splices) > 0 {
		return t.reparsed(splices...)
	}
	inside := !reached || e.Op == document.OpAppend
	for depth := range len(r) + 1 {
		if n := t.end(r[:depth]); (depth < len(r) || inside) && (n.n.odd || n.n.target != nil) {
			return t.writeOut(r[:depth])
		}
	}
	// The map whose merge keys matter is the last that is written on the path.
	holder := r
	if reached && len(r) > 0 {
		holder = r[:len(r)-1]
	}
	if in := t.end(holder); in.n.merges && len(e.Path) > 0 {
		key := e.Path[len(holder)]
		inherited := slices.ContainsFunc(in.inherited(), func(f Field) bool { return f.Key.Text() == key })
		switch {
		case inherited && len(holder) == len(e.Path)-1 && (e.Op == document.OpDelete || e.Op == document.OpRenameKey):
			return t.unmerge(holder)
		case inherited && !reached:
			return t.adopt(holder, at.field(key))
		}
	}
	return t, nil
}

// aliasesOf returns splices that write out every alias of a value on r and, if
// within is set, of a value inside the last.
func (t *Tree) aliasesOf(r route, within bool) []splice {
	if !t.root.n.linked {
		return nil
	}
	changing := map[*node]bool{}
	note := func(n Node, _ bool) {
		if n.n.anchored {
			changing[n.n] = true
		}
	}
	for _, s := range r {
		note(s.in, false)
		if key := s.entry().key; key != nil {
			note(Node{n: key}, false)
		}
	}
	if note(t.end(r), false); within {
		eachLinked(t.end(r), false, note)
	}
	var splices []splice
	eachLinked(t.root, false, func(n Node, isKey bool) {
		if changing[n.n.target] {
			text := t.writer().copy(n.child(n.n, 0))
			if isKey {
				text = t.writer().key(n.Text())
			}
			splices = append(splices, splice{n.start, n.start + n.n.length, text})
		}
	})
	return splices
}

// eachLinked visits, in the order of the text, the anchors and aliases in n and
// the collections around them.
func eachLinked(n Node, isKey bool, visit func(n Node, isKey bool)) {
	if n.n == nil || !n.n.linked {
		return
	}
	visit(n, isKey)
	for _, e := range n.n.entries {
		eachLinked(Node{n: e.key, start: n.start + e.at}, true, visit)
		eachLinked(Node{n: e.value, start: n.start + e.valueAt}, false, visit)
	}
}

// writeOut replaces an alias, or a map written in a rare way, by a plain copy.
func (t *Tree) writeOut(r route) (*Tree, error) {
	if splices := t.aliasesOf(r, true); len(splices) > 0 {
		return t.reparsed(splices...)
	}
	n := t.end(r)
	return t.reparsed(splice{n.start, n.start + n.n.length, t.writer().copy(n.child(n.n, 0))})
}

// adopt writes a merged key into the map at the end of r itself.
func (t *Tree) adopt(r route, f Field) (*Tree, error) {
	w := t.writer()
	return t.insert(r, f.Key.Text(), func(string) string { return w.key(f.Key.Text()) + ": " + w.copy(f.Value) })
}

// unmerge takes one step towards a map at the end of r without merge keys.
func (t *Tree) unmerge(r route) (*Tree, error) {
	in := t.end(r)
	for _, f := range in.inherited() {
		if in.n.index(f.Key.Text()) < 0 {
			return t.adopt(r, f)
		}
	}
	r = append(slices.Clone(r), step{in, slices.IndexFunc(in.n.entries, entry.isMerge)})
	if splices := t.aliasesOf(r, true); len(splices) > 0 {
		return t.reparsed(splices...)
	}
	return t.remove(r)
}
