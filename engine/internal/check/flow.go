package check

import (
	"fmt"
	"slices"

	"stormtui/engine/component"
	"stormtui/engine/document"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// checkFlow checks the shape of the graph, once the inputs have been followed.
func (c *checker) checkFlow() {
	groups := c.groups()
	if len(c.spouts) > 0 { // otherwise no-spout is the cause
		c.checkReach(groups)
	}
	for _, group := range groups {
		if first := group[0]; len(group) > 1 || slices.ContainsFunc(first.inputs, func(e edge) bool { return e.from == first }) {
			c.reportLoop(group)
		}
	}
	endless := map[*node]bool{}
	flood(endless, slices.DeleteFunc(slices.Clone(c.spouts), func(n *node) bool { return n.plan.Ending != component.Endless })...)
	for _, n := range c.nodes {
		c.checkConsumed(n)
		if n.plan.TablesFirst {
			c.checkTables(n, endless)
		}
		if n.size.Tasks > 1 && len(n.inputs) > 0 {
			c.checkKeyed(n)
			c.checkIdle(n)
		}
	}
}

// checkReach reports the head of each part that no tuple reaches, and names the rest.
func (c *checker) checkReach(groups [][]*node) {
	fed := slices.Clone(c.spouts)
	for _, n := range c.bolts {
		if n.readsOutside || c.Rules.Int(c.confFor(n, rules.TickFreq), rules.TickFreq) > 0 {
			fed = append(fed, n)
		}
	}
	seen := make(map[*node]bool, len(c.nodes))
	flood(seen, fed...)
	for _, group := range groups {
		n := group[0]
		if seen[n] {
			continue
		}
		f := c.report(boltUnreachable, n, n.path("inputs"), "%s has no inputs and no tick, so it never gets a tuple", n.name())
		if len(n.inputs) > 0 {
			f.Message = fmt.Sprintf("no path leads from a spout to %s, so it never gets a tuple", n.name())
		}
		if starved := flood(seen, n); len(starved) > 0 {
			f.Message += ", and none reaches what lies behind it: " + listed(starved, (*node).name)
		}
		f.hint("connect it to a spout or a bolt that has one upstream, or delete it")
	}
}

func (c *checker) reportLoop(group []*node) {
	n, members := group[0], listed(group, (*node).name)
	loop := members + " form a loop"
	if len(group) == 1 {
		loop = members + " reads itself, which forms a loop"
	}
	path := n.path("inputs")
	if i := slices.IndexFunc(n.inputs, func(e edge) bool { return slices.Contains(group, e.from) }); i >= 0 {
		path = n.inputs[i].path()
	}
	if len(c.stateful) > 0 {
		f := c.report(statefulCycle, n, path, "%s, so no checkpoint of the stateful %s ever finishes", loop, listed(c.stateful, (*node).name)).
			hint("a checkpoint waits for every input of every bolt, and round a cycle it waits for itself: break the loop")
		f.about = group
		return
	}
	f := c.report(cycle, n, path, "%s, and a cycle can deadlock once its queues are full", loop).
		hint("bound how often a tuple goes round and set %s, then ignore this", rules.MaxPending)
	f.about = group
	f.fixByIgnoring()
}

// checkConsumed looks for streams that nobody reads. A kind's own output at the
// end of a chain is no mistake: the user never declared it, and the Run screen
// shows it. Nor is anything in a topology of spouts alone.
func (c *checker) checkConsumed(n *node) {
	if n.UnknownOutputs && len(n.readers) > 0 && (n.plan.Storm.As == component.JavaClass || n.written.UnknownOutputs) {
		c.report(notChecked, n, n.path("id"), "the outputs of %s are hidden in its class, so the streams and fields that %s read from it were not checked",
			n.name(), listed(n.readers, func(e edge) string { return e.to.name() })).hint("declare its outputs to have them checked")
	}
	if n.sharesID || len(c.bolts) == 0 {
		return
	}
	for _, s := range n.Outputs {
		if n.read[s.ID] {
			continue
		}
		if declared := n.declares(s.ID); declared || (n.role != topology.Bolt && len(n.read) == 0) {
			f := c.report(streamUnconsumed, n, n.path("outputs", s.ID), "no bolt subscribes to stream %q of %s: its tuples vanish, and still count as acked", s.ID, n.name()).
				hint("subscribe a bolt to it, or remove it")
			if declared && n.isPlainModel() && len(n.Outputs) > 1 {
				f.fix("remove the stream", document.Delete(f.Path))
			} else {
				f.fixByIgnoring()
			}
		}
	}
}

// checkTables looks at a bolt that keeps its inputs whole, unless they meet a finite table.
func (c *checker) checkTables(n *node, endless map[*node]bool) {
	if len(n.inputs) == 0 || slices.ContainsFunc(n.inputs, func(e edge) bool { return !endless[e.from] }) {
		return
	}
	f := c.report(joinUnbounded, n, n.path("with"), "%s has no length, and none of its inputs ends: it keeps every tuple, and emits those without a partner only when it is stopped", n.name()).
		hint("set length to how long a tuple should wait for partners")
	f.fix("set length to 10s", document.Set(n.path("with", "length"), topology.String("10s")))
}

// stateKey returns the fields by which a bolt keeps the state of one input.
func stateKey(e edge) []string {
	if e.to.plan.Key == nil {
		return nil
	}
	return e.to.plan.Key(*e.Input)
}

func scatters(g topology.Grouping) bool {
	return g == topology.Shuffle || g == topology.None || isLocal(g)
}

func isLocal(g topology.Grouping) bool {
	return g == topology.LocalOrShuffle || g == topology.LocalFirst
}

func within(fields, all []string) bool {
	return !slices.ContainsFunc(fields, func(f string) bool { return !slices.Contains(all, f) })
}

func (c *checker) checkKeyed(n *node) {
	if n.plan.Match == topology.MatchText {
		return // a join checks its inputs together
	}
	for _, e := range n.inputs {
		key, what := stateKey(e), "is stateful"
		if len(key) > 0 {
			what = "keeps state by " + listed(key, plain)
		} else if !n.Stateful {
			continue
		}
		how := string(e.Grouping) + " grouping"
		offered := e.fieldsOffered()
		switch {
		case e.from == nil:
			continue
		case e.Grouping == topology.Fields && len(key) > 0 && !within(e.Fields, key) && within(e.Fields, offered) && within(key, offered):
			how += " on " + listed(e.Fields, plain)
		case !scatters(e.Grouping):
			continue
		}
		f := c.report(stateNotKeyed, n, e.path("grouping"), "%s %s and has %d tasks, but reads %s by %s, so one key's state is split among them",
			n.name(), what, n.size.Tasks, plain(e.From), how).hint("use fields grouping on the key, so that each key stays with one task")
		fields := key
		if len(key) == 0 && len(offered) == 1 {
			fields = offered
		}
		if len(fields) > 0 && within(fields, offered) {
			f.fix("group on "+listed(fields, plain), setGrouping(e, topology.Fields), document.Set(e.path("fields"), topology.Strings(fields...)))
		}
	}
}

func (c *checker) checkIdle(n *node) {
	global := true
	local := true
	senders := 0
	for _, e := range n.inputs {
		if e.from == nil {
			return
		}
		global = global && e.Grouping == topology.Global
		local = local && isLocal(e.Grouping)
		senders += e.from.size.Executors
	}
	workers := c.totals.Workers
	if c.totals.MasterAlone {
		workers--
	}
	first := n.inputs[0]
	sources := func(e edge) string { return e.from.name() }
	switch spread := min(workers, n.size.Executors); {
	case global:
		f := c.report(idleTasks, n, n.path("parallelism"), "%s has %d tasks, but reads %s only by global grouping, which sends everything to the lowest one",
			n.name(), n.size.Tasks, listed(n.inputs, sources)).hint("set its parallelism to 1, or use another grouping")
		if n.size.Tasks == n.Parallelism && n.size.AskedBy == "" {
			f.fix("set parallelism to 1", document.Set(f.Path, integer(1)))
		}
	case local && senders > 0 && senders < spread:
		f := c.report(idleTasks, n, first.path("grouping"), "%s runs in %d workers and reads %s by %s grouping, but the senders run in only %d: "+
			"a task with no sender in its worker can get nothing", n.name(), spread, listed(n.inputs, sources), first.Grouping, senders).
			hint("use shuffle grouping, raise the sender's parallelism, or lower %s", rules.Workers)
		f.fix("use shuffle grouping", setGrouping(first, topology.Shuffle))
	}
}
