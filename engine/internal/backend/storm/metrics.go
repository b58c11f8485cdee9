package storm

import (
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm/wire"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// Storm's names for two of its windows. Capacity always covers the shorter.
const (
	allTime      = ":all-time"
	recent       = "600"
	recentLength = 10 * time.Minute
)

var windowKeys = map[cluster.Window]string{
	cluster.TenMinutes: recent, cluster.ThreeHours: "10800", cluster.OneDay: "86400", cluster.AllTime: allTime,
}

// mean is an average of latencies that can take in others.
type mean struct {
	count   int64
	totalMs float64
}

func (m *mean) add(o mean) {
	m.count += o.count
	m.totalMs += o.totalMs
}

func (m mean) duration() time.Duration {
	return time.Duration(m.totalMs / float64(max(m.count, 1)) * float64(time.Millisecond))
}

// figures are counts, with what is needed to add up their latencies.
type figures struct {
	cluster.Counts
	latency, process mean
}

func (f *figures) add(e figures) {
	f.Emitted += e.Emitted
	f.Transferred += e.Transferred
	f.Executed += e.Executed
	f.Acked += e.Acked
	f.Failed += e.Failed
	f.Capacity = max(f.Capacity, e.Capacity)
	f.latency.add(e.latency)
	f.process.add(e.process)
}

func (f figures) counts() cluster.Counts {
	f.Mean = f.latency.duration()
	f.Process = f.process.duration()
	return f.Counts
}

// measure adds up the executors, which are in task order. Its own figures have
// the counts of all time, which give rates, and the latencies of ten minutes.
func measure(t *cluster.Topology, executors []*wire.Executor) *cluster.Metrics {
	m := measureOver(t, executors, allTime, recent)
	m.Windows = map[cluster.Window]*cluster.Metrics{}
	for window, key := range windowKeys {
		m.Windows[window] = measureOver(t, executors, key, key)
	}
	return m
}

func measureOver(t *cluster.Topology, executors []*wire.Executor, counted, timed string) *cluster.Metrics {
	m := &cluster.Metrics{Sampled: true}
	roles := map[string]topology.Role{}
	for _, task := range t.Plan.Tasks {
		roles[task.Component] = task.Type
	}
	delivered := map[cluster.Edge]int64{}
	var sum figures
	for i, e := range executors {
		if i == 0 || executors[i-1].Component != e.Component {
			m.Components = append(m.Components, cluster.ComponentMetrics{ID: e.Component, Type: roles[e.Component], Streams: map[string]int64{}})
			sum = figures{}
		}
		c := &m.Components[len(m.Components)-1]
		f := figuresOf(e, counted, timed)
		sum.add(f)
		c.Counts = sum.counts()
		c.Tasks = append(c.Tasks, cluster.TaskMetrics{Task: int(e.Tasks.First), Counts: f.counts()})
		m.Uptime = max(m.Uptime, seconds(e.Uptime))
		if e.Stats == nil || e.Stats.Role == nil {
			continue
		}
		for stream, n := range e.Stats.Emitted[counted] {
			if counts(e, stream) {
				c.Streams[stream] += n
			}
		}
		if bolt := e.Stats.Role.Bolt; bolt != nil {
			for ref, n := range bolt.Executed[counted] {
				delivered[cluster.Edge{From: ref.Component, Stream: ref.Stream, To: e.Component}] += n
			}
		}
	}
	for _, bolt := range t.Graph.Bolts {
		for _, in := range bolt.Inputs {
			edge := cluster.Edge{From: in.From, Stream: in.Stream, To: bolt.ID}
			m.Edges = append(m.Edges, cluster.EdgeMetrics{Edge: edge, Transferred: delivered[edge]})
		}
	}
	return m
}

// counts leaves a user's component's ticks and acking traffic out, as Storm's UI does.
func counts(e *wire.Executor, stream string) bool {
	return rules.Reserved(e.Component) || !rules.Reserved(stream)
}

func figuresOf(e *wire.Executor, counted, timed string) figures {
	var f figures
	if e.Stats == nil || e.Stats.Role == nil {
		return f
	}
	out := func(stream string) bool { return counts(e, stream) }
	f.Emitted = total(e.Stats.Emitted[counted], out)
	f.Transferred = total(e.Stats.Transferred[counted], out)
	if s := e.Stats.Role.Spout; s != nil {
		f.Acked = total(s.Acked[counted], out)
		f.Failed = total(s.Failed[counted], out)
		for stream, n := range s.Acked[timed] {
			f.latency.add(mean{n, float64(n) * s.CompleteMs[timed][stream]})
		}
	}
	if b := e.Stats.Role.Bolt; b != nil {
		in := func(ref *wire.StreamRef) bool { return counts(e, ref.Stream) }
		f.Executed = total(b.Executed[counted], in)
		f.Acked = total(b.Acked[counted], in)
		f.Failed = total(b.Failed[counted], in)
		f.latency = weighted(b.Executed[timed], b.ExecuteMs[timed], in)
		f.process = weighted(b.Acked[timed], b.ProcessMs[timed], in)
		if window := min(seconds(e.Uptime), recentLength); window > 0 {
			f.Capacity = weighted(b.Executed[recent], b.ExecuteMs[recent], in).totalMs / float64(window.Milliseconds())
		}
	}
	return f
}

// weighted averages a latency over a bolt's inputs.
func weighted(tuples map[*wire.StreamRef]int64, meanMs map[*wire.StreamRef]float64, wanted func(*wire.StreamRef) bool) (m mean) {
	byValue := make(map[wire.StreamRef]float64, len(meanMs)) // the wire's keys are pointers
	for ref, ms := range meanMs {
		byValue[*ref] = ms
	}
	for ref, n := range tuples {
		if wanted(ref) {
			m.add(mean{n, float64(n) * byValue[*ref]})
		}
	}
	return m
}

func total[K comparable](byStream map[K]int64, wanted func(K) bool) int64 {
	var sum int64
	for stream, n := range byStream {
		if wanted(stream) {
			sum += n
		}
	}
	return sum
}
