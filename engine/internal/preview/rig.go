package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"stormtui/engine/component"
	"stormtui/engine/topology"
)

const (
	feedKind = "preview input"
	tapKind  = "preview output"
	// tapID reads every stream. One bolt for all keeps a large graph quick.
	tapID = "preview-tap"
)

var (
	errEnough  = errors.New("enough rows")
	errTooMany = fmt.Errorf("a stream passed %d rows", mostRows)
	errBudget  = errors.New("its time ran out")
)

// rig is a topology to run, and what its tap has got.
type rig struct {
	topology topology.Topology
	tap      topology.Component
	// feeds holds the components that a feed stands in for.
	feeds    map[string]*part
	realTime bool
	// limit is how many rows of one stream end the run, for the reason in full.
	limit int
	full  error
	// holds is set when the tap must not ack, so that a spout commits nothing.
	holds bool

	stop context.CancelCauseFunc
	// mu guards what follows; it is nil once the run is over.
	mu     sync.Mutex
	tables map[source]*capture
}

type source struct{ component, stream string }

type capture struct {
	*Table
	bytes int
}

func newRig(limit int, full error) *rig {
	return &rig{
		topology: topology.Topology{Name: "preview"},
		tap:      topology.Component{ID: tapID, Kind: tapKind, Parallelism: 1},
		feeds:    map[string]*part{}, tables: map[source]*capture{}, limit: limit, full: full,
	}
}

// add puts one task of a component in the rig, so that its rows keep their order.
func (r *rig) add(d Draft, c *part) *Output {
	spec := *c.Component
	spec.Parallelism, spec.Stateful = 1, false
	spec.Conf = spec.Conf.Without("topology.tasks")
	for _, setting := range c.plan.NotInTrials {
		spec.With = spec.With.Without(setting)
	}
	if c.role == topology.Bolt {
		r.topology.Bolts = append(r.topology.Bolts, spec)
	} else {
		r.topology.Spouts = append(r.topology.Spouts, spec)
	}
	if c.outside() {
		r.topology.Resources = d.Topology.Resources
	}
	r.realTime = r.realTime || c.plan.Touches.NeedsRealTime()

	out := &Output{Model: c.plan.Model}
	for _, s := range slices.Concat(c.Outputs, c.plan.SideStreams) {
		if !s.Direct && out.Table(s.ID) == nil {
			out.Tables = append(out.Tables, Table{Stream: s.ID, Fields: s.Fields})
			r.tap.Inputs = append(r.tap.Inputs, topology.Input{From: c.ID, Stream: s.ID, Grouping: topology.Global})
		}
	}
	for i := range out.Tables {
		r.tables[source{c.ID, out.Tables[i].Stream}] = &capture{Table: &out.Tables[i]}
	}
	return out
}

// feed puts in the rig a spout of the rows that are known of c.
func (r *rig) feed(c *part) {
	if r.feeds[c.ID] == nil {
		r.feeds[c.ID] = c
		r.topology.Spouts = append(r.topology.Spouts, topology.Component{ID: c.ID, Kind: feedKind, Parallelism: 1, Outputs: c.Outputs})
	}
}

// planFeed passes on whether the real input ends, since windows wait for one that does.
func (r *rig) planFeed(reader *component.Reader) component.Plan {
	plan := component.Plan{NewSpout: func() component.Spout { return &feed{rig: r} }}
	if c := r.feeds[reader.Component.ID]; c != nil {
		plan.Ending = c.plan.Ending
	}
	return plan
}

// run returns each component's latest error, and why the run stopped if that was not its end.
func (r *rig) run(ctx context.Context, d Draft) (reported map[string]string, err error) {
	allowed := budget
	if d.Asked {
		allowed = askedBudget
	}
	ctx, stop := context.WithTimeoutCause(ctx, allowed, errBudget)
	defer stop()
	ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	if len(r.tap.Inputs) > 0 {
		r.topology.Bolts = append(r.topology.Bolts, r.tap)
	}
	last, err := d.Run(ctx, &r.topology, map[string]component.Kind{
		feedKind: {Role: topology.Spout, Touches: component.Nothing, DeclaredOutputs: true, Plan: r.planFeed},
		tapKind:  {Touches: component.Nothing, NewBolt: func() component.Bolt { return &tap{rig: r} }},
	}, !r.realTime)
	r.mu.Lock()
	r.tables = nil // a task that is slow to stop must not add to them
	r.mu.Unlock()

	reported = map[string]string{}
	if last != nil {
		for _, e := range last.Errors {
			reported[e.Component] = e.Message
		}
	}
	return reported, cmp.Or(context.Cause(ctx), err)
}

