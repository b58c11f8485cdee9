package advice

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// modelKind is the one kind in a model. None of the user's code is in it, so a
// trial reads and writes no file and runs no program.
const modelKind = "measured"

// part is how a component behaves in the model.
type part struct {
	// rate is a spout's tuples a second.
	rate float64
	// A bolt works for cost, fails some tuples, and acks the others after hold.
	cost, hold time.Duration
	failing    float64
	outputs    []output
}

// output is a stream. It has a field for each subscriber, which is that one's key.
type output struct {
	stream string
	// gain is the emits for each tuple, and hot each field's chance of its hot key.
	gain float64
	hot  []float64
}

// model returns a topology that behaves as p was measured to, with change made.
func (p *profile) model(change cluster.Proposal) (*topology.Topology, *component.Registry) {
	t := &topology.Topology{Name: "trial", Conf: p.modelConf(change)}
	parts := map[string]*part{}
	inputs := map[*stage][]topology.Input{}
	for _, s := range slices.Concat(p.spouts, p.bolts) {
		parts[s.ID] = &part{rate: s.demand, cost: s.cost, failing: s.failing}
	}
	components := map[*stage]topology.Component{}
	for _, s := range slices.Concat(p.spouts, p.bolts) {
		c := topology.Component{ID: s.ID, Kind: modelKind, Parallelism: cmp.Or(change.Parallelism[s.ID], s.executors)}
		for _, f := range s.out {
			inputs[f.to] = append(inputs[f.to], parts[s.ID].connect(&c, f, change))
			if len(s.in) == 0 && p.throttled(s) { // whatever holds its trees open, the model does too
				parts[f.to.ID].hold = max(s.now.Mean-f.to.cost, 0)
			}
		}
		components[s] = c
	}
	for _, s := range p.spouts {
		c := components[s]
		if limit := cmp.Or(change.MaxPending, p.maxPending(s)); limit > 0 {
			c.Conf = c.Conf.With(rules.MaxPending, topology.Int(int64(limit*p.tasks(s)/s.executors)))
		}
		if len(c.Outputs) == 0 {
			c.Outputs = []topology.Stream{{ID: topology.DefaultStream}}
			parts[s.ID].outputs = []output{{stream: topology.DefaultStream, gain: 1}}
		}
		t.Spouts = append(t.Spouts, c)
	}
	for _, b := range p.bolts {
		c := components[b]
		c.Inputs = inputs[b]
		t.Bolts = append(t.Bolts, c)
	}
	return t, &component.Registry{Kinds: map[string]component.Kind{modelKind: {
		NewSpout: func() component.Spout { return &spout{task: task{parts: parts}} },
		NewBolt:  func() component.Bolt { return &bolt{task: task{parts: parts}} },
	}}}
}

func (p *profile) modelConf(change cluster.Proposal) topology.Map {
	conf := topology.Map{
		{Key: rules.Ackers, Value: topology.Int(int64(p.rules.AckerCount(p.conf)))},
		{Key: rules.Workers, Value: topology.Int(int64(p.workers()))},
		{Key: rules.MessageTimeout, Value: topology.Int(int64(cmp.Or(change.Timeout, p.rules.Int(p.conf, rules.MessageTimeout))))},
		{Key: rules.EnableTimeouts, Value: topology.Bool(p.rules.TimeoutsOn(p.conf))},
		{Key: rules.ReceiveBuffer, Value: topology.Int(int64(p.rules.Int(p.conf, rules.ReceiveBuffer)))},
	}
	// Without this key, as under JStorm's rules, a shuffle never looks at load.
	if disabled, ok := p.conf.Lookup(rules.DisableLoadAware); ok {
		conf = conf.With(rules.DisableLoadAware, disabled)
	}
	return conf
}

func (p *profile) workers() int {
	const most = 64
	return min(p.rules.Int(p.conf, rules.Workers), most)
}

