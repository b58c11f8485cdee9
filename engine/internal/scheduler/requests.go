package scheduler

import (
	"strings"

	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// stormRules gives the resource keys their defaults, whatever rules a topology has.
var stormRules, _ = rules.For(rules.Storm)

// Request is what one executor needs. Its Memory is Heap and the off-heap part.
type Request struct {
	Resources
	Heap float64
}

// The names that Storm gives its three own resources inside a resources map.
const (
	cpuName     = "cpu.pcore.percent"
	onHeapName  = "onheap.memory.mb"
	offHeapName = "offheap.memory.mb"
)

var resourceNames = map[string]string{rules.CPU: cpuName, rules.OnHeap: onHeapName, rules.OffHeap: offHeapName}

// RequestOf returns what each executor of c asks for. From the weakest, the
// sources are: the topology's keys, its resources map, its keys for ackers or
// metrics consumers, the component's keys, and the component's resources map.
func RequestOf(c *topology.Component, conf topology.Map) Request {
	amounts := map[string]float64{}
	take := func(name string, v topology.Value) {
		if amount, ok := v.AsFloat(); ok {
			amounts[name] = max(amount, 0)
		}
	}
	takeMap := func(from topology.Map) {
		entries, _ := from.Get(rules.ResourcesMap).AsMap()
		for _, e := range entries {
			if name, own := resourceNames[e.Key]; own {
				e.Key = name
			}
			take(e.Key, e.Value)
		}
	}
	for key, name := range resourceNames {
		amounts[name] = stormRules.Float(conf, key)
	}
	takeMap(conf)
	if prefix := systemPrefix(c.ID); prefix != "" {
		take(cpuName, conf.Get(prefix+cpuName))
		take(onHeapName, conf.Get(prefix+"resources."+onHeapName))
		take(offHeapName, conf.Get(prefix+"resources."+offHeapName))
	}
	for key, name := range resourceNames {
		take(name, c.Conf.Get(key))
	}
	takeMap(c.Conf)

	r := Request{Heap: amounts[onHeapName]}
	r.CPU = amounts[cpuName]
	r.Memory = r.Heap + amounts[offHeapName]
	for _, name := range []string{cpuName, onHeapName, offHeapName, "memory.mb"} {
		delete(amounts, name)
	}
	if len(amounts) > 0 {
		r.Generic = amounts
	}
	return r
}

func systemPrefix(id string) string {
	switch {
	case id == rules.Acker:
		return "topology.acker."
	case strings.HasPrefix(id, rules.MetricsKind):
		return "topology.metrics.consumer."
	}
	return ""
}
