package component

import "stormtui/engine/topology"

// Registry holds a program's own code under the names that topologies use: a
// component's or hook's kind, or a custom grouping's name. A name may not be
// that of a built-in kind.
type Registry struct {
	Kinds     map[string]Kind
	Groupings map[string]func() Grouping
	Hooks     map[string]func() Hook
}

// Kind is a spout or a bolt that topologies can name.
type Kind struct {
	// Help is one line for the workbench's forms.
	Help string
	// NewSpout or NewBolt makes one task. Set either, or both.
	NewSpout func() Spout
	NewBolt  func() Bolt
	// Outputs are the streams that it declares.
	Outputs []topology.Stream
	// Settings are the keys that it takes under "with", and their defaults.
	Settings topology.Map
	// Conf is the component's own conf; a topology's settings go over it.
	Conf topology.Map
}