// connect gives c's stream a field for f's subscriber, and returns that one's input.
func (pt *part) connect(c *topology.Component, f *flow, change cluster.Proposal) topology.Input {
	i := slices.IndexFunc(pt.outputs, func(o output) bool { return o.stream == f.Stream })
	if i < 0 {
		i = len(pt.outputs)
		pt.outputs = append(pt.outputs, output{stream: f.Stream})
		c.Outputs = append(c.Outputs, topology.Stream{ID: f.Stream})
	}
	o := &pt.outputs[i]
	key := "key" + strconv.Itoa(len(pt.outputs[i].hot))
	in := topology.Input{From: c.ID, Stream: f.Stream, Grouping: f.Grouping}
	gain := f.gain
	hot := f.to.hot()
	switch f.Grouping {
	case topology.All:
		gain /= float64(f.to.executors)
	case topology.PartialKey:
		hot = min(2*hot, 1) // each of its two tasks saw half
		in.Fields = []string{key}
	case topology.Fields, topology.Direct, topology.Custom:
		in.Grouping = topology.Fields
		in.Fields = []string{key}
		if change.PartialKey == f.to.ID && f.Grouping == topology.Fields {
			in.Grouping = topology.PartialKey
		}
	}
	o.gain = max(o.gain, gain)
	o.hot = append(o.hot, hot)
	c.Outputs[i].Fields = append(c.Outputs[i].Fields, key)
	return in
}

// task is what the model's spouts and bolts share.
type task struct {
	parts map[string]*part
	*part
	ctx    component.Context
	values []topology.Value
}

func (t *task) start(ctx component.Context) {
	t.ctx = ctx
	t.part = t.parts[ctx.Component().ID]
}

func (t *task) keys(o output) []topology.Value {
	t.values = t.values[:0]
	for _, hot := range o.hot {
		key := int64(0)
		if t.ctx.Rand().Float64() >= hot {
			key = t.ctx.Rand().Int64()
		}
		t.values = append(t.values, topology.Int(key))
	}
	return t.values
}

type spout struct {
	task
	out      *component.SpoutCollector
	interval time.Duration
	due      time.Time
	armed    bool
	sent     uint64
}

func (s *spout) Open(ctx component.Context, out *component.SpoutCollector) error {
	s.start(ctx)
	s.out = out
	s.due = ctx.Now()
	s.interval = max(seconds(float64(len(ctx.Tasks(ctx.Component().ID)))/s.rate), 1)
	return nil
}

// A replay counts against the rate like any tuple, so the model need not tell them apart.
func (s *spout) NextTuple() error {
	if wait := s.due.Sub(s.ctx.Now()); wait > 0 || s.rate == 0 {
		if !s.armed && s.rate > 0 {
			s.armed = true
			s.ctx.After(wait, func() { s.armed = false })
		}
		return component.ErrAsleep
	}
	// After being held back it makes up a few tuples, and no more.
	if earliest := s.ctx.Now().Add(-8 * s.interval); s.due.Before(earliest) {
		s.due = earliest
	}
	s.due = s.due.Add(s.interval)
	s.sent++
	o := s.pick()
	s.out.EmitTo(component.Route{Stream: o.stream}, s.sent, s.keys(o)...)
	return nil
}

// pick chooses a stream in proportion to its gain.
func (s *spout) pick() output {
	chosen, total := s.outputs[0], 0.0
	for _, o := range s.outputs {
		total += o.gain
		if s.ctx.Rand().Float64()*total < o.gain {
			chosen = o
		}
	}
	return chosen
}

func (*spout) Ack(uint64) error  { return nil }
func (*spout) Fail(uint64) error { return nil }
func (*spout) Close() error      { return nil }

type bolt struct {
	task
	out    *component.Collector
	anchor [1]*component.Tuple
}

func (b *bolt) Prepare(ctx component.Context, out *component.Collector) error {
	b.start(ctx)
	b.out = out
	return nil
}

func (b *bolt) Execute(t *component.Tuple) error {
	b.ctx.Work(b.cost)
	if b.ctx.Rand().Float64() < b.failing {
		b.out.Fail(t)
		return nil
	}
	b.anchor[0] = t
	for _, o := range b.outputs {
		// The gain was measured over the failed tuples too. A fraction is a chance.
		for range int(o.gain/(1-b.failing) + b.ctx.Rand().Float64()) {
			b.out.EmitTo(component.Route{Stream: o.stream}, b.anchor[:], b.keys(o)...)
		}
	}
	if b.hold == 0 {
		b.out.Ack(t)
		return nil
	}
	kept := b.out.Keep(t)
	b.ctx.After(b.hold, func() { b.out.Ack(kept) })
	return nil
}

func (*bolt) Cleanup() error { return nil }
