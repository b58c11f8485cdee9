package topology

import "cmp"

// Builder declares a topology piece by piece, as Storm's TopologyBuilder does.
// Mistakes are reported by CreateTopology.
type Builder struct {
	topology  Topology
	declarers []*Declarer
}

// NewBuilder starts a topology of that name.
func NewBuilder(name string) *Builder { return &Builder{topology: Topology{Name: name}} }

// SetConf sets a key of the submit map.
func (b *Builder) SetConf(key string, v Value) { b.topology.Conf = b.topology.Conf.With(key, v) }

// SetSpout adds a spout that runs a built-in or registered kind.
func (b *Builder) SetSpout(id, kind string) *Declarer { return b.declare(Spout, id, kind) }

// SetBolt adds a bolt that runs a built-in or registered kind.
func (b *Builder) SetBolt(id, kind string) *Declarer { return b.declare(Bolt, id, kind) }

// SetStateSpout adds a state spout, which runs as a spout does.
func (b *Builder) SetStateSpout(id, kind string) *Declarer { return b.declare(StateSpout, id, kind) }

// AddWorkerHook adds a hook that every worker runs, after those added before.
func (b *Builder) AddWorkerHook(hook Hook) { b.topology.Hooks = append(b.topology.Hooks, hook) }

func (b *Builder) declare(role Role, id, kind string) *Declarer {
	d := &Declarer{role, Component{ID: id, Kind: kind, Parallelism: 1}}
	b.declarers = append(b.declarers, d)
	return d
}

// CreateTopology returns the topology as declared, ready to run or to save, or
// the reason that Topology.Build refuses it. Later calls to the Builder do not
// change it.
func (b *Builder) CreateTopology() (*Topology, error) {
	t := b.topology
	lists := map[Role]*[]Component{Spout: &t.Spouts, Bolt: &t.Bolts, StateSpout: &t.StateSpouts}
	for _, d := range b.declarers {
		*lists[d.role] = append(*lists[d.role], d.component)
	}
	if _, err := t.Build(); err != nil {
		return nil, err
	}
	created := t.Clone()
	for _, c := range created.Components() {
		c.Inputs = lastPerStream(c.Inputs)
	}
	return created, nil
}

// Declarer describes one component. Its methods return it, so that calls chain.
// Those named after a grouping subscribe to a source's default stream.
type Declarer struct {
	role      Role
	component Component
}

// Parallelism sets the parallelism hint, which is otherwise 1.
func (d *Declarer) Parallelism(n int) *Declarer {
	d.component.Parallelism = n
	return d
}

// With sets one of the kind's own settings.
func (d *Declarer) With(key string, v Value) *Declarer {
	d.component.With = d.component.With.With(key, v)
	return d
}

// Conf sets a key of the component's conf, over the kind's own.
func (d *Declarer) Conf(key string, v Value) *Declarer {
	d.component.Conf = d.component.Conf.With(key, v)
	return d
}

// Stateful asks for the bolt's state to be checkpointed.
func (d *Declarer) Stateful() *Declarer {
	d.component.Stateful = true
	return d
}

// Declare declares the fields of the default stream. Most kinds declare their
// own outputs and need no such call.
func (d *Declarer) Declare(fields ...string) *Declarer {
	return d.DeclareStream(Stream{Fields: fields})
}

// DeclareStream declares any stream. An empty ID means the default stream.
func (d *Declarer) DeclareStream(s Stream) *Declarer {
	s.ID = cmp.Or(s.ID, DefaultStream)
	d.component.Outputs = append(d.component.Outputs, s)
	return d
}

// Subscribe adds any input, in place of an earlier one from the same stream. An
// empty Stream means the default stream, and an empty Grouping means the bolt's
// key if its kind has one, and otherwise Shuffle.
func (d *Declarer) Subscribe(in Input) *Declarer {
	in.Implied = in.Implied || in.Grouping == ""
	in.Stream, in.Grouping = cmp.Or(in.Stream, DefaultStream), cmp.Or(in.Grouping, Shuffle)
	d.component.Inputs = append(d.component.Inputs, in)
	return d
}

// ShuffleGrouping spreads tuples evenly over the bolt's tasks.
func (d *Declarer) ShuffleGrouping(from string) *Declarer {
	return d.Subscribe(Input{From: from, Grouping: Shuffle})
}

// FieldsGrouping sends tuples with equal values of fields to the same task.
func (d *Declarer) FieldsGrouping(from string, fields ...string) *Declarer {
	return d.Subscribe(Input{From: from, Grouping: Fields, Fields: fields})
}

// AllGrouping copies each tuple to every task.
func (d *Declarer) AllGrouping(from string) *Declarer {
	return d.Subscribe(Input{From: from, Grouping: All})
}

// GlobalGrouping sends everything to the task with the lowest id.
func (d *Declarer) GlobalGrouping(from string) *Declarer {
	return d.Subscribe(Input{From: from, Grouping: Global})
}

// NoneGrouping sends each tuple to a task picked at random.
func (d *Declarer) NoneGrouping(from string) *Declarer {
	return d.Subscribe(Input{From: from, Grouping: None})
}

// DirectGrouping lets the sender name the task.
func (d *Declarer) DirectGrouping(from string) *Declarer {
	return d.Subscribe(Input{From: from, Grouping: Direct})
}

// LocalOrShuffleGrouping shuffles within the sender's worker if it can.
func (d *Declarer) LocalOrShuffleGrouping(from string) *Declarer {
	return d.Subscribe(Input{From: from, Grouping: LocalOrShuffle})
}

// LocalFirstGrouping prefers the sender's worker, then its host. Apache Storm
// has no such grouping.
func (d *Declarer) LocalFirstGrouping(from string) *Declarer {
	return d.Subscribe(Input{From: from, Grouping: LocalFirst})
}

// PartialKeyGrouping splits each value of fields between two tasks.
func (d *Declarer) PartialKeyGrouping(from string, fields ...string) *Declarer {
	return d.Subscribe(Input{From: from, Grouping: PartialKey, Fields: fields})
}

// CustomGrouping asks the Go grouping registered under name.
func (d *Declarer) CustomGrouping(from, name string) *Declarer {
	return d.Subscribe(Input{From: from, Grouping: Custom, Name: name})
}
