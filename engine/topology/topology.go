package topology

import (
	"iter"
	"slices"
)

// DefaultStream is the stream meant when none is named.
const DefaultStream = "default"

// Role says what part a component plays.
type Role string

// The roles of a component.
const (
	Spout      Role = "spout"
	Bolt       Role = "bolt"
	StateSpout Role = "state_spout"
)

// Topology is a graph of spouts and bolts with its submit map. It may be
// invalid: the Builder and nimbus are what refuse one.
type Topology struct {
	Name string `json:"name"`
	// Rules is "jstorm", "storm", or empty for the target's own.
	Rules string `json:"rules,omitempty"`
	// Delivery is what the engine promises; empty means Exact.
	Delivery Delivery `json:"delivery,omitempty"`
	// Conf is the submit map.
	Conf Map `json:"conf,omitempty"`
	// ConfFiles are laid under Conf, in order.
	ConfFiles []string `json:"conf_files,omitempty"`
	// Resources is a folder shipped with the topology.
	Resources   string      `json:"resources,omitempty"`
	Spouts      []Component `json:"spouts,omitempty"`
	Bolts       []Component `json:"bolts,omitempty"`
	StateSpouts []Component `json:"state_spouts,omitempty"`
	Hooks       []Hook      `json:"hooks,omitempty"`
	// Helpers are the Java objects that Flux calls components, each with an id
	// that java components and hooks refer to.
	Helpers []Map `json:"helpers,omitempty"`
	// Ignore lists warning codes to silence.
	Ignore []string `json:"ignore,omitempty"`
}

// Delivery is what a run promises about its results when something fails.
type Delivery string

// The deliveries, spelt as in topology files.
const (
	// Exact gives the results of an undisturbed run.
	Exact Delivery = "exact"
	// AtLeastOnce is Storm's own: replays repeat their effects, and state ends with its worker.
	AtLeastOnce Delivery = "at-least-once"
)

// Deliveries returns their names, the default first.
func Deliveries() []string { return []string{string(Exact), string(AtLeastOnce)} }

// Component is a spout, a bolt or a state spout.
type Component struct {
	ID string `json:"id"`
	// Kind names the built-in or registered code that runs.
	Kind string `json:"kind"`
	// With holds the kind's own settings.
	With        Map      `json:"with,omitempty"`
	Parallelism int      `json:"parallelism"`
	Conf        Map      `json:"conf,omitempty"`
	Inputs      []Input  `json:"inputs,omitempty"`
	Outputs     []Stream `json:"outputs,omitempty"`
	// UnknownOutputs is set when the code hides its streams, as a Java class
	// does. Outputs then holds at most what its subscribers imply.
	UnknownOutputs bool `json:"unknown_outputs,omitempty"`
	// Stateful asks for the bolt's state to be checkpointed.
	Stateful bool `json:"stateful,omitempty"`
	// Ignore lists warning codes to silence on this component.
	Ignore []string `json:"ignore,omitempty"`
}

// Stream is an output of a component.
type Stream struct {
	ID     string   `json:"id"`
	Fields []string `json:"fields"`
	Direct bool     `json:"direct,omitempty"`
}

// Input is a bolt's subscription to a stream.
type Input struct {
	From     string   `json:"from"`
	Stream   string   `json:"stream"`
	Grouping Grouping `json:"grouping"`
	// Implied is set when no grouping was given. Grouping is then Shuffle, which
	// gives way to the bolt's key, if its kind has one, when the topology is resolved.
	Implied bool `json:"implied,omitempty"`
	// Fields is the key of a fields or partial_key grouping.
	Fields []string `json:"fields,omitempty"`
	// A custom grouping has an expression, a registered Go name or a Java class.
	Expr  string `json:"expr,omitempty"`
	Name  string `json:"name,omitempty"`
	Class string `json:"class,omitempty"`
	// With says how to construct Class, as a java component's settings do.
	With Map `json:"with,omitempty"`
}

// Grouping says which of a bolt's tasks get a tuple.
type Grouping string

// The groupings, spelt as in topology files.
const (
	Shuffle        Grouping = "shuffle"
	Fields         Grouping = "fields"
	All            Grouping = "all"
	Global         Grouping = "global"
	None           Grouping = "none"
	Direct         Grouping = "direct"
	LocalOrShuffle Grouping = "local_or_shuffle"
	LocalFirst     Grouping = "local_first"
	PartialKey     Grouping = "partial_key"
	Custom         Grouping = "custom"
)

// Keyed reports whether g routes by an input's Fields.
func (g Grouping) Keyed() bool { return g == Fields || g == PartialKey }

// Hook runs in every worker, before its executors start and after they stop.
type Hook struct {
	Kind string `json:"kind"`
	With Map    `json:"with,omitempty"`
}

// Components yields the spouts, then the bolts, then the state spouts.
func (t *Topology) Components() iter.Seq2[Role, *Component] {
	return func(yield func(Role, *Component) bool) {
		roles := [...]Role{Spout, Bolt, StateSpout}
		for r, list := range [...][]Component{t.Spouts, t.Bolts, t.StateSpouts} {
			for i := range list {
				if !yield(roles[r], &list[i]) {
					return
				}
			}
		}
	}
}

// Component returns the first component with that id, or nil.
func (t *Topology) Component(id string) (*Component, Role) {
	for role, c := range t.Components() {
		if c.ID == id {
			return c, role
		}
	}
	return nil, ""
}

// Clone returns a copy whose components can be changed, and their inputs and
// outputs changed or added to, without touching t.
func (t *Topology) Clone() *Topology {
	out := *t
	out.Spouts, out.Bolts = slices.Clone(t.Spouts), slices.Clone(t.Bolts)
	out.StateSpouts, out.Hooks = slices.Clone(t.StateSpouts), slices.Clone(t.Hooks)
	for _, c := range out.Components() {
		c.Inputs, c.Outputs = slices.Clone(c.Inputs), slices.Clone(c.Outputs)
	}
	return &out
}

// Output returns the stream with that id, and whether c declares it.
func (c *Component) Output(id string) (Stream, bool) {
	for _, s := range c.Outputs {
		if s.ID == id {
			return s, true
		}
	}
	return Stream{}, false
}
