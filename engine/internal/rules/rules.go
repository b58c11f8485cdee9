// Package rules holds what JStorm 2.1.1 and Apache Storm 2.8 each make of a
// topology: conf keys, names, system components, task ids and key hashes.
// Callers are handed one Set and need not know which it is.
package rules

import (
	"fmt"
	"strings"
	"sync"
	"unicode"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/limits"
	"stormtui/engine/topology"
)

// The names of the rule sets.
const (
	JStorm = "jstorm"
	Storm  = "storm"
)

// Set is one engine's rules. It is immutable.
type Set struct {
	// Name is as in a topology file, and Engine as in a sentence.
	Name, Engine string
	// Scheduler names the scheduler that the engine uses unless told otherwise.
	Scheduler string

	keys     []Key
	byName   map[string]*Key
	defaults topology.Map
	// lenient reads "2" as 2 and "true" as true.
	lenient bool
	// mergesAll lets a component override any key at run time.
	mergesAll bool
	// floorMod keeps a negative hash's remainder positive by adding n, not by
	// dropping its sign.
	floorMod bool

	nameRune  func(rune) bool
	nameRunes string
	dialect
}

// dialect is where the engines differ by more than a value.
type dialect interface {
	// defaultAckers is the acker count when the conf gives none, and why.
	defaultAckers(workers int) (int, string)
	// recorded are the keys that nimbus stores even if they were not submitted.
	recorded() []string
	size(z *Sizer, role topology.Role, c *topology.Component) Size
	// systemBolts are what nimbus adds, not yet wired.
	systemBolts(s *Set, conf topology.Map, local bool) []topology.Component
	// wire connects the system bolts, which follow the first users of t.Bolts.
	wire(t *topology.Topology, users int)
	// before orders components for numbering, and order says so in words.
	before(a, b member) int
	order() string
	// workers fills in the worker counts of n.
	workers(s *Set, conf topology.Map, n *Totals)
	// resize applies a rebalance to r's topology and conf, and plans its tasks.
	resize(s *Set, r *Rebalanced, old cluster.Plan, hints map[string]int, local bool) error
}

var (
	jstormSet = sync.OnceValue(func() *Set {
		return withKeys(&Set{
			Name: JStorm, Engine: "JStorm", Scheduler: "jstorm", lenient: true, mergesAll: true,
			nameRune: jstormNameRune, nameRunes: `ASCII letters, digits, "-", "_" and "."`, dialect: jstorm{},
		}, jstormKeys())
	})
	stormSet = sync.OnceValue(func() *Set {
		return withKeys(&Set{
			Name: Storm, Engine: "Storm", Scheduler: "even", floorMod: true,
			nameRune: stormNameRune, nameRunes: `letters, digits, blanks, "-" and "_"`, dialect: storm{},
		}, stormKeys())
	})
)

// For returns the rule set of that name. The empty name is JStorm's.
func For(name string) (*Set, error) {
	switch name {
	case JStorm, "":
		return jstormSet(), nil
	case Storm:
		return stormSet(), nil
	default:
		return nil, fmt.Errorf("unknown rules %q: use %s or %s", name, JStorm, Storm)
	}
}

// All returns every rule set, the default first.
func All() []*Set { return []*Set{jstormSet(), stormSet()} }

// CheckName refuses a topology name as InvalidTopology, or returns nil.
func (s *Set) CheckName(name string) error {
	if name == "" {
		return cluster.Errorf(cluster.InvalidTopology, "the topology has no name")
	}
	if name == "." || name == ".." {
		return cluster.Errorf(cluster.InvalidTopology, "the topology name %q would mean a folder on nimbus's disk", name)
	}
	if len(name) > limits.NameBytes {
		return cluster.Errorf(cluster.InvalidTopology, "the topology name has %d bytes, and the limit is %d", len(name), limits.NameBytes)
	}
	for _, r := range name {
		if !s.nameRune(r) {
			return cluster.Errorf(cluster.InvalidTopology,
				"the topology name %q holds %q, but %s allows only %s", name, string(r), s.Engine, s.nameRunes)
		}
	}
	return nil
}

func jstormNameRune(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_.", r))
}

// A Storm name becomes a blob key, which takes Unicode's word characters.
func stormNameRune(r rune) bool {
	return unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc) || strings.ContainsRune(" \t-", r)
}
