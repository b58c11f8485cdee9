package aggregate

import (
	"stormtui/engine/internal/kinds/number"
	"stormtui/engine/topology"
)

// counts is the column of count.
type counts struct {
	// argument is -1 for a count of every row.
	argument int
	rows     paged[int64]
}

func newCounts(a *aggregate) column {
	if len(a.arguments) == 0 {
		return &counts{argument: -1}
	}
	return &counts{argument: a.at}
}

func (c *counts) clear(cell int32) { *c.rows.reach(cell) = 0 }

func (c *counts) add(cell int32, r *row) {
	if c.argument < 0 || !r.arguments[c.argument].IsNull() {
		*c.rows.at(cell)++
	}
}

func (c *counts) merge(into, from int32)             { *c.rows.at(into) += *c.rows.at(from) }
func (c *counts) enter(running, cell int32, _ int64) { c.merge(running, cell) }
func (c *counts) leave(running, cell int32, _ int64) { *c.rows.at(running) -= *c.rows.at(cell) }
func (c *counts) result(cell int32) topology.Value   { return topology.Int(*c.rows.at(cell)) }
func (c *counts) save(cell int32) topology.Value     { return c.result(cell) }
func (c *counts) load(cell int32, e *entry)          { *c.rows.at(cell) += e.int() }
func (c *counts) size() int64                        { return c.rows.size() }

// total is an exact sum of some rows.
type total struct {
	sum  number.Sum
	rows int64
}

func (t *total) add(v topology.Value) {
	t.sum.Add(v)
	t.rows++
}

func (t *total) merge(other *total) {
	t.sum.Merge(other.sum)
	t.rows += other.rows
}

func (t *total) remove(other *total) {
	t.sum.Remove(other.sum)
	t.rows -= other.rows
}

func (t *total) appendSaved(saved []topology.Value) []topology.Value {
	return append(saved, t.sum.Save(), topology.Int(t.rows))
}

func (t *total) load(e *entry) {
	t.sum.Merge(e.sum())
	t.rows += e.int()
}

func (e *entry) sum() number.Sum {
	sum, err := number.Load(e.value())
	e.expect(err == nil)
	return sum
}

// sums is the column of sum and mean.
type sums struct {
	argument int
	mean     bool
	totals   paged[total]
}

func newSums(a *aggregate) column  { return &sums{argument: a.at} }
func newMeans(a *aggregate) column { return &sums{argument: a.at, mean: true} }

func (s *sums) clear(cell int32) { *s.totals.reach(cell) = total{} }

func (s *sums) add(cell int32, r *row) {
	if v := r.arguments[s.argument]; !v.IsNull() {
		s.totals.at(cell).add(v)
	}
}

func (s *sums) merge(into, from int32)             { s.totals.at(into).merge(s.totals.at(from)) }
func (s *sums) enter(running, cell int32, _ int64) { s.merge(running, cell) }
func (s *sums) leave(running, cell int32, _ int64) { s.totals.at(running).remove(s.totals.at(cell)) }
func (s *sums) load(cell int32, e *entry)          { e.each(s.totals.at(cell).load) }
func (s *sums) size() int64                        { return s.totals.size() }

func (s *sums) save(cell int32) topology.Value {
	return topology.List(s.totals.at(cell).appendSaved(nil)...)
}

func (s *sums) result(cell int32) topology.Value {
	switch t := s.totals.at(cell); {
	case !s.mean:
		return t.sum.Value()
	case t.rows > 0:
		return t.sum.Mean(t.rows)
	}
	return topology.Value{}
}
