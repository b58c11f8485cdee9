package graph

import (
	"cmp"
	"math"
	"slices"
)

// placeRows puts each item level with its topmost source where there is room,
// and runs loops underneath.
func (l *Layout) placeRows() {
	for _, c := range l.columns {
		bottom := 0
		for _, it := range c.items {
			it.y = bottom
			if len(it.prev) > 0 {
				it.y = max(bottom, topRow(it.prev)-(it.row()-it.y))
			}
			bottom = it.y + it.h
		}
	}
	for _, c := range slices.Backward(l.columns) {
		sink(c.items)
	}
	l.placeLoops()
	for i := range l.nodes {
		l.sortEntries(&l.nodes[i])
	}
}

func topRow(items []*item) int {
	top := math.MaxInt
	for _, it := range items {
		top = min(top, it.row())
	}
	return top
}

// sink lowers the items that are level with no source towards their first target.
func sink(items []*item) {
	floor := math.MaxInt
	for _, it := range slices.Backward(items) {
		if len(it.next) > 0 && (len(it.prev) == 0 || topRow(it.prev) != it.row()) {
			it.y = max(it.y, min(it.y+topRow(it.next)-it.row(), floor-it.h))
		}
		floor = it.y
	}
}

// placeLoops gives each source's back lanes one row, the short ones innermost.
func (l *Layout) placeLoops() {
	bottoms := make([]int, len(l.columns))
	for i, c := range l.columns {
		if n := len(c.items); n > 0 {
			bottoms[i] = c.items[n-1].y + c.items[n-1].h
		}
	}
	var looping []*node
	for i := range l.nodes {
		if len(l.nodes[i].back) > 0 {
			looping = append(looping, &l.nodes[i])
		}
	}
	slices.SortStableFunc(looping, func(a, b *node) int { return cmp.Compare(len(a.back), len(b.back)) })
	for _, n := range looping {
		spanned := bottoms[n.rank+1-len(n.back) : n.rank+1]
		y := slices.Max(spanned)
		for k, lane := range n.back {
			lane.y, spanned[k] = y, y+1
		}
	}
	l.h = slices.Max(bottoms)
}

// sortEntries orders a box's inputs as they arrive, top down.
func (l *Layout) sortEntries(n *node) {
	from := func(i int) int {
		if e := &l.edges[i]; !e.named {
			return l.feeder(e).row()
		}
		return math.MaxInt
	}
	slices.SortStableFunc(n.in, func(a, b int) int { return cmp.Compare(from(a), from(b)) })
	for k, e := range n.in {
		l.edges[e].entry = k
	}
}
