package aggregate

import (
	"cmp"
	"slices"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/formula"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/topology"
)

// windowBolt places each tuple on an axis: its number among the task's tuples,
// or its time in milliseconds. Windows end at the multiples of the slide, and
// are made of panes, so it keeps aggregates and not tuples.
type windowBolt struct {
	kit.Bolt
	by, fields    []string
	aggregates    []aggregate
	length, slide extent
	// events is nil unless it goes by event time.
	events *eventTime

	input  kit.Picker
	holder holder
	// panes are in order, and each is paneSize long.
	panes    []*pane
	paneSize int64
	// closed is the end of the last window that was emitted.
	closed int64
	// seen counts the tuples, and fresh is set when some are in no emitted window.
	seen  int64
	fresh bool
	armed bool
}

// pane holds a partial of each aggregate for each of its keys.
type pane struct {
	start    int64
	index    keyIndex
	partials []partial
}

func (p *pane) find(key []topology.Value, width int) (int, []partial) {
	i := p.index.find(key)
	if len(p.partials) < (i+1)*width {
		p.partials = append(p.partials, make([]partial, width)...)
	}
	return i, p.partials[i*width:][:width]
}

func (w *windowBolt) Prepare(ctx component.Context, out *component.Collector) error {
	w.holder = newHolder(ctx, out, w.events == nil && w.length.timed && w.slide.timed)
	w.closed, w.paneSize = beforeAll, 1
	if !w.mixed() {
		w.paneSize = gcd(w.length.size, w.slide.size)
	}
	if w.events != nil {
		w.events.prepare(ctx, func() { w.closeUpTo(w.events.watermark) })
	}
	return w.Init(ctx, out, w.fields)
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// floorTo rounds n down to a multiple of step.
func floorTo(n, step int64) int64 { return n - (n%step+step)%step }

// mixed reports a length in tuples with a slide in time, or the other way round.
func (w *windowBolt) mixed() bool { return w.length.timed != w.slide.timed }

// endAfter returns the first end of a window beyond a place.
func (w *windowBolt) endAfter(at int64) int64 { return floorTo(at, w.slide.size) + w.slide.size }

func (w *windowBolt) Execute(t *component.Tuple) (err error) {
	if !w.Begin(t) {
		return nil
	}
	at := w.seen
	if w.events != nil {
		at, err = w.events.read(t)
	} else if w.length.timed {
		at = max(w.Ctx.Now().UnixMilli(), w.closed)
	}
	values := w.input.Pick(t)
	for i := range w.aggregates {
		err = cmp.Or(err, w.aggregates[i].check(values))
	}
	switch {
	case err != nil:
		return w.Reject(t, err)
	case w.events != nil && w.endAfter(at) <= w.events.watermark:
		w.Ctx.Count(component.Late, 1)
		w.events.observe(t.Task, at)
		w.Out.Ack(t)
		return nil
	}
	w.holder.hold(t, at, w.add(at, values))
	w.advance(t.Task, at)
	w.holder.trim()
	return nil
}

func (w *windowBolt) paneAt(at int64) (int, bool) {
	return slices.BinarySearchFunc(w.panes, floorTo(at, w.paneSize), func(p *pane, start int64) int { return cmp.Compare(p.start, start) })
}

// add returns the number of the tuple's key in its pane.
func (w *windowBolt) add(at int64, values []topology.Value) int {
	i, found := w.paneAt(at)
	if !found {
		w.panes = slices.Insert(w.panes, i, &pane{start: floorTo(at, w.paneSize)})
	}
	key, partials := w.panes[i].find(values[:len(w.by)], len(w.aggregates))
	for i := range w.aggregates {
		w.aggregates[i].add(&partials[i], values)
	}
	w.seen, w.fresh = w.seen+1, true
	return key
}

// advance emits the windows that a tuple closes, or leaves that to a timer.
func (w *windowBolt) advance(task int, at int64) {
	switch {
	case w.events != nil:
		w.events.observe(task, at)
		w.closeUpTo(w.events.watermark)
	case w.slide.timed:
		if w.mixed() {
			w.evict(w.seen - w.length.size)
		}
		w.arm()
	case !w.mixed():
		w.closeUpTo(w.seen)
	case w.seen%w.slide.size == 0:
		w.emitLatest()
	}
}

func (w *windowBolt) arm() {
	if w.armed || len(w.panes) == 0 {
		return
	}
	w.armed = true
	now := w.Ctx.Now()
	w.Ctx.After(time.UnixMilli(w.endAfter(now.UnixMilli())).Sub(now), func() {
		if w.armed = false; w.mixed() {
			w.emitLatest()
			return
		}
		w.closeUpTo(w.Ctx.Now().UnixMilli())
		w.arm()
	})
}

// closeUpTo emits the windows that end by limit and hold anything.
func (w *windowBolt) closeUpTo(limit int64) {
	for len(w.panes) > 0 {
		end := w.endAfter(max(w.closed, w.panes[0].start))
		if end > limit {
			return
		}
		w.emitWindow(end-w.length.size, end)
		w.closed = end
		w.evict(end + w.slide.size - w.length.size)
	}
}

// emitLatest emits the window that ends now.
func (w *windowBolt) emitLatest() {
	end := w.seen
	if w.length.timed {
		end = w.Ctx.Now().UnixMilli() + 1
	}
	w.emitWindow(end-w.length.size, end)
	w.evict(end - w.length.size)
}

func (w *windowBolt) evict(before int64) {
	i := 0
	for i < len(w.panes) && w.panes[i].start < before {
		w.panes[i] = nil
		i++
	}
	if w.panes = w.panes[i:]; i > 0 {
		w.holder.releaseBefore(before)
	}
}

// emitWindow anchors each key's row to that key's tuples.
func (w *windowBolt) emitWindow(start, end int64) {
	w.fresh = false
	whole, keysOf := w.merge(start, end)
	anchors := make([][]*component.Tuple, whole.index.size)
	for _, e := range w.holder.queue {
		if e.tuple != nil && e.at >= start && e.at < end {
			i, _ := w.paneAt(e.at)
			key := keysOf[i][e.key]
			anchors[key] = append(anchors[key], e.tuple)
		}
	}
	from, to := w.bound(start), w.bound(end)
	for i := range whole.index.size {
		row := append(whole.index.key(i), from, to)
		for j := range w.aggregates {
			row = append(row, w.aggregates[j].result(&whole.partials[i*len(w.aggregates)+j]))
		}
		w.EmitAnchored(anchors[i], row)
	}
}

// merge also returns, for each pane, its keys' numbers in the whole.
func (w *windowBolt) merge(start, end int64) (whole pane, keysOf [][]int) {
	width := len(w.aggregates)
	for _, p := range w.panes {
		if p.start >= end {
			break
		}
		var keys []int
		for i := 0; i < p.index.size && p.start >= start; i++ {
			key, partials := whole.find(p.index.key(i), width)
			for j := range w.aggregates {
				w.aggregates[j].merge(&partials[j], &p.partials[i*width+j])
			}
			keys = append(keys, key)
		}
		keysOf = append(keysOf, keys)
	}
	return whole, keysOf
}

func (w *windowBolt) bound(at int64) topology.Value {
	switch {
	case w.events != nil:
		return w.events.value(at)
	case w.length.timed:
		return formula.Time(time.UnixMilli(at))
	}
	return topology.Int(min(max(at, 0), w.seen))
}

// Flush emits what is open, though it is not full. Tuples that replays bring
// afterwards are not late: they make further rows for the same windows.
func (w *windowBolt) Flush() error {
	switch closed := w.closed; {
	case w.length.timed && w.slide.timed:
		w.closeUpTo(afterAll)
		w.closed = closed
	case !w.fresh:
	case w.mixed():
		w.emitLatest()
	default:
		end := w.endAfter(w.seen)
		w.emitWindow(end-w.length.size, end)
	}
	w.evict(afterAll)
	return nil
}
