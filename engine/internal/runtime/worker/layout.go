package worker

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/runtime/inspect"
	"stormtui/engine/internal/runtime/origin"
	"stormtui/engine/topology"
)

// layout is a topology and its plan, arranged for routing. It never changes; a
// new plan makes a new one, which takes over the mailboxes and the counts.
type layout struct {
	topology *topology.Topology
	conf     topology.Map
	plan     cluster.Plan
	workerAt map[cluster.Slot]int
	// taskComponents and targets hold those of task i+1 at i.
	taskComponents []string
	targets        []target

	// nodes are in the order of their first task.
	nodes  []*node
	byRank []*node
	nodeOf map[string]*node
	edges  []*edge
	edgeOf map[cluster.Edge]*edge
	ackers []target

	boxes []*mailbox
	boxOf map[cluster.Executor]*mailbox
	// spouts leaves out the checkpoint spout, and bolts come upstream first.
	spouts, bolts []*mailbox
	coordinator   *mailbox
	stateful      bool
	// mixed is set when some spouts end and others do not, and anyPasses when a bolt passes order on.
	mixed, anyPasses bool
	// generation counts the layouts before it.
	generation int

	// timeout is 0 when trees never time out.
	timeout time.Duration
}

// duty is what a component's executors do.
type duty uint8

const (
	// noDuty is that of system components whose work is not done with tuples here.
	noDuty duty = iota
	spoutDuty
	boltDuty
	ackerDuty
	checkpointDuty
)

// node is a component.
type node struct {
	spec *topology.Component
	role topology.Role
	duty duty
	conf topology.Map
	*record
	flow
	// placedAt is the generation since which it has had these tasks.
	placedAt int

	boxes   []*mailbox
	tasks   []int
	targets []target
	// shuffled holds the targets in the order that shuffles deal them, and
	// inWorker and onHost the same by where they run.
	shuffled []target
	inWorker map[cluster.Slot][]target
	onHost   map[string][]target

	streams []*stream
	// rank is higher than that of everything upstream, loops apart.
	rank   int
	inLoop bool
	// barriers is how many copies of a checkpoint reach each task.
	barriers int
}

// target is a task as a place to send to.
type target struct {
	task int32
	// lane is its executor's index, by which a sender finds the open batch.
	lane int32
	box  *mailbox
}

// stream is an output of a component.
type stream struct {
	source component.Source
	edges  []*edge
	// control is set on ticks and checkpoints, which are not counted as work.
	control    bool
	generation int
}

// edge is a subscription.
type edge struct {
	id    cluster.Edge
	input topology.Input
	to    *node
	// key holds the positions of the grouping's fields, -1 for one that is missing.
	key []int
	// places is nil unless one of them is a dotted name, which reaches inside that field.
	places []topology.Place
	// back is set on the edge that closes a loop.
	back bool
	*traffic
}

// traffic is the part of an edge that outlives plans.
type traffic struct {
	transferred atomic.Int64
}

func newLayout(r *Runtime, t *topology.Topology, conf topology.Map, plan cluster.Plan, old *layout) *layout {
	set := r.cfg.Rules
	lay := &layout{
		topology: t, conf: set.Effective(conf), plan: plan, generation: old.generation + 1,
		workerAt: map[cluster.Slot]int{}, nodeOf: map[string]*node{},
		edgeOf: map[cluster.Edge]*edge{}, boxOf: map[cluster.Executor]*mailbox{},
	}
	if set.TimeoutsOn(lay.conf) {
		lay.timeout = set.Seconds(lay.conf, rules.MessageTimeout)
	}
	checkpointSpout, _ := t.Component(topology.CheckpointSpout)
	// A Java topology brings a checkpoint spout of its own, which is an ordinary spout here.
	lay.stateful = checkpointSpout != nil && checkpointSpout.Kind == topology.CheckpointKind
	for role, spec := range t.Components() {
		lay.addNode(r, role, spec, old)
	}
	for _, spec := range t.Components() {
		lay.addEdges(spec, old)
	}
	lay.addExecutors(r, old)
	lay.order()
	lay.traceFlow(r)
	lay.locate(rand.New(rand.NewPCG(r.cfg.Seed, 0)))
	for _, box := range lay.boxes {
		lay.classify(set, box)
	}
	slices.SortStableFunc(lay.bolts, func(a, b *mailbox) int { return lay.node(a).rank - lay.node(b).rank })
	return lay
}

func (l *layout) node(box *mailbox) *node { return l.nodeOf[box.executor.Component] }

func dutyOf(role topology.Role, spec *topology.Component) duty {
	switch {
	case spec.Kind == topology.CheckpointKind:
		return checkpointDuty
	case spec.Kind == rules.AckerKind:
		return ackerDuty
	case rules.Reserved(spec.Kind):
		return noDuty
	case role == topology.Bolt:
		return boltDuty
	default:
		return spoutDuty
	}
}

func (l *layout) addNode(r *Runtime, role topology.Role, spec *topology.Component, old *layout) {
	n := &node{spec: spec, role: topology.Spout, duty: dutyOf(role, spec), conf: l.conf, placedAt: l.generation}
	if role == topology.Bolt {
		n.role = role
	}
	if len(spec.Conf) > 0 {
		n.conf = r.cfg.Rules.ComponentConf(l.conf, spec)
	}
	if before := old.nodeOf[spec.ID]; before != nil {
		n.record = before.record
	} else {
		n.record = &record{origins: r.origins.Of(spec.ID), applied: origin.NewApplied(&r.origins)}
	}
	for _, s := range spec.Outputs {
		// Acks have a faster way than streams, and nothing else of the system's is sent.
		if !rules.Reserved(s.ID) {
			source := component.Source{Component: spec.ID, Stream: s.ID, Fields: s.Fields}
			control := s.ID == topology.CheckpointStream && l.stateful
			if control {
				source.Fields = barrierFields
			}
			n.streams = append(n.streams, &stream{source: source, control: control, generation: l.generation})
		}
	}
	l.nodeOf[spec.ID] = n
}

