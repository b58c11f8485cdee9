package kinds

import (
	"encoding/json"
	"fmt"
	"slices"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/topology"
)

const (
	modelName = "model"
	// modelRate keeps a sketch that says nothing of its pace from taking a whole core.
	modelRate = 100
)

func modelSpoutKind() *kind {
	return &kind{read: readModelSpout, Kind: catalog.Kind{
		Name: modelName, Role: topology.Spout, Help: "stands in for a source: made-up tuples, 100 a second unless rate or count is set",
		Outputs: "as declared", Declared: true, Settings: spoutSettings(countSetting, fieldsSetting(false)),
	}}
}

func readModelSpout(r *reader) blueprint {
	g, base := readGeneration(r), readSpout(r)
	if !r.has("rate") && !r.has("count") {
		base.rate = modelRate
	}
	return blueprint{spout: func() component.Spout {
		for _, s := range r.component.Outputs {
			for _, field := range s.Fields {
				if !slices.Contains(g.fields, field) && !isSystem(s.ID) {
					g.fields, g.generators = append(g.fields, field), append(g.generators, madeUp(field))
				}
			}
		}
		base.plan = g.plan
		return &base
	}}
}

func modelBoltKind() *kind {
	return &kind{read: readModelBolt, Kind: catalog.Kind{
		Name: modelName, Role: topology.Bolt, Help: "stands in for a step: takes time, fans out, fails or drops as told",
		Outputs: "as declared; the input's values where names match, else made up", Declared: true, CanBeStateful: true,
		Settings: boltSettings(
			catalog.Setting{Name: "fanout", Type: catalog.Number, Default: topology.Int(1), Help: "tuples emitted on each stream for one input; a fraction is a chance", Example: "2.5"},
			catalog.Setting{Name: "fail", Type: catalog.Number, Default: topology.Int(0), Help: "the chance that a delivery is failed", Example: "0.2"},
			catalog.Setting{Name: "drop", Type: catalog.Number, Default: topology.Int(0), Help: "the chance that a delivery is never acked", Example: "0.01"},
		),
	}}
}

func readModelBolt(r *reader) blueprint {
	m := modelBolt{bolt: readBolt(r), fanout: r.number("fanout", 1e6), fail: r.number("fail", 1), drop: r.number("drop", 1)}
	if m.fail+m.drop > 1+1e-9 {
		r.refuse("drop", nil, "fail and drop come to %.4g together, which is more than 1", m.fail+m.drop)
	}
	return blueprint{bolt: func() component.Bolt { return &m }}
}

type modelBolt struct {
	bolt
	fanout, fail, drop float64
	streams            []modelStream
	draw               draw
	// handled is its whole state.
	handled int64
}

type modelStream struct {
	*outlet
	picker picker
	madeUp []generator
}

func (m *modelBolt) Prepare(ctx component.Context, out *component.Collector) error {
	m.ctx, m.out, m.draw = ctx, out, draw{ctx: ctx, random: ctx.Rand()}
	for _, o := range openOutlets(ctx) {
		s := modelStream{outlet: o, picker: picker{names: o.Fields}}
		for _, field := range o.Fields {
			s.madeUp = append(s.madeUp, madeUp(field))
		}
		m.streams = append(m.streams, s)
	}
	return nil
}

func (m *modelBolt) Execute(t *component.Tuple) error {
	if !m.begin(t) {
		return nil
	}
	if m.fail+m.drop > 0 {
		switch luck := m.draw.random.Float64(); {
		case luck < m.fail:
			m.out.Fail(t)
			return nil
		case luck < m.fail+m.drop:
			return nil
		}
	}
	for i := range m.streams {
		copies := int(m.fanout)
		if part := m.fanout - float64(copies); part > 0 && m.draw.random.Float64() < part {
			copies++
		}
		for range copies {
			m.emitOn(&m.streams[i], t)
		}
	}
	m.handled++
	m.out.Ack(t)
	return nil
}

func (m *modelBolt) emitOn(s *modelStream, t *component.Tuple) {
	values := s.picker.pick(t)
	for i, at := range s.picker.at {
		if at < 0 {
			values[i] = s.madeUp[i](&m.draw)
		}
	}
	m.anchor[0] = t
	for _, route := range s.next() {
		m.out.EmitTo(route, m.anchor[:], values...)
	}
}

// stateFormat is the version of the built-in bolts' checkpoints.
const stateFormat = 1

// savedState is a checkpoint: a model's count of tuples, or a count's rows.
type savedState struct {
	Format  int                `json:"format"`
	Handled int64              `json:"handled,omitempty"`
	Rows    [][]topology.Value `json:"rows,omitempty"`
}

func loadState(saved []byte) (state savedState, err error) {
	if saved == nil {
		return state, nil
	}
	if err := json.Unmarshal(saved, &state); err != nil {
		return state, fmt.Errorf("cannot read the checkpoint: %w", err)
	}
	if state.Format > stateFormat {
		return state, fmt.Errorf("the checkpoint has format %d, and this release reads up to %d", state.Format, stateFormat)
	}
	return state, nil
}

func (m *modelBolt) SaveState() ([]byte, error) {
	return json.Marshal(savedState{Format: stateFormat, Handled: m.handled})
}

func (m *modelBolt) InitState(saved []byte) error {
	state, err := loadState(saved)
	m.handled = state.Handled
	return err
}