// sample runs a spout alone, until it has given its first rows.
func sample(ctx context.Context, d Draft, c *part) *Output {
	r := newRig(FirstRows, errEnough)
	r.holds = c.plan.Touches.Any(component.Network)
	out := r.add(d, c)
	if len(out.Tables) == 0 {
		return &Output{Missing: c.ID + " has no stream that can be watched"}
	}
	spout := &r.topology.Spouts[0]
	spout.Conf = spout.Conf.With("topology.max.spout.pending", topology.Int(FirstRows+1))
	reported, err := r.run(ctx, d)
	out.Error = reported[c.ID]
	out.More = errors.Is(err, errEnough) || errors.Is(err, errBudget)
	if err != nil && !out.More {
		out.Error = cmp.Or(out.Error, err.Error())
	}
	return out
}

// runBolts runs them on what is known of their sources, and says why it stopped early, if it did.
func runBolts(ctx context.Context, d Draft, bolts []*part, byID map[string]*part) (cut string) {
	r := newRig(mostRows, errTooMany)
	for _, c := range bolts {
		for _, in := range c.Inputs {
			if from := byID[in.From]; from != nil && from.output != nil {
				r.feed(from)
			}
		}
	}
	for _, c := range bolts {
		c.output = r.add(d, c)
	}
	reported, err := r.run(ctx, d)
	for _, c := range bolts {
		c.output.Error = reported[c.ID]
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

// feed emits rows that are known. It replays none, so that each shows once.
type feed struct {
	rig    *rig
	out    *component.SpoutCollector
	tables []Table
	next   int
	sent   uint64
}

func (f *feed) Open(ctx component.Context, out *component.SpoutCollector) error {
	f.out = out
	for _, t := range f.rig.feeds[ctx.Component().ID].output.Tables {
		if _, declared := ctx.Component().Output(t.Stream); declared && len(t.Rows) > 0 {
			f.tables = append(f.tables, t)
		}
	}
	return nil
}

func (f *feed) NextTuple() error {
	if len(f.tables) == 0 {
		return component.ErrEnd
	}
	t := f.tables[0]
	f.out.EmitTo(component.Route{Stream: t.Stream}, f.sent, t.Rows[f.next]...)
	f.sent++
	f.next++
	if f.next == len(t.Rows) {
		f.tables, f.next = f.tables[1:], 0
	}
	return nil
}

func (*feed) Ack(uint64) error  { return nil }
func (*feed) Fail(uint64) error { return nil }
func (*feed) Close() error      { return nil }

type tap struct {
	rig *rig
	out *component.Collector
}

func (t *tap) Prepare(_ component.Context, out *component.Collector) error {
	t.out = out
	return nil
}

// Execute stops acking at the limit, which holds a spout back until the run has stopped.
func (t *tap) Execute(tuple *component.Tuple) error {
	if !tuple.IsTick() && t.rig.take(tuple) && !t.rig.holds {
		t.out.Ack(tuple)
	}
	return nil
}

func (*tap) Cleanup() error { return nil }

func (r *rig) take(tuple *component.Tuple) (taken bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	c := r.tables[source{tuple.Source.Component, tuple.Source.Stream}]
	if c == nil {
		return false
	}
	roomy := len(c.Rows) < keptRows && c.bytes < keptBytes
	if c.Count == r.limit || !roomy && errors.Is(r.full, errEnough) {
		r.stop(r.full)
		return false
	}
	c.Count++
	c.Fields = tuple.Source.Fields // those of a late stream are known only now
	if roomy {
		c.Rows = append(c.Rows, slices.Clone(tuple.Values))
		for _, v := range tuple.Values {
			text, _ := v.AsString()
			c.bytes += len(text)
		}
	}
	return true
}
