package rules

import (
	"fmt"
	"math"
	"strings"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// Size is what a component's parallelism comes to.
type Size struct {
	// Asked is its parallelism, or the entry that replaces it in AskedBy.
	Asked   int
	AskedBy string
	// Hint is the parallelism that nimbus stores.
	Hint             int
	Tasks, Executors int
	// TasksBy is the key that last changed the task count, if one did, and Own
	// is set when that key is in the component's own conf.
	TasksBy string
	Own     bool
}

// Sizer works out the sizes of a topology's components under one conf.
type Sizer struct {
	set           *Set
	limit, tasks  setting
	bolts, spouts map[string]int
}

// setting is an integer key that may have no value.
type setting struct {
	n        int
	set, own bool
}

// Sizer returns a Sizer for a topology's conf.
func (s *Set) Sizer(conf topology.Map) *Sizer {
	return &Sizer{
		set: s, limit: s.setting(conf, MaxParallelism), tasks: s.setting(conf, Tasks),
		bolts: s.hints(conf, BoltParallelism), spouts: s.hints(conf, SpoutParallelism),
	}
}

func (s *Set) setting(conf topology.Map, key string) setting {
	n, set := s.LookupInt(conf, key)
	return setting{n: n, set: set}
}

func (s *Set) hints(conf topology.Map, key string) map[string]int {
	entries, _ := conf.Get(key).AsMap()
	hints := make(map[string]int, len(entries))
	for _, e := range entries {
		if n, ok := asInt(s.read(component.Integer, e.Value)); ok {
			hints[e.Key] = n
		}
	}
	return hints
}

// over returns c's own value of key, even a null one, or else the topology's.
// Neither engine vets a component's conf, and both read "4" there as 4.
func over(topologys setting, c *topology.Component, key string) setting {
	v, own := c.Conf.Lookup(key)
	n, set := asInt(unquoted(component.Integer, v))
	if !own || (!set && !v.IsNull()) {
		return topologys
	}
	return setting{n: max(n, 0), set: set, own: true}
}

// Size returns the size of c, before or after it was normalised.
func (z *Sizer) Size(role topology.Role, c *topology.Component) Size { return z.set.size(z, role, c) }

func asked(n int, by string) Size {
	n = min(max(n, 0), math.MaxInt32)
	return Size{Asked: n, AskedBy: by, Hint: n, Tasks: n}
}

func (z *Size) capAt(limit setting) {
	if limit.set && limit.n < z.Tasks {
		z.Tasks, z.TasksBy, z.Own = max(limit.n, 0), MaxParallelism, limit.own
	}
}

// account gives the arithmetic from a hint to tasks and executors.
func (z Size) account(c *topology.Component) string {
	var b strings.Builder
	fmt.Fprintf(&b, "hint %d", c.Parallelism)
	if z.AskedBy != "" {
		fmt.Fprintf(&b, ", replaced by %d from %s", z.Asked, z.AskedBy)
	}
	if z.TasksBy != "" {
		whose := "the topology's"
		if z.Own {
			whose = "its own"
		}
		fmt.Fprintf(&b, ", but %s %s is %d", whose, z.TasksBy, z.Tasks)
	}
	fmt.Fprintf(&b, ": %s", Plural(z.Tasks, "task"))
	if z.Executors != z.Tasks {
		fmt.Fprintf(&b, " in %s", Plural(z.Executors, "executor"))
	}
	return b.String()
}

// Plural returns n and the noun, with an s unless n is 1.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Totals is the size of a whole topology, system components included.
type Totals struct {
	Tasks, Executors int
	// Asked is topology.workers, and Useful the most that could each get work.
	Asked, Useful int
	// Slots is how many the scheduler takes, and Workers how many get a task.
	Slots, Workers int
	// MasterAlone is set when one of them is for the topology master only.
	MasterAlone bool

	hints   int
	account []cluster.Fact
}

// Account gives the arithmetic from executors to workers.
func (n Totals) Account() []cluster.Fact { return n.account }

// Count returns the totals of t, at any stage from resolved to system topology.
// local is JStorm's local mode: one worker, and no topology master.
func (s *Set) Count(t *topology.Topology, conf topology.Map, local bool) Totals {
	n := Totals{Asked: s.Int(conf, Workers)}
	sizer := s.Sizer(conf)
	add := func(role topology.Role, c *topology.Component) {
		z := sizer.Size(role, c)
		n.Tasks, n.Executors, n.hints = n.Tasks+z.Tasks, n.Executors+z.Executors, n.hints+z.Hint
	}
	stateful := false
	for role, c := range t.Components() {
		if !Reserved(c.Kind) {
			add(role, c)
			stateful = stateful || (c.Stateful && role == topology.Bolt)
		}
	}
	if stateful {
		add(topology.Spout, &topology.Component{Kind: topology.CheckpointKind, Parallelism: 1})
	}
	for _, c := range s.systemBolts(s, conf, local) {
		add(topology.Bolt, &c)
	}
	if local {
		n.Useful, n.Slots = n.Executors, 1
		n.account = []cluster.Fact{{Label: "workers", Text: "1: local mode runs everything in one worker, whatever " + Workers + " says"}}
	} else {
		s.workers(s, conf, &n)
	}
	n.Workers = min(n.Slots, n.Executors)
	return n
}
