package rules

import (
	"fmt"
	"maps"
	"slices"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/near"
	"stormtui/engine/topology"
)

// Rebalanced is a running topology at its new size.
type Rebalanced struct {
	// Topology and Conf take the place of the stored ones.
	Topology *topology.Topology
	Conf     topology.Map
	System   *topology.Topology
	// Plan has no workers yet. Tasks that remain keep their ids.
	Plan     cluster.Plan
	Warnings []string
}

// Rebalance applies change to a normalised topology, its stored conf and its
// plan, and leaves them as they are. A bad request is an InvalidParameter.
func (s *Set) Rebalance(t *topology.Topology, conf topology.Map, old cluster.Plan, change cluster.Rebalance, local bool) (Rebalanced, error) {
	r := Rebalanced{Topology: t.Clone(), Conf: conf}
	hints := map[string]int{}
	maps.Copy(hints, change.Parallelism)
	if change.Ackers != nil {
		hints[Acker] = *change.Ackers
	}
	if err := checkHints(t, hints); err != nil {
		return Rebalanced{}, err
	}
	if change.Workers != nil {
		if *change.Workers < 1 {
			return Rebalanced{}, cluster.Errorf(cluster.InvalidParameter, "workers must be 1 or more, not %d", *change.Workers)
		}
		r.Conf = r.Conf.With(Workers, topology.Int(int64(*change.Workers)))
	}
	if err := s.resize(s, &r, old, hints, local); err != nil {
		return Rebalanced{}, err
	}
	return r, nil
}

func checkHints(t *topology.Topology, hints map[string]int) error {
	least := map[string]int{Acker: 0}
	for _, c := range t.Components() {
		if !Reserved(c.Kind) {
			least[c.ID] = 1
		}
	}
	for _, id := range slices.Sorted(maps.Keys(hints)) {
		floor, known := least[id]
		if !known {
			message := fmt.Sprintf("%s has no component %q that can be resized", t.Name, id)
			if meant, ok := near.Nearest(id, slices.Sorted(maps.Keys(least))); ok {
				message += fmt.Sprintf("; did you mean %q?", meant)
			}
			return cluster.Errorf(cluster.InvalidParameter, "%s", message)
		}
		if hints[id] < floor {
			return cluster.Errorf(cluster.InvalidParameter, "the parallelism of %s must be %d or more, not %d", id, floor, hints[id])
		}
	}
	return nil
}

func (r *Rebalanced) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}
