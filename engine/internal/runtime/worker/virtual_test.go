package worker

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/topology"
)

func TestOneSeedGivesOneResult(t *testing.T) {
	run := func(seed uint64, probe cluster.Probe) (string, []cluster.ComponentMetrics) {
		var out sink
		s := setup{virtual: true, apart: true, seed: seed, bolts: boltKinds{"sink": out.kind()}}
		s.before = func(rt *Runtime) { rt.Probe(probe) }
		r := s.start(t, numbers("count: 2000, rate: 500")+`
conf: {topology.message.timeout.secs: 2, topology.acker.executors: 2}
bolts:
  - {id: a, parallelism: 3, with: {cost: 4ms, fail: 0.1, drop: 0.05, fanout: 1.5}, outputs: {default: [n]}, inputs: [{from: src, grouping: none}]}
  - {id: out, kind: sink, parallelism: 2, inputs: [{from: a}]}`)
		r.loop.Advance(time.Second)
		r.do(func() {
			r.rt.KillWorker(slotOf("a"))
			r.loop.After(time.Second, r.startAll)
		})
		m := r.finished()
		return fmt.Sprint(out.all()), m.Components
	}
	tuples, figures := run(7, cluster.Probe{})
	again, probed := run(7, cluster.Probe{Trace: true, Rows: true})
	other, _ := run(8, cluster.Probe{})
	equal(t, "same tuples in the same order, probed or not", tuples == again, true)
	equal(t, "figures", cmp.Diff(figures, probed), "")
	equal(t, "same tuples from another seed", tuples == other, false)
}

// poisson is a spout whose tuples come at random, 80 a second.
type poisson struct {
	diary
	ctx component.Context
}

func (p *poisson) Open(ctx component.Context, out *component.SpoutCollector) error {
	p.ctx, p.out = ctx, out
	p.arrive()
	return nil
}

func (p *poisson) arrive() {
	p.ctx.After(time.Duration(p.ctx.Rand().ExpFloat64()*float64(time.Second)/80), func() {
		p.out.Emit(0, topology.Int(0))
		p.arrive()
	})
}

func (p *poisson) NextTuple() error { return component.ErrAsleep }

// An M/D/1 queue at load 0.8 with 10 ms of service waits 0.8/(2*0.2) services,
// by the Pollaczek-Khinchine formula: 30 ms in all.
func TestVirtualTimeObeysQueueingTheory(t *testing.T) {
	r := setup{virtual: true, spouts: map[string]func() component.Spout{"poisson": func() component.Spout { return &poisson{} }}}.start(t, `
spouts: [{id: src, kind: poisson, outputs: {default: [n]}}]
bolts: [{id: server, with: {cost: 10ms}, inputs: [{from: src}]}]`)
	r.loop.Advance(10 * time.Minute)
	m := r.metrics()
	within(t, "complete latency", m.Component("src").Mean, 27*time.Millisecond, 33*time.Millisecond)
	equal(t, "execute latency", m.Component("server").Mean, 10*time.Millisecond)
	equal(t, "its p99", m.Component("server").P99, 10*time.Millisecond)
	within(t, "capacity", m.Component("server").Capacity, 0.65, 0.95)
}

// By Little's law, 50 pending before two tasks of 10 ms make 200 a second and 250 ms each.
func TestVirtualTimeObeysLittlesLaw(t *testing.T) {
	r := setup{virtual: true}.start(t, numbers("")+`
conf: {topology.max.spout.pending: 50}
bolts: [{id: server, parallelism: 2, with: {cost: 10ms}, inputs: [{from: src}]}]`)
	r.loop.Advance(time.Minute)
	m := r.metrics()
	within(t, "acked", m.Component("src").Acked, 11990, 12000)
	within(t, "complete latency", m.Component("src").Mean, 249*time.Millisecond, 251*time.Millisecond)
	within(t, "capacity", m.Component("server").Capacity, 0.999, 1)
}

func TestVirtualAndRealTimeAgree(t *testing.T) {
	const file = `
bolts:
  - {id: a, with: {cost: 250us, fail: 0.1, fanout: 2}, outputs: {default: [n]}, inputs: [{from: src}]}
  - {id: b, parallelism: 2, with: {cost: 50us}, inputs: [{from: a}]}`
	virtual := setup{virtual: true}.start(t, numbers("count: 2000")+file).finished()
	real := setup{}.start(t, numbers("count: 2000")+file).finished()
	for _, id := range []string{"src", "a", "b", "__acker"} {
		v, r := virtual.Component(id), real.Component(id)
		equal(t, id, [4]int64{r.Emitted, r.Executed, r.Acked, r.Failed}, [4]int64{v.Emitted, v.Executed, v.Acked, v.Failed})
	}
	work := time.Duration(virtual.Component("a").Executed) * 250 * time.Microsecond
	within(t, "virtual time", virtual.Uptime, work, work+20*time.Millisecond)
	// A busy machine can make real time longer by any amount, but never shorter.
	within(t, "real time", real.Uptime, work-workGrain, time.Hour)
}

func TestWhatFollowsWorkLeavesLater(t *testing.T) {
	var arrivals []time.Duration
	start := time.Unix(1700000000, 0)
	s := setup{virtual: true, bolts: boltKinds{
		"staged": executing(func(b *funcBolt, in *component.Tuple) error {
			for range 3 {
				b.out.Emit(in, in.Values...)
				b.ctx.Work(time.Second)
			}
			equal(t, "the task's clock", b.ctx.Now().Sub(start).Round(time.Millisecond), 3*time.Second)
			b.out.Ack(in)
			return nil
		}),
		"timer": executing(func(b *funcBolt, in *component.Tuple) error {
			arrivals = append(arrivals, b.ctx.Now().Sub(start).Round(time.Millisecond))
			b.out.Ack(in)
			return nil
		}),
	}}
	m := s.start(t, numbers("count: 1")+`
bolts:
  - {id: staged, kind: staged, outputs: {default: [n]}, inputs: [{from: src}]}
  - {id: timer, kind: timer, inputs: [{from: staged}]}`).finished()
	equal(t, "arrivals", fmt.Sprint(arrivals), "[0s 1s 2s]")
	equal(t, "complete latency", m.Component("src").Mean.Round(time.Millisecond), 3*time.Second)
}

const replayStorm = `
delivery: at-least-once
conf: {topology.message.timeout.secs: 5, topology.executor.receive.buffer.size: 32768}
bolts:
  - {id: parse, with: {cost: 1ms}, outputs: {default: [n]}, inputs: [{from: src}]}
  - {id: slow, with: {cost: 6ms}, inputs: [{from: parse}]}`

// Once the queue is longer than the timeout, the bolt works flat out on tuples
// that have already failed.
func TestAReplayStormAcksNothing(t *testing.T) {
	r := setup{virtual: true}.start(t, numbers("rate: 200")+replayStorm)
	r.loop.Advance(90 * time.Second)
	before := r.metrics()
	r.loop.Advance(30 * time.Second)
	after := r.metrics()
	equal(t, "acked meanwhile", after.Component("src").Acked, before.Component("src").Acked)
	within(t, "timed out meanwhile", after.Component("src").TimedOut-before.Component("src").TimedOut, 5990, 6010)
	equal(t, "executed meanwhile", after.Component("slow").Executed-before.Component("slow").Executed, 5000)
}
