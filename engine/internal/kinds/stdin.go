package kinds

import (
	"io"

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
	c, readFields := stdinSpout(t)
	columns, err := readFields(stdin)
	if len(columns) > 0 {
		c.Outputs = append(c.Outputs, topology.Stream{ID: topology.DefaultStream, Fields: columns})
	}
	return t, err
}

func stdinSpout(t *topology.Topology) (*topology.Component, func(io.Reader) ([]string, error)) {
	for role, c := range t.Components() {
		if _, declared := c.Output(topology.DefaultStream); declared {
			continue
		}
		if readFields := plainCatalog.Plan(c, role).FieldsFromStdin; readFields != nil {
			return c, readFields
		}
	}
	return nil, nil
}
