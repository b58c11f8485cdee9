package aggregate

import (
	"slices"
	"sort"

	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/topology"
)

// extremes is the column of min, max, first, last, arg_min and arg_max: the value
// of the row with the best rank. Ties go by the value, so arrival never shows.
//
// A best value cannot be taken out again, so a running cell keeps each candidate
// that will be the best once those before it have left. For max, where cells with
// 3, 9, 4, 7 and 2 will leave in that order, it keeps 9, 7 and 2.
type extremes struct {
	// value and rank are arguments. A rank of -1 is the row's order.
	value, rank int
	// sign is 1 if a higher rank is better, and else -1.
	sign int
	best paged[candidate]
	// heirs are by running cell: each leaves later than the one before, and is worse.
	heirs map[int32][]heir
	bytes int64
}

// candidate has a null value if there is none.
type candidate struct{ rank, value topology.Value }

type heir struct {
	candidate
	until int64
}

const heirBytes = 64

// extreme returns the constructor of a column. rank is which of its arguments ranks, or -1.
func extreme(sign, rank int) func(*aggregate) column {
	return func(a *aggregate) column {
		x := &extremes{value: a.at, rank: a.at + rank, sign: sign, heirs: map[int32][]heir{}}
		if rank < 0 {
			x.rank = -1
		}
		return x
	}
}

func (x *extremes) beats(a, b candidate) bool {
	if order := compare(a.rank, b.rank); order != 0 {
		return order*x.sign > 0
	}
	return compare(a.value, b.value)*x.sign > 0
}

func (x *extremes) keep(cell int32, c candidate) {
	best := x.best.reach(cell)
	x.bytes += weigh(c.rank) + weigh(c.value) - weigh(best.rank) - weigh(best.value)
	*best = c
}

func (x *extremes) offer(cell int32, c candidate) {
	if c.value.IsNull() || c.rank.IsNull() {
		return
	}
	if best := *x.best.at(cell); best.value.IsNull() || x.beats(c, best) {
		x.keep(cell, candidate{kit.Detach(c.rank), kit.Detach(c.value)})
	}
}

func (x *extremes) setHeirs(running int32, heirs []heir, before int) {
	x.bytes += heirBytes * int64(len(heirs)-before)
	if len(heirs) == 0 {
		delete(x.heirs, running)
		return
	}
	x.heirs[running] = heirs
}

func (x *extremes) clear(cell int32) {
	x.keep(cell, candidate{})
	x.setHeirs(cell, nil, len(x.heirs[cell]))
}

func (x *extremes) add(cell int32, r *row) {
	rank := topology.Int(r.order)
	if x.rank >= 0 {
		rank = r.arguments[x.rank]
	}
	x.offer(cell, candidate{rank, r.arguments[x.value]})
}

func (x *extremes) merge(into, from int32) { x.offer(into, *x.best.at(from)) }

func (x *extremes) enter(running, cell int32, until int64) {
	c, heirs := *x.best.at(cell), x.heirs[running]
	// Only a cell of rows that came late goes anywhere but at the end.
	to := sort.Search(len(heirs), func(i int) bool { return heirs[i].until >= until })
	if c.value.IsNull() || to < len(heirs) && !x.beats(c, heirs[to].candidate) {
		return
	}
	from := to
	for from > 0 && !x.beats(heirs[from-1].candidate, c) {
		from--
	}
	if to < len(heirs) && heirs[to].until == until {
		to++
	}
	x.setHeirs(running, slices.Replace(heirs, from, to, heir{c, until}), len(heirs))
}

func (x *extremes) leave(running, _ int32, until int64) {
	if heirs := x.heirs[running]; len(heirs) > 0 && heirs[0].until <= until {
		x.setHeirs(running, heirs[1:], len(heirs))
	}
}

func (x *extremes) result(cell int32) topology.Value {
	if heirs := x.heirs[cell]; len(heirs) > 0 {
		return heirs[0].value
	}
	return x.best.at(cell).value
}

func (x *extremes) save(cell int32) topology.Value {
	return topology.List(x.best.at(cell).rank, x.best.at(cell).value)
}

func (x *extremes) load(cell int32, e *entry) {
	e.each(func(e *entry) { x.offer(cell, candidate{e.value(), e.value()}) })
}

func (x *extremes) size() int64 { return x.best.size() + x.bytes }
