package aggregate

import (
	"cmp"
	"slices"

	"stormtui/engine/internal/kinds/number"
	"stormtui/engine/topology"
)

// percentiles is the column of percentile and median. It is exact, so it keeps
// every value, and goes in a straight line between the two nearest.
type percentiles struct {
	argument int
	// fraction is from 0 to 1.
	fraction topology.Value
	values   [][]topology.Value
	// ranked are the values of each running cell.
	ranked map[int32]tree[ranked]
	bytes  int64
}

// ranked is a value, told from its equals by where it is kept.
type ranked struct {
	value       topology.Value
	cell, index int32
}

func (a ranked) less(b ranked) bool {
	return cmp.Or(compareKeys(a.value, b.value), int(a.cell-b.cell), int(a.index-b.index)) < 0
}

func newPercentiles(a *aggregate) column {
	return &percentiles{argument: a.at, fraction: a.fraction, ranked: map[int32]tree[ranked]{}}
}

func (p *percentiles) push(cell int32, values ...topology.Value) {
	p.bytes -= bytesOf(p.values[cell])
	p.values[cell] = append(p.values[cell], values...)
	p.bytes += bytesOf(p.values[cell])
}

func (p *percentiles) clear(cell int32) {
	p.bytes -= bytesOf(*at(&p.values, cell))
	p.values[cell] = nil
	if t, ok := p.ranked[cell]; ok {
		p.bytes -= t.size()
		delete(p.ranked, cell)
	}
}

func (p *percentiles) add(cell int32, r *row) {
	if v := r.arguments[p.argument]; !v.IsNull() {
		p.push(cell, v)
	}
}

func (p *percentiles) merge(into, from int32) {
	if len(p.values[into]) < len(p.values[from]) {
		p.values[into], p.values[from] = p.values[from], p.values[into]
	}
	p.push(into, p.values[from]...)
}

func (p *percentiles) enter(running, cell int32, _ int64) {
	if _, ok := p.ranked[running]; !ok {
		p.ranked[running] = newTree(ranked.less)
	}
	p.change(p.ranked[running], cell, tree[ranked].Set)
}

func (p *percentiles) leave(running, cell int32, _ int64) {
	p.change(p.ranked[running], cell, tree[ranked].Delete)
}

func (p *percentiles) change(t tree[ranked], cell int32, apply func(tree[ranked], ranked) (ranked, bool)) {
	p.bytes -= t.size()
	for i, v := range p.values[cell] {
		apply(t, ranked{v, cell, int32(i)})
	}
	p.bytes += t.size()
}

func (p *percentiles) result(cell int32) topology.Value {
	if t, ok := p.ranked[cell]; ok {
		return p.among(t.Len(), func(i int) topology.Value {
			item, _ := t.GetAt(i)
			return item.value
		})
	}
	values := p.values[cell]
	slices.SortFunc(values, compareKeys)
	return p.among(len(values), func(i int) topology.Value { return values[i] })
}

// among finds the percentile of n values, which nth gives in order.
func (p *percentiles) among(n int, nth func(int) topology.Value) topology.Value {
	if n == 0 {
		return topology.Value{}
	}
	place := number.Multiply(p.fraction, topology.Int(int64(n-1)))
	f, _ := place.AsFloat()
	below := int(f)
	if float64(below) == f {
		return nth(below)
	}
	share := number.Subtract(place, topology.Int(int64(below)))
	low, high := nth(below), nth(below+1)
	return number.Add(number.Multiply(low, number.Subtract(topology.Int(1), share)), number.Multiply(high, share))
}

func (p *percentiles) save(cell int32) topology.Value { return topology.List(p.values[cell]...) }

func (p *percentiles) load(cell int32, e *entry) {
	e.each(func(e *entry) { p.push(cell, e.value()) })
}

func (p *percentiles) size() int64 { return bytesOf(p.values) + p.bytes }
