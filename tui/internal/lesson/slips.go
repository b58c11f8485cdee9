package lesson

import (
	"fmt"
	"slices"

	"stormtui/engine/cluster"
	"stormtui/tui/internal/ui"
)

// findSlip says how to get back to where the step can be done, and nothing
// while the learner is there or in a form.
func (p *Player) findSlip() string {
	s := p.s
	switch {
	case p.at == len(p.lesson.Steps) || s.Doc != s.Settled:
		return ""
	case p.closed:
		return "The lesson's cluster is closed. Press `ctrl+e` to start again."
	case s.Cluster != p.on:
		return "The lesson has a cluster of its own. Press `C` and choose *" + target + "*."
	}
	known := p.facts()
	for _, slip := range p.lesson.Slips {
		if holds(slip.when, known) {
			return slip.Say
		}
	}
	switch screen := p.lesson.Steps[p.at].Screen; {
	case screen != "" && screen != known.Screen:
		return fmt.Sprintf("This is done on the %s screen: press %s`%d`.", screen, ui.Unless(s.Modal, "`esc`, then "), slices.Index(ui.Screens, screen))
	case known.Status == string(cluster.Inactive):
		return "The topology is inactive. `A`, on the Cluster or Run screen, activates it."
	case s.Snapshot.Clock.Paused:
		return "The clock is paused. `space`, on the Cluster or Run screen, lets it run."
	}
	return ""
}
