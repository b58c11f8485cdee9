package aggregate

import (
	"cmp"
	"slices"

	"stormtui/engine/internal/kinds/number"
	"stormtui/engine/topology"
)

// bags is the column of distinct and top: a total for each value in a cell.
type bags struct {
	// weight is the argument to add up, or -1 to count rows.
	value, weight int
	// most is how many values top lists, and 0 for distinct. names are the keys of each.
	most  int
	names [2]string

	// byValue is keyed by the packed value.
	byValue []map[string]*total
	packed  []byte
	bytes   int64
}

// What a map costs: when it is made, and for each value.
const bagBytes, bagValueBytes = 240, 96

func newDistinct(a *aggregate) column { return &bags{value: a.at, weight: -1} }

func newTop(a *aggregate) column {
	b := &bags{value: a.at, weight: -1, most: a.most, names: [2]string{a.arguments[0], "count"}}
	if len(a.arguments) > 1 {
		b.weight, b.names[1] = a.at+1, a.arguments[1]
	}
	if b.names[1] == b.names[0] {
		b.names[1] += "_total"
	}
	return b
}

func (b *bags) totalOf(cell int32, packed string) *total {
	if b.byValue[cell] == nil {
		b.byValue[cell] = map[string]*total{}
		b.bytes += bagBytes
	}
	t := b.byValue[cell][packed]
	if t == nil {
		t = &total{}
		b.byValue[cell][packed] = t
		b.bytes += bagValueBytes + int64(len(packed))
	}
	return t
}

func (b *bags) clear(cell int32) {
	if *at(&b.byValue, cell) == nil {
		return
	}
	for packed := range b.byValue[cell] {
		b.bytes -= bagValueBytes + int64(len(packed))
	}
	b.byValue[cell] = nil
	b.bytes -= bagBytes
}

func (b *bags) add(cell int32, r *row) {
	v := r.arguments[b.value]
	if v.IsNull() {
		return
	}
	b.packed = topology.MatchNumbers.Key(v).AppendPacked(b.packed[:0])
	t := b.byValue[cell][string(b.packed)] // written so, it allocates nothing
	if t == nil {
		t = b.totalOf(cell, string(b.packed))
	}
	if b.weight < 0 {
		t.add(topology.Int(1))
	} else {
		t.add(r.arguments[b.weight])
	}
}

func (b *bags) merge(into, from int32) {
	if len(b.byValue[into]) < len(b.byValue[from]) {
		b.byValue[into], b.byValue[from] = b.byValue[from], b.byValue[into]
	}
	b.enter(into, from, 0)
}

func (b *bags) enter(running, cell int32, _ int64) {
	for packed, t := range b.byValue[cell] {
		b.totalOf(running, packed).merge(t)
	}
}

func (b *bags) leave(running, cell int32, _ int64) {
	for packed, t := range b.byValue[cell] {
		left := b.byValue[running][packed]
		left.remove(t)
		if left.rows == 0 {
			delete(b.byValue[running], packed)
			b.bytes -= bagValueBytes + int64(len(packed))
		}
	}
}

// result breaks the ties of top by value.
func (b *bags) result(cell int32) topology.Value {
	if b.most == 0 {
		return topology.Int(int64(len(b.byValue[cell])))
	}
	top := leaders[[2]topology.Value]{most: b.most, order: func(x, y [2]topology.Value) int {
		return cmp.Or(number.Compare(y[1], x[1]), compareKeys(x[0], y[0]))
	}}
	for packed, t := range b.byValue[cell] {
		top.offer([2]topology.Value{unpackFirst(packed), t.sum.Value()})
	}
	var items []topology.Value
	for _, pair := range top.sorted() {
		items = append(items, topology.Object(topology.Map{{Key: b.names[0], Value: pair[0]}, {Key: b.names[1], Value: pair[1]}}))
	}
	return topology.List(items...)
}

func (b *bags) save(cell int32) topology.Value {
	var saved []topology.Value
	for packed, t := range b.byValue[cell] {
		saved = t.appendSaved(append(saved, unpackFirst(packed)))
	}
	return topology.List(saved...)
}

func (b *bags) load(cell int32, e *entry) {
	e.each(func(e *entry) { b.totalOf(cell, string(e.value().AppendPacked(nil))).load(e) })
}

func (b *bags) size() int64 { return bytesOf(b.byValue) + b.bytes }

// leaders finds the first most of many items, without keeping them all.
type leaders[T any] struct {
	most  int
	order func(a, b T) int
	items []T
	// full is set once the first most items are the best so far, in order.
	full bool
}

func (l *leaders[T]) offer(item T) {
	if l.full && l.order(item, l.items[l.most-1]) >= 0 {
		return
	}
	l.items = append(l.items, item)
	if len(l.items) >= 2*l.most {
		l.items, l.full = l.sorted(), true
	}
}

func (l *leaders[T]) sorted() []T {
	slices.SortFunc(l.items, l.order)
	return l.items[:min(len(l.items), l.most)]
}
