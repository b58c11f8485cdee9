package advice

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/kinds"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// unmeasuredCost stands for a cost that nothing tells of.
const unmeasuredCost = time.Microsecond

// profile is a topology as a network of queues, with measured rates and costs.
type profile struct {
	rules         *rules.Set
	conf          topology.Map
	spouts, bolts []*stage
	guesses       []string
	// exact is set where the engine finds a pending limit by itself.
	exact bool
}

// stage is a component.
type stage struct {
	*topology.Component
	plan      component.Plan
	now       cluster.Counts
	executors int
	// rate is the tuples a second that it was seen to emit, if a spout, or to execute.
	rate float64
	// demand is what rate would be if no spout were held back.
	demand float64
	// guessed is set when a spout's demand, or a bolt's cost, was not measured.
	guessed bool
	// timedOut counts a spout's trees that timed out, over the span of rate.
	timedOut int64

	cost time.Duration
	// failing is the share of its tuples that a bolt fails.
	failing float64
	// top is the share of its tuples that go to the busiest executor, topTask's.
	top     float64
	topTask int
	in, out []*flow
}

// flow is a subscription.
type flow struct {
	topology.Input
	from, to *stage
	// gain is the copies sent for each tuple that from emits or executes.
	gain float64
}

// span is the figures since an earlier sample, or since the start.
type span struct {
	now, then     map[string]*cluster.ComponentMetrics
	sent          map[cluster.Edge]int64
	seconds       float64
	sampled, over bool
}

// shortestSpan is the least time over which a rate is worth taking.
const shortestSpan = time.Second

func newSpan(now, earlier *cluster.Metrics) span {
	if earlier == nil || now.Uptime-earlier.Uptime < shortestSpan || progress(now) <= progress(earlier) {
		earlier = &cluster.Metrics{}
	}
	s := span{byID(now), byID(earlier), map[cluster.Edge]int64{}, (now.Uptime - earlier.Uptime).Seconds(), now.Sampled, now.Finished}
	for _, e := range now.Edges {
		s.sent[e.Edge] += e.Transferred
	}
	for _, e := range earlier.Edges {
		s.sent[e.Edge] -= e.Transferred
	}
	return s
}

func progress(m *cluster.Metrics) (emitted int64) {
	for _, c := range m.Components {
		if c.Type == topology.Spout && c.ID != topology.CheckpointSpout {
			emitted += c.Emitted
		}
	}
	return emitted
}

func byID(m *cluster.Metrics) map[string]*cluster.ComponentMetrics {
	components := make(map[string]*cluster.ComponentMetrics, len(m.Components))
	for i := range m.Components {
		components[m.Components[i].ID] = &m.Components[i]
	}
	return components
}

func (s span) of(id string) (now, then *cluster.ComponentMetrics) {
	none := &cluster.ComponentMetrics{}
	return cmp.Or(s.now[id], none), cmp.Or(s.then[id], none)
}

// measure returns the profile of t, or nil if no spout has emitted yet.
func measure(catalog *kinds.Catalog, t *cluster.Topology, earlier *cluster.Metrics) *profile {
	set, err := rules.For(t.Rules)
	if err != nil || t.Graph == nil || t.Metrics == nil || t.Metrics.Uptime <= 0 || progress(t.Metrics) == 0 {
		return nil
	}
	p := &profile{rules: set, conf: t.Conf}
	s := newSpan(t.Metrics, earlier)
	executors := map[string][]cluster.Executor{}
	for _, e := range t.Plan.Executors {
		executors[e.Component] = append(executors[e.Component], e)
	}
	stages := map[string]*stage{}
	for role, c := range t.Graph.Components() {
		if rules.Reserved(c.Kind) || len(executors[c.ID]) == 0 {
			continue
		}
		now, then := s.of(c.ID)
		st := &stage{Component: c, plan: catalog.Plan(c, role), now: now.Counts, executors: len(executors[c.ID])}
		stages[c.ID] = st
		if role == topology.Bolt {
			p.bolts = append(p.bolts, st)
			p.measureBolt(st, s)
		} else {
			p.spouts = append(p.spouts, st)
			st.rate = float64(max(now.Emitted-then.Emitted, 0)) / s.seconds
			st.timedOut = now.TimedOut - then.TimedOut
		}
	}
	for _, bolt := range p.bolts {
		bolt.connect(stages, s)
		bolt.measureSpread(s, executors[bolt.ID])
	}
	p.findDemand(s.over)
	if s.sampled {
		p.guess("Storm counts a sample of the tuples, so every rate is an estimate")
	}
	return p
}

func (p *profile) guess(format string, args ...any) {
	p.guesses = append(p.guesses, fmt.Sprintf(format, args...))
}

func (p *profile) measureBolt(b *stage, s span) {
	now, then := s.of(b.ID)
	executed := float64(max(now.Executed-then.Executed, 0))
	b.rate = executed / s.seconds
	b.cost = now.Mean
	if executed > 0 {
		b.failing = min(float64(max(now.Failed-then.Failed, 0))/executed, 1)
		// Mean covers the whole run. What it has gained tells the recent cost.
		if spent := float64(now.Mean)*float64(now.Executed) - float64(then.Mean)*float64(then.Executed); spent > 0 {
			b.cost = time.Duration(spent / executed)
		}
	}
	written, _ := time.ParseDuration(b.With.Get("cost").String())
	b.guessed = true
	switch {
	case now.Executed == 0:
		b.cost = cmp.Or(written, unmeasuredCost)
		p.guess("%s has executed nothing yet: its cost, %s, is a guess", b.ID, short(b.cost))
	case b.cost <= 0:
		b.cost = unmeasuredCost
		p.guess("%s took no time that could be measured: its cost, %s, is a guess", b.ID, short(b.cost))
	case b.plan.Model && b.plan.Storm.As == component.JavaClass && !s.sampled:
		p.guess("%s runs here as a model, not as its Java class: its cost, %s, is a guess", b.ID, short(b.cost))
	case b.plan.Model && b.plan.Storm.As != component.JavaClass:
		p.guess("%s is a model: its cost, %s, is the one written for it, a guess at the real step's", b.ID, short(b.cost))
	case b.plan.Storm.As == component.Multilang:
		p.guess("%s works in a child process, which is not timed: its cost, %s, is a guess, and likely low", b.ID, short(b.cost))
	default:
		b.guessed = false
	}
}

