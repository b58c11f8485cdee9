// Package loader has a JVM build a topology's Java objects, from a file's
// description of them or by calling a main. Both run the user's code.
package loader

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/java/jvm"
	"stormtui/engine/internal/kinds/java/objects"
	"stormtui/engine/topology"
)

// limit is how long the user's code may take to give a topology.
const limit = 2 * time.Minute

// Classes is what a JVM made of a topology's objects. It fits any topology with the same Key.
type Classes struct {
	Classpath jvm.Classpath
	// loaded and mistakes go by an object's index in objects.All.
	loaded   map[int]objects.Loaded
	mistakes []mistake
	// checkpoints is the spout that a stateful bolt needs, unless the topology has it already.
	checkpoints *objects.Loaded
	// resources is a folder with what the jars hold under resources/, if anything.
	resources string
}

// Key stands for all that building t's objects depends on. It is empty if there are none.
func Key(t *topology.Topology) string {
	all := objects.All(t)
	if len(all) == 0 {
		return ""
	}
	sum := sha256.New()
	for _, o := range all {
		fmt.Fprintln(sum, o.Role, o.Class, topology.Object(o.With))
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// origin stands for the code of all the objects together.
func (c *Classes) origin() string {
	var parts []string
	for _, l := range c.loaded {
		parts = append(parts, l.Serialized)
	}
	slices.Sort(parts)
	return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, c.Classpath, parts)))
}

// finish gives every object its class path, and returns their origin.
func (c *Classes) finish() (origin string, err error) {
	origin = c.origin()
	complete := func(l objects.Loaded) objects.Loaded {
		l.Storm, l.Jars = c.Classpath.Storm, c.Classpath.Own
		l.Build, l.Origin = c.Classpath.Build, origin
		return l
	}
	for i, l := range c.loaded {
		c.loaded[i] = complete(l)
	}
	if c.checkpoints != nil {
		*c.checkpoints = complete(*c.checkpoints)
	}
	c.resources, err = unpackResources(c.Classpath)
	return origin, err
}

// Bind returns t with its objects loaded, and what is wrong with those that could not be.
func (c *Classes) Bind(t *topology.Topology) (*topology.Topology, []*component.Problem) {
	t = t.Clone()
	all := objects.All(t)
	var problems []*component.Problem
	for _, m := range c.mistakes {
		problems = append(problems, m.problem(all[m.object]))
	}
	for i, o := range all {
		l, ok := c.loaded[i]
		if !ok {
			continue
		}
		if o.Role == topology.Spout || o.Role == topology.Bolt {
			problems = append(problems, checkOutputs(o, l.Outputs)...)
			o.Component.Outputs, o.Component.UnknownOutputs = nil, false
			l.Conf, t.Conf = hoistKryo(l.Conf, t.Conf)
		}
		o.Replace(o.With.With(objects.LoadedSetting, l.Value()))
	}
	if c.checkpoints != nil {
		wireCheckpoints(t, *c.checkpoints)
	}
	if t.Resources == "" {
		t.Resources = c.resources
	}
	return t, problems
}

// hoistKryo moves a class's Kryo settings into the topology's conf, as Nimbus does.
func hoistKryo(own, conf topology.Map) (rest, merged topology.Map) {
	for _, key := range []string{"topology.kryo.register", "topology.kryo.decorators"} {
		all := asList(conf.Get(key))
		for _, entry := range asList(own.Get(key)) {
			if !slices.ContainsFunc(all, entry.Equal) {
				all = append(all, entry)
			}
		}
		if !own.Get(key).IsNull() {
			conf = conf.With(key, topology.List(all...))
		}
		own = own.Without(key)
	}
	return own, conf
}

func asList(v topology.Value) []topology.Value {
	if v.Type() == topology.MapType {
		return []topology.Value{v}
	}
	return slices.Clone(objects.Items(v))
}

// wireCheckpoints does what TopologyBuilder does for a stateful bolt. Only Java bolts pass
// checkpoints on, so a bolt that reads anything else gets them straight from their spout.
func wireCheckpoints(t *topology.Topology, spout objects.Loaded) {
	forwards := map[string]bool{}
	for _, c := range t.Bolts {
		_, forwards[c.ID] = objects.LoadedIn(c.With)
	}
	for i := range t.Bolts {
		bolt := &t.Bolts[i]
		var sources []string
		for _, in := range bolt.Inputs {
			source := topology.CheckpointSpout
			if forwards[in.From] {
				source = in.From
			}
			if forwards[bolt.ID] && !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
		}
		for _, source := range sources {
			bolt.Inputs = append(bolt.Inputs, topology.Input{From: source, Stream: topology.CheckpointStream, Grouping: topology.All})
		}
	}
	t.Spouts = append(t.Spouts, topology.Component{ID: topology.CheckpointSpout, Kind: objects.Kind, Parallelism: 1, With: topology.Map{
		{Key: "class", Value: topology.String("org.apache.storm.spout.CheckpointSpout")},
		{Key: objects.LoadedSetting, Value: spout.Value()},
	}})
}

// parseConf reads the JSON that Storm keeps conf in. Java's maps have no order, so it sorts the keys.
func parseConf(text topology.Value) (topology.Map, error) {
	var conf topology.Map
	if text.IsNull() {
		return nil, nil
	}
	if err := conf.UnmarshalJSON([]byte(text.String())); err != nil {
		return nil, fmt.Errorf("a conf holds a value that JSON cannot, so Storm would refuse it: %w", err)
	}
	slices.SortFunc(conf, func(a, b topology.Entry) int { return strings.Compare(a.Key, b.Key) })
	return conf, nil
}
