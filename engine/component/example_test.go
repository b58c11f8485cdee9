package component_test

import (
	"context"
	"fmt"
	"log"

	"stormtui/engine"
	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// first passes each key once.
type first struct {
	by   []string
	out  *component.Collector
	seen *component.Table[bool]
}

func (f *first) Prepare(ctx component.Context, out *component.Collector) (err error) {
	f.out = out
	f.seen, err = component.StateOf(ctx, &component.Table[bool]{})
	return err
}

func (f *first) Execute(t *component.Tuple) error {
	var key []topology.Value
	for _, field := range f.by {
		key = append(key, t.Field(field))
	}
	if seen := f.seen.At(key...); !*seen {
		*seen = true
		f.out.Emit(t, key...)
	}
	f.out.Ack(t)
	return nil
}

func (*first) Cleanup() error { return nil }

var firstKind = component.Kind{
	Name: "first", Role: topology.Bolt, Help: "passes each key once", Touches: component.Nothing,
	Takes: []component.Setting{{Name: "by", Type: component.FieldList, Required: true, Help: "the key", Example: "[id]"}},
	Plan: func(r *component.Reader) component.Plan {
		by := r.Fields("by")
		return component.Plan{
			Fields: by, Key: component.KeyOf(by), Keeps: component.KeepsState,
			NewBolt: func() component.Bolt { return &first{by: by} },
		}
	},
}

func ExampleKind() {
	cities := topology.Map{{Key: "city", Value: topology.Strings("Oslo")}}
	b := topology.NewBuilder("cities")
	b.SetSpout("visits", "generate").With("count", topology.Int(100)).With("fields", topology.Object(cities))
	b.SetBolt("once", "first").With("by", topology.Strings("city")).Parallelism(2).FieldsGrouping("visits", "city")
	b.SetBolt("show", "write").With("path", topology.String("-")).ShuffleGrouping("once")
	t, err := b.CreateTopology()
	if err != nil {
		log.Fatal(err)
	}
	registry := &component.Registry{Described: []component.Kind{firstKind}}
	summary, err := engine.Run(context.Background(), t, engine.Options{Registry: registry})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Components[0].Acked, "visits")
	// Output:
	// {"city":"Oslo"}
	// 100 visits
}
