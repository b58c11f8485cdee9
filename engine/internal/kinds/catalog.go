// Package kinds holds the built-in spouts, bolts, hooks and custom groupings,
// and the catalog that describes, checks and makes them along with a program's own.
//
// Each kind has one function that reads its settings into a blueprint. Resolving,
// checking and making a task all call it, so they cannot disagree.
package kinds

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// kind is a catalog entry with its code.
type kind struct {
	catalog.Kind
	// aliases maps other spellings of a setting to its name.
	aliases map[string]string
	// lenient is set when it takes settings that it does not list.
	lenient bool
	read    func(*reader) blueprint
}

// blueprint is what a component's settings amount to.
type blueprint struct {
	// fields are those of the kind's own tuples, if it has any and they can be told.
	fields []string
	// opaque is set when it emits, but what cannot be told.
	opaque bool
	// passes is set when its fields are its input's.
	passes bool
	// streams are a Go kind's outputs.
	streams []topology.Stream
	// conf is its own conf, and with holds defaults that depend on the graph.
	conf, with topology.Map
	effect     Effect

	spout func() component.Spout
	bolt  func() component.Bolt
	hook  func() component.Hook
}

func builtIn() []*kind {
	return []*kind{
		modelSpoutKind(), fileKind(), generateKind(), shellKind(topology.Spout), javaKind(modelSpoutKind()),
		modelBoltKind(), splitKind(), parseKind(), filterKind(), mapKind(), countKind(), windowKind(), joinKind(),
		writeKind(), shellKind(topology.Bolt), javaKind(modelBoltKind()),
		logHookKind(), execHookKind(), javaHookKind(),
	}
}

type kindKey struct {
	name string
	role topology.Role
}

// Catalog is every kind that a topology can name. It is safe for concurrent use.
type Catalog struct {
	kinds     []*kind
	byName    map[kindKey]*kind
	groupings map[string]func() component.Grouping
}

// New returns the built-in kinds and those of registry, which may be nil.
func New(registry *component.Registry) (*Catalog, error) {
	c := &Catalog{kinds: builtIn(), byName: map[kindKey]*kind{}}
	if registry != nil {
		if err := c.register(registry); err != nil {
			return nil, err
		}
	}
	for _, k := range c.kinds {
		c.byName[kindKey{k.Name, k.Role}] = k
	}
	return c, nil
}

// Describe returns the kinds: built-in spouts, bolts and hooks, then the program's own.
func (c *Catalog) Describe() []catalog.Kind {
	described := make([]catalog.Kind, len(c.kinds))
	for i, k := range c.kinds {
		described[i] = k.Kind
	}
	return described
}

// GoGroupings returns the names of the registered groupings, sorted.
func (c *Catalog) GoGroupings() []string { return slices.Sorted(maps.Keys(c.groupings)) }

// find returns nil for a kind that does not exist in that role.
func (c *Catalog) find(name string, role topology.Role) *kind {
	if role == topology.StateSpout {
		role = topology.Spout
	}
	if name == "" && role != "" {
		name = modelName
	}
	return c.byName[kindKey{name, role}]
}

func (c *Catalog) names(role topology.Role) []string {
	var names []string
	for _, k := range c.kinds {
		if c.find(k.Name, role) == k {
			names = append(names, k.Name)
		}
	}
	return names
}

// plan reads settings without a graph or files, as a task that is starting does.
func (c *Catalog) plan(comp *topology.Component, role topology.Role) (blueprint, error) {
	k := c.find(comp.Kind, role)
	if k == nil {
		return blueprint{}, fmt.Errorf("this program has no %s of kind %q, only: %s",
			roleName(role), comp.Kind, strings.Join(c.names(role), ", "))
	}
	r := &reader{kind: k, component: comp, reporting: true, running: true}
	b := k.read(r)
	for _, p := range r.problems {
		if p.Severity == topology.Error {
			return b, errors.New(p.Message)
		}
	}
	return b, nil
}

func roleName(role topology.Role) string {
	if role == "" {
		return "hook"
	}
	return strings.ReplaceAll(string(role), "_", " ")
}

// NewSpout makes one task of a resolved spout or state spout.
func (c *Catalog) NewSpout(comp *topology.Component) (component.Spout, error) {
	b, err := c.plan(comp, topology.Spout)
	if err != nil {
		return nil, err
	}
	return b.spout(), nil
}

// NewBolt makes one task of a resolved bolt.
func (c *Catalog) NewBolt(comp *topology.Component) (component.Bolt, error) {
	b, err := c.plan(comp, topology.Bolt)
	if err != nil {
		return nil, err
	}
	return b.bolt(), nil
}

// NewHook makes a hook for one worker.
func (c *Catalog) NewHook(h topology.Hook) (component.Hook, error) {
	b, err := c.plan(hookComponent(h), "")
	if err != nil {
		return nil, err
	}
	return b.hook(), nil
}

// hookComponent lets a hook's settings be read as a component's are.
func hookComponent(h topology.Hook) *topology.Component {
	return &topology.Component{Kind: h.Kind, With: h.With}
}

func isSystem(name string) bool {
	return strings.HasPrefix(name, "__") || name == topology.CheckpointStream
}
