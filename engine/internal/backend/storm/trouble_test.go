package storm

import (
	"testing"

	"stormtui/engine/internal/backend/storm/wire"
)

// Only a real Supervisor's slots read as used after a kill, and only until the scheduler's next round.
func TestSlotsThatNoTopologyHoldsAreRoom(t *testing.T) {
	summary := &wire.Summary{Supervisors: []*wire.Supervisor{{Slots: 3}}, Topologies: []*wire.Listing{{Workers: 2}}}
	if why := noRoom(summary); why != "" {
		t.Errorf("with a slot that a killed topology left: %q", why)
	}
	summary.Topologies[0].Workers = 3
	if why := noRoom(summary); why != "every slot is taken" {
		t.Errorf("with every slot held: %q", why)
	}
}
