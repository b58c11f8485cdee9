package component

import (
	"stormtui/engine/internal/port"
	"stormtui/engine/topology"
)

// Source is the stream that a tuple came on. Tuples of one stream share one
// Source, so its address can key a cache of field positions.
type Source struct {
	Component string
	Stream    string
	Fields    []string
}

// Tuple is a bolt's input. It and its Values slice are borrowed for one call of
// Execute; each Value is immutable and may be kept.
type Tuple struct {
	Values []topology.Value
	Source *Source
	// Task is the task that emitted it, and -1 for a tick.
	Task int
	// Ref belongs to the engine.
	Ref port.Ref
}

// Field returns the value of the named field, or null if there is none. A
// dotted name, such as user.id, reaches inside a field.
func (t *Tuple) Field(name string) topology.Value {
	place, _ := topology.Locate(t.Source.Fields, name)
	v, _ := place.In(t.Values)
	return v
}

// IsTick reports whether t comes from topology.tick.tuple.freq.secs.
func (t *Tuple) IsTick() bool { return t.Task < 0 && t.Source.Stream == "__tick" }
