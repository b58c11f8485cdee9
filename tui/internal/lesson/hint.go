package lesson

import (
	"slices"

	"stormtui/engine/cluster"
	"stormtui/engine/course"
	"stormtui/lang"
	"stormtui/tui/internal/ui"
)

// findHint says why the step cannot be done as things are, and nothing while it can.
func (p *Player) findHint() string {
	if p.ended() {
		return ""
	}
	if p.s.Cluster != p.on && !p.closed {
		return lang.Text("The lesson has a cluster of its own. Press `C` and choose *lesson*.")
	}
	known := p.facts()
	if why := p.obstacle(known); why != "" {
		return why + " " + lang.Text("`ctrl+e` restores the step.")
	}
	switch screen := p.lesson.Steps[p.at].Screen; {
	case known.Status == string(cluster.Inactive):
		return lang.Text("The topology is inactive. `A`, on the Cluster or Run screen, activates it.")
	case p.s.Snapshot.Clock.Paused:
		return lang.Text("The clock is paused. `space`, on the Cluster or Run screen, lets it run.")
	case screen != "" && screen != known.Screen && !p.s.Modal:
		return lang.Textf("This is done on the %s screen: press `%d`.", screen, slices.Index(ui.Screens, screen))
	}
	return ""
}

// obstacle names what the step needs and no longer has. The lesson's own hints come
// before what its stage tells, since their author knows better.
func (p *Player) obstacle(known course.Facts) string {
	if p.closed {
		return lang.Text("The lesson's cluster is closed.")
	}
	stage, draft := p.stages[p.at], p.s.Settled.Topology()
	if name := stage.Draft.Topology().Name; p.lesson.Solved() && draft.Name != name && draft.Name != p.stages[p.at+1].Draft.Topology().Name {
		return lang.Textf("The lesson is about the topology *%s*, and this one has another name.", name)
	}
	if id := p.lostComponent(); id != "" {
		return lang.Textf("The lesson needs *%s*, which the draft no longer has.", id)
	}
	if hint := p.lesson.Hint(known); hint != "" {
		return hint
	}
	if stopped := known.Status == "" || known.Status == string(cluster.Killed); stopped && stage.Running() && p.lesson.Solved() {
		return lang.Text("The topology is not running. `s` submits it.")
	}
	return ""
}

// lostComponent returns one that the lesson came with and keeps, if the draft lacks it.
// Those that the learner adds may have any id.
func (p *Player) lostComponent() string {
	if !p.lesson.Solved() || p.s.Report.Unreadable {
		return ""
	}
	for _, given := range p.stages[0].Draft.Topology().Components() {
		kept, _ := p.stages[p.at+1].Draft.Topology().Component(given.ID)
		has, _ := p.s.Report.Topology.Component(given.ID)
		if kept != nil && has == nil {
			return given.ID
		}
	}
	return ""
}