func (b *stage) connect(stages map[string]*stage, s span) {
	for _, in := range b.Inputs {
		from := stages[in.From]
		if from == nil || in.Stream == topology.CheckpointStream {
			continue
		}
		f := &flow{Input: in, from: from, to: b}
		if from.rate > 0 {
			f.gain = float64(max(s.sent[cluster.Edge{From: in.From, Stream: in.Stream, To: b.ID}], 0)) / s.seconds / from.rate
		}
		b.in = append(b.in, f)
		from.out = append(from.out, f)
	}
}

// measureSpread finds the busiest executor's share of what has arrived. Where
// chance could explain that, the spread counts as even.
func (b *stage) measureSpread(s span, executors []cluster.Executor) {
	now, then := s.of(b.ID)
	executed, queued := map[int]int64{}, map[int]int{}
	for _, t := range now.Tasks {
		executed[t.Task] = t.Executed
		queued[t.Task] = t.Queued
	}
	for _, t := range then.Tasks {
		executed[t.Task] -= t.Executed
		queued[t.Task] -= t.Queued
	}
	var total, most float64
	for _, e := range executors {
		arrived := float64(queued[e.First])
		for task := e.First; task <= e.Last; task++ {
			arrived += float64(executed[task])
		}
		total += max(arrived, 0)
		if arrived > most {
			most, b.topTask = arrived, e.First
		}
	}
	fair := 1 / float64(b.executors)
	b.top = fair
	if chance := 4 * math.Sqrt(total*fair*(1-fair)); most > total*fair+chance && !b.readsOnly(scatters) {
		b.top = most / total
	}
}

func (b *stage) readsOnly(is func(topology.Grouping) bool) bool {
	return !slices.ContainsFunc(b.in, func(f *flow) bool { return f.gain > 0 && !is(f.Grouping) })
}

func scatters(g topology.Grouping) bool { return g == topology.Shuffle || g == topology.None }

// busy is the share of time that the busiest executor would work at that rate.
func (b *stage) busy(rate float64) float64 { return rate * b.top * b.cost.Seconds() }

// need is busy if the spouts are not held back. Above 1, the queue grows.
func (b *stage) need() float64 { return b.busy(b.demand) }

func (p *profile) neediest() *stage {
	if len(p.bolts) == 0 {
		return nil
	}
	return slices.MaxFunc(p.bolts, func(a, b *stage) int { return cmp.Compare(a.need(), b.need()) })
}

// findDemand settles how fast each spout would go, and carries that downstream.
func (p *profile) findDemand(over bool) {
	for _, s := range p.spouts {
		s.demand = s.rate
	}
	p.propagate()
	need := 0.0
	if worst := p.neediest(); worst != nil {
		need = worst.need()
	}
	for _, s := range p.spouts {
		written, paced := s.With.Get("rate").AsFloat()
		switch waiting := strings.HasPrefix(s.now.Doing, "waiting"); {
		case over || s.rate == 0:
		case paced && written > 0:
			s.demand = written
		case waiting || (need >= saturated && need < 1.1):
			s.demand = 2 * s.rate / max(need, 1)
			s.guessed = true
			p.guess("%s is held back, so how fast it could go is not known: %s is a guess, twice what gets through", s.ID, perSecond(s.demand))
		}
	}
	p.propagate()
}

// propagate goes round until the demands settle, which in a loop takes a while.
func (p *profile) propagate() {
	const mostRounds = 200
	for _, b := range p.bolts {
		b.demand = 0
	}
	for round, changed := 0, true; changed && round < mostRounds; round++ {
		changed = false
		for _, b := range p.bolts {
			demand := 0.0
			for _, f := range b.in {
				demand += f.from.demand * f.gain
			}
			demand = min(demand, 1e12) // a loop that multiplies never settles
			changed = changed || demand > b.demand*1.0001
			b.demand = demand
		}
	}
}

// offered is the trees a second that the spouts would start.
func (p *profile) offered() (rate float64) {
	for _, s := range p.spouts {
		rate += s.demand
	}
	return rate
}

func (p *profile) timeout() time.Duration { return p.rules.Seconds(p.conf, rules.MessageTimeout) }

func (p *profile) expires() bool { return p.rules.AckerCount(p.conf) > 0 && p.rules.TimeoutsOn(p.conf) }

// maxPending returns the limit of each of a spout's tasks, or 0.
func (p *profile) maxPending(s *stage) int {
	return p.rules.Int(p.rules.ComponentConf(p.conf, s.Component), rules.MaxPending)
}

func (p *profile) tasks(s *stage) int {
	return max(p.rules.Int(s.Conf, rules.Tasks), s.executors)
}

func (p *profile) loads() []cluster.Load {
	loads := make([]cluster.Load, len(p.bolts))
	for i, b := range p.bolts {
		loads[i] = cluster.Load{Component: b.ID, Executors: b.executors, Rate: b.rate, Cost: b.cost, Busy: min(b.busy(b.rate), 1), Guessed: b.guessed}
	}
	return loads
}
