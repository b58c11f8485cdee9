package kinds

import (
	"fmt"
	"slices"
	"time"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// lineField is the field of a file's lines, and the one that split and parse look for.
const lineField = "line"

// boltSettings adds what every built-in bolt takes.
func boltSettings(own ...catalog.Setting) []catalog.Setting {
	return append(own, catalog.Setting{Name: "cost", Type: catalog.Duration, Help: "a fixed time spent on each tuple", Example: "5ms"})
}

// bolt is what the built-in bolts share.
type bolt struct {
	cost    time.Duration
	ctx     component.Context
	out     *component.Collector
	outlets []*outlet
	plain   bool
	anchor  [1]*component.Tuple
}

func readBolt(r *reader) bolt { return bolt{cost: r.duration("cost")} }

// prepare readies a bolt whose tuples have those fields.
func (b *bolt) prepare(ctx component.Context, out *component.Collector, fields []string) (err error) {
	b.ctx, b.out = ctx, out
	b.outlets, b.plain, err = fitOutlets(ctx, fields)
	return err
}

// Cleanup has nothing to do in most bolts.
func (*bolt) Cleanup() error { return nil }

// begin pays the cost of t, and reports false for a tick.
func (b *bolt) begin(t *component.Tuple) bool {
	if t.Task < 0 {
		return false
	}
	if b.cost > 0 {
		b.ctx.Work(b.cost)
	}
	return true
}

// emit sends the kind's own values on every stream; anchor may be nil.
func (b *bolt) emit(anchor *component.Tuple, values ...topology.Value) {
	switch {
	case b.plain:
		b.out.Emit(anchor, values...)
	case anchor == nil:
		b.emitAnchored(nil, values)
	default:
		b.anchor[0] = anchor
		b.emitAnchored(b.anchor[:], values)
	}
}

func (b *bolt) emitAnchored(anchors []*component.Tuple, values []topology.Value) {
	for _, o := range b.outlets {
		for _, route := range o.next() {
			b.out.EmitTo(route, anchors, o.pick(values)...)
		}
	}
}

// reject counts, shows and acks a tuple that no replay would mend.
func (b *bolt) reject(t *component.Tuple, cause error) error {
	b.ctx.Reject(fmt.Errorf("%w, in %s", cause, describe(t.Source.Fields, t.Values)))
	b.out.Ack(t)
	return nil
}

// describe returns the start of a tuple, fit to be shown.
func describe(fields []string, values []topology.Value) string {
	entries := make(topology.Map, len(values))
	for i, v := range values {
		entries[i] = topology.Entry{Key: fields[i], Value: v}
	}
	return fmt.Sprintf("%.200s", topology.Object(entries.Masked()))
}

// inputsOf returns the inputs of a running task.
func inputsOf(ctx component.Context) []input {
	return newGraph(ctx.Topology()).inputs(ctx.Component())
}

// scratchRow returns a row to write for every tuple. It fills whole cache lines,
// so that tasks on other cores never share one with it.
func scratchRow(width int) []topology.Value { return make([]topology.Value, width, (width+3)/4*4) }

// picker finds named fields in tuples, whose sources may each order them differently.
type picker struct {
	// names may hold "", for a source's only field or else its line.
	names  []string
	last   *component.Source
	at     []int
	seen   map[*component.Source][]int
	values []topology.Value
}

// pick returns the values, null where t has none, in a slice that the next call reuses.
func (p *picker) pick(t *component.Tuple) []topology.Value {
	if t.Source != p.last {
		p.learn(t.Source)
	}
	for i, at := range p.at {
		if at >= 0 {
			p.values[i] = t.Values[at]
		}
	}
	return p.values
}

func (p *picker) learn(source *component.Source) {
	if p.seen == nil {
		p.seen, p.values = map[*component.Source][]int{}, scratchRow(len(p.names))
	}
	at, ok := p.seen[source]
	if !ok {
		for _, name := range p.names {
			i := slices.Index(source.Fields, name)
			if name == "" && len(source.Fields) > 0 {
				i = max(0, slices.Index(source.Fields, lineField))
			}
			at = append(at, i)
		}
		p.seen[source] = at
	}
	p.last, p.at = source, at
	clear(p.values)
}
