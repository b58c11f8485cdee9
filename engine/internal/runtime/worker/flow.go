package worker

import (
	"cmp"
	"slices"
	"sync"

	"stormtui/engine/component"
	"stormtui/engine/internal/runtime/origin"
	"stormtui/engine/internal/textio"
	"stormtui/engine/topology"
)

// flow is what a component's place in the graph means for exact results and event time.
type flow struct {
	plan component.Plan
	// parents and children are across edges that carry data, loops included.
	parents, children []*node
	// keeps is set where tuples are applied once, and feedsState where they lead to such a bolt.
	keeps, feedsState bool
	// finite is set when every spout that feeds it ends.
	finite bool
	// ordered is set when its tuples wait for their turn, and passes when its results keep their place.
	ordered, passes bool
	// passers are the bolts before it that pass order on, upstream first.
	passers []*node
	// sources are the components whose origins its tuples come from, where it is ordered.
	sources []*node
	// followers are the ordered bolts that wait on its progress.
	followers []*node
	// tables must be done before this spout reads.
	tables []*node

	belowOnce sync.Once
	below     []*mailbox
}

// hasWatermark reports whether a bolt's watermark moves before its input has ended.
func (n *node) hasWatermark() bool { return n.plan.EventTime && (n.plan.Lag != nil || !n.finite) }

// traceFlow fills in the flow of every node. They have their ranks.
func (l *layout) traceFlow(r *Runtime) {
	nodes := slices.SortedStableFunc(slices.Values(l.nodes), byRank)
	l.byRank = nodes
	for _, n := range nodes {
		if n.duty == spoutDuty || n.duty == boltDuty {
			n.plan = r.cfg.Kinds.Plan(n.spec, n.role)
		}
		n.keeps = r.exact && n.duty == boltDuty && n.plan.Keeps.Any(component.KeepsState|component.KeepsOutput)
		n.finite = n.duty != spoutDuty || n.plan.Ending == component.Finite || n.plan.Effect.Stdin && textio.IsFile(r.cfg.Stdin)
		for _, s := range n.streams {
			for _, e := range s.edges {
				if !s.control {
					n.children, e.to.parents = append(n.children, e.to), append(e.to.parents, n)
				}
			}
		}
	}
	endless := slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n.finite })
	walk(endless, children, func(n *node) bool {
		n.finite = false
		return true
	})
	l.mixed = len(endless) > 0 && slices.ContainsFunc(nodes, func(n *node) bool { return n.finite && n.duty == spoutDuty })
	walk(where(nodes, func(n *node) bool { return n.keeps || r.exact && n.spec.Stateful }), parents, func(n *node) bool {
		n.feedsState = true
		return true
	})
	l.findOrdered(nodes)
	for _, n := range nodes {
		n.findPassers(l)
		if n.ordered {
			n.findSources()
		}
		if n.plan.TablesFirst && !n.finite {
			n.findTables()
		}
	}
}

func byRank(a, b *node) int    { return cmp.Compare(a.rank, b.rank) }
func parents(n *node) []*node  { return n.parents }
func children(n *node) []*node { return n.children }

func where(nodes []*node, test func(*node) bool) []*node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return !test(n) })
}

// walk visits what lies one step or more from the nodes in from, once each, and goes on where visit says so.
func walk(from []*node, step func(*node) []*node, visit func(*node) bool) {
	seen := map[*node]bool{}
	for todo := slices.Clone(from); len(todo) > 0; todo = todo[1:] {
		for _, n := range step(todo[0]) {
			if !seen[n] {
				seen[n] = true
				if visit(n) {
					todo = append(todo, n)
				}
			}
		}
	}
}

// findOrdered orders the bolts that ask for it, and those with state before them.
// A loop has no order to keep.
func (l *layout) findOrdered(nodes []*node) {
	asking := where(nodes, func(n *node) bool { return n.keeps && !n.inLoop && (n.plan.InOrder || n.hasWatermark()) })
	for _, n := range asking {
		n.ordered = true
	}
	walk(asking, parents, func(n *node) bool {
		if n.keeps && !n.inLoop {
			// With no table to load, either input of a join may bring out a result.
			hasTable := !n.finite && slices.ContainsFunc(n.parents, func(p *node) bool { return p.finite })
			n.ordered, n.passes = true, n.plan.PassesOrder && (hasTable || !n.plan.TablesFirst)
			l.anyPasses = l.anyPasses || n.passes
		}
		return true
	})
}

