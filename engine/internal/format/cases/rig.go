package cases

import (
	"maps"
	"slices"
	"strconv"
	"sync"

	"stormtui/engine/component"
	"stormtui/engine/topology"
)

const (
	feedKind = "test input"
	tapKind  = "test output"
	// MostTuples bounds what a case collects from one stream.
	MostTuples = 100_000
)

// Rig returns the topology to run for c, and base with the kinds that it needs.
// Nothing in it writes the topology's real outputs, and hooks that run programs are left out.
// overflow is called, from any goroutine, when a stream passes MostTuples.
func (c *Case) Rig(base *component.Registry, overflow func()) (*topology.Topology, *component.Registry) {
	t := c.topology.Clone()
	t.Hooks = slices.DeleteFunc(t.Hooks, func(h topology.Hook) bool {
		plan := c.kinds.HookPlan(h)
		return plan.Touches.Any(component.Programs) && plan.Storm.As != component.JavaClass // Java bolts may need what theirs set up
	})
	endings := map[string]component.Ending{}
	for role, comp := range t.Components() {
		plan := c.kinds.Plan(comp, role)
		endings[comp.ID] = plan.Ending
		for _, setting := range plan.NotInTrials {
			comp.With = comp.With.Without(setting)
		}
		switch {
		case role != topology.Bolt && c.fed && comp.ID != topology.CheckpointSpout:
			comp.Kind, comp.With, comp.Parallelism, comp.UnknownOutputs = feedKind, nil, 1, false
		case isSink(plan):
			comp.Kind, comp.With, comp.Stateful = tapKind, nil, false
		}
	}
	taps := map[string]*capture{}
	for i, out := range c.outputs {
		id := out.component
		if out.stream != "" {
			id = "test-tap-" + strconv.Itoa(i+1)
			input := topology.Input{From: out.component, Stream: out.stream, Grouping: topology.Shuffle}
			t.Bolts = append(t.Bolts, topology.Component{ID: id, Kind: tapKind, Parallelism: 1, Inputs: []topology.Input{input}})
		}
		out.got = &capture{overflow: overflow}
		taps[id] = out.got
	}
	var registry component.Registry
	if base != nil {
		registry = *base
	}
	kinds := map[string]component.Kind{
		// A feed ends as the spout that it stands for does, since event time and joins go by that.
		feedKind: {Role: topology.Spout, Plan: func(r *component.Reader) component.Plan {
			newFeed := func() component.Spout { return &feed{inputs: c.inputs} }
			return component.Plan{NewSpout: newFeed, Keeps: component.KeepsPosition, Ending: endings[r.Component.ID]}
		}},
		tapKind: {Role: topology.Bolt, Plan: func(r *component.Reader) component.Plan {
			plan := component.Plan{NewBolt: func() component.Bolt { return &tap{taps: taps} }}
			if taps[r.Component.ID] != nil {
				plan.Keeps = component.KeepsOutput
			}
			return plan
		}},
	}
	maps.Copy(kinds, registry.Kinds)
	registry.Kinds = kinds
	return t, &registry
}

func isSink(plan component.Plan) bool { return plan.Keeps.Any(component.KeepsOutput) }

// feed emits a spout's tuples of a case.
type feed struct {
	inputs []*table
	part   *component.Part
	tuples []fedTuple
}

type fedTuple struct {
	stream string
	values []topology.Value
}

func (f *feed) Open(ctx component.Context, out *component.SpoutCollector) error {
	f.part = out.Part(component.PartSpec{Name: strconv.Itoa(ctx.TaskIndex())})
	for _, in := range f.inputs {
		if in.component != ctx.Component().ID || ctx.TaskIndex() > 0 {
			continue
		}
		for _, row := range in.rows {
			f.tuples = append(f.tuples, fedTuple{in.stream, valuesOf(row, in.fields)})
		}
	}
	return nil
}

func valuesOf(row topology.Map, fields []string) []topology.Value {
	values := make([]topology.Value, len(fields))
	for i, field := range fields {
		values[i] = row.Get(field)
	}
	return values
}

func (f *feed) NextTuple() error {
	at := f.part.Position()
	if at == int64(len(f.tuples)) {
		f.part.End()
		return component.ErrEnd
	}
	f.part.EmitTo(component.Route{Stream: f.tuples[at].stream}, at+1, f.tuples[at].values...)
	return nil
}

func (*feed) Ack(uint64) error  { return nil }
func (*feed) Fail(uint64) error { return nil }
func (*feed) Close() error      { return nil }

// capture is what the tasks of a tap have got.
type capture struct {
	mu       sync.Mutex
	rows     []topology.Map
	overflow func()
}

// A capture is an Output, so that it is given each tuple once, as a write is. No checkpoint is taken of a case.
func (*capture) Prepare() ([]byte, error) { return nil, nil }
func (*capture) Commit() error            { return nil }
func (*capture) Close() error             { return nil }

func (c *capture) add(t *component.Tuple) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.rows) == MostTuples {
		c.overflow()
		return
	}
	c.rows = append(c.rows, named(t.Source.Fields, t.Values))
}

type tap struct {
	taps map[string]*capture
	// got is nil for a write bolt that the case does not watch.
	got *capture
	out *component.Collector
}

func (t *tap) Prepare(ctx component.Context, out *component.Collector) error {
	t.got, t.out = t.taps[ctx.Component().ID], out
	if t.got == nil {
		return nil
	}
	_, err := ctx.Output("tap "+ctx.Component().ID, func(component.Opening) (component.Output, error) { return t.got, nil })
	return err
}

func (t *tap) Execute(tuple *component.Tuple) error {
	if tuple.IsTick() {
		return nil
	}
	if t.got != nil {
		t.got.add(tuple)
	}
	t.out.Ack(tuple)
	return nil
}

func (*tap) Cleanup() error { return nil }
