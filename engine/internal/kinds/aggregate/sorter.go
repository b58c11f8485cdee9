package aggregate

import (
	"math"

	"stormtui/engine/topology"
)

// sorter keeps rows until the watermark has passed them, and gives them back in
// order of time, and of their values where times are equal.
type sorter struct {
	rows   tree[queued]
	count  int64
	bytes  int64
	packed []byte
	values []topology.Value
}

type queued struct {
	at int64
	// packed starts with the key.
	packed string
	// id tells equal rows apart.
	id   int64
	held *held
}

func newSorter() sorter {
	return sorter{rows: newTree(func(a, b queued) bool {
		switch {
		case a.at != b.at:
			return a.at < b.at
		case a.packed == b.packed:
			return a.id < b.id
		}
		if order := comparePacked(a.packed, b.packed, math.MaxInt); order != 0 {
			return order < 0
		}
		return a.packed < b.packed
	})}
}

func (s *sorter) add(at int64, values []topology.Value, h *held) {
	s.packed = appendPacked(s.packed[:0], values)
	s.count++
	s.bytes += int64(len(s.packed))
	s.rows.Set(queued{at, string(s.packed), s.count, h})
}

// release calls use with each row before the watermark, until there is no room for results.
func (s *sorter) release(watermark int64, crowded func() bool, use func(at int64, values []topology.Value, h *held)) (done bool) {
	for {
		next, ok := s.rows.Min()
		if !ok || next.at >= watermark {
			return true
		}
		if crowded() {
			return false
		}
		s.rows.PopMin()
		s.bytes -= int64(len(next.packed))
		s.values = appendUnpacked(s.values[:0], next.packed)
		use(next.at, s.values, next.held)
	}
}

// save starts each entry's body with text, which no other entry does.
func (s *sorter) save(save saver, keyWidth int) {
	s.rows.Scan(func(q queued) bool {
		s.values = appendUnpacked(s.values[:0], q.packed)
		save(s.values[:keyWidth], topology.String(q.packed), topology.Int(q.at))
		return true
	})
}

// load takes an entry if it is one of save's, whose rows have that many values.
func (s *sorter) load(e *entry, width int) bool {
	if e.values[0].Type() != topology.StringType {
		return false
	}
	s.values = appendUnpacked(s.values[:0], e.text())
	e.expect(len(s.values) == width)
	s.add(e.int(), s.values, nil)
	return true
}

func (s *sorter) size() int64 { return s.rows.size() + s.bytes }
