package graph

import (
	"cmp"
	"slices"
)

// rank gives each node the column after its furthest source. An edge that
// closes a loop is not counted, so it ends up pointing back.
func (l *Layout) rank() {
	seen := make([]bool, len(l.nodes))
	var finished []int
	var visit func(int)
	visit = func(i int) {
		if seen[i] {
			return
		}
		seen[i] = true
		for _, e := range l.nodes[i].out {
			visit(l.edges[e].To)
		}
		finished = append(finished, i)
	}
	for i := range l.nodes {
		if len(l.nodes[i].in) == 0 {
			visit(i)
		}
	}
	for i := range l.nodes {
		visit(i)
	}
	ranked := make([]bool, len(l.nodes))
	for _, i := range slices.Backward(finished) {
		ranked[i] = true
		for _, e := range l.nodes[i].out {
			if to := l.edges[e].To; !ranked[to] {
				l.nodes[to].rank = max(l.nodes[to].rank, l.nodes[i].rank+1)
			}
		}
	}
}

// reach returns how many lanes node i needs forwards and backwards.
func (l *Layout) reach(i int) (forward, back int) {
	for _, e := range l.nodes[i].out {
		if span := l.span(&l.edges[e]); !l.edges[e].named {
			forward, back = max(forward, span-1), max(back, 1-span)
		}
	}
	return forward, back
}

// span is the number of columns that e goes forward; a loop's is 0 or less.
func (l *Layout) span(e *edge) int { return l.nodes[e.To].rank - l.nodes[e.From].rank }

// nameLongEdges gives up drawing long edges when their lanes would crowd out
// the boxes. That also keeps the layout linear in the size of the graph.
func (l *Layout) nameLongEdges() {
	const lanesPerNode, alwaysFine, longest = 3, 64, 3
	lanes := 0
	for i := range l.nodes {
		forward, back := l.reach(i)
		lanes += forward + back
	}
	if lanes <= lanesPerNode*len(l.nodes)+alwaysFine {
		return
	}
	for i := range l.edges {
		e := &l.edges[i]
		e.named = !e.skip && abs(l.span(e)) > longest
	}
}

func (l *Layout) fillColumns() {
	last := -1
	for i := range l.nodes {
		last = max(last, l.nodes[i].rank)
	}
	l.columns = make([]column, last+2)
	for i := range l.nodes {
		n := &l.nodes[i]
		l.columns[n.rank].items = append(l.columns[n.rank].items, &n.item)
	}
	for i := range l.nodes {
		n := &l.nodes[i]
		forward, back := l.reach(i)
		for k := range forward {
			lane, c := &item{source: i, h: 1}, &l.columns[n.rank+1+k]
			link(n.carrier(n.rank+k), lane)
			n.forward, c.items = append(n.forward, lane), append(c.items, lane)
		}
		for k := range back {
			lane, c := &item{source: i, h: 1}, &l.columns[n.rank-k]
			n.back, c.loops = append(n.back, lane), append(c.loops, lane)
		}
		for _, e := range n.out {
			if e := &l.edges[e]; !e.named && l.span(e) > 0 {
				link(l.feeder(e), &l.nodes[e.To].item)
			}
		}
	}
}

func link(from, to *item) { from.next, to.prev = append(from.next, to), append(to.prev, from) }

// carrier returns what carries n's forward edges out of a column.
func (n *node) carrier(column int) *item {
	if column == n.rank {
		return &n.item
	}
	return n.forward[column-n.rank-1]
}

// feeder returns the item from which e makes its last turn.
func (l *Layout) feeder(e *edge) *item {
	from, span := &l.nodes[e.From], l.span(e)
	if span > 0 {
		return from.carrier(from.rank + span - 1)
	}
	return from.back[-span]
}

// order sorts each column by where its items' neighbours are, to uncross edges.
func (l *Layout) order() {
	for _, c := range l.columns {
		number(c.items)
	}
	before, after := func(it *item) []*item { return it.prev }, func(it *item) []*item { return it.next }
	for sweep := range 5 {
		for i := range l.columns {
			if sweep%2 == 0 {
				sortBy(l.columns[i].items, before)
			} else {
				sortBy(l.columns[len(l.columns)-1-i].items, after)
			}
		}
	}
}

// sortBy leaves the items without neighbours in their places.
func sortBy(items []*item, neighbours func(*item) []*item) {
	var moving []*item
	for _, it := range items {
		if others := neighbours(it); len(others) > 0 {
			it.key = 0
			for _, other := range others {
				it.key += other.key
			}
			it.key /= float64(len(others))
			moving = append(moving, it)
		}
	}
	slices.SortStableFunc(moving, func(a, b *item) int { return cmp.Compare(a.key, b.key) })
	for i, it := range items {
		if len(neighbours(it)) > 0 {
			items[i], moving = moving[0], moving[1:]
		}
	}
	number(items)
}

func number(items []*item) {
	for i, it := range items {
		it.key = float64(i)
	}
}
