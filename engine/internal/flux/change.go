package flux

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"stormtui/engine/draft"
	"stormtui/engine/internal/yamltree"
	"stormtui/engine/topology"
)

// change gathers edits of the main file, in Flux's keys, or the first reason why
// they cannot be made.
type change struct {
	*document
	force bool
	edits []draft.Edit
	// removals are made last and from the end, so that indexes hold until then.
	removals []draft.Path
	err      error
}

func (d *document) change(force bool) *change { return &change{document: d, force: force} }

func (c *change) refuse(err error) { c.err = cmp.Or(c.err, err) }

// claim reports whether the main file may now give the value at at.
func (c *change) claim(at place) bool {
	switch {
	case at.sheet == nil || !at.sheet.included:
	case !c.force:
		c.refuse(fmt.Errorf("%w: it comes from %s", draft.ErrHasOrigin, at.sheet.origin()))
	case at.sheet.override:
		c.refuse(fmt.Errorf("%s overrides this file, so the value can be changed only there", at.sheet.origin()))
	}
	return c.err == nil
}

// writable reports whether at is in the main file.
func (c *change) writable(at place) bool {
	if at.sheet.included {
		c.refuse(fmt.Errorf("this comes from %s, and can be changed only there", at.sheet.origin()))
	}
	return c.err == nil
}

// add makes an edit whose path starts from at. With force, a placeholder that
// stands for a list or a map is written out before a part of it is edited.
func (c *change) add(at place, e draft.Edit) {
	if !c.writable(at) {
		return
	}
	e.Path = at.path.Key(e.Path...)
	f, depth := c.main.written.Root().Nearest(e.Path)
	inside := f.Value.Kind() == yamltree.Scalar && (depth < len(e.Path) || e.Op == draft.OpAppend)
	if inside || e.Op == draft.OpSet {
		c.guard(place{at.sheet, e.Path})
	}
	if inside {
		c.edits = append(c.edits, draft.Set(e.Path[:depth], c.main.filled.Root().Get(e.Path[:depth]...).Value(yamltree.Java)))
	}
	c.edits = append(c.edits, e)
}

func (c *change) push(list string, item topology.Map) {
	c.add(place{sheet: c.sheets[0]}, draft.Append(draft.Path{list}, topology.Object(item)))
}

func (c *change) remove(at place) {
	if c.writable(at) {
		c.removals = append(c.removals, at.path)
	}
}

// value makes what is written at at mean now.
func (c *change) value(at place, now topology.Value) {
	if !at.node().Exists() {
		c.add(at, draft.Set(nil, now))
		return
	}
	for _, e := range layout.Diff(at.path, at.node().Value(yamltree.Java), now) {
		if e.Op == draft.OpDelete {
			c.guard(place{at.sheet, e.Path})
		}
		c.add(place{sheet: at.sheet}, e)
	}
}

// guard refuses, without force, to replace or drop what a placeholder gives.
func (c *change) guard(at place) {
	if origin := placeholdersAt(at.sheet.written, at.path, true); origin != "" && !c.force {
		c.refuse(fmt.Errorf("%w: it comes from %s", draft.ErrHasOrigin, origin))
	}
}

// entries writes the keys that differ between was and now, and leaves all else
// in the map at at as it is.
func (c *change) entries(at place, was, now topology.Map) {
	for _, e := range now {
		old, had := was.Lookup(e.Key)
		oldMap, _ := old.AsMap()
		newMap, _ := e.Value.AsMap()
		switch next := at.key(e.Key); {
		case had && old.Equal(e.Value):
		case e.Key == "grouping" && next.node().Get("type").Exists():
			c.entries(next, oldMap, newMap)
		default:
			c.value(next, e.Value)
		}
	}
	for _, e := range was {
		if _, kept := now.Lookup(e.Key); !kept && at.key(e.Key).node().Exists() {
			c.guard(at.key(e.Key))
			c.add(at, draft.Delete(draft.Path{e.Key}))
		}
	}
}

// list turns was, whose items are written at places in the top-level list key,
// into now.
func (c *change) list(key string, places []place, was, now []topology.Map) {
	for i, old := range was {
		surplus := len(was) - i - len(now)
		if len(now) == 0 || surplus > 0 && !old.Equal(now[0]) {
			c.remove(places[i])
			continue
		}
		c.entries(places[i], old, now[0])
		now = now[1:]
	}
	for _, item := range now {
		c.push(key, item)
	}
}

func (c *change) conf(e draft.Edit, was, now topology.Map) {
	config := place{c.sheets[0], draft.Path{"config"}}
	for _, old := range was {
		if _, kept := now.Lookup(old.Key); kept {
			continue
		}
		at := c.places.conf[old.Key]
		if e.Op == draft.OpRenameKey {
			c.add(at, draft.RenameKey(nil, e.Value.String()))
			return
		}
		if c.writable(at) {
			c.guard(at)
			c.add(at, draft.Delete(nil))
		}
	}
	for _, entry := range now {
		if old, had := was.Lookup(entry.Key); (!had || !old.Equal(entry.Value)) && c.claim(c.places.conf[entry.Key]) {
			c.value(config.key(entry.Key), entry.Value)
		}
	}
}

func (c *change) commit() (*document, error) {
	if c.err != nil {
		return nil, c.err
	}
	position := func(path draft.Path) int {
		i, _ := strconv.Atoi(path[1]) // every removal is an item of a top-level list
		return i
	}
	slices.SortFunc(c.removals, func(a, b draft.Path) int { return position(b) - position(a) })
	for _, path := range c.removals {
		c.edits = append(c.edits, draft.Delete(path))
	}
	tree := c.main.written
	for _, e := range c.edits {
		var err error
		if tree, err = tree.Apply(e, yamltree.Java); err != nil {
			return nil, err
		}
	}
	if tree == c.main.written {
		return c.document, nil
	}
	return c.context.read(c.context.source(tree)), nil
}
