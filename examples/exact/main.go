// Exact is stormtui with a spout that gives its position and a bolt that keeps
// its state in the engine, so that their results are right whatever fails.
//
//	go run ./examples/exact run examples/exact/digits.yaml
package main

import (
	"strconv"
	"time"

	"stormtui/cmd"
	"stormtui/engine/component"
	"stormtui/engine/topology"
)

func main() { cmd.Main(registry()) }

func registry() *component.Registry {
	return &component.Registry{Kinds: map[string]component.Kind{
		"squares": {
			Role: topology.Spout, Help: "the squares below a limit, with their first digit", Touches: component.Nothing,
			Takes: []component.Setting{{Name: "count", Type: component.Integer, Required: true, Help: "how many"}},
			Plan: func(r *component.Reader) component.Plan {
				count := r.Int("count", 1, 1)
				return component.Plan{
					Fields: []string{"digit", "square"}, Ending: component.Finite, Keeps: component.KeepsPosition,
					NewSpout: func() component.Spout { return &squares{count: count} },
				}
			},
		},
		"totals": {
			Role: topology.Bolt, Help: "at the end, the sum of the squares for each digit", Touches: component.Nothing,
			Plan: func(*component.Reader) component.Plan {
				return component.Plan{
					Fields: []string{"digit", "sum"}, Key: component.KeyOf([]string{"digit"}), Keeps: component.KeepsState,
					NewBolt: func() component.Bolt { return &totals{} },
				}
			},
		},
	}}
}

// squares has a fixed number of parts, which its tasks divide, so that it can be resized.
type squares struct {
	count int64
	ctx   component.Context
	parts []numberedPart
}

type numberedPart struct {
	*component.Part
	first int64
}

const parts = 4

func (s *squares) Open(ctx component.Context, out *component.SpoutCollector) error {
	s.ctx = ctx
	for i := ctx.TaskIndex(); i < parts; i += len(ctx.Tasks(ctx.Component().ID)) {
		s.parts = append(s.parts, numberedPart{out.Part(component.PartSpec{Name: strconv.Itoa(i)}), int64(i) + 1})
	}
	return nil
}

func (s *squares) NextTuple() error {
	for _, part := range s.parts {
		position := part.Position()
		n := part.first + parts*position
		if n > s.count {
			part.End()
			continue
		}
		s.ctx.Work(time.Millisecond) // slow enough to watch
		part.Emit(position+1, topology.String(strconv.FormatInt(n*n, 10)[:1]), topology.Int(n*n))
		return nil
	}
	return component.ErrEnd
}

// The engine replays what is emitted on a part, so Ack and Fail are never called.
func (*squares) Ack(uint64) error  { return nil }
func (*squares) Fail(uint64) error { return nil }
func (*squares) Close() error      { return nil }

var _ component.Flusher = (*totals)(nil)

type totals struct {
	out  *component.Collector
	sums *component.Table[int64]
}

func (b *totals) Prepare(ctx component.Context, out *component.Collector) (err error) {
	b.out = out
	b.sums, err = component.StateOf(ctx, &component.Table[int64]{})
	return err
}

func (b *totals) Execute(t *component.Tuple) error {
	if t.IsTick() {
		return nil
	}
	square, _ := t.Field("square").AsInt()
	*b.sums.At(t.Field("digit")) += square
	b.out.Ack(t)
	return nil
}

// Flush deletes what it emits, since it is called again after a restart.
func (b *totals) Flush() error {
	for key, sum := range b.sums.All() {
		b.out.Emit(nil, key[0], topology.Int(*sum))
		b.sums.Delete(key...)
	}
	return nil
}

func (*totals) Cleanup() error { return nil }
