package handout

import (
	"fmt"
	"strings"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/lang"
	"stormtui/views/account"
)

func (p *page) step(number int, s cluster.Step) {
	title := fmt.Sprintf("%d. %s", number, s.Name)
	switch s.State {
	case cluster.StepFailed:
		title += " (" + lang.Text("failed") + ")"
	case cluster.StepUndone:
		title += " (" + lang.Text("undone") + ")"
	}
	p.heading(3, title)
	p.paragraph(s.About)
	p.facts(s.Decided, "Decided", "")
	p.facts(account.LayerMeanings(s), "The layers, lowest first", "")
	p.layers(s.Layers)
	p.confChanges(s.Conf)
	about, confs := account.JSONConf(s)
	p.paragraph(about)
	p.facts(confs, "Component", "json_conf")
	p.writes(s.Wrote, "Wrote")
	p.writes(s.Undid, "Undo")
	p.source(s.Source)
}

func (p *page) facts(facts []cluster.Fact, head ...string) {
	var rows [][]string
	for _, f := range facts {
		rows = append(rows, []string{f.Label, f.Text})
	}
	p.table(rows, head...)
}

func (p *page) layers(stack topology.Layers) {
	var rows [][]string
	for _, e := range stack.Effective() {
		if e.Layer == topology.LayerDefaults {
			continue
		}
		var hidden []string
		for _, h := range e.Hidden {
			hidden = append(hidden, account.Value(e.Key, h.Value)+" ("+h.Layer+")")
		}
		rows = append(rows, []string{e.Key, account.Value(e.Key, e.Value), e.Layer, strings.Join(hidden, "\n")})
	}
	p.table(rows, "Key", "Value", "Layer", "Hides")
}

func (p *page) confChanges(changes []cluster.ConfChange) {
	var rows [][]string
	for _, c := range changes {
		value := account.Value(c.Key, c.After)
		if !c.Added {
			value = account.Value(c.Key, c.Before) + " → " + value
		}
		rows = append(rows, []string{c.Key, value, c.Why})
	}
	p.table(rows, "Key", "Value", "Why")
}

func (p *page) writes(writes []cluster.Write, title string) {
	var rows [][]string
	for _, w := range writes {
		path := w.Path
		if w.Disk {
			path = lang.Text("disk") + " " + path
		}
		rows = append(rows, []string{string(w.Op) + " " + path, lang.Text(w.Summary)})
	}
	p.table(rows, title, "")
}

func (p *page) source(s cluster.Source) {
	var rows [][]string
	for _, c := range s.Calls {
		name := c.Name
		if c.Depth > 0 {
			// No-break spaces, since both formats drop plain ones.
			name = strings.Repeat("\u00a0", 4*(c.Depth-1)) + "└\u00a0" + name
		}
		rows = append(rows, []string{name, lang.Text(c.Does)})
	}
	p.table(rows, account.SourceTitle(s), "")
	if s.Differs != "" {
		p.note(lang.Text("The original differs"), lang.Text(s.Differs))
	}
}
