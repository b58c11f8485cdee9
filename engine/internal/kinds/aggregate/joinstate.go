package aggregate

import (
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

// joinRows are those of one side.
type joinRows struct {
	// byKey puts a key's rows in order of time, so that a tuple finds its partners without passing the others.
	byKey tree[*joinRow]
	// byAge is empty if rows never expire.
	byAge   tree[*joinRow]
	expires bool
	bytes   int64
	// width is the number of the side's fields.
	width int
}

// joinState is all that a join's task remembers.
type joinState struct {
	progress
	sides  [2]joinRows
	added  int64
	packed []byte
	pivot  joinRow
}

func newJoinState(events *eventTime, expires bool, widths [2]int) *joinState {
	s := &joinState{progress: newProgress(events)}
	for i := range s.sides {
		s.sides[i] = joinRows{expires: expires, width: widths[i], byAge: newTree((*joinRow).older)}
		s.sides[i].byKey = newTree(func(a, b *joinRow) bool {
			order := strings.Compare(a.key, b.key)
			return order < 0 || order == 0 && a.older(b)
		})
	}
	return s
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
	rows.byKey.Set(r)
	if rows.expires {
		rows.byAge.Set(r)
	}
	rows.bytes += joinRowBytes + int64(len(r.key)+len(r.values))
}

func (s *joinState) remove(side int, r *joinRow) {
	rows := &s.sides[side]
	rows.byKey.Delete(r)
	rows.byAge.Delete(r)
	rows.bytes -= joinRowBytes + int64(len(r.key)+len(r.values))
}

// between calls f with the rows of one side that have a key, from one time to another.
func (s *joinState) between(side int, key string, from, to int64, f func(*joinRow)) {
	s.pivot = joinRow{key: key, at: from}
	s.sides[side].byKey.Ascend(&s.pivot, func(r *joinRow) bool {
		if r.key != key || r.at > to {
			return false
		}
		f(r)
		return true
	})
}

// Save gives each side's rows oldest first, which is the order in which Load numbers them.
func (s *joinState) Save(put putter) error {
	save := s.progress.save(put)
	var key []topology.Value
	for side, rows := range s.sides {
		order := rows.byKey
		if rows.expires {
			order = rows.byAge
		}
		order.Scan(func(r *joinRow) bool {
			key = appendUnpacked(key[:0], r.key)
			save(key, topology.Bool(side == 1), topology.Int(r.at), topology.Bool(r.matched), topology.String(r.values))
			return true
		})
	}
	return nil
}

func (s *joinState) Load(key []topology.Value, data []byte) error {
	e := s.progress.load(data)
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
