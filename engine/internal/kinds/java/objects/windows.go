package objects

import (
	"math"
	"strings"

	"stormtui/engine/topology"
)

const (
	windowedBolt = "org.apache.storm.topology.base.BaseWindowedBolt"
	windowLength = "topology.bolts.window.length"
	windowSlide  = "topology.bolts.window.sliding.interval"
)

// millisIn has the units of java.util.concurrent.TimeUnit, and Duration's factories.
var millisIn = map[string]float64{
	"NANOSECONDS": 1e-6, "MICROSECONDS": 1e-3, "MILLISECONDS": 1, "OF": 1,
	"SECONDS": 1e3, "MINUTES": 60e3, "HOURS": 3600e3, "DAYS": 86400e3,
}

// extent is a Count or a Duration, as the end of a conf key and its value.
type extent struct {
	unit  string
	value int64
}

func (e extent) as(key string) topology.Entry {
	return topology.Entry{Key: key + e.unit, Value: topology.Int(e.value)}
}

// AddWindows gives each java bolt of t the conf that BaseWindowedBolt makes of its
// config methods. withTumblingWindow of a Duration(5, MINUTES), say, sets
// topology.bolts.window.length.duration.ms and the sliding interval to 300000.
func AddWindows(t *topology.Topology) {
	extents := map[string]extent{}
	for _, o := range All(t) {
		if e, ok := o.extent(); ok && o.Role == Helper {
			extents[o.With.Get("id").String()] = e
		}
		if o.Role != topology.Bolt {
			continue
		}
		var conf topology.Map
		for _, method := range Items(o.With.Get("config_methods")) {
			conf = conf.Merge(windowConf(Entries(method), extents))
		}
		if len(conf) > 0 {
			o.Component.Conf = conf.Merge(o.Component.Conf)
		}
	}
}

func windowConf(method topology.Map, extents map[string]extent) topology.Map {
	var args []extent
	for _, arg := range Items(method.Get("args")) {
		e, known := extents[Entries(arg).Get("ref").String()]
		if !known {
			return nil
		}
		args = append(args, e)
	}
	switch name := method.Get("name").String(); {
	case name == "withTumblingWindow" && len(args) == 1:
		return topology.Map{args[0].as(windowLength), args[0].as(windowSlide)}
	case name == "withWindow" && len(args) == 1:
		return topology.Map{args[0].as(windowLength), extent{".count", 1}.as(windowSlide)}
	case name == "withWindow" && len(args) == 2:
		return topology.Map{args[0].as(windowLength), args[1].as(windowSlide)}
	}
	return nil
}

func (o Object) extent() (extent, bool) {
	args, unit := Items(o.With.Get("args")), ""
	if len(args) == 0 {
		args, unit = Items(o.With.Get("factory_args")), strings.ToUpper(o.With.Get("factory").String())
	}
	if len(args) == 0 {
		return extent{}, false
	}
	if len(args) == 2 {
		unit = args[1].String()
	}
	n, isNumber := args[0].AsFloat()
	switch o.Class {
	case windowedBolt + "$Count":
		return extent{".count", int64(n)}, isNumber
	case windowedBolt + "$Duration":
		millis := min(math.Trunc(n)*millisIn[unit], math.MaxInt32)
		return extent{".duration.ms", int64(millis)}, millis > 0
	}
	return extent{}, false
}
