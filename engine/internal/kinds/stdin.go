package kinds

import (
	"io"

	"stormtui/engine/internal/kinds/rows"
	"stormtui/engine/topology"
)

// AwaitsStdin reports whether only the start of standard input can name the fields of a spout of t.
func AwaitsStdin(t *topology.Topology) bool {
	c, _ := stdinSpout(t)
	return c != nil
}

// NameStdin returns a copy of t, which AwaitsStdin, in which that spout has
// the columns that stdin starts with. An empty input names none.
func NameStdin(t *topology.Topology, stdin io.Reader) (*topology.Topology, error) {
	t = t.Clone()
	c, f := stdinSpout(t)
	columns, err := rows.StreamColumns("stdin", stdin, f.Options)
	if len(columns) > 0 {
		c.Outputs = append(c.Outputs, topology.Stream{ID: topology.DefaultStream, Fields: columns})
	}
	return t, err
}

func stdinSpout(t *topology.Topology) (*topology.Component, *fileSettings) {
	for role, c := range t.Components() {
		k := plainCatalog.find(c.Kind, role)
		if _, declared := c.Output(topology.DefaultStream); declared || k == nil || k.Name != "file" {
			continue
		}
		f := readFileSettings(&reader{kind: k, component: c})
		if f.path == standardStream && f.Format != rows.Lines && f.Columns == nil {
			return c, f
		}
	}
	return nil, nil
}
