package storm

import (
	"stormtui/engine/component"
	"stormtui/engine/internal/backend/storm/jar"
	"stormtui/engine/internal/backend/storm/java"
	"stormtui/engine/internal/backend/storm/wire"
	"stormtui/engine/internal/kinds"
	"stormtui/engine/topology"
)

// encode returns a topology as Nimbus takes it. It refuses nothing: see vetting.
func encode(catalog *kinds.Catalog, t *topology.Topology, classes jar.Classpath) *wire.Topology {
	code := &wire.Topology{Spouts: map[string]*wire.Component{}, Bolts: map[string]*wire.Component{}}
	for role, c := range t.Components() {
		if role == topology.Bolt {
			code.Bolts[c.ID] = encodeComponent(c, catalog.Plan(c, role), classes)
		} else {
			code.Spouts[c.ID] = encodeComponent(c, catalog.Plan(c, role), classes)
		}
	}
	for _, h := range t.Hooks {
		code.WorkerHooks = append(code.WorkerHooks, serialized(h.With))
	}
	return code
}

func encodeComponent(c *topology.Component, plan component.Plan, classes jar.Classpath) *wire.Component {
	wiring := &wire.Wiring{
		Inputs: map[*wire.StreamRef]*wire.Grouping{}, Outputs: map[string]*wire.Stream{},
		Parallelism: new(int32(c.Parallelism)), Conf: new(topology.Object(c.Conf).String()),
	}
	for _, in := range c.Inputs {
		wiring.Inputs[&wire.StreamRef{Component: in.From, Stream: in.Stream}] = encodeGrouping(in, classes)
	}
	for _, s := range c.Outputs {
		wiring.Outputs[s.ID] = &wire.Stream{Fields: s.Fields, Direct: s.Direct}
	}
	if object := serialized(c.With); object != nil {
		return &wire.Component{Code: &wire.Code{Serialized: object}, Wiring: wiring}
	}
	if plan.Storm.As == component.JavaClass {
		object, _ := construct(plan.Storm.Class, c.With, classes)
		return &wire.Component{Code: &wire.Code{Java: object}, Wiring: wiring}
	}
	return &wire.Component{Code: &wire.Code{Shell: &wire.Shell{Program: jar.Interpreter, Script: jar.Launcher(c, plan)}}, Wiring: wiring}
}

func encodeGrouping(in topology.Input, classes jar.Classpath) *wire.Grouping {
	switch chosen := (&wire.Marker{}); in.Grouping {
	case topology.Fields:
		return &wire.Grouping{Fields: append([]string{}, in.Fields...)}
	case topology.Global:
		return &wire.Grouping{Fields: []string{}}
	case topology.All:
		return &wire.Grouping{All: chosen}
	case topology.None:
		return &wire.Grouping{None: chosen}
	case topology.Direct:
		return &wire.Grouping{Direct: chosen}
	case topology.LocalOrShuffle:
		return &wire.Grouping{LocalOrShuffle: chosen}
	case topology.PartialKey:
		return &wire.Grouping{Serialized: java.PartialKey(in.Fields)}
	case topology.Custom:
		if object := serialized(in.With); object != nil {
			return &wire.Grouping{Serialized: object}
		}
		object, _ := construct(in.Class, in.With, classes)
		return &wire.Grouping{Custom: object}
	default:
		return &wire.Grouping{Shuffle: chosen}
	}
}
