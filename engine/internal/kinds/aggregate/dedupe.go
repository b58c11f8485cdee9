package aggregate

import (
	"slices"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/topology"
)

// repeats counts the rows that a dedupe has dropped.
const repeats = "repeats"

const replaysLost = " cannot tell a replay from a repeat without exact delivery, so a tuple that fails after passing it is lost"

// Dedupe describes the dedupe bolt.
func Dedupe() component.Kind {
	return component.Kind{
		Name: "dedupe", Role: topology.Bolt, Help: "passes the first tuple of each key, and drops its repeats", Emits: "the input's fields", CanBeStateful: true,
		Takes: kit.BoltSettings(append([]component.Setting{
			{Name: "by", Type: component.FieldList, Help: "the key; if absent, the whole tuple", Example: "[order_id]"},
			{Name: "within", Type: component.Duration, Help: "how long after a tuple has passed its repeats are dropped; for ever if absent", Example: "10m"},
		}, eventTimeSettings()...)...),
		Touches: component.Nothing, Plan: readDedupe,
	}
}

func readDedupe(r *component.Reader) component.Plan {
	d := &dedupeBolt{Bolt: kit.ReadBolt(r), by: r.Fields("by"), within: r.Duration("within").Milliseconds()}
	d.events = readEventTime(r, r.Component.Conf, readZone(r))
	if r.Has("within") && d.within == 0 && !r.Failed() {
		r.Invalid("within", "a duration of 1ms or more")
	}
	fields, known := kit.CommonFields(r.Inputs)
	plan := component.Plan{
		Fields: fields, UnknownFields: !known, PassesFields: true, Keeps: component.KeepsState, AcksEarly: true, Match: topology.MatchNumbers,
		InOrder: d.events == nil, PassesOrder: d.events == nil, NewBolt: func() component.Bolt { return d },
	}
	d.events.describe(&plan, &d.Bolt, r)
	if d.by == nil && known {
		d.by = fields
		plan.With = topology.Map{{Key: "by", Value: topology.Strings(fields...)}}
	}
	plan.Key = component.KeyOf(d.by)
	plan.Storm.Warning = r.Subject() + replaysLost
	return plan
}

// dedupeBolt decides on each tuple as it comes. In event time, first means earliest,
// so it decides only once the watermark has passed the tuple.
type dedupeBolt struct {
	kit.Bolt
	by []string
	// within is in milliseconds, or 0.
	within int64
	events *eventTime

	// input picks the key, and then the fields to emit.
	input  kit.Picker
	state  *dedupeState
	holder *holder
}

func (d *dedupeBolt) Prepare(ctx component.Context, out *component.Collector) (err error) {
	fields := kit.PassedFields(ctx)
	if d.by == nil {
		d.by = fields
	}
	d.input.Names = slices.Concat(d.by, fields)
	if !ctx.Exact() && ctx.TaskIndex() == 0 {
		ctx.Log().Warn(ctx.Component().ID + replaysLost)
	}
	if d.events != nil {
		d.holder = newHolder(ctx, out, false)
	}
	d.state, err = component.StateOf(ctx, &dedupeState{
		progress: newProgress(d.events), within: d.within, keys: keyIndex{width: len(d.by)},
		byAge: newTree(passed.less), queue: newSorter(), width: len(d.input.Names),
	})
	if err != nil {
		return err
	}
	return d.Init(ctx, out, fields)
}

func (d *dedupeBolt) TimeOf(t *component.Tuple) (int64, bool) {
	return d.events.timeOf(t, &d.state.times[0])
}

func (d *dedupeBolt) Execute(t *component.Tuple) error {
	if !d.Begin(t) {
		return nil
	}
	at, watermark, err := d.events.place(d.Ctx, t, &d.state.progress, 0)
	if err != nil {
		return d.Reject(t, err)
	}
	h := d.holder.hold(t)
	switch {
	case d.events == nil:
		d.decide(at, d.input.Pick(t), t)
	case at < watermark:
		d.events.setAside(&d.Bolt, t, at, h)
		d.holder.release(h)
	default:
		d.state.queue.add(at, d.input.Pick(t), h)
	}
	d.holder.settle(d.Out, t)
	return nil
}

func (d *dedupeBolt) decide(at int64, values []topology.Value, anchor *component.Tuple) {
	if d.state.admit(values[:len(d.by)], at) {
		d.Emit(anchor, values[len(d.by):]...)
	} else {
		d.Ctx.Count(repeats, 1)
	}
}

func (d *dedupeBolt) dequeue(watermark int64) (done bool) {
	return d.state.queue.release(watermark, d.Ctx.Crowded, func(at int64, values []topology.Value, h *held) {
		d.decide(at, values, h.anchor())
		d.holder.release(h)
	})
}

func (d *dedupeBolt) Advance(watermark int64) error {
	if !d.dequeue(watermark) {
		return component.ErrMore
	}
	d.Ctx.Promise(watermark)
	return nil
}

func (d *dedupeBolt) Flush() error {
	d.ReportUnmatched()
	d.events.reportLag(d.Ctx)
	return more(d.dequeue(component.AfterAll))
}

// dedupeState is the keys that have passed, and the rows that wait for the watermark.
type dedupeState struct {
	progress
	within int64
	keys   keyIndex
	// byAge is empty if keys are kept for ever.
	byAge tree[passed]
	queue sorter
	// width is that of a row in the queue.
	width int
}

type passed struct {
	at  int64
	key int32
}

func (p passed) less(q passed) bool { return p.at < q.at || p.at == q.at && p.key < q.key }

// admit reports whether a tuple with that key and time passes.
func (s *dedupeState) admit(key []topology.Value, at int64) bool {
	for {
		oldest, ok := s.byAge.Min()
		if !ok || oldest.at+s.within > at {
			return s.remember(key, at)
		}
		s.byAge.PopMin()
		s.keys.remove(oldest.key)
	}
}

func (s *dedupeState) remember(key []topology.Value, at int64) bool {
	n, added := s.keys.find(key)
	if added && s.within > 0 {
		s.byAge.Set(passed{at, n})
	}
	return added
}

func (s *dedupeState) Save(put putter) error {
	save := s.save(put)
	var key []topology.Value
	saveKey := func(p passed) bool {
		key = s.keys.appendKey(key[:0], p.key)
		save(key, topology.Int(p.at))
		return true
	}
	if s.within > 0 {
		s.byAge.Scan(saveKey)
	} else {
		for n := range s.keys.all {
			saveKey(passed{key: n})
		}
	}
	s.queue.save(save, s.keys.width)
	return nil
}

func (s *dedupeState) Load(key []topology.Value, data []byte) error {
	e := s.load(data)
	e.expect(!e.more() || len(key) == s.keys.width)
	if e.more() && !s.queue.load(e, s.width) {
		s.remember(key, e.int())
	}
	return e.end()
}

func (s *dedupeState) Size() int64 {
	return s.keys.size() + s.byAge.size() + s.queue.size()
}
