// Command custom is stormtui with a spout, a bolt and a grouping of its own.
// They find the number below a limit whose Collatz sequence is the longest.
//
//	go run ./examples/custom run examples/custom/collatz.yaml
//	go run ./examples/custom examples/custom/collatz.yaml      the workbench
package main

import (
	"stormtui/cmd"
	"stormtui/engine/component"
	"stormtui/engine/topology"
)

func main() { cmd.Main(registry()) }

// registry gives the code the names that topologies know it by.
func registry() *component.Registry {
	return &component.Registry{
		Kinds: map[string]component.Kind{
			"numbers": {
				Help:     "the whole numbers from 1 up to a limit",
				NewSpout: func() component.Spout { return &numbers{} },
				Settings: topology.Map{{Key: "below", Value: topology.Int(1000)}},
				Outputs:  []topology.Stream{{ID: topology.DefaultStream, Fields: []string{"n"}}},
			},
			"longest": {
				Help:    "at the end, the n with the longest Collatz sequence",
				NewBolt: func() component.Bolt { return &longest{} },
				Outputs: []topology.Stream{{ID: topology.DefaultStream, Fields: []string{"n", "steps"}}},
			},
		},
		Groupings: map[string]func() component.Grouping{
			"blocks": func() component.Grouping { return &blocks{} },
		},
	}
}
