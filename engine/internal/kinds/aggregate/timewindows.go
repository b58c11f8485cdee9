package aggregate

import (
	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// timeWindows have a length and a slide in time, be it the events' or the clock's.
type timeWindows struct {
	*panes
	calendar calendar
}

func (w *timeWindows) add(r *row, watermark int64, _ emitter) fate {
	s := w.spanOf(w.calendar.place(r.at))
	if s.first > s.last {
		return between
	}
	outcome := counted
	if r.at < watermark {
		// It goes by the watermark, and not by what has been emitted, which depends on speed.
		if open := w.endAfter(w.calendar.place(watermark)); open > s.last {
			return late
		} else if open > s.first {
			s.first, outcome = open, partlyLate
		}
	}
	w.cells.add(w.cellOf(r.key, s), r)
	return outcome
}

func (w *timeWindows) advance(watermark int64, out emitter) bool {
	return w.closeUpTo(w.calendar.place(watermark), w.inTime(out))
}

func (w *timeWindows) flush(_ int64, out emitter) bool { return w.advance(component.AfterAll, out) }

func (w *timeWindows) due(int64) (int64, bool) {
	end, ok := w.next()
	return w.calendar.time(end), ok
}

func (w *timeWindows) earliest(watermark int64) int64 {
	return w.calendar.time(w.endAfter(w.calendar.place(watermark)) - w.length)
}

func (w *timeWindows) inTime(out emitter) emitter {
	if w.calendar.zone == nil {
		return out
	}
	return &calendarEmitter{emitter: out, calendar: w.calendar, end: component.BeforeAll}
}

// calendarEmitter turns the bounds of windows from places into times.
type calendarEmitter struct {
	emitter
	calendar calendar
	// from and to are the times of the last window, which had that end.
	end, from, to int64
}

func (c *calendarEmitter) emit(key []topology.Value, start, end int64, cell int32) {
	if end != c.end {
		c.end, c.from, c.to = end, c.calendar.time(start), c.calendar.time(end)
	}
	c.emitter.emit(key, c.from, c.to, cell)
}
