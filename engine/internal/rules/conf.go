package rules

import (
	"math"
	"slices"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// Defaults returns the lowest layer of conf. Do not change it.
func (s *Set) Defaults() topology.Map { return s.defaults }

// Effective returns a stored conf laid over the defaults.
func (s *Set) Effective(stored topology.Map) topology.Map { return s.defaults.Merge(stored) }

// Overridable reports whether key, in a component's conf, reaches its tasks.
func (s *Set) Overridable(key string) bool {
	k := s.byName[key]
	return s.mergesAll || k == nil || k.PerComponent
}

// ComponentConf returns the conf that c's tasks see.
func (s *Set) ComponentConf(conf topology.Map, c *topology.Component) topology.Map {
	return conf.Merge(slices.DeleteFunc(slices.Clone(c.Conf), func(e topology.Entry) bool { return !s.Overridable(e.Key) }))
}

// value returns what conf gives key, as type t. A value that is absent or does
// not fit gives way to the default, so that readers have no error to handle:
// the checker is what reports it.
func (s *Set) value(conf topology.Map, key string, t component.Type) topology.Value {
	v, set := conf.Lookup(key)
	v = s.read(t, v)
	if k := s.byName[key]; k != nil && (!set || !k.fits(v, s)) {
		return k.Default
	}
	return v
}

// LookupInt returns an integer key, and whether it has a value at all.
func (s *Set) LookupInt(conf topology.Map, key string) (int, bool) {
	return asInt(s.value(conf, key, component.Integer))
}

// asInt keeps to int32, as Java does, so that sums of conf cannot overflow.
func asInt(v topology.Value) (int, bool) {
	n, ok := v.AsInt()
	return int(min(max(n, math.MinInt32), math.MaxInt32)), ok
}

// Int returns an integer key, or 0 if it has no value.
func (s *Set) Int(conf topology.Map, key string) int {
	n, _ := s.LookupInt(conf, key)
	return n
}

// Float returns a numeric key, or 0 if it has no value.
func (s *Set) Float(conf topology.Map, key string) float64 {
	f, _ := s.value(conf, key, component.Number).AsFloat()
	return f
}

// Bool returns a boolean key, or false if it has no value.
func (s *Set) Bool(conf topology.Map, key string) bool {
	b, _ := s.value(conf, key, component.Boolean).AsBool()
	return b
}

// Seconds returns a key that counts seconds, or 0 if it has no value.
func (s *Set) Seconds(conf topology.Map, key string) time.Duration {
	return time.Duration(s.Int(conf, key)) * time.Second
}

// TimeoutsOn reports whether spouts fail the tuples that outlive MessageTimeout.
func (s *Set) TimeoutsOn(conf topology.Map) bool {
	on, set := s.value(conf, EnableTimeouts, component.Boolean).AsBool()
	return on || !set || s.byName[EnableTimeouts].Inert
}

// AckerCount returns how many ackers conf asks for.
func (s *Set) AckerCount(conf topology.Map) int {
	n, set := s.LookupInt(conf, Ackers)
	if !set {
		n, _ = s.defaultAckers(s.Int(conf, Workers))
	}
	return n
}
