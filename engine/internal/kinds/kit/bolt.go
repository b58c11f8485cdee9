// Package kit holds what the built-in kinds share. Like them, it uses only the public contract.
package kit

import (
	"fmt"
	"slices"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// LineField is the field of a file's lines, and the one that split and parse look for.
const LineField = "line"

// BoltSettings adds what every built-in bolt takes.
func BoltSettings(own ...component.Setting) []component.Setting {
	return append(own, component.Setting{Name: "cost", Type: component.Duration, Help: "a fixed time spent on each tuple", Example: "5ms"})
}

// Bolt is what the built-in bolts share.
type Bolt struct {
	cost    time.Duration
	Ctx     component.Context
	Out     *component.Collector
	outlets []*Outlet
	plain   bool
	anchor  [1]*component.Tuple
}

func ReadBolt(r *component.Reader) Bolt { return Bolt{cost: r.Duration("cost")} }

// Init readies a bolt whose tuples have those fields.
func (b *Bolt) Init(ctx component.Context, out *component.Collector, fields []string) (err error) {
	b.Ctx, b.Out = ctx, out
	b.outlets, b.plain, err = fitOutlets(ctx, fields)
	return err
}

// Cleanup has nothing to do in most bolts.
func (*Bolt) Cleanup() error { return nil }

// Begin pays the cost of t, and reports false for a tick.
func (b *Bolt) Begin(t *component.Tuple) bool {
	if t.Task < 0 {
		return false
	}
	if b.cost > 0 {
		b.Ctx.Work(b.cost)
	}
	return true
}

// Emit sends the kind's own values on every stream; anchor may be nil.
func (b *Bolt) Emit(anchor *component.Tuple, values ...topology.Value) {
	switch {
	case b.plain:
		b.Out.Emit(anchor, values...)
	case anchor == nil:
		b.EmitAnchored(nil, values)
	default:
		b.anchor[0] = anchor
		b.EmitAnchored(b.anchor[:], values)
	}
}

func (b *Bolt) EmitAnchored(anchors []*component.Tuple, values []topology.Value) {
	for _, o := range b.outlets {
		for _, route := range o.Next() {
			b.Out.EmitTo(route, anchors, o.Pick(values)...)
		}
	}
}

// Reject counts, shows and acks a tuple that no replay would fix.
func (b *Bolt) Reject(t *component.Tuple, cause error) error {
	b.Ctx.Reject(fmt.Errorf("%w, in %s", cause, Describe(t.Source.Fields, t.Values)))
	b.Out.Ack(t)
	return nil
}

// Describe returns the start of a tuple, fit to be shown.
func Describe(fields []string, values []topology.Value) string {
	entries := make(topology.Map, len(values))
	for i, v := range values {
		entries[i] = topology.Entry{Key: fields[i], Value: v}
	}
	return fmt.Sprintf("%.200s", topology.Object(entries.Masked()))
}

// InputsOf returns the inputs of a running task.
func InputsOf(ctx component.Context) []component.Input {
	return NewGraph(ctx.Topology()).Inputs(ctx.Component())
}

// ScratchRow returns a row to write for every tuple. It fills whole cache lines,
// so that tasks on other cores never share one with it.
func ScratchRow(width int) []topology.Value { return make([]topology.Value, width, (width+3)/4*4) }

// Picker finds named fields in tuples, whose sources may each order them differently.
type Picker struct {
	// Names may hold "", for a source's only field or else its line.
	Names  []string
	last   *component.Source
	At     []int
	seen   map[*component.Source][]int
	values []topology.Value
}

// Pick returns the values, null where t has none, in a slice that the next call reuses.
func (p *Picker) Pick(t *component.Tuple) []topology.Value {
	if t.Source != p.last {
		p.learn(t.Source)
	}
	for i, at := range p.At {
		if at >= 0 {
			p.values[i] = t.Values[at]
		}
	}
	return p.values
}

func (p *Picker) learn(source *component.Source) {
	if p.seen == nil {
		p.seen, p.values = map[*component.Source][]int{}, ScratchRow(len(p.Names))
	}
	at, ok := p.seen[source]
	if !ok {
		for _, name := range p.Names {
			i := slices.Index(source.Fields, name)
			if name == "" && len(source.Fields) > 0 {
				i = max(0, slices.Index(source.Fields, LineField))
			}
			at = append(at, i)
		}
		p.seen[source] = at
	}
	p.last, p.At = source, at
	clear(p.values)
}
