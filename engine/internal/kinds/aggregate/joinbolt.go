package aggregate

import (
	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/topology"
)

// joinBolt keeps each side's tuples by key, and emits a pair as soon as its second
// half comes. So a pair is emitted once, and no boundary parts one.
type joinBolt struct {
	kit.Bolt
	// length is none if tuples wait to the end.
	length extent
	// events is nil unless it goes by event time.
	events *eventTime
	sides  [2]joinSide

	state  *joinState
	holder *holder
	alarm  alarm
	row    []topology.Value
	values []topology.Value
	packed []byte
}

type joinSide struct {
	from, stream string
	key          kit.Picker
	// outer is set when its tuples are emitted even without a partner.
	outer bool
	// streams is set when it is endless and the other side is a table, all of which came first.
	streams bool
	// to is where each of its fields goes in a row.
	to []int
	// flushed is the row at which Flush ran out of room.
	flushed *joinRow
}

func (j *joinBolt) Prepare(ctx component.Context, out *component.Collector) (err error) {
	inputs := kit.InputsOf(ctx)
	fields, rightAt := joinFields(inputs, [2][]string{j.sides[0].key.Names, j.sides[1].key.Names})
	j.sides[0].to, _ = kit.FitByName(fields, inputs[0].StreamFields)
	j.sides[1].to = rightAt
	for i, in := range inputs {
		s := &j.sides[i]
		s.from, s.stream = in.From, in.Stream
		s.streams = j.length.size == 0 && !ctx.Finite(in.From) && ctx.Finite(inputs[1-i].From)
		j.Watch(s.key.Names...)
	}
	j.row = make([]topology.Value, len(fields))
	if j.length.size > 0 {
		j.holder = newHolder(ctx, out, false)
	}
	empty := &joinState{progress: newProgress(j.events)}
	for i := range j.sides {
		empty.sides[i] = newJoinRows(len(j.sides[i].to), j.length.size > 0 || j.sides[i].outer)
	}
	j.state, err = component.StateOf(ctx, empty)
	if err != nil {
		return err
	}
	if err := j.Init(ctx, out, fields); err != nil {
		return err
	}
	j.arm()
	return nil
}

func (j *joinBolt) sideOf(t *component.Tuple) int {
	if t.Source.Component == j.sides[0].from && t.Source.Stream == j.sides[0].stream {
		return 0
	}
	return 1
}

func (j *joinBolt) TimeOf(t *component.Tuple) (int64, bool) {
	return j.events.timeOf(t, &j.state.times[j.sideOf(t)])
}

// grace is how far behind the watermark a side's tuple may be. The other side waits
// that much longer, so a tuple that is not late finds every partner. An outer side
// is not made to, since its lone tuples are news.
func (j *joinBolt) grace(side int) int64 {
	if j.events == nil || j.sides[1-side].outer {
		return 0
	}
	return j.length.size
}

func (j *joinBolt) Execute(t *component.Tuple) (err error) {
	if !j.Begin(t) {
		return nil
	}
	side := j.sideOf(t)
	at, watermark := int64(0), int64(component.BeforeAll)
	if j.length.timed() {
		at, watermark, err = j.events.place(j.Ctx, t, &j.state.progress, side)
	}
	switch {
	case err != nil:
		return j.Reject(t, err)
	case at+j.grace(side) < watermark:
		j.events.setAside(&j.Bolt, t, at, nil)
		j.Out.Ack(t)
		return nil
	}
	h, anchor := j.holder.hold(t), t
	if h != nil {
		anchor = h.tuple
	}
	key := j.state.keyOf(j.sides[side].key.Pick(t))
	matched := key != "" && j.pair(side, key, at, anchor)
	if key == "" || j.sides[side].streams {
		if !matched {
			j.emitAlone(side, t.Values, anchor)
		}
		j.holder.release(h)
	} else {
		j.keep(side, &joinRow{key: key, at: at, matched: matched, held: h}, t.Values)
	}
	j.holder.settle(j.Out, t)
	return nil
}

