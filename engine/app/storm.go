package app

import (
	"context"
	"io"
	"maps"
	"os"
	"slices"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm"
	"stormtui/engine/internal/backend/storm/child"
	"stormtui/engine/internal/target"
)

// StormSettings say how to reach an Apache Storm, and what to ship to it.
type StormSettings struct {
	// Jars hold the classes of java components.
	Jars []string
	// WorkerBinary runs on the workers in place of this program.
	WorkerBinary string
	// NoDiscovery keeps to the seeds, whatever leader they name.
	NoDiscovery bool
}

func (e *Engine) connectStorm(ctx context.Context, to target.Target) (cluster.Cluster, error) {
	s := e.settings.Storm
	to.NoDiscovery = to.NoDiscovery || s.NoDiscovery
	return storm.Connect(ctx, to, storm.Options{Kinds: e.kinds, GoKinds: e.GoKinds(), Jars: s.Jars, WorkerBinary: s.WorkerBinary})
}

// GoKinds names the registered kinds.
func (e *Engine) GoKinds() []string {
	if e.settings.Registry == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(e.settings.Registry.Kinds))
}

// ServeMultilang runs one task for the Storm worker that started this process,
// until in or ctx ends.
func (e *Engine) ServeMultilang(ctx context.Context, in io.Reader, out io.Writer) error {
	resources, err := os.Getwd()
	if err != nil {
		return err
	}
	return child.Serve(ctx, e.kinds, resources, in, out)
}