func (n *node) findPassers(l *layout) {
	if !l.anyPasses {
		return
	}
	walk([]*node{n}, parents, func(before *node) bool {
		if before.passes {
			n.passers = append(n.passers, before)
		}
		return before.passes || !before.keeps
	})
	slices.SortStableFunc(n.passers, byRank)
}

func (n *node) findSources() {
	if n.passes {
		n.followers = append(n.followers, n) // any of its tasks may settle another's results
	}
	walk([]*node{n}, parents, func(before *node) bool {
		if before.duty == spoutDuty || before.keeps {
			before.followers = append(before.followers, n)
			n.sources = append(n.sources, before)
		}
		return before.passes || !before.keeps
	})
}

func (n *node) findTables() {
	tables := where(n.parents, func(p *node) bool { return p.finite })
	walk([]*node{n}, parents, func(before *node) bool {
		if before.duty == spoutDuty && !before.finite {
			before.tables = append(before.tables, tables...)
		}
		return !before.finite
	})
}

func allDone(nodes []*node) bool {
	return !slices.ContainsFunc(nodes, func(n *node) bool { return !n.done.Load() })
}

// frontier returns the message of o before which every tuple for n has reached it.
// It looks upstream first, since that is the way that tuples move.
func (n *node) frontier(o *origin.Origin) uint64 {
	frontier := o.Floor()
	for _, passer := range n.passers {
		frontier = min(frontier, passer.lanes.oldest(o))
	}
	return frontier
}

// complete is frontier with what is complete beyond a message that is stuck.
func (n *node) complete(o *origin.Origin) origin.Complete {
	complete := o.Completed()
	for _, passer := range n.passers {
		complete.Before = min(complete.Before, passer.lanes.oldest(o))
	}
	return complete
}

// oldest returns the first message of an origin of n's that some bolt is not done with.
func (n *node) oldest(o *origin.Origin) uint64 {
	oldest := o.Floor()
	for _, follower := range n.followers {
		oldest = min(oldest, follower.lanes.oldest(o))
	}
	return oldest
}

func (n *node) wakeFollowers() {
	for _, follower := range n.followers {
		follower.wake(func(box *mailbox) bool { return box.following.Load() })
	}
}

// wake gives a turn to those of the component's executors that want one.
func (n *node) wake(wants func(*mailbox) bool) {
	for _, box := range n.boxes {
		if wants(box) {
			box.run(nil, nil)
		}
	}
}

// reached returns the executors that n's trees reach.
func (n *node) reached(l *layout) []*mailbox {
	n.belowOnce.Do(func() {
		walk([]*node{n}, children, func(after *node) bool {
			if after != n {
				n.below = append(n.below, after.boxes...)
			}
			return !after.keeps
		})
		for _, acker := range l.ackers {
			n.below = append(n.below, acker.box)
		}
	})
	return n.below
}

// isHeldUp reports whether a user's bolt keeps tuples that may be of n's trees.
func (n *node) isHeldUp(l *layout) bool {
	return slices.ContainsFunc(n.reached(l), func(box *mailbox) bool { return !l.node(box).keeps && box.read().status.holding })
}

// downstream reports whether any bolt that n's trees reach has work in hand, or has no worker.
func (n *node) downstream(l *layout) (busy, down bool) {
	for _, box := range n.reached(l) {
		seen := box.read()
		if seen.awake && seen.state == boxOpen {
			return true, down
		}
		down = down || seen.state != boxOpen
	}
	return false, down
}

// rewinds reports whether a new host could give n all its tuples again.
func (n *node) rewinds() bool {
	rewinds := true
	walk([]*node{n}, parents, func(before *node) bool {
		if before.duty == spoutDuty {
			once := slices.ContainsFunc(before.origins.All(), func(o *origin.Origin) bool { return o.Once })
			rewinds = rewinds && !once && before.plan.Keeps.Any(component.KeepsPosition)
		}
		return rewinds
	})
	return rewinds
}

// reads reports whether a bolt subscribes to that stream of n's.
func (n *node) reads(stream string) bool {
	s := n.stream(stream)
	return s != nil && len(s.edges) > 0
}

// inputFrom returns the edge that brings n the tuples of a source, or nil.
func (l *layout) inputFrom(n *node, source *component.Source) *edge {
	return l.edgeOf[edgeID(topology.Input{From: source.Component, Stream: source.Stream}, n.spec.ID)]
}
