package aggregate

import (
	"cmp"
	"slices"

	"stormtui/engine/topology"
)

// pane is the rows of one key that are in the same windows.
type pane struct {
	span
	key, cell int32
}

func (p pane) less(q pane) bool {
	switch {
	case p.first != q.first:
		return p.first < q.first
	case p.last != q.last:
		return p.last < q.last
	}
	return p.key < q.key
}

// panes are the windows of a grid that all keys share.
//
// With a length of 30 and a slide of 10, a row at 47 is in the windows that end at
// 50, 60 and 70. Its pane waits until 50 closes, then enters its key's running cell,
// and leaves that after 70. So a row is added once, and a pane is handled twice,
// however long windows are. A row that comes after 50 has closed starts a pane for
// 60 and 70, so a pane that has entered never changes.
type panes struct {
	grid
	cells *cells
	keys  keyIndex
	of    paged[keyPanes]

	waiting tree[pane]
	// inside have entered, and are in the order in which they leave.
	inside []pane
	// active are the keys with a pane inside, in the order of their values.
	active []int32
	// end is that of the latest window. While it is closing, emitted counts the active keys that are done.
	end     int64
	closing bool
	emitted int
	key     []topology.Value
}

type keyPanes struct {
	running
	// panes counts those waiting and inside.
	panes int32
	// latest is the waiting pane that had the last row, and most likely has the next.
	latestCell int32
	latest     span
}

// noSpan matches no pane.
var noSpan = span{first: 1}

func newPanes(g grid, keyWidth int, cells *cells) *panes {
	return &panes{grid: g, cells: cells, keys: keyIndex{width: keyWidth}, waiting: newTree(pane.less)}
}

// cellOf returns the cell for the rows of a key that are in the windows of s.
func (p *panes) cellOf(key []topology.Value, s span) int32 {
	n, added := p.keys.find(key)
	if added {
		*p.of.reach(n) = keyPanes{latest: noSpan}
	}
	k := p.of.at(n)
	if k.latest == s {
		return k.latestCell
	}
	found, ok := pane{}, false
	if !added {
		found, ok = p.waiting.Get(pane{span: s, key: n})
	}
	if !ok {
		found = pane{s, n, p.cells.open()}
		p.waiting.Set(found)
		k.panes++
	}
	k.latest, k.latestCell = s, found.cell
	return found.cell
}

// next returns the end of the next window that holds anything.
func (p *panes) next() (end int64, ok bool) {
	switch {
	case p.closing:
		return p.end, true
	case len(p.inside) > 0:
		return p.end + p.slide, true
	}
	first, ok := p.waiting.Min()
	return first.first, ok
}

// emitter takes the rows of a window.
type emitter interface {
	emit(key []topology.Value, start, end int64, cell int32)
	// crowded reports whether the rest had better wait.
	crowded() bool
}

// closeUpTo emits the windows that end by limit. It reports false if it has stopped for lack of room.
func (p *panes) closeUpTo(limit int64, out emitter) (done bool) {
	for {
		end, ok := p.next()
		if !ok || end > limit {
			return true
		}
		if !p.closing {
			p.open(end)
		}
		if !p.emit(out) {
			return false
		}
		p.leaveBefore(end + 1)
	}
}

// open makes the running cells those of the window with that end.
func (p *panes) open(end int64) {
	p.leaveBefore(end)
	p.discardBefore(end)
	wasActive, inOrder := len(p.active), true
	for {
		next, ok := p.waiting.Min()
		if !ok || next.first > end {
			break
		}
		k := p.take()
		p.cells.enter(&k.running, next.cell, next.last, p.overlaps())
		if k.members == 1 {
			p.active = append(p.active, next.key)
		}
		inOrder = inOrder && (len(p.inside) == 0 || p.inside[len(p.inside)-1].last <= next.last)
		p.inside = append(p.inside, next)
	}
	if !inOrder {
		slices.SortFunc(p.inside, func(a, b pane) int { return cmp.Compare(a.last, b.last) })
	}
	if len(p.active) > wasActive {
		p.keys.sort(p.active)
	}
	p.end, p.closing, p.emitted = end, true, 0
}

// take removes the first waiting pane, and returns its key's panes.
func (p *panes) take() *keyPanes {
	taken, _ := p.waiting.PopMin()
	k := p.of.at(taken.key)
	if k.latest == taken.span {
		k.latest = noSpan
	}
	return k
}

// emit goes on with the window that is open.
func (p *panes) emit(out emitter) (done bool) {
	for ; p.emitted < len(p.active); p.emitted++ {
		if out.crowded() {
			return false
		}
		n := p.active[p.emitted]
		p.key = p.keys.appendKey(p.key[:0], n)
		out.emit(p.key, p.end-p.length, p.end, p.of.at(n).cell)
	}
	p.closing = false
	return true
}

// leaveBefore drops the panes inside whose last window ends before end.
func (p *panes) leaveBefore(end int64) {
	left, idle := 0, false
	for ; left < len(p.inside) && p.inside[left].last < end; left++ {
		old := p.inside[left]
		p.cells.leave(&p.of.at(old.key).running, old.cell, old.last)
		idle = idle || p.of.at(old.key).members == 0
		p.forget(old)
	}
	if left == len(p.inside) {
		p.inside = p.inside[:0]
	} else {
		p.inside = p.inside[left:]
	}
	if idle {
		p.active = slices.DeleteFunc(p.active, func(n int32) bool { return p.of.at(n).members == 0 })
	}
}

// discardBefore is leaveBefore for waiting panes, none of whose windows was asked for.
func (p *panes) discardBefore(end int64) {
	for {
		old, ok := p.waiting.Min()
		if !ok || old.last >= end {
			return
		}
		p.take()
		p.cells.drop(old.cell)
		p.forget(old)
	}
}

func (p *panes) forget(old pane) {
	p.of.at(old.key).panes--
	if p.of.at(old.key).panes == 0 {
		p.keys.remove(old.key)
	}
}

// save gives each pane as waiting for the windows that it has not been emitted in.
// So tasks that have got to different windows can be merged.
func (p *panes) save(save saver) {
	var key []topology.Value
	put := func(q pane) bool {
		if q.first <= q.last {
			key = p.keys.appendKey(key[:0], q.key)
			save(key, topology.Int(q.first), topology.Int(q.last), p.cells.save(q.cell))
		}
		return true
	}
	owed := map[int32]bool{}
	if p.closing {
		for _, n := range p.active[p.emitted:] {
			owed[n] = true
		}
	}
	for _, q := range p.inside {
		q.first = p.end + p.slide
		if owed[q.key] {
			q.first = p.end
		}
		put(q)
	}
	p.waiting.Scan(put)
}

func (p *panes) load(key []topology.Value, e *entry) {
	s := span{e.int(), e.int()}
	e.expect(s.first <= s.last && p.endAfter(s.first-1) == s.first)
	if e.err == nil {
		p.cells.load(p.cellOf(key, s), e)
	}
}

func (p *panes) size() int64 {
	return p.keys.size() + p.of.size() + p.waiting.size() + bytesOf(p.inside) + bytesOf(p.active)
}
