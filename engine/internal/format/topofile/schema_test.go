package topofile

import (
	"maps"
	"slices"
	"testing"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/internal/format/yamltree"
	"stormtui/engine/topology"
)

func TestTheSchemaHasTheReadersKeysAndTheCatalogsSettings(t *testing.T) {
	kinds := []catalog.Kind{
		{Name: "file", Role: topology.Spout, Settings: []component.Setting{{Name: "path", Type: component.Path, Required: true}}},
		{Name: "write", Role: topology.Bolt, Settings: []component.Setting{{Name: "format", Type: component.Choice, Choices: []string{"csv"}}}},
	}
	conf := []catalog.ConfKey{{Setting: component.Setting{Name: "topology.workers", Type: component.Integer, Default: topology.Int(1)}}}
	root := yamltree.Parse("", Schema(kinds, conf), yamltree.Options{JSON: true}).Root()
	for at, want := range map[string][]string{
		"properties":                           append([]string{"$schema"}, topKeys...),
		"definitions/bolt/properties":          componentKeys,
		"definitions/input/anyOf/1/properties": inputKeys,
		"properties/hooks/items/properties":    hookKeys,
	} {
		got := map[string]bool{}
		for _, f := range root.Get(path(at)...).Fields() {
			got[f.Key.Text()] = true
		}
		if keys := slices.Sorted(maps.Keys(got)); !slices.Equal(keys, slices.Sorted(slices.Values(want))) {
			t.Errorf("%s has %v, want %v", at, keys, want)
		}
	}
	for at, want := range map[string]string{
		"definitions/spout/allOf/0/then/properties/with/required":              `["path"]`,
		"definitions/bolt/allOf/0/if/properties/kind/enum":                     `["write"]`,
		"definitions/bolt/allOf/0/then/properties/with/properties/format/enum": `["csv"]`,
		"definitions/conf/properties/topology.workers":                         `{"type":["integer","null"],"default":1}`,
	} {
		if got := root.Get(path(at)...).Value(yamltree.Core).String(); got != want {
			t.Errorf("%s is %s, want %s", at, got, want)
		}
	}
}
