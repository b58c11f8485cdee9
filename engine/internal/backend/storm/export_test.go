package storm

import (
	"context"
	"strings"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm/wire"
	"stormtui/engine/topology"
)

// Unchecked returns a way to put topologies before Nimbus as they are, so that
// the verdict is Nimbus's alone. They share one empty jar.
func Unchecked(ctx context.Context, c cluster.Cluster) (submit func(*topology.Topology) *cluster.Error, hangUp func(), err error) {
	l, err := c.(*Cluster).dial(ctx)
	if err != nil {
		return nil, nil, err
	}
	emptyZip := "PK\x05\x06" + strings.Repeat("\x00", 18)
	location, err := send(ctx, l, strings.NewReader(emptyZip), func(int) {})
	return func(t *topology.Topology) *cluster.Error {
		err := l.SubmitTopologyWithOpts(ctx, t.Name, location, topology.Object(t.Conf).String(), encode(c.(*Cluster).options.Kinds, t, nil), &wire.SubmitOptions{Status: startActive})
		if err != nil {
			return refusal(err)
		}
		return nil
	}, l.close, err
}
