package kinds

import (
	"io"

	"stormtui/engine/topology"
)

// AwaitsStdin reports whether only the start of standard input can name the fields of a spout of t.
func (c *Catalog) AwaitsStdin(t *topology.Topology) bool {
	spout, _ := c.stdinSpout(t)
	return spout != nil
}

// NameStdin returns a copy of t, which AwaitsStdin, in which that spout has
// the columns that stdin starts with. An empty input names none.
func (c *Catalog) NameStdin(t *topology.Topology, stdin io.Reader) (*topology.Topology, error) {
	t = t.Clone()
	spout, readFields := c.stdinSpout(t)
	columns, err := readFields(stdin)
	if len(columns) > 0 {
		spout.With = spout.With.Merge(c.Plan(spout, topology.Spout).With)
		spout.Outputs = append(spout.Outputs, topology.Stream{ID: topology.DefaultStream, Fields: columns})
	}
	return t, err
}

func (c *Catalog) stdinSpout(t *topology.Topology) (*topology.Component, func(io.Reader) ([]string, error)) {
	for role, spout := range t.Components() {
		if _, declared := spout.Output(topology.DefaultStream); declared {
			continue
		}
		if readFields := c.Plan(spout, role).FieldsFromStdin; readFields != nil {
			return spout, readFields
		}
	}
	return nil, nil
}
