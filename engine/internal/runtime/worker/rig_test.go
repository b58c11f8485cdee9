package worker

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/clock"
	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/internal/kinds"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// rig runs a topology file with the real rules and kinds, and plays supervisor.
type rig struct {
	t testing.TB
	setup
	loop *clock.Loop
	rt   *Runtime
	set  *rules.Set
	// stored is the normalised topology and its conf.
	stored rules.Normalized
	plan   cluster.Plan

	// These belong to the loop.
	errors []cluster.TaskError
	exits  []cluster.Slot
	events []string
}

type setup struct {
	virtual bool
	// apart gives each component a worker of its own, on a host of its name.
	apart bool
	// restart starts a worker again when it dies by itself.
	restart     bool
	seed        uint64
	dir         string
	checkpoints Checkpoints
	// shared keeps all state in checkpoints, and resumed goes on from them.
	shared, resumed bool
	kinds           map[string]component.Kind
	spouts          map[string]func() component.Spout
	bolts           map[string]func() component.Bolt
	groupings       map[string]func() component.Grouping
	hooks           map[string]func() component.Hook
	// before runs on the loop, before the workers start.
	before func(*Runtime)
}

// inBothTimes runs a test once in virtual and once in real time.
func inBothTimes(t *testing.T, test func(t *testing.T, s setup)) {
	t.Run("virtual", func(t *testing.T) { test(t, setup{virtual: true}) })
	t.Run("real", func(t *testing.T) { test(t, setup{}) })
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s setup) catalog() *kinds.Catalog {
	registry := &component.Registry{Kinds: map[string]component.Kind{}, Groupings: s.groupings, Hooks: s.hooks}
	maps.Copy(registry.Kinds, s.kinds)
	for name, spout := range s.spouts {
		registry.Kinds[name] = component.Kind{NewSpout: spout}
	}
	for name, bolt := range s.bolts {
		registry.Kinds[name] = component.Kind{NewBolt: bolt}
	}
	return must(kinds.New(registry))
}

// start runs the topology that format and args make.
func (s setup) start(t testing.TB, format string, args ...any) *rig {
	t.Helper()
	format = "name: test\n" + format
	doc := topofile.Parse("test.yaml", fmt.Appendf(nil, format, args...))
	if problems := doc.Problems(); len(problems) > 0 {
		t.Fatal(problems)
	}
	r := &rig{t: t, setup: s, loop: clock.NewVirtual(time.Unix(1700000000, 0)), set: must(rules.For(doc.Topology().Rules))}
	if !s.virtual {
		r.loop.Close()
		r.loop = clock.NewReal()
	}
	catalog := s.catalog()
	built := must(catalog.Resolve(doc.Topology(), s.dir).Build())
	r.stored = r.set.Normalize(built, topology.Layers{
		{Name: topology.LayerDefaults, Conf: r.set.Defaults()}, {Name: topology.LayerSubmit, Conf: built.Conf},
	})
	system, _ := r.set.SystemTopology(r.stored.Topology, r.stored.Conf, false)
	plan, _, err := r.set.MakeTasks(system, r.stored.Conf)
	r.plan = s.place(must(plan, err))
	r.launch(system, catalog)
	return r
}

func (r *rig) launch(system *topology.Topology, catalog *kinds.Catalog) {
	t, s := r.t, r.setup
	r.do(func() {
		r.rt = New(Config{
			ID: "test-1-1", Topology: system, Conf: r.stored.Conf, Rules: r.set, Plan: r.plan, Kinds: catalog,
			Loop: r.loop, Seed: s.seed, Dir: s.dir, Checkpoints: s.checkpoints, Shared: s.shared, Resumed: s.resumed,
			OnError: func(e cluster.TaskError) { r.errors = append(r.errors, e) },
			OnEvent: func(_ cluster.EventKind, text string) { r.events = append(r.events, text) },
			OnExit:  r.exited,
		})
		if s.before != nil {
			s.before(r.rt)
		}
		if err := r.rt.Restore(); err != nil {
			t.Error(err)
		}
		r.startAll()
		r.rt.SetActive(true)
	})
	t.Cleanup(func() {
		r.close()
		r.loop.Close()
	})
}

// resize is a rebalance, as nimbus and the supervisors carry it out.
func (r *rig) resize(parallelism map[string]int) {
	next := must(r.set.Rebalance(r.stored.Topology, r.stored.Conf, r.plan, cluster.Rebalance{Parallelism: parallelism}, false))
	next.Plan.Workers = nil
	r.stored.Topology, r.stored.Conf, r.plan = next.Topology, next.Conf, r.place(next.Plan)
	r.do(func() {
		r.rt.SetPlan(next.System, next.Conf, r.plan)
		r.startAll()
	})
}

// nextHost ends this host with no last checkpoint, and returns the one that takes over.
func (r *rig) nextHost() *rig {
	r.close()
	next := &rig{t: r.t, setup: r.setup, loop: clock.NewVirtual(r.loop.Now()), set: r.set, stored: r.stored, plan: r.plan}
	next.resumed, next.seed = true, r.seed+1
	system, _ := r.set.SystemTopology(r.stored.Topology, r.stored.Conf, false)
	next.launch(system, r.catalog())
	return next
}

