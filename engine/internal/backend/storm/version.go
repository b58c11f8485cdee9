package storm

import (
	"fmt"
	"slices"

	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// version is a Storm release, as its Nimbus names it.
type version string

// before2 reports whether v is older than that release of Storm 2. One that cannot be read
// counts as the latest.
func (v version) before2(minor int) bool {
	var own [2]int
	if _, err := fmt.Sscanf(string(v), "%d.%d", &own[0], &own[1]); err != nil {
		return false
	}
	return slices.Compare(own[:], []int{2, minor}) < 0
}

// jsonClasses are what its workers make of the lists, maps and long decimals in
// a multilang tuple. Kryo sends none of them to another worker unless it is told of them.
func (v version) jsonClasses() []string {
	library := "org.apache.storm.shade.net.minidev.json."
	if v.before2(6) {
		library = "org.apache.storm.shade.org.json.simple."
	}
	return []string{"java.math.BigDecimal", library + "JSONArray", library + "JSONObject"}
}

// withJSONClasses adds jsonClasses to a topology's conf. Its registrations hide
// the cluster's, so where it has none, those are kept.
func (v version) withJSONClasses(conf, nimbusConf topology.Map) topology.Map {
	given, own := conf.Lookup(rules.KryoRegister)
	if !own {
		given = nimbusConf.Get(rules.KryoRegister)
	}
	registered := rules.Registrations(given)
	for _, class := range v.jsonClasses() {
		if _, known := registered.Lookup(class); !known {
			registered = registered.With(class, topology.Value{})
		}
	}
	return conf.With(rules.KryoRegister, asRegistrationList(registered))
}

// asRegistrationList returns Kryo registrations in the form that Nimbus takes.
// It stores them as a map, which it would itself refuse.
func asRegistrationList(registered topology.Map) topology.Value {
	items := make([]topology.Value, len(registered))
	for i, e := range registered {
		items[i] = topology.Object(topology.Map{e})
		if e.Value.IsNull() {
			items[i] = topology.String(e.Key)
		}
	}
	return topology.List(items...)
}
