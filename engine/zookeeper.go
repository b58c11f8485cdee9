package engine

import (
	"context"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/nimbus"
	"stormtui/engine/internal/shared"
	"stormtui/engine/internal/target"
	"stormtui/engine/userfiles"
)

func (e *Engine) connectZooKeeper(ctx context.Context, t target.Target) (cluster.Cluster, error) {
	// Without a config folder there is no key, and only this process's topologies are its own.
	keyDir, _ := userfiles.ConfigDir()
	c, err := shared.Connect(ctx, t, e.nativeConfig(), shared.Options{TrustSubmitters: e.settings.TrustSubmitters, KeyDir: keyDir})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Alive returns the topology of that name, or a NotAlive that offers the nearest.
func Alive(view *cluster.Snapshot, name string) (*cluster.Topology, error) {
	if t := view.Topology(name); t != nil {
		return t, nil
	}
	names := make([]string, len(view.Topologies))
	for i, t := range view.Topologies {
		names[i] = t.Name
	}
	return nil, nimbus.NotAlive(name, names)
}
