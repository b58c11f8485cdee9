package aggregate

import (
	"slices"
	"strconv"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/internal/coerce"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/topology"
)

// joinBolt keeps each side's recent tuples by key, and emits a pair as soon as
// its second half comes. So a pair is emitted once, and no boundary parts one.
type joinBolt struct {
	kit.Bolt
	length extent
	// events is nil unless it goes by event time.
	events *eventTime
	sides  [2]joinSide

	holder  holder
	row     []topology.Value
	scratch []byte
	armed   bool
}

type joinSide struct {
	from, stream string
	key          kit.Picker
	// outer is set when its tuples are emitted even without a partner.
	outer bool
	// to is where each of its fields goes in a row.
	to []int
	// queue and each list of byKey are in order of arrival.
	queue []*joinEntry
	byKey map[string][]*joinEntry
}

type joinEntry struct {
	*held
	key     string
	values  []topology.Value
	matched bool
}

func (j *joinBolt) Prepare(ctx component.Context, out *component.Collector) error {
	inputs := kit.InputsOf(ctx)
	fields, rightAt := joinFields(inputs, [2][]string{j.sides[0].key.Names, j.sides[1].key.Names})
	j.sides[0].to, _ = kit.FitByName(fields, inputs[0].StreamFields)
	j.sides[1].to = rightAt
	for i, in := range inputs {
		j.sides[i].from, j.sides[i].stream, j.sides[i].byKey = in.From, in.Stream, map[string][]*joinEntry{}
	}
	j.holder, j.row = newHolder(ctx, out, false), make([]topology.Value, len(fields))
	if j.events != nil {
		j.events.prepare(ctx, j.expire)
	}
	return j.Init(ctx, out, fields)
}

func (j *joinBolt) Execute(t *component.Tuple) (err error) {
	if !j.Begin(t) {
		return nil
	}
	side := 1
	if t.Source.Component == j.sides[0].from && t.Source.Stream == j.sides[0].stream {
		side = 0
	}
	var at int64
	if j.events != nil {
		if at, err = j.events.read(t); err != nil {
			return j.Reject(t, err)
		}
		if j.events.observe(t.Task, at); at+j.length.size < j.events.watermark {
			j.Ctx.Count(component.Late, 1)
			j.Out.Ack(t)
			return nil
		}
	} else if j.length.timed {
		at = j.Ctx.Now().UnixMilli()
	}
	e := &joinEntry{key: j.keyOf(j.sides[side].key.Pick(t)), held: j.holder.hold(t, at, 0)}
	e.values = e.tuple.Values
	j.pair(side, e)
	j.expire()
	return nil
}

// keyOf compares values as text, so that CSV's 7 meets JSON's "7". A key with a
// blank in it is "", and meets nothing.
func (j *joinBolt) keyOf(values []topology.Value) string {
	if slices.ContainsFunc(values, coerce.IsBlank) {
		return ""
	}
	j.scratch = j.scratch[:0]
	for _, v := range values {
		text := asKey(v).String()
		j.scratch = append(append(strconv.AppendInt(j.scratch, int64(len(text)), 10), ':'), text...)
	}
	return string(j.scratch)
}

// pair anchors rows to the newcomer alone: its replay finds the same partners,
// while a partner's replay would bring back every row that it was ever in.
func (j *joinBolt) pair(side int, e *joinEntry) {
	for _, partner := range j.sides[1-side].byKey[e.key] {
		if e.key == "" {
			break
		}
		if max(e.at-partner.at, partner.at-e.at) <= j.length.size {
			e.matched, partner.matched = true, true
			j.fill(1-side, partner)
			j.fill(side, e)
			j.Emit(e.tuple, j.row...)
		}
	}
	s := &j.sides[side]
	s.queue, s.byKey[e.key] = append(s.queue, e), append(s.byKey[e.key], e)
}

func (j *joinBolt) fill(side int, e *joinEntry) {
	for i, to := range j.sides[side].to {
		j.row[to] = e.values[i]
	}
}

// finish is done with a tuple: it emits it alone if that is wanted, and acks it.
func (j *joinBolt) finish(side int, e *joinEntry) {
	if !e.matched && j.sides[side].outer {
		clear(j.row)
		j.fill(side, e)
		j.Emit(e.tuple, j.row...)
		e.matched = true
	}
	j.holder.release(e.held)
}

func (j *joinBolt) expire() {
	now := int64(beforeAll)
	if j.events != nil {
		now = j.events.watermark
	} else if j.length.timed {
		now = j.Ctx.Now().UnixMilli()
	}
	for side := range j.sides {
		s := &j.sides[side]
		for len(s.queue) > 0 && (s.queue[0].at+j.length.size < now || !j.length.timed && int64(len(s.queue)) > j.length.size) {
			e := s.queue[0]
			j.finish(side, e)
			s.queue[0], s.byKey[e.key][0] = nil, nil
			if s.queue, s.byKey[e.key] = s.queue[1:], s.byKey[e.key][1:]; len(s.byKey[e.key]) == 0 {
				delete(s.byKey, e.key)
			}
		}
	}
	j.holder.trim()
	if j.events == nil && j.length.timed && !j.armed && len(j.sides[0].queue)+len(j.sides[1].queue) > 0 {
		j.armed = true
		j.Ctx.After(time.Duration(j.length.size/10+1)*time.Millisecond, func() {
			j.armed = false
			j.expire()
		})
	}
}

// Flush keeps the values, for any partner that a replay still brings.
func (j *joinBolt) Flush() error {
	for side := range j.sides {
		for _, e := range j.sides[side].queue {
			j.finish(side, e)
		}
	}
	j.holder.trim()
	return nil
}
