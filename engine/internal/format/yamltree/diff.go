package yamltree

import (
	"slices"

	"stormtui/engine/document"
	"stormtui/engine/topology"
)

// Diff returns edits that turn old, at path, into v and touch as little as they
// can. None of them sets a list or a map that could be edited instead.
func (l Layout) Diff(path document.Path, old, v topology.Value) []document.Edit {
	if old.Type() == v.Type() && size(old) > 0 && size(v) > 0 {
		if edits, ok := l.diffMembers(path, old, v); ok {
			return edits
		}
	} else if old.Equal(v) {
		return nil
	}
	return []document.Edit{document.Set(path, v)}
}

func (l Layout) diffMembers(path document.Path, old, v topology.Value) ([]document.Edit, bool) {
	if was, ok := old.AsList(); ok {
		now, _ := v.AsList()
		return l.diffLists(path, was, now), true
	}
	was, _ := old.AsMap()
	now, _ := v.AsMap()
	place := make(map[string]int, len(was))
	for i, e := range was {
		place[e.Key] = i
	}
	var edits []document.Edit
	conventional, last := l.Order != nil && l.Order(path) != nil, -1
	for _, e := range now {
		i, kept := place[e.Key]
		switch {
		case !kept:
			edits, last = append(edits, document.Set(path.Key(e.Key), e.Value)), len(was)
		case i < last && !conventional:
			return nil, false // the keys are in a new order, which can matter
		default:
			edits, last = append(edits, l.Diff(path.Key(e.Key), was[i].Value, e.Value)...), i
			delete(place, e.Key)
		}
	}
	for _, e := range was {
		if _, gone := place[e.Key]; gone {
			edits = append(edits, document.Delete(path.Key(e.Key)))
		}
	}
	return edits, true
}

func (l Layout) diffLists(path document.Path, was, now []topology.Value) []document.Edit {
	var edits []document.Edit
	was = slices.Clone(was)
	for i, item := range now {
		// An item that turns up later was not changed: those before it were removed.
		if surplus := len(was) - len(now); surplus > 0 {
			for range slices.IndexFunc(was[i:i+surplus+1], item.Equal) {
				edits, was = append(edits, document.Delete(path.Index(i))), slices.Delete(was, i, i+1)
			}
		}
		if i < len(was) {
			edits = append(edits, l.Diff(path.Index(i), was[i], item)...)
		} else {
			edits = append(edits, document.Append(path, item))
		}
	}
	for i := len(was) - 1; i >= len(now); i-- {
		edits = append(edits, document.Delete(path.Index(i)))
	}
	return edits
}
