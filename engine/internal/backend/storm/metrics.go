package storm

import (
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm/wire"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// Counts come from Storm's window of all time; latency and capacity, from that
// of the last ten minutes.
const (
	allTime      = ":all-time"
	recent       = "600"
	recentLength = 10 * time.Minute
)

// figures are counts, with what is needed to add up their means.
type figures struct {
	cluster.Counts
	timed  int64
	busyMs float64
}

func (f *figures) addTimed(n int64, meanMs float64) {
	f.timed += n
	if f.busyMs += float64(n) * meanMs; f.timed > 0 {
		f.Mean = time.Duration(f.busyMs / float64(f.timed) * float64(time.Millisecond))
	}
}

func (f *figures) add(e figures) {
	f.Emitted, f.Executed, f.Acked, f.Failed = f.Emitted+e.Emitted, f.Executed+e.Executed, f.Acked+e.Acked, f.Failed+e.Failed
	f.Capacity = max(f.Capacity, e.Capacity)
	if e.timed > 0 {
		f.addTimed(e.timed, e.busyMs/float64(e.timed))
	}
}

// measure adds up the executors, which are in task order.
func measure(t *cluster.Topology, executors []*wire.Executor) *cluster.Metrics {
	m := &cluster.Metrics{Sampled: true}
	roles := map[string]topology.Role{}
	for _, task := range t.Plan.Tasks {
		roles[task.Component] = task.Type
	}
	delivered := map[cluster.Edge]int64{}
	var sum figures
	for i, e := range executors {
		if i == 0 || executors[i-1].Component != e.Component {
			m.Components, sum = append(m.Components, cluster.ComponentMetrics{ID: e.Component, Type: roles[e.Component]}), figures{}
		}
		f := figuresOf(e, delivered)
		sum.add(f)
		c := &m.Components[len(m.Components)-1]
		c.Counts, c.Tasks = sum.Counts, append(c.Tasks, cluster.TaskMetrics{Task: int(e.Tasks.First), Counts: f.Counts})
		m.Uptime = max(m.Uptime, seconds(e.Uptime))
	}
	for _, bolt := range t.Graph.Bolts {
		for _, in := range bolt.Inputs {
			edge := cluster.Edge{From: in.From, Stream: in.Stream, To: bolt.ID}
			m.Edges = append(m.Edges, cluster.EdgeMetrics{Edge: edge, Transferred: delivered[edge]})
		}
	}
	return m
}

// figuresOf leaves a user's component's ticks and acking traffic out, as Storm's UI does.
func figuresOf(e *wire.Executor, delivered map[cluster.Edge]int64) figures {
	var f figures
	if e.Stats == nil || e.Stats.Role == nil {
		return f
	}
	counts := func(stream string) bool { return rules.Reserved(e.Component) || !rules.Reserved(stream) }
	f.Emitted = total(e.Stats.Emitted[allTime], counts)
	if s := e.Stats.Role.Spout; s != nil {
		f.Acked, f.Failed = total(s.Acked[allTime], counts), total(s.Failed[allTime], counts)
		for stream, n := range s.Acked[recent] {
			f.addTimed(n, s.CompleteMs[recent][stream])
		}
	}
	if b := e.Stats.Role.Bolt; b != nil {
		from := func(ref *wire.StreamRef) bool { return counts(ref.Stream) }
		f.Executed, f.Acked, f.Failed = total(b.Executed[allTime], from), total(b.Acked[allTime], from), total(b.Failed[allTime], from)
		for ref, n := range b.Executed[allTime] {
			delivered[cluster.Edge{From: ref.Component, Stream: ref.Stream, To: e.Component}] += n
		}
		means := map[wire.StreamRef]float64{} // the wire's keys are pointers
		for ref, ms := range b.ExecuteMs[recent] {
			means[*ref] = ms
		}
		for ref, n := range b.Executed[recent] {
			if from(ref) {
				f.addTimed(n, means[*ref])
			}
		}
		if window := min(seconds(e.Uptime), recentLength); window > 0 {
			f.Capacity = f.busyMs / float64(window.Milliseconds())
		}
	}
	return f
}

func total[K comparable](byStream map[K]int64, counts func(K) bool) int64 {
	var sum int64
	for stream, n := range byStream {
		if counts(stream) {
			sum += n
		}
	}
	return sum
}
