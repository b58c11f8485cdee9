package advice

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"stormtui/engine/cluster"
	"stormtui/engine/document"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// describe says what a proposal changes, or returns "" if nothing.
func describe(change cluster.Proposal) string {
	var parts []string
	for _, id := range slices.Sorted(maps.Keys(change.Parallelism)) {
		parts = append(parts, fmt.Sprintf("set the parallelism of %s to %d", id, change.Parallelism[id]))
	}
	if change.Timeout > 0 {
		parts = append(parts, fmt.Sprintf("set %s to %d", rules.MessageTimeout, change.Timeout))
	}
	if change.MaxPending > 0 {
		parts = append(parts, fmt.Sprintf("set %s to %d", rules.MaxPending, change.MaxPending))
	}
	if change.PartialKey != "" {
		parts = append(parts, fmt.Sprintf("group %s by %s", change.PartialKey, topology.PartialKey))
	}
	return strings.Join(parts, ", and ")
}

func set(path document.Path, n int) document.Edit { return document.Set(path, topology.Int(int64(n))) }

// edits makes a proposal in a draft, wherever that still has the components.
func (p *profile) edits(change cluster.Proposal, written *topology.Topology) []document.Edit {
	var edits []document.Edit
	conf, most := document.Path{"conf"}, 0
	for i, b := range written.Bolts {
		path := document.Section(topology.Bolt).Index(i)
		if n, ok := change.Parallelism[b.ID]; ok {
			edits = append(edits, p.resize(path, &b, n)...)
			most = max(most, n)
		}
		for k, in := range b.Inputs {
			if b.ID == change.PartialKey && in.Grouping == topology.Fields {
				edits = append(edits, document.Set(path.Key("inputs").Index(k).Key("grouping"), topology.String(string(topology.PartialKey))))
			}
		}
	}
	if limit, limited := p.rules.LookupInt(p.conf, rules.MaxParallelism); limited && limit < most {
		edits = append(edits, set(conf.Key(rules.MaxParallelism), most))
	}
	if change.Timeout > 0 {
		edits = append(edits, set(conf.Key(rules.MessageTimeout), change.Timeout))
	}
	if change.MaxPending > 0 {
		edits = append(edits, set(conf.Key(rules.MaxPending), change.MaxPending))
		for i, s := range written.Spouts {
			if _, own := s.Conf.Lookup(rules.MaxPending); own {
				edits = append(edits, set(document.Section(topology.Spout).Index(i).Key("conf", rules.MaxPending), change.MaxPending))
			}
		}
	}
	return edits
}

// resize sets a bolt's parallelism, and every key that would hold it lower.
func (p *profile) resize(path document.Path, b *topology.Component, n int) []document.Edit {
	edits := []document.Edit{set(path.Key("parallelism"), n)}
	if hints, _ := p.conf.Get(rules.BoltParallelism).AsMap(); !hints.Get(b.ID).IsNull() {
		edits = append(edits, document.Set(document.Path{"conf", rules.BoltParallelism}, topology.Object(hints.With(b.ID, topology.Int(int64(n))))))
	}
	if limit, limited := p.rules.LookupInt(b.Conf, rules.MaxParallelism); limited && limit < n {
		edits = append(edits, set(path.Key("conf", rules.MaxParallelism), n))
	}
	if tasks, fixed := p.rules.LookupInt(p.rules.ComponentConf(p.conf, b), rules.Tasks); fixed && tasks < n && !p.rules.Key(rules.Tasks).Inert {
		edits = append(edits, set(path.Key("conf", rules.Tasks), n))
	}
	return edits
}
