// Package topofile reads, edits and writes our own topology files, in YAML or
// JSON, and reads conf files.
package topofile

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"

	"stormtui/engine/draft"
	"stormtui/engine/internal/textio"
	"stormtui/engine/internal/yamltree"
	"stormtui/engine/topology"
)

type document struct {
	tree     *yamltree.Tree
	format   draft.Format
	topology *topology.Topology
	problems []draft.Problem
}

// Parse reads a topology file. It never fails: see the document's Problems.
func Parse(file string, text []byte) draft.Document {
	format := formatOf(file, text)
	return read(yamltree.Parse(file, text, yamltree.Options{JSON: format == draft.JSON, Layout: layout}), format)
}

// formatOf goes by the text where it can, and otherwise by the file's name.
func formatOf(file string, raw []byte) draft.Format {
	text, _ := textio.Decode(raw)
	text = bytes.TrimSpace(text)
	braced := bytes.HasPrefix(text, []byte("{"))
	if strings.EqualFold(filepath.Ext(file), ".json") && (braced || len(text) == 0 || text[0] == '/') ||
		braced && bytes.IndexByte(text, '"') >= 0 && json.Valid(text) {
		return draft.JSON
	}
	return draft.YAML
}

func read(tree *yamltree.Tree, format draft.Format) *document {
	r := reader{yamltree.NewReader(tree, topology.Error)}
	t := r.topology(tree.Root())
	return &document{tree, format, t, r.Problems()}
}

func (d *document) File() string                 { return d.tree.File() }
func (d *document) Format() draft.Format         { return d.format }
func (d *document) Text() []byte                 { return d.tree.Bytes() }
func (d *document) Topology() *topology.Topology { return d.topology }
func (d *document) Problems() []draft.Problem    { return d.problems }
func (d *document) Origin(draft.Path) string     { return "" }

func (d *document) Locate(path draft.Path) draft.Position {
	return d.tree.Locate(written(d.tree.Root(), path))
}

func (d *document) Apply(edits ...draft.Edit) (draft.Document, error) {
	tree := d.tree
	for len(edits) > 0 {
		next, done := tree.ApplyTogether(direct(tree.Root(), edits))
		if done == 0 {
			var err error
			if next, err = apply(tree, edits[0]); err != nil {
				return nil, err
			}
		}
		tree, edits = next, edits[max(done, 1):]
	}
	if tree == d.tree {
		return d, nil
	}
	return read(tree, d.format), nil
}
