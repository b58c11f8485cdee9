package worker

import (
	"stormtui/engine/cluster"
)

// Show marks a part as a broker's partition, which metrics then list.
func (p *part) Show(end, commit int64) {
	if p.SetBounds(end, commit) {
		p.rt.changed.Store(true)
	}
}

// partitions returns how far a spout has got in each part that it has shown.
func (r *Runtime) partitions(component string) (all []cluster.Partition) {
	for _, o := range r.origins.Of(component).All() {
		bounds := o.Bounds()
		if bounds == nil {
			continue
		}
		oldest, failures := o.Oldest()
		p := cluster.Partition{Name: o.Name, Position: o.Position(), Commit: bounds.Commit, Blocking: cluster.NoOffset, Failures: int64(failures)}
		p.End = max(bounds.End, p.Position) // the broker was asked a moment ago
		if oldest < p.Position {
			p.Blocking = oldest
		}
		p.Lag = max(0, p.End-p.Commit)
		if p.Commit == cluster.NoOffset {
			p.Lag = p.End - oldest
		}
		all = append(all, p)
	}
	return all
}
