package worker

import "slices"

// order ranks the components from upstream to downstream, marks the edges that
// close loops, and counts the checkpoint barriers that each task must wait for.
func (l *layout) order() {
	s := search{seen: map[*node]*visit{}}
	// From the spouts first, so that a loop is entered where its tuples enter it.
	for _, duty := range []duty{spoutDuty, checkpointDuty, boltDuty} {
		for _, n := range l.nodes {
			if n.duty == duty && s.seen[n] == nil {
				s.visit(n)
			}
		}
	}
	for _, n := range slices.Backward(s.finished) {
		reached := n.duty == checkpointDuty || n.barriers > 0
		for _, out := range n.streams {
			for _, e := range out.edges {
				if e.back {
					continue
				}
				e.to.rank = max(e.to.rank, n.rank+1)
				if out.control && reached {
					e.to.barriers += len(n.tasks)
				}
			}
		}
	}
}

// search is Tarjan's search for strongly connected components.
type search struct {
	seen     map[*node]*visit
	stack    []*node
	finished []*node
}

type visit struct {
	index, low      int
	onPath, onStack bool
}

func (s *search) visit(n *node) *visit {
	v := &visit{index: len(s.seen), low: len(s.seen), onPath: true, onStack: true}
	s.seen[n] = v
	bottom := len(s.stack)
	s.stack = append(s.stack, n)
	for _, out := range n.streams {
		for _, e := range out.edges {
			switch next := s.seen[e.to]; {
			case next == nil:
				v.low = min(v.low, s.visit(e.to).low)
			case next.onStack:
				v.low = min(v.low, next.index)
				e.back = next.onPath
				n.inLoop = true
			}
		}
	}
	v.onPath = false
	s.finished = append(s.finished, n)
	if v.low == v.index {
		members := s.stack[bottom:]
		for _, m := range members {
			s.seen[m].onStack = false
			m.inLoop = m.inLoop || len(members) > 1
		}
		s.stack = s.stack[:bottom]
	}
	return v
}
