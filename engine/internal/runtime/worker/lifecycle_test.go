package worker

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

func TestAFailureTakesDownOnlyItsWorker(t *testing.T) {
	for want, fail := range map[string]func() error{
		"panic: boom":         func() error { panic("boom") },
		"gave up":             func() error { return errors.New("gave up") },
		"ended its goroutine": func() error { runtime.Goexit(); return nil },
	} {
		t.Run(want, func(t *testing.T) {
			var out sink
			var calls atomic.Int64
			s := setup{apart: true, restart: true, bolts: boltKinds{
				"sink": out.kind(),
				"fragile": executing(func(b *funcBolt, in *component.Tuple) error {
					if calls.Add(1) == 100 {
						return fail()
					}
					b.out.Emit(in, in.Values...)
					b.out.Ack(in)
					return nil
				}),
			}}
			r := s.start(t, numbers("count: 300")+`
bolts:
  - {id: fragile, kind: fragile, outputs: {default: [n]}, inputs: [{from: src}]}
  - {id: out, kind: sink, inputs: [{from: fragile}]}`)
			contains(t, r.firstError().Message, want)
			r.finished()
			equal(t, "distinct tuples", len(out.distinct()), 300)
			r.do(func() { equal(t, "exits", fmt.Sprint(r.exits), "[fragile:6900]") })
		})
	}
}

func TestStoppingDoesNotWaitForAStuckComponent(t *testing.T) {
	stuck, release := make(chan struct{}), make(chan struct{})
	defer close(release)
	s := setup{bolts: boltKinds{"stuck": executing(func(*funcBolt, *component.Tuple) error {
		close(stuck)
		<-release
		return nil
	})}}
	r := s.start(t, numbers("count: 1")+"\nbolts: [{id: out, kind: stuck, inputs: [{from: src}]}]")
	<-stuck
	r.do(func() {
		r.rt.StopWorker(r.plan.Workers[0].Slot)
		equal(t, "running", r.rt.Running(r.plan.Workers[0].Slot), false)
		r.rt.Drain()
	})
	r.finished()
}

// diary is a spout and a hook that note what is done to them.
type diary struct {
	mu    sync.Mutex
	notes []string
	out   *component.SpoutCollector
	err   error
}

func (d *diary) note(text string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.notes = append(d.notes, text)
	return nil
}

func (d *diary) String() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return strings.Join(slices.Compact(slices.Clone(d.notes)), " ")
}

func (d *diary) Open(_ component.Context, out *component.SpoutCollector) error {
	d.out = out
	return d.note("open")
}

func (d *diary) Start(w component.Worker) error {
	return errors.Join(d.err, d.note(fmt.Sprint("start:", w.Port, w.Tasks)))
}

func (d *diary) NextTuple() error  { return d.note("next") }
func (d *diary) Ack(uint64) error  { return nil }
func (d *diary) Fail(uint64) error { return nil }
func (d *diary) Close() error      { return d.note("close") }
func (d *diary) Activate() error   { return d.note("activate") }
func (d *diary) Deactivate() error { return d.note("deactivate") }
func (d *diary) Shutdown() error   { return d.note("shutdown") }

func (d *diary) start(t *testing.T, s setup) *rig {
	s.spouts = map[string]func() component.Spout{"diary": func() component.Spout { return d }}
	s.hooks = map[string]func() component.Hook{"note": func() component.Hook { return d }}
	return s.start(t, "spouts: [{id: src, kind: diary}]\nhooks: [{kind: note}]")
}

func TestHooksAndSwitchesComeInOrder(t *testing.T) {
	inBothTimes(t, func(t *testing.T, s setup) {
		var d diary
		r := d.start(t, s)
		for _, active := range []bool{false, true} {
			r.await("a switch", func(*cluster.Metrics) bool { return strings.HasSuffix(d.String(), "next") != active })
			if active {
				r.await("the words", func(m *cluster.Metrics) bool { return m.Component("src").Doing == "deactivated" })
			}
			r.do(func() { r.rt.SetActive(active) })
		}
		r.await("tuples", func(*cluster.Metrics) bool { return strings.HasSuffix(d.String(), "next") })
		r.close()
		equal(t, "calls", d.String(), "start:6900 [1 2 3] open activate next deactivate activate next close shutdown")
	})
}

func TestAHookThatFailsStartsNoExecutor(t *testing.T) {
	inBothTimes(t, func(t *testing.T, s setup) {
		d := diary{err: errors.New("no licence")}
		r := d.start(t, s)
		equal(t, "error", r.firstError().Message, "starting the note hook at node1:6900: no licence")
		r.close()
		equal(t, "calls", d.String(), "start:6900 [1 2 3]")
	})
}

func TestRebalanceKeepsTheOtherWorkersAndTheCounts(t *testing.T) {
	inBothTimes(t, func(t *testing.T, s setup) {
		var out sink
		var starts atomic.Int64
		s.apart, s.bolts = true, boltKinds{"sink": out.kind(), "relay": funcBolt{
			prepare: func(*funcBolt) { starts.Add(1) },
			execute: func(b *funcBolt, in *component.Tuple) error {
				b.out.Emit(in, in.Values...)
				b.out.Ack(in)
				return nil
			},
		}.kind()}
		r := s.start(t, numbers("rate: 2000")+`
bolts:
  - {id: relay, kind: relay, outputs: {default: [n]}, inputs: [{from: src}]}
  - {id: out, kind: sink, parallelism: 2, inputs: [{from: relay}]}`)
		for _, size := range []int{5, 1} {
			r.await("every task to work", func(m *cluster.Metrics) bool { return slices.Min(executedByTask(m, "out")) > 20 })
			r.do(func() { r.rt.SetActive(false) })
			r.await("quiet", func(m *cluster.Metrics) bool { return m.Component("src").Doing == "deactivated" })
			change := cluster.Rebalance{Parallelism: map[string]int{"out": size}}
			next := must(r.set.Rebalance(r.stored.Topology, r.stored.Conf, r.plan, change, false))
			r.do(func() {
				r.stored, r.plan = rules.Normalized{Topology: next.Topology, Conf: next.Conf}, r.place(next.Plan)
				r.rt.SetPlan(next.System, next.Conf, r.plan)
				r.startAll()
				r.rt.SetActive(true)
			})
			equal(t, "tasks", len(r.metrics().Component("out").Tasks), size)
		}
		r.do(r.rt.Drain)
		m := r.finished()
		equal(t, "starts of the relay", starts.Load(), 1)
		equal(t, "executed, by removed tasks too", m.Component("out").Executed, m.Component("src").Emitted)
		equal(t, "distinct tuples", int64(len(out.distinct())), m.Component("src").Emitted)
	})
}

func TestConfChangesReachRunningTasks(t *testing.T) {
	r := setup{virtual: true}.start(t, numbers("")+`
conf: {topology.max.spout.pending: 5}
bolts: [{id: hole, with: {drop: 1}, inputs: [{from: src}]}]`)
	r.loop.Advance(time.Second)
	r.do(func() { r.rt.SetConf(r.stored.Conf.With(rules.MaxPending, topology.Int(8))) })
	r.loop.Advance(time.Second)
	equal(t, "doing", r.metrics().Component("src").Doing, "waiting: 8 of 8 pending")
}
