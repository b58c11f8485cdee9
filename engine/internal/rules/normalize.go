package rules

import (
	"slices"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
)

// Normalized is a topology and its conf as nimbus stores them.
type Normalized struct {
	Topology *topology.Topology
	// Conf is what was submitted and what nimbus adds, without the defaults.
	Conf    topology.Map
	Changes []cluster.ConfChange
	Facts   []cluster.Fact
}

// Normalize settles the conf, and the task count of each component of a built
// topology. It passes over what it cannot read: validation comes after it.
// settled are the keys that the scheduler decides.
func (s *Set) Normalize(built *topology.Topology, layers topology.Layers, settled ...topology.Entry) Normalized {
	submitted := slices.DeleteFunc(slices.Clone(layers), func(l topology.Layer) bool { return l.Name == topology.LayerDefaults })
	n := Normalized{Topology: built.Clone(), Conf: submitted.Merged()}
	for _, key := range s.recorded() {
		if _, set := n.Conf.Lookup(key); !set {
			n.set(key, s.byName[key].Default, "nimbus records its own value when none is submitted")
		}
	}
	for _, e := range settled {
		n.set(e.Key, e.Value, "follows from the scheduler's estimate of the workers")
	}
	if n.Conf.Get(Ackers).IsNull() {
		ackers, why := s.defaultAckers(s.Int(n.Conf, Workers))
		n.set(Ackers, topology.Int(int64(ackers)), why)
	}
	n.mergeKryo()
	n.Facts = s.settleSizes(n.Topology, n.Conf)
	return n
}

func (n *Normalized) set(key string, v topology.Value, why string) {
	before, had := n.Conf.Lookup(key)
	if had && before.Equal(v) {
		return
	}
	n.Conf = n.Conf.With(key, v)
	n.Changes = append(n.Changes, cluster.ConfChange{Key: key, Before: before, After: v, Added: !had, Why: why})
}

// mergeKryo gathers the Kryo settings, since all of a worker's tasks must agree on them.
func (n *Normalized) mergeKryo() {
	var registered topology.Map
	var decorators []string
	gather := func(conf topology.Map) {
		registered = append(registered, Registrations(conf.Get(KryoRegister))...)
		items, _ := conf.Get(KryoDecorators).AsList()
		for _, item := range items {
			decorators = append(decorators, item.String())
		}
	}
	for _, c := range n.Topology.Components() {
		gather(c.Conf)
	}
	gather(n.Conf)
	slices.Sort(decorators)
	n.set(KryoRegister, topology.Object(topology.Map(nil).Merge(registered)), "registrations become one map of class to serializer")
	n.set(KryoDecorators, topology.Strings(slices.Compact(decorators)...), "the topology's decorators and its components', each once")
}

// Registrations reads KryoRegister, a map or a list of class names and maps, as
// a map of class to serializer.
func Registrations(v topology.Value) topology.Map {
	if class, ok := v.AsString(); ok {
		return topology.Map{{Key: class}}
	}
	all, _ := v.AsMap()
	items, _ := v.AsList()
	for _, item := range items {
		all = append(all, Registrations(item)...)
	}
	return all
}

// settleSizes writes each component's hint and task count into t.
func (s *Set) settleSizes(t *topology.Topology, conf topology.Map) []cluster.Fact {
	var facts []cluster.Fact
	sizer := s.Sizer(conf)
	for role, c := range t.Components() {
		z := sizer.Size(role, c)
		facts = append(facts, cluster.Fact{Label: c.ID, Text: z.account(c)})
		c.Parallelism, c.Conf = z.Hint, c.Conf.With(Tasks, topology.Int(int64(z.Tasks)))
	}
	return facts
}
