package aggregate

import (
	"stormtui/engine/topology"
)

// windows is one way to divide rows among windows. Times are in milliseconds.
// Those methods that report done may stop early for lack of room, and go on when called again.
type windows interface {
	// add puts a row in those of its windows that end after the watermark. A count may close one.
	add(r *row, watermark int64, out emitter) fate
	// advance emits the windows that end by the watermark.
	advance(watermark int64, out emitter) (done bool)
	// flush emits all that are open.
	flush(now int64, out emitter) (done bool)
	// due returns when advance next has work, for windows that go by the clock.
	due(now int64) (at int64, ok bool)
	// earliest is the first time that a result can carry, after advancing to the watermark.
	earliest(watermark int64) int64

	save(saver)
	load(key []topology.Value, e *entry)
	size() int64
}

// fate is what became of a row.
type fate uint8

const (
	counted fate = iota
	// partlyLate is counted in some of its windows, and has missed others.
	partlyLate
	late
	// between is in no window, as their slide is longer than they are.
	between
)

// windowState is all that a window's task remembers.
type windowState struct {
	progress
	windows windows
	cells   *cells
	// queue holds back the rows of count windows in event time.
	queue sorter
	// A row has width values, which start with the key's.
	keyWidth, width int
}

func newWindowState(s *windowSettings, holder *holder) *windowState {
	w := &windowState{progress: newProgress(s.events), cells: newCells(s.aggregates, holder), queue: newSorter(), keyWidth: len(s.by), width: len(s.by)}
	for _, a := range s.aggregates {
		w.width += len(a.arguments)
	}
	g := grid{length: s.length.size, slide: s.slide.size}
	switch {
	case s.gap > 0:
		w.windows = newSessions(s.gap, w.keyWidth, w.cells)
	case s.mixed():
		g.slide = 1
		w.windows = &mixedWindows{panes: newPanes(g, w.keyWidth, w.cells), progress: &w.progress, every: s.slide}
	case s.counted() && s.perKey:
		w.windows = &keyedWindows{grid: g, cells: w.cells, keys: keyIndex{width: w.keyWidth}}
	case s.counted():
		w.windows = &countWindows{panes: newPanes(g, w.keyWidth, w.cells), progress: &w.progress}
	default:
		calendar, g := newCalendar(s.length, s.slide, s.zone)
		w.windows = &timeWindows{newPanes(g, w.keyWidth, w.cells), calendar}
	}
	return w
}

func (w *windowState) Save(put putter) error {
	save := w.save(put)
	w.windows.save(save)
	w.queue.save(save, w.keyWidth)
	return nil
}

func (w *windowState) Load(key []topology.Value, data []byte) error {
	e := w.load(data)
	e.expect(!e.more() || len(key) == w.keyWidth)
	if e.more() && !w.queue.load(e, w.width) {
		w.windows.load(key, e)
	}
	return e.end()
}

func (w *windowState) Size() int64 { return w.windows.size() + w.cells.size() + w.queue.size() }
