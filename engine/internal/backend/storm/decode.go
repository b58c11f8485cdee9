package storm

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"stormtui/engine/internal/backend/storm/java"
	"stormtui/engine/internal/backend/storm/wire"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// recordKey is the conf key under which a submission describes itself, since
// Storm sees only launchers. Its value is JSON in a string, as Nimbus would
// reorder a map's keys. Anyone can read it in Storm's UI, so it is masked.
const (
	recordKey    = "stormtui.submission"
	recordFormat = 1
)

type record struct {
	Format   int                `json:"format"`
	Digest   string             `json:"digest"`
	Topology *topology.Topology `json:"topology"`
}

func encodeRecord(t *topology.Topology, digest string) topology.Value {
	text, _ := json.Marshal(record{recordFormat, digest, t.Masked()}) // plain data cannot fail
	return topology.String(string(text))
}

// decode returns a running topology's graph, masked, and its digest if it is
// one of ours. A record of a later format is passed over for what Storm knows.
func decode(code *wire.Topology, conf, nimbusConf topology.Map) (*topology.Topology, string) {
	var r record
	if json.Unmarshal([]byte(conf.Get(recordKey).String()), &r) == nil && r.Format == recordFormat && r.Topology != nil {
		return r.Topology.Masked(), r.Digest
	}
	return (&topology.Topology{
		Name: conf.Get(rules.TopologyName).String(), Rules: rules.Storm, Conf: ownConf(conf, nimbusConf),
		Spouts: decodeComponents(code.Spouts), Bolts: decodeComponents(code.Bolts), StateSpouts: decodeComponents(code.StateSpouts),
	}).Masked(), ""
}

// setByNimbus are the starts of keys that no submitter chose.
var setByNimbus = []string{
	"storm.", "nimbus.", "supervisor.", "stormtui.", "topology.submitter.", "topology.users", rules.TopologyName,
	"topology.worker.nimbus.", "topology.metrics.reporters",
}

// ownConf guesses the submit map: Nimbus stores it merged with the cluster's conf.
func ownConf(conf, nimbusConf topology.Map) topology.Map {
	inherited := map[string]topology.Value{}
	for _, e := range stormRules.Effective(nimbusConf) {
		inherited[e.Key] = e.Value
	}
	own := slices.DeleteFunc(slices.Clone(conf), func(e topology.Entry) bool {
		text := e.Value.String()
		return sameValue(e.Value, inherited[e.Key]) || text == "[]" || text == "{}" ||
			slices.ContainsFunc(setByNimbus, func(start string) bool { return strings.HasPrefix(e.Key, start) })
	})
	if registered, ok := own.Get(rules.KryoRegister).AsMap(); ok {
		own = own.With(rules.KryoRegister, asRegistrationList(sortedByKey(slices.Clone(registered))))
	}
	return sortedByKey(own)
}

func sortedByKey(m topology.Map) topology.Map {
	slices.SortFunc(m, func(a, b topology.Entry) int { return cmp.Compare(a.Key, b.Key) })
	return m
}

func decodeComponents(byID map[string]*wire.Component) []topology.Component {
	var all []topology.Component
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		code, wiring := cmp.Or(byID[id].Code, &wire.Code{}), cmp.Or(byID[id].Wiring, &wire.Wiring{})
		c := topology.Component{
			ID: id, Kind: "java", Parallelism: max(1, int(wiring.GetParallelism())),
			Conf: sortedByKey(parseConf(wiring.GetConf(), nil)), Inputs: decodeInputs(wiring.Inputs),
		}
		c.Conf = c.Conf.Without(rules.KryoRegister) // Nimbus has merged it into the topology's
		if c.Conf.Get(rules.Tasks).Equal(topology.Int(int64(c.Parallelism))) {
			c.Conf = c.Conf.Without(rules.Tasks) // Nimbus writes it for every component
		}
		for _, name := range slices.Sorted(maps.Keys(wiring.Outputs)) {
			c.Outputs = append(c.Outputs, topology.Stream{ID: name, Fields: wiring.Outputs[name].Fields, Direct: wiring.Outputs[name].Direct})
		}
		switch {
		case code.Shell != nil:
			c.Kind, c.With = "shell", c.With.With("command", topology.Strings(code.Shell.Program, code.Shell.Script))
		case code.Java != nil:
			c.With = c.With.With("class", topology.String(code.Java.ClassName)).Merge(decodeArguments(code.Java))
		default:
			decodeSerialized(&c, java.Describe(code.Serialized))
		}
		all = append(all, c)
	}
	return all
}

const unknownClass = "Unknown"

func decodeSerialized(c *topology.Component, object java.Component) {
	c.Stateful = object.Stateful
	if object.Command == nil {
		c.With = c.With.With("class", topology.String(cmp.Or(object.Class, unknownClass)))
		return
	}
	c.Kind = "shell"
	c.With = c.With.With("command", topology.Strings(object.Command...))
}

func decodeInputs(groupings map[*wire.StreamRef]*wire.Grouping) []topology.Input {
	var inputs []topology.Input
	for ref, g := range groupings {
		in := topology.Input{From: ref.Component, Stream: ref.Stream, Grouping: topology.Custom}
		switch {
		case len(g.Fields) > 0:
			in.Grouping, in.Fields = topology.Fields, g.Fields
		case g.Fields != nil:
			in.Grouping = topology.Global
		case g.Shuffle != nil:
			in.Grouping = topology.Shuffle
		case g.All != nil:
			in.Grouping = topology.All
		case g.None != nil:
			in.Grouping = topology.None
		case g.Direct != nil:
			in.Grouping = topology.Direct
		case g.LocalOrShuffle != nil:
			in.Grouping = topology.LocalOrShuffle
		case g.Custom != nil:
			in.Class, in.With = g.Custom.ClassName, decodeArguments(g.Custom)
		default:
			if object := java.Describe(g.Serialized); object.Key != nil {
				in.Grouping, in.Fields = topology.PartialKey, object.Key
			} else {
				in.Class = cmp.Or(object.Class, unknownClass)
			}
		}
		inputs = append(inputs, in)
	}
	slices.SortFunc(inputs, func(a, b topology.Input) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.Stream, b.Stream))
	})
	return inputs
}

func decodeArguments(object *wire.JavaObject) topology.Map {
	if len(object.Arguments) == 0 {
		return nil
	}
	args := make([]topology.Value, len(object.Arguments))
	for i, a := range object.Arguments {
		switch {
		case a.Integer != nil:
			args[i] = topology.Int(int64(*a.Integer))
		case a.LongInteger != nil:
			args[i] = topology.Long(*a.LongInteger)
		case a.Text != nil:
			args[i] = topology.String(*a.Text)
		case a.Flag != nil:
			args[i] = topology.Bool(*a.Flag)
		case a.Number != nil:
			args[i] = topology.Float(*a.Number)
		}
	}
	return topology.Map{{Key: "args", Value: topology.List(args...)}}
}