func (n *node) stream(id string) *stream {
	for _, s := range n.streams {
		if s.source.Stream == id {
			return s
		}
	}
	return nil
}

// addEdges passes over inputs from streams that nobody declares, which JStorm
// lets through; they bring no tuples.
func (l *layout) addEdges(spec *topology.Component, old *layout) {
	to := l.nodeOf[spec.ID]
	for _, in := range spec.Inputs {
		from := l.nodeOf[in.From]
		if to.duty != boltDuty || from == nil || from.stream(in.Stream) == nil {
			continue
		}
		s := from.stream(in.Stream)
		e := &edge{id: edgeID(in, spec.ID), input: in, to: to, traffic: &traffic{}}
		if before := old.edgeOf[e.id]; before != nil {
			e.traffic = before.traffic
		}
		if in.Grouping.Keyed() {
			e.locateKey(s.source.Fields)
		}
		s.edges, l.edges, l.edgeOf[e.id] = append(s.edges, e), append(l.edges, e), e
	}
}

func edgeID(in topology.Input, to string) cluster.Edge {
	return cluster.Edge{From: in.From, Stream: in.Stream, To: to}
}

func (l *layout) addExecutors(r *Runtime, old *layout) {
	highest := 0
	for _, x := range l.plan.Executors {
		highest = max(highest, x.Last)
	}
	l.taskComponents, l.targets = make([]string, highest), make([]target, highest)
	for i, x := range l.plan.Executors {
		n := l.nodeOf[x.Component]
		if len(n.tasks) == 0 {
			l.nodes = append(l.nodes, n)
		}
		box := old.boxOf[x]
		if box == nil {
			box = &mailbox{executor: x, activity: &r.activity, memory: &r.memory, forAcker: n.duty == ackerDuty}
		}
		l.boxes, l.boxOf[x] = append(l.boxes, box), box
		n.boxes = append(n.boxes, box)
		for task := x.First; task <= x.Last; task++ {
			to := target{int32(task), int32(i), box}
			n.tasks, n.targets = append(n.tasks, task), append(n.targets, to)
			l.taskComponents[task-1], l.targets[task-1] = x.Component, to
		}
		if n.duty == ackerDuty {
			l.ackers = n.targets
		}
	}
	for _, n := range l.nodes {
		n.enrol(n.tasks)
		if before := old.nodeOf[n.spec.ID]; before != nil && slices.Equal(before.tasks, n.tasks) {
			n.placedAt = before.placedAt
		}
	}
}

func (l *layout) locate(random *rand.Rand) {
	slots := map[*mailbox]cluster.Slot{}
	for i, w := range l.plan.Workers {
		l.workerAt[w.Slot] = i
		for _, x := range w.Executors {
			slots[l.boxOf[x]] = w.Slot
		}
	}
	for _, n := range l.nodes {
		n.shuffled = slices.Clone(n.targets)
		random.Shuffle(len(n.shuffled), func(i, j int) { n.shuffled[i], n.shuffled[j] = n.shuffled[j], n.shuffled[i] })
		n.inWorker, n.onHost = map[cluster.Slot][]target{}, map[string][]target{}
		for _, to := range n.shuffled {
			slot := slots[to.box]
			n.inWorker[slot], n.onHost[slot.Host] = append(n.inWorker[slot], to), append(n.onHost[slot.Host], to)
		}
	}
}

func (l *layout) classify(set *rules.Set, box *mailbox) {
	switch n := l.node(box); n.duty {
	case spoutDuty:
		l.spouts = append(l.spouts, box)
	case checkpointDuty:
		l.coordinator = box
	case ackerDuty:
		box.resize(ackerQueue)
	case boltDuty:
		l.bolts = append(l.bolts, box)
		size := max(set.Int(n.conf, rules.ReceiveBuffer), 1)
		if n.inLoop {
			size = min(size, loopQueue)
		}
		box.resize(size)
	}
}

// keeps reports whether a worker of the old layout can run on under this one.
func (l *layout) keeps(old *layout, w cluster.Worker) bool {
	index, planned := l.workerAt[w.Slot]
	if !planned || !slices.Equal(l.plan.Workers[index].Executors, w.Executors) {
		return false
	}
	return !slices.ContainsFunc(w.Executors, func(x cluster.Executor) bool {
		return !slices.Equal(l.nodeOf[x.Component].tasks, old.nodeOf[x.Component].tasks)
	})
}

// target returns nil for a task that a rebalance has removed.
func (l *layout) target(task int32) *target {
	if int(task) > len(l.targets) || l.targets[task-1].box == nil {
		return nil
	}
	return &l.targets[task-1]
}

// place names a task.
func (l *layout) place(task int32) inspect.Place {
	at := inspect.Place{Task: int(task)}
	if l.target(task) != nil {
		at.Component = l.taskComponents[task-1]
	}
	return at
}

// acker returns the task that keeps the XOR value of a tree.
func (l *layout) acker(root uint64) *target { return &l.ackers[(root>>32)*uint64(len(l.ackers))>>32] }
