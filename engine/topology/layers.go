package topology

import (
	"slices"
	"strings"
)

// The names of the conf layers, lowest first.
const (
	LayerDefaults  = "default"
	LayerStormYAML = "storm.yaml"
	LayerConfFile  = "conf file"
	LayerSubmit    = "submit map"
	LayerOptions   = "storm.options"
	LayerFlag      = "-c"
	LayerGenerated = "generated"
	LayerKind      = "kind"
	LayerComponent = "component"
)

// Layer is one source of conf.
type Layer struct {
	Name string
	// File is where the layer was read, if from a file.
	File string
	Conf Map
}

// Layers is a stack of conf, lowest first.
type Layers []Layer

// Origin is a value and the layer that gave it.
type Origin struct {
	Value Value
	Layer string
	File  string
}

// Effective is the value that won a key, and those it hides, highest first.
type Effective struct {
	Key string
	Origin
	Hidden []Origin
}

// Merged returns the effective conf.
func (ls Layers) Merged() Map {
	var conf Map
	for _, l := range ls {
		conf = conf.Merge(l.Conf)
	}
	return conf
}

// Lookup returns what won key, and whether any layer sets it.
func (ls Layers) Lookup(key string) (Effective, bool) {
	var found []Origin
	for _, l := range slices.Backward(ls) {
		if v, ok := l.Conf.Lookup(key); ok {
			found = append(found, Origin{v, l.Name, l.File})
		}
	}
	if found == nil {
		return Effective{Key: key}, false
	}
	return Effective{key, found[0], found[1:]}, true
}

// Effective returns what won every key, sorted by key.
func (ls Layers) Effective() []Effective {
	var all []Effective
	at := map[string]int{}
	for _, l := range slices.Backward(ls) {
		for _, e := range l.Conf {
			origin := Origin{e.Value, l.Name, l.File}
			if i, ok := at[e.Key]; ok {
				all[i].Hidden = append(all[i].Hidden, origin)
				continue
			}
			at[e.Key] = len(all)
			all = append(all, Effective{Key: e.Key, Origin: origin})
		}
	}
	slices.SortFunc(all, func(a, b Effective) int { return strings.Compare(a.Key, b.Key) })
	return all
}
