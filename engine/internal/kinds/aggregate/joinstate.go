package aggregate

import (
	"hash/maphash"
	"slices"
	"strings"

	"stormtui/engine/internal/coerce"
	"stormtui/engine/topology"
)

// joinRow is a tuple that waits for partners.
type joinRow struct {
	// key and values are packed.
	key, values string
	// at is 0 unless the join has a length in time. id counts up as rows come.
	at, id int64
	// matched is set once it has been emitted, with a partner or alone.
	matched bool
	held    *held
}

const joinRowBytes = 64

func (r *joinRow) older(s *joinRow) bool { return r.at < s.at || r.at == s.at && r.id < s.id }

// keyedRow is a row in the order by key. It has what comparing needs, which saves a cache miss at each step.
type keyedRow struct {
	hash   uint64
	at, id int64
	row    *joinRow
}

func (r *joinRow) keyed() keyedRow { return keyedRow{maphash.String(longSeed, r.key), r.at, r.id, r} }

func (a keyedRow) less(b keyedRow) bool {
	switch {
	case a.hash != b.hash:
		return a.hash < b.hash
	case a.at != b.at:
		return a.at < b.at
	}
	return a.id < b.id
}

// joinRows are those of one side.
type joinRows struct {
	// byKey puts a key's rows in order of time, so that a tuple finds its partners without passing the others.
	byKey tree[keyedRow]
	// byAge is empty unless aged is set, for rows that expire or may be emitted alone.
	byAge tree[*joinRow]
	aged  bool
	bytes int64
	// width is the number of the side's fields.
	width int
}

// joinState is all that a join's task remembers.
type joinState struct {
	progress
	sides  [2]joinRows
	added  int64
	packed []byte
}

func newJoinRows(width int, aged bool) joinRows {
	return joinRows{width: width, aged: aged, byKey: newTree(keyedRow.less), byAge: newTree((*joinRow).older)}
}

// keyOf lets CSV's 7 meet JSON's "7". A key with a blank in it is "", and meets nothing.
func (s *joinState) keyOf(values []topology.Value) string {
	if slices.ContainsFunc(values, coerce.IsBlank) {
		return ""
	}
	s.packed = s.packed[:0]
	for _, v := range values {
		s.packed = topology.MatchText.Key(v).AppendPacked(s.packed)
	}
	return string(s.packed)
}

func (s *joinState) add(side int, r *joinRow) {
	s.added++
	r.id = s.added
	rows := &s.sides[side]
	rows.byKey.Set(r.keyed())
	if rows.aged {
		rows.byAge.Set(r)
	}
	rows.bytes += joinRowBytes + int64(len(r.key)+len(r.values))
}

func (s *joinState) remove(side int, r *joinRow) {
	rows := &s.sides[side]
	rows.byKey.Delete(r.keyed())
	rows.byAge.Delete(r)
	rows.bytes -= joinRowBytes + int64(len(r.key)+len(r.values))
}

// between calls f with the rows of one side that have a key, from one time to another.
func (s *joinState) between(side int, key string, from, to int64, f func(*joinRow)) {
	hash := maphash.String(longSeed, key)
	s.sides[side].byKey.Ascend(keyedRow{hash: hash, at: from}, func(k keyedRow) bool {
		if k.hash != hash || k.at > to {
			return false
		}
		if k.row.key == key {
			f(k.row)
		}
		return true
	})
}

// Save gives each key's rows oldest first, which is the order in which Load numbers them.
func (s *joinState) Save(put putter) error {
	save := s.save(put)
	var key []topology.Value
	for side, rows := range s.sides {
		saveRow := func(r *joinRow) bool {
			key = appendUnpacked(key[:0], r.key)
			save(key, topology.Bool(side == 1), topology.Int(r.at), topology.Bool(r.matched), topology.String(r.values))
			return true
		}
		if rows.aged {
			rows.byAge.Scan(saveRow)
		} else {
			rows.byKey.Scan(func(k keyedRow) bool { return saveRow(k.row) })
		}
	}
	return nil
}

func (s *joinState) Load(key []topology.Value, data []byte) error {
	e := s.load(data)
	if !e.more() {
		return e.end()
	}
	side := 0
	if e.bool() {
		side = 1
	}
	r := &joinRow{key: s.keyOf(key), at: e.int(), matched: e.bool(), values: strings.Clone(e.text())}
	e.expect(len(appendUnpacked(nil, r.values)) == s.sides[side].width)
	s.add(side, r)
	return e.end()
}

func (s *joinState) Size() (bytes int64) {
	for i := range s.sides {
		bytes += s.sides[i].bytes + s.sides[i].byKey.size() + s.sides[i].byAge.size()
	}
	return bytes
}
