package aggregate

import (
	"slices"

	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// atOnce is for windows that a tuple closes, and which so cannot wait for room.
type atOnce struct{ emitter }

func (atOnce) crowded() bool { return false }

// countEmitter keeps the bounds of windows among the tuples that have been seen.
type countEmitter struct {
	emitter
	seen int64
}

func (c countEmitter) emit(key []topology.Value, start, end int64, cell int32) {
	c.emitter.emit(key, max(start, 0), min(end, c.seen), cell)
}

// untimed completes the windows that time never closes.
type untimed struct{}

func (untimed) advance(int64, emitter) bool    { return true }
func (untimed) due(int64) (int64, bool)        { return 0, false }
func (untimed) earliest(watermark int64) int64 { return watermark }

// countWindows have a length and a slide in tuples, which a task counts whatever their keys.
type countWindows struct {
	*panes
	untimed
	progress *progress
}

func (w *countWindows) add(r *row, _ int64, out emitter) fate {
	outcome := between
	if s := w.spanOf(w.progress.seen - 1); s.first <= s.last {
		w.cells.add(w.cellOf(r.key, s), r)
		outcome = counted
	}
	w.progress.fresh = w.progress.seen%w.slide != 0
	if !w.progress.fresh {
		w.closeUpTo(w.progress.seen, countEmitter{atOnce{out}, w.progress.seen})
	}
	return outcome
}

// flush emits the next window, though it is not full, if any tuple has not been in one.
func (w *countWindows) flush(_ int64, out emitter) bool {
	if w.progress.fresh && !w.closeUpTo(w.endAfter(w.progress.seen), countEmitter{out, w.progress.seen}) {
		return false
	}
	w.progress.fresh = false
	w.leaveBefore(component.AfterAll)
	w.discardBefore(component.AfterAll)
	return true
}

// mixedWindows have a length in tuples and a slide in time, or the other way round.
// A window may so end anywhere, and their grid has a slide of 1.
type mixedWindows struct {
	*panes
	untimed
	progress *progress
	every    extent
}

func (w *mixedWindows) add(r *row, _ int64, out emitter) fate {
	end := w.endNow(r.at)
	w.cells.add(w.cellOf(r.key, w.spanOf(end-1)), r)
	w.discardBefore(end)
	w.progress.fresh = true
	if !w.every.timed() && w.progress.seen%w.every.size == 0 {
		w.advance(r.at, out)
	}
	return counted
}

func (w *mixedWindows) endNow(now int64) int64 {
	if w.every.timed() {
		return w.progress.seen
	}
	return now + 1
}

// advance emits the window that ends now.
func (w *mixedWindows) advance(now int64, out emitter) bool {
	if !w.progress.fresh {
		return true
	}
	w.progress.fresh = false
	if w.every.timed() {
		out = countEmitter{out, w.progress.seen}
	}
	w.open(w.endNow(now))
	return w.emit(atOnce{out})
}

func (w *mixedWindows) due(now int64) (int64, bool) {
	return grid{slide: w.every.size}.endAfter(now), w.every.timed() && w.progress.fresh
}

func (w *mixedWindows) flush(now int64, out emitter) bool {
	w.advance(now, out)
	w.leaveBefore(component.AfterAll)
	return true
}

// keyedWindows have a length and a slide in tuples, which each key counts for itself.
type keyedWindows struct {
	grid
	untimed
	cells *cells
	keys  keyIndex
	of    []series
	panes int64
	// unflushed are the keys that Flush has yet to come to.
	unflushed []int32
	key       []topology.Value
}

// series is one key's panes, oldest first. Those that have entered the running cell lead.
type series struct {
	running
	seen  int64
	panes []pane
}

func (w *keyedWindows) seriesOf(key []topology.Value) (int32, *series) {
	n, _ := w.keys.find(key)
	return n, at(&w.of, n)
}

func (w *keyedWindows) cellOf(s *series, windows span) int32 {
	if last := len(s.panes) - 1; last < int(s.members) || s.panes[last].span != windows {
		s.panes = append(s.panes, pane{span: windows, cell: w.cells.open()})
		w.panes++
	}
	return s.panes[len(s.panes)-1].cell
}

func (w *keyedWindows) add(r *row, _ int64, out emitter) fate {
	n, s := w.seriesOf(r.key)
	outcome := between
	if windows := w.spanOf(s.seen); windows.first <= windows.last {
		w.cells.add(w.cellOf(s, windows), r)
		outcome = counted
	}
	s.seen++
	w.unflushed = nil
	if s.seen%w.slide == 0 {
		w.close(n, s.seen, out)
		w.dropBefore(s, s.seen+1)
	}
	return outcome
}

// close emits the window of key n with that end.
func (w *keyedWindows) close(n int32, end int64, out emitter) {
	s := &w.of[n]
	for _, p := range s.panes[s.members:] {
		w.cells.enter(&s.running, p.cell, p.last, w.overlaps())
	}
	if s.members > 0 {
		w.key = w.keys.appendKey(w.key[:0], n)
		countEmitter{out, s.seen}.emit(w.key, end-w.length, end, s.cell)
	}
}

func (w *keyedWindows) dropBefore(s *series, end int64) {
	for len(s.panes) > 0 && s.panes[0].last < end {
		if s.members > 0 {
			w.cells.leave(&s.running, s.panes[0].cell, s.panes[0].last)
		} else {
			w.cells.drop(s.panes[0].cell)
		}
		s.panes = s.panes[1:]
		w.panes--
	}
}

func (w *keyedWindows) flush(_ int64, out emitter) bool {
	if w.unflushed == nil {
		w.unflushed = slices.Collect(w.keys.all)
		w.keys.sort(w.unflushed)
	}
	for ; len(w.unflushed) > 0; w.unflushed = w.unflushed[1:] {
		if out.crowded() {
			return false
		}
		n := w.unflushed[0]
		if seen := w.of[n].seen; seen%w.slide != 0 {
			w.close(n, w.endAfter(seen), out)
		}
		w.dropBefore(&w.of[n], component.AfterAll)
	}
	return true
}

func (w *keyedWindows) save(save saver) {
	var key, panes []topology.Value
	for n := range w.keys.all {
		panes = panes[:0]
		for _, p := range w.of[n].panes {
			panes = append(panes, topology.Int(p.first), topology.Int(p.last), w.cells.save(p.cell))
		}
		key = w.keys.appendKey(key[:0], n)
		save(key, topology.Int(w.of[n].seen), topology.List(panes...))
	}
}

// load keeps the first count, if two tasks had the key. The other's rows join the newest pane.
func (w *keyedWindows) load(key []topology.Value, e *entry) {
	_, s := w.seriesOf(key)
	shared := len(s.panes) > 0
	if seen := e.int(); !shared {
		s.seen = seen
	}
	e.each(func(e *entry) {
		windows := span{e.int(), e.int()}
		if shared {
			windows = s.panes[len(s.panes)-1].span
		}
		w.cells.load(w.cellOf(s, windows), e)
	})
}

func (w *keyedWindows) size() int64 {
	const paneBytes = 48
	return w.keys.size() + bytesOf(w.of) + w.panes*paneBytes
}
