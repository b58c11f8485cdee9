package aggregate

import (
	"cmp"
	"slices"

	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// session is a run of one key's rows, each less than the gap after the one before.
type session struct {
	key int32
	// cell is emitted once it has been.
	cell int32
	// end is the gap after its last row.
	start, end int64
	// due is when to look at it again. It stays as it is while the session grows,
	// which spares each row the work of moving it.
	due int64
	// id tells sessions apart in an order by time.
	id int64
}

const emitted = -1

// sessions are windows that their rows lay out.
//
// With a gap of 10, rows at 0 and 15 make the sessions 0 to 10 and 15 to 25, and
// a row at 8 then joins them into 0 to 25. A session closes when the watermark
// reaches its end. It is remembered for one more gap, so that a row which belonged
// in it is reported as late, and does not start a second one that overlaps it.
type sessions struct {
	gap   int64
	cells *cells
	keys  keyIndex
	// of counts each key's sessions.
	of []int32

	byKey, byDue tree[*session]
	// byStart has only those that are open.
	byStart tree[*session]
	made    int64
	// closing have the same end, and are yet to be emitted.
	closing []*session

	pivot    session
	touching []*session
	key      []topology.Value
}

func newSessions(gap int64, keyWidth int, cells *cells) *sessions {
	return &sessions{
		gap: gap, cells: cells, keys: keyIndex{width: keyWidth},
		byKey:   newTree(func(a, b *session) bool { return a.key < b.key || a.key == b.key && a.start < b.start }),
		byDue:   newTree(func(a, b *session) bool { return a.due < b.due || a.due == b.due && a.id < b.id }),
		byStart: newTree(func(a, b *session) bool { return a.start < b.start || a.start == b.start && a.id < b.id }),
	}
}

// touch finds the sessions of key n that overlap a span of time, the latest first.
func (w *sessions) touch(n int32, start, end int64) []*session {
	w.pivot, w.touching = session{key: n, start: end - 1}, w.touching[:0]
	w.byKey.Descend(&w.pivot, func(s *session) bool {
		if s.key != n || s.end <= start {
			return false
		}
		w.touching = append(w.touching, s)
		return true
	})
	return w.touching
}

func (w *sessions) add(r *row, watermark int64, _ emitter) fate {
	n, added := w.keys.find(r.key)
	touching := w.touch(n, r.at, r.at+w.gap)
	if r.at < watermark {
		inClosed := slices.ContainsFunc(touching, func(s *session) bool { return s.end <= watermark })
		inOpen := slices.ContainsFunc(touching, func(s *session) bool { return s.start <= r.at })
		if inClosed || !inOpen && r.at+w.gap <= watermark {
			if added {
				w.keys.remove(n)
			}
			return late
		}
	}
	w.cells.add(w.unite(n, r.at, r.at+w.gap, touching).cell, r)
	w.closing = nil
	return counted
}

// unite returns one session for a span of time and the open sessions that touch it.
func (w *sessions) unite(n int32, start, end int64, touching []*session) *session {
	if len(touching) == 0 {
		return w.insert(&session{key: n, cell: w.cells.open(), start: start, end: end})
	}
	first := touching[len(touching)-1]
	first.end = max(end, touching[0].end)
	for _, other := range touching[:len(touching)-1] {
		w.cells.merge(first.cell, other.cell)
		w.remove(other)
	}
	if start < first.start {
		w.byStart.Delete(first)
		first.start = start // it passes no other of its key
		w.byStart.Set(first)
	}
	return first
}

func (w *sessions) insert(s *session) *session {
	w.made++
	s.id, s.due = w.made, s.end
	*at(&w.of, s.key)++
	w.byKey.Set(s)
	w.byDue.Set(s)
	if s.cell != emitted {
		w.byStart.Set(s)
	}
	return s
}

func (w *sessions) remove(s *session) {
	w.byKey.Delete(s)
	w.byDue.Delete(s)
	w.byStart.Delete(s)
	w.of[s.key]--
	if w.of[s.key] == 0 {
		w.keys.remove(s.key)
	}
}

func (w *sessions) postpone(s *session, due int64) {
	w.byDue.Delete(s)
	s.due = due
	w.byDue.Set(s)
}

func (w *sessions) advance(watermark int64, out emitter) bool {
	for {
		for ; len(w.closing) > 0; w.closing = w.closing[1:] {
			if out.crowded() {
				return false
			}
			w.close(w.closing[0], out)
		}
		next, ok := w.byDue.Min()
		if !ok || next.due > watermark {
			return true
		}
		w.review(next.due)
	}
}

// review looks at the sessions that are due at one time, and lists those that end then.
func (w *sessions) review(due int64) {
	var all []*session
	w.byDue.Scan(func(s *session) bool {
		if s.due == due {
			all = append(all, s)
		}
		return s.due == due
	})
	for _, s := range all {
		switch {
		case s.cell == emitted && s.end < due:
			w.remove(s)
		case s.cell == emitted:
			w.postpone(s, s.end+w.gap)
		case s.end > due:
			w.postpone(s, s.end)
		default:
			w.closing = append(w.closing, s)
		}
	}
	order := w.keys.order()
	slices.SortFunc(w.closing, func(a, b *session) int { return cmp.Or(order(a.key, b.key), cmp.Compare(a.start, b.start)) })
}

func (w *sessions) close(s *session, out emitter) {
	w.key = w.keys.appendKey(w.key[:0], s.key)
	out.emit(w.key, s.start, s.end, s.cell)
	w.cells.drop(s.cell)
	s.cell = emitted
	w.byStart.Delete(s)
	w.postpone(s, s.end+w.gap)
}

func (w *sessions) flush(_ int64, out emitter) bool { return w.advance(component.AfterAll, out) }

func (w *sessions) due(int64) (int64, bool) {
	if next, ok := w.byDue.Min(); ok {
		return next.due, true
	}
	return 0, false
}

func (w *sessions) earliest(watermark int64) int64 {
	if first, ok := w.byStart.Min(); ok {
		return min(first.start, watermark-w.gap)
	}
	return watermark - w.gap
}

func (w *sessions) save(save saver) {
	var key []topology.Value
	w.byKey.Scan(func(s *session) bool {
		key = w.keys.appendKey(key[:0], s.key)
		if s.cell == emitted {
			save(key, topology.Int(s.start), topology.Int(s.end))
		} else {
			save(key, topology.Int(s.start), topology.Int(s.end), w.cells.save(s.cell))
		}
		return true
	})
}

// load unites sessions that overlap, as they may if two tasks had the key.
func (w *sessions) load(key []topology.Value, e *entry) {
	start, end := e.int(), e.int()
	e.expect(start < end)
	if e.err != nil {
		return
	}
	n, _ := w.keys.find(key)
	touching := w.touch(n, start, end)
	if !e.more() {
		if len(touching) == 0 {
			w.insert(&session{key: n, cell: emitted, start: start, end: end})
		}
		return
	}
	for _, s := range touching {
		if s.cell == emitted {
			s.cell = w.cells.open()
			w.postpone(s, s.end)
			w.byStart.Set(s)
		}
	}
	w.cells.load(w.unite(n, start, end, touching).cell, e)
}

func (w *sessions) size() int64 {
	const sessionBytes = 48
	return w.keys.size() + bytesOf(w.of) + 3*w.byKey.size() + sessionBytes*int64(w.byKey.Len())
}
