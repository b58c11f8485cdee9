package app

import (
	"context"

	"stormtui/engine/cluster"
	"stormtui/engine/document"
	"stormtui/engine/internal/advice"
	"stormtui/engine/topology"
)

// Advise says what holds a running topology back. It does no I/O. With earlier,
// an older sample of t.Metrics, it goes by recent rates and not the whole run's.
// With doc, the draft of t, each tip has the edits that apply it. Both may be nil.
func (e *Engine) Advise(doc document.Document, t *cluster.Topology, earlier *cluster.Metrics) cluster.Advice {
	var written *topology.Topology
	if doc != nil {
		written = doc.Topology()
	}
	return advice.Advise(e.kinds, t, earlier, written)
}

// Try runs a model of t in virtual time, as it is and with the tip's change.
// It takes up to a few seconds, and runs none of the topology's own code.
func (e *Engine) Try(ctx context.Context, t *cluster.Topology, earlier *cluster.Metrics, tip cluster.Tip) (cluster.Trial, error) {
	return advice.Try(ctx, e.kinds, t, earlier, tip.Proposal, e.settings.Seed)
}