func (s setup) place(plan cluster.Plan) cluster.Plan {
	for _, x := range plan.Executors {
		slot := cluster.Slot{Host: "node1", Port: 6900}
		if s.apart {
			slot = slotOf(x.Component)
		}
		i := slices.IndexFunc(plan.Workers, func(w cluster.Worker) bool { return w.Slot == slot })
		if i < 0 {
			i, plan.Workers = len(plan.Workers), append(plan.Workers, cluster.Worker{Slot: slot})
		}
		plan.Workers[i].Executors = append(plan.Workers[i].Executors, x)
	}
	return plan
}

func slotOf(component string) cluster.Slot { return cluster.Slot{Host: component, Port: 6900} }

func (r *rig) startAll() {
	for _, w := range r.plan.Workers {
		if err := r.rt.StartWorker(w.Slot); err != nil && r.rt.closed == nil {
			r.t.Error(err)
		}
	}
}

func (r *rig) exited(slot cluster.Slot, _ error) {
	if r.exits = append(r.exits, slot); r.restart {
		r.loop.After(10*time.Millisecond, r.startAll)
	}
}

func (r *rig) do(f func()) { r.loop.Call(f) }

func (r *rig) close() {
	var closed <-chan struct{}
	r.do(func() { closed = r.rt.Close() })
	<-closed
}

func (r *rig) metrics() (m *cluster.Metrics) {
	r.do(func() { m = r.rt.Metrics() })
	return m
}

// await lets time pass until done, which runs on the loop, says so.
func (r *rig) await(what string, done func(*cluster.Metrics) bool) (m *cluster.Metrics) {
	r.t.Helper()
	for deadline := time.Now().Add(90 * time.Second); ; {
		ok := false
		r.do(func() {
			m = r.rt.Metrics()
			ok = done(m)
		})
		switch {
		case ok:
			return m
		case time.Now().After(deadline) || r.virtual && r.loop.Now().Sub(r.rt.started) > time.Hour:
			r.t.Fatalf("still waiting for %s:\n%s", what, summary(m))
		case r.virtual:
			r.loop.Advance(10 * time.Millisecond)
		default:
			time.Sleep(2 * time.Millisecond)
		}
	}
}

func (r *rig) finished() *cluster.Metrics {
	r.t.Helper()
	return r.await("the end", func(m *cluster.Metrics) bool { return m.Finished })
}

// firstError waits for a worker to die, and returns the error recorded.
func (r *rig) firstError() (first cluster.TaskError) {
	r.t.Helper()
	r.await("a worker to die", func(*cluster.Metrics) bool { return len(r.exits) > 0 })
	r.do(func() { first = r.errors[0] })
	return first
}

func summary(m *cluster.Metrics) string {
	var text strings.Builder
	for _, c := range m.Components {
		fmt.Fprintf(&text, "%s %+v %v\n", c.ID, c.Counts, c.Counters)
	}
	for _, line := range m.Logs {
		fmt.Fprintln(&text, line.Component, line.Text)
	}
	return text.String()
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func within[T ~int | ~int64 | ~float64](t testing.TB, what string, got, low, high T) {
	t.Helper()
	if got < low || got > high {
		t.Errorf("%s: got %v, want %v to %v", what, got, low, high)
	}
}

func contains(t testing.TB, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %q, want %q in it", got, want)
	}
}

// funcBolt is a bolt made of functions. Only execute must be set.
type funcBolt struct {
	ctx     component.Context
	out     *component.Collector
	prepare func(*funcBolt)
	execute func(*funcBolt, *component.Tuple) error
	flush   func(*funcBolt) error
	kept    []*component.Tuple
}

func (b *funcBolt) Prepare(ctx component.Context, out *component.Collector) error {
	if b.ctx, b.out = ctx, out; b.prepare != nil {
		b.prepare(b)
	}
	return nil
}

func (b *funcBolt) Execute(t *component.Tuple) error { return b.execute(b, t) }
func (b *funcBolt) Cleanup() error                   { return nil }

func (b *funcBolt) Flush() error {
	if b.flush == nil {
		return nil
	}
	return b.flush(b)
}

type boltKinds = map[string]func() component.Bolt

func (b funcBolt) kind() func() component.Bolt {
	return func() component.Bolt {
		task := b
		return &task
	}
}

func executing(execute func(*funcBolt, *component.Tuple) error) func() component.Bolt {
	return funcBolt{execute: execute}.kind()
}

// sink remembers what its tasks were given.
type sink struct {
	mu   sync.Mutex
	rows []sunk
}

type sunk struct {
	index  int
	values []topology.Value
}

func (s *sink) kind() func() component.Bolt {
	return executing(func(b *funcBolt, t *component.Tuple) error {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.rows = append(s.rows, sunk{b.ctx.TaskIndex(), slices.Clone(t.Values)})
		b.out.Ack(t)
		return nil
	})
}

func (s *sink) all() []sunk {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.rows)
}

// distinct counts how often each first value came.
func (s *sink) distinct() map[string]int {
	seen := map[string]int{}
	for _, row := range s.all() {
		seen[row.values[0].String()]++
	}
	return seen
}

// latest returns the last count that came for each key.
func (s *sink) latest() map[string]int {
	counts := map[string]int{}
	for _, row := range s.all() {
		n, _ := row.values[1].AsInt()
		counts[row.values[0].String()] = int(n)
	}
	return counts
}

// numbers is a spout, as YAML, whose field n counts up.
func numbers(settings string) string {
	return "spouts: [{id: src, kind: generate, with: {fields: {n: sequence}, " + settings + "}}]"
}