// pair anchors rows to the newcomer alone: its replay finds the same partners,
// while a partner's replay would bring back every row that it was ever in.
func (j *joinBolt) pair(side int, key string, at int64, t *component.Tuple) (matched bool) {
	j.state.between(1-side, key, at-j.length.size, at+j.length.size, func(partner *joinRow) {
		matched, partner.matched = true, true
		var halves [2][]topology.Value
		halves[side], halves[1-side] = t.Values, j.unpack(partner)
		// A key field that both sides have is the left's, whichever came first.
		j.fill(1, halves[1])
		j.fill(0, halves[0])
		j.Emit(t, j.row...)
	})
	return matched
}

func (j *joinBolt) unpack(r *joinRow) []topology.Value {
	j.values = appendUnpacked(j.values[:0], r.values)
	return j.values
}

func (j *joinBolt) fill(side int, values []topology.Value) {
	for i, to := range j.sides[side].to {
		j.row[to] = values[i]
	}
}

func (j *joinBolt) emitAlone(side int, values []topology.Value, anchor *component.Tuple) {
	if j.sides[side].outer {
		clear(j.row)
		j.fill(side, values)
		j.Emit(anchor, j.row...)
	}
}

func (j *joinBolt) keep(side int, r *joinRow, values []topology.Value) {
	j.packed = appendPacked(j.packed[:0], values[:len(j.sides[side].to)])
	r.values = string(j.packed)
	j.state.add(side, r)
	byAge := j.state.sides[side].byAge
	for j.length.size > 0 && !j.length.timed() && int64(byAge.Len()) > j.length.size {
		oldest, _ := byAge.Min()
		j.finish(side, oldest)
		j.state.remove(side, oldest)
	}
	j.arm()
}

// finish is done with a tuple: it emits it alone if that is wanted, and acks it.
func (j *joinBolt) finish(side int, r *joinRow) {
	if !r.matched && j.sides[side].outer {
		j.emitAlone(side, j.unpack(r), r.held.anchor())
		r.matched = true
	}
	j.holder.release(r.held)
}

// next returns the row that expires first, and the last time at which it is needed.
func (j *joinBolt) next() (side int, r *joinRow, needed int64) {
	needed = component.AfterAll
	for i := range j.sides {
		if oldest, ok := j.state.sides[i].byAge.Min(); ok && oldest.at+j.length.size+j.grace(1-i) < needed {
			side, r, needed = i, oldest, oldest.at+j.length.size+j.grace(1-i)
		}
	}
	return side, r, needed
}

func (j *joinBolt) expire(now int64) (done bool) {
	for {
		side, r, needed := j.next()
		if r == nil || needed >= now {
			return true
		}
		if j.Ctx.Crowded() {
			return false
		}
		j.finish(side, r)
		j.state.remove(side, r)
	}
}

// arm sets the timer of a join that goes by the clock.
func (j *joinBolt) arm() {
	if j.events != nil || !j.length.timed() || j.alarm.set {
		return
	}
	if _, r, needed := j.next(); r != nil {
		// Waiting a little longer lets one timer serve many rows.
		j.alarm.ringAt(j.Ctx, needed+1+j.length.size/20, func() {
			j.state.advanced = j.state.now(j.Ctx)
			j.expire(j.state.advanced)
			j.arm()
		})
	}
}

func (j *joinBolt) Advance(watermark int64) error {
	if !j.expire(watermark) {
		return component.ErrMore
	}
	j.Ctx.Promise(watermark - j.length.size - max(j.grace(0), j.grace(1)))
	return nil
}

// Flush keeps the rows, for any partner that a replay still brings.
func (j *joinBolt) Flush() error {
	j.ReportUnmatched()
	j.events.reportLag(j.Ctx)
	for side := range j.sides {
		if !j.flush(side) {
			return component.ErrMore
		}
	}
	j.sides[0].flushed, j.sides[1].flushed = nil, nil
	return nil
}

func (j *joinBolt) flush(side int) (done bool) {
	s := &j.sides[side]
	if !s.outer && j.holder == nil {
		return true
	}
	if s.flushed == nil {
		s.flushed = &joinRow{at: component.BeforeAll}
	}
	done = true
	j.state.sides[side].byAge.Ascend(s.flushed, func(r *joinRow) bool {
		s.flushed, done = r, !j.Ctx.Crowded()
		if done {
			j.finish(side, r)
		}
		return done
	})
	return done
}
