package cases

import (
	"bytes"
	"fmt"

	"stormtui/engine/document"
	"stormtui/engine/internal/format/yamltree"
	"stormtui/engine/topology"
)

// Add returns a test file's text, which may be empty, with one more case. Its
// expected tuples are yet to be recorded. A name that is taken gets a number.
func Add(file string, text []byte, name string, input topology.Map, expect []string) (added []byte, given string, err error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("# Cases for \"stormtui test\".\nversion: 1\n")
	}
	given = name
	for n := 2; bytes.Contains(text, []byte(given)); n++ {
		given = fmt.Sprintf("%s (%d)", name, n)
	}
	var expected topology.Map
	for _, key := range expect {
		expected = append(expected, topology.Entry{Key: key, Value: topology.List()})
	}
	c := topology.Map{
		{Key: "name", Value: topology.String(given)}, {Key: "input", Value: topology.Object(input)}, {Key: "expect", Value: topology.Object(expected)},
	}
	tree, err := parseTree(file, text).Apply(document.Append(document.Path{"cases"}, topology.Object(c)), yamltree.Core)
	if err != nil {
		return nil, "", fmt.Errorf("add a case to %s: %w", file, err)
	}
	return tree.Bytes(), given, nil
}

// parseTree reads a test file so that edits write one tuple a line.
func parseTree(name string, text []byte) *yamltree.Tree {
	layout := yamltree.Layout{Block: func(path document.Path) bool { return len(path) <= 4 }}
	return yamltree.Parse(name, text, yamltree.Options{Layout: layout})
}
