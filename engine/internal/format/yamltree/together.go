package yamltree

import (
	"iter"
	"slices"

	"stormtui/engine/document"
	"stormtui/engine/topology"
)

// worthOneParse is about how many edits, one by one, cost as much as reading the
// whole text again.
const worthOneParse = 32

// ApplyTogether makes a long run of small edits, such as those of renaming a
// component that many read, in time that does not grow with their product with
// the text. It returns how many of the first edits it made, which may be none.
func (t *Tree) ApplyTogether(edits iter.Seq[document.Edit]) (*Tree, int) {
	if t.Broken() || !t.root.Exists() || t.root.n.linked {
		return t, 0
	}
	var routes []route
	var run []document.Edit
	touched := map[*node]bool{}
	for e := range edits {
		r := t.route(e.Path)
		if !r.isLocal(e) || touched[r[localDepth].in.n] {
			break
		}
		touched[r[localDepth].in.n] = true
		routes, run = append(routes, r), append(run, e)
	}
	if len(run) < worthOneParse {
		return t, 0
	}
	splices := make([]splice, len(run))
	for i, e := range run {
		if e.Op == document.OpDelete {
			_, splices[i] = t.removal(routes[i])
		} else {
			splices[i] = t.replacement(routes[i], e.Value)
		}
	}
	slices.SortFunc(splices, func(a, b splice) int { return a.from - b.from })
	next, err := t.reparsed(splices...)
	if err != nil {
		return t, 0 // one by one, the edit at fault gives its error
	}
	return next, len(run)
}

// isLocal reports whether e is one splice, deep inside one item of a section.
func (r route) isLocal(e document.Edit) bool {
	if len(r) < len(e.Path) || len(r) <= localDepth+1 || slices.ContainsFunc(r, func(s step) bool { return s.in.n.odd || s.in.n.merges }) {
		return false
	}
	old := r[len(r)-1].value()
	return e.Op == document.OpDelete ||
		e.Op == document.OpSet && e.Value.Type() == topology.StringType && old.Kind() == Scalar && old.Text() != e.Value.String()
}
