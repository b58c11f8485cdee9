// Package model stands in for code that is not here.
package model

import (
	"strconv"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/generate"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/topology"
)

const (
	// Name is also the kind of a component that names none.
	Name = "model"
	// modelRate keeps a sketch that says nothing of its pace from taking a whole core.
	modelRate = 100
)

// Spout describes the model spout.
func Spout() component.Kind {
	return component.Kind{
		Name: Name, Role: topology.Spout, Help: "stands in for a source: made-up tuples, 100 a second unless rate or count is set",
		Emits: "as declared", DeclaredOutputs: true, Takes: kit.SpoutSettings(generate.CountSetting, generate.FieldsSetting(false)),
		Touches: component.Nothing, Plan: readModelSpout,
	}
}

func readModelSpout(r *component.Reader) component.Plan {
	g, base := generate.ReadGeneration(r), kit.ReadSpout(r)
	if !r.Has("rate") && !r.Has("count") {
		base.Rate = modelRate
	}
	return component.Plan{Model: true, Ending: g.Ending(), Keeps: component.KeepsPosition, NewSpout: func() component.Spout {
		for _, s := range r.Component.Outputs {
			for _, field := range s.Fields {
				if !kit.IsSystem(s.ID) {
					g.Add(field)
				}
			}
		}
		base.Plan = g.Plan
		return &base
	}}
}

// Bolt describes the model bolt.
func Bolt() component.Kind {
	return component.Kind{
		Name: Name, Role: topology.Bolt, Help: "stands in for a step: takes time, fans out, fails or drops as told",
		Emits: "as declared; the input's values where names match, else made up", DeclaredOutputs: true, CanBeStateful: true,
		Takes: kit.BoltSettings(
			component.Setting{Name: "fanout", Type: component.Number, Default: topology.Int(1), Help: "tuples emitted on each stream for one input; a fraction is a chance", Example: "2.5"},
			component.Setting{Name: "fanouts", Type: component.Map, Help: "the fanout of particular streams, by their ids", Example: "{errors: 0.05}"},
			component.Setting{Name: "fail", Type: component.Number, Default: topology.Int(0), Help: "the chance that a delivery is failed", Example: "0.2"},
			component.Setting{Name: "drop", Type: component.Number, Default: topology.Int(0), Help: "the chance that a delivery is never acked", Example: "0.01"},
		),
		Touches: component.Nothing, Plan: readModelBolt,
	}
}

func readModelBolt(r *component.Reader) component.Plan {
	m := modelBolt{Bolt: kit.ReadBolt(r), fanout: r.Number("fanout", 1e6), fail: r.Number("fail", 1), drop: r.Number("drop", 1)}
	m.fanouts = readFanouts(r)
	if m.fail+m.drop > 1+1e-9 {
		r.Refuse("drop", nil, "fail and drop come to %.4g together, which is more than 1", m.fail+m.drop)
	}
	plan := component.Plan{Model: true, NewBolt: func() component.Bolt { return &m }}
	if r.Component.Stateful {
		plan.Keeps = component.KeepsState
	}
	return plan
}

func readFanouts(r *component.Reader) map[string]float64 {
	entries, _ := r.Value("fanouts").AsMap()
	fanouts := make(map[string]float64, len(entries))
	for _, e := range entries {
		n, isNumber := e.Value.AsFloat()
		if _, declared := r.Component.Output(e.Key); !declared {
			r.Refuse("fanouts", []string{e.Key}, "fanouts names the stream %q, which is not among the outputs", e.Key)
		} else if inRange := n >= 0 && n <= 1e6; !isNumber || !inRange {
			r.Refuse("fanouts", []string{e.Key}, "the fanout of %q must be a number from 0 to 1000000", e.Key)
		}
		fanouts[e.Key] = n
	}
	return fanouts
}

type modelBolt struct {
	kit.Bolt
	fanouts            map[string]float64
	fanout, fail, drop float64
	streams            []modelStream
	draw               generate.Draw
	anchor             [1]*component.Tuple
	handled            *handled
	// seeded is set once draw has been seeded for the tuple in hand.
	seeded bool
}

type modelStream struct {
	*kit.Outlet
	fanout float64
	picker kit.Picker
	madeUp []generate.Generator
}

func (m *modelBolt) Prepare(ctx component.Context, out *component.Collector) (err error) {
	m.Ctx, m.Out, m.draw.Ctx = ctx, out, ctx
	for _, o := range kit.OpenOutlets(ctx) {
		s := modelStream{Outlet: o, fanout: m.fanout, picker: kit.Picker{Names: o.Fields}}
		if own, given := m.fanouts[o.ID]; given {
			s.fanout = own
		}
		for _, field := range o.Fields {
			s.madeUp = append(s.madeUp, generate.MadeUp(field))
		}
		m.streams = append(m.streams, s)
	}
	m.handled = new(handled)
	if ctx.Component().Stateful {
		m.handled, err = component.StateOf(ctx, m.handled)
	}
	return err
}

func (m *modelBolt) Execute(t *component.Tuple) error {
	if !m.Begin(t) {
		return nil
	}
	if m.fail+m.drop > 0 {
		switch luck := m.Ctx.Rand().Float64(); {
		case luck < m.fail:
			m.Out.Fail(t)
			return nil
		case luck < m.fail+m.drop:
			return nil
		}
	}
	m.seeded = false
	for i := range m.streams {
		copies := int(m.streams[i].fanout)
		if part := m.streams[i].fanout - float64(copies); part > 0 && m.drawFor(t).Random.Float64() < part {
			copies++
		}
		for range copies {
			m.emitOn(&m.streams[i], t)
		}
	}
	*m.handled++
	m.Out.Ack(t)
	return nil
}

// drawFor makes what is emitted for a tuple the same on every replay. Whether it fails is drawn anew.
func (m *modelBolt) drawFor(t *component.Tuple) *generate.Draw {
	if !m.seeded {
		m.seeded = true
		m.draw.Reseed(m.Ctx.SeedOf(t))
	}
	return &m.draw
}

func (m *modelBolt) emitOn(s *modelStream, t *component.Tuple) {
	values := s.picker.Pick(t)
	for i, place := range s.picker.Places {
		if place.Field < 0 {
			values[i] = s.madeUp[i](m.drawFor(t))
		}
	}
	m.anchor[0] = t
	for _, route := range s.Next() {
		m.Out.EmitTo(route, m.anchor[:], values...)
	}
}

// handled is a stateful model's whole state: how many tuples it has acked.
type handled int64

func (h *handled) Size() int64 { return 8 }

func (h *handled) Save(put func(key []topology.Value, data []byte)) error {
	put(nil, strconv.AppendInt(nil, int64(*h), 10))
	return nil
}

func (h *handled) Load(_ []topology.Value, data []byte) error {
	n, err := strconv.ParseInt(string(data), 10, 64)
	*h += handled(n)
	return err
}

func (h *handled) LoadBlob(saved []byte) error {
	state, err := kit.LoadState(saved)
	*h += handled(state.Handled)
	return err
}
