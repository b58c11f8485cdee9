package component

import (
	"context"
	"slices"

	"stormtui/engine/topology"
)

// Type is what a setting or a conf key takes.
type Type string

// The types of settings and conf keys.
const (
	Text     Type = "text"
	Integer  Type = "integer"
	Number   Type = "number"
	Boolean  Type = "boolean"
	Duration Type = "duration"
	// Extent is a count of tuples or a duration.
	Extent Type = "count or duration"
	// Choice is one of Setting.Choices.
	Choice Type = "choice"
	Path   Type = "path"
	// Field and FieldList name fields of the component's input.
	Field     Type = "field"
	FieldList Type = "fields"
	Expr      Type = "expression"
	TextList  Type = "list of text"
	List      Type = "list"
	Map       Type = "map"
	// Anything is checked by the code that reads it.
	Anything Type = "anything"
)

// Setting is a key under a kind's "with", or a conf key.
type Setting struct {
	Name     string
	Type     Type
	Help     string
	Required bool
	// Many is set on a Path that may also be a list of paths.
	Many    bool
	Default topology.Value
	Choices []string
	// Example is a value as one would type it.
	Example string
	// Aliases are other spellings of Name.
	Aliases []string
	// Offer, if set, lists values for a form, going by the other settings. It may
	// use the network, since it is called only when the user asks.
	Offer func(ctx context.Context, r *Reader) ([]string, error)
}

func (s *Setting) isCalled(name string) bool {
	return s.Name == name || slices.Contains(s.Aliases, name)
}
