package worker

import (
	"go/build"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// opticks is Newton's book, which comes with Go.
var opticks = filepath.Join(build.Default.GOROOT, "src", "testdata", "Isaac.Newton-Opticks.txt")

func countWords(path string) (counts map[string]int, total int64) {
	counts = map[string]int{}
	for word := range strings.FieldsSeq(string(must(os.ReadFile(path)))) {
		counts[word]++
		total++
	}
	return counts, total
}

const wordCount = `
conf: {%s}
spouts: [{id: lines, kind: file, with: {path: '%s'}}]
bolts:
  - {id: split, kind: split, parallelism: 2, inputs: [{from: lines}]}
  - {id: count, kind: count, parallelism: 3, stateful: %t, with: {emit: final}, inputs: [{from: split, grouping: fields, fields: [word]}]}
  - {id: out, kind: sink, inputs: [{from: count}]}
`

func TestWordCountEqualsAnIndependentCount(t *testing.T) {
	want, words := countWords(opticks)
	for name, c := range map[string]struct {
		conf     string
		stateful bool
	}{
		"acked":               {conf: "topology.acker.executors: 2, topology.max.spout.pending: 500"},
		"no ackers":           {conf: "topology.acker.executors: 0"},
		"tiny queues":         {conf: "topology.executor.receive.buffer.size: 16"},
		"stateful":            {conf: "topology.max.spout.pending: 3000", stateful: true},
		"stateful, no ackers": {conf: "topology.acker.executors: 0", stateful: true},
	} {
		t.Run(name, func(t *testing.T) {
			inBothTimes(t, func(t *testing.T, s setup) {
				var out sink
				s.bolts = boltKinds{"sink": out.kind()}
				m := s.start(t, wordCount, c.conf, opticks, c.stateful).finished()
				if diff := cmp.Diff(want, out.latest()); diff != "" {
					t.Errorf("%.500s", diff)
				}
				lines, split, count := m.Component("lines"), m.Component("split"), m.Component("count")
				equal(t, "lines acked", lines.Acked, lines.Emitted)
				equal(t, "lines split", split.Executed, lines.Emitted)
				equal(t, "words emitted", split.Emitted, words)
				equal(t, "words counted", count.Executed, words)
				equal(t, "words acked", count.Acked, words)
				equal(t, "counts emitted", count.Emitted, int64(len(want)))
				equal(t, "words on the edge", transferred(m, "split", "count"), words)
				equal(t, "doing", lines.Doing, "end of input")
			})
		})
	}
}

func transferred(m *cluster.Metrics, from, to string) int64 {
	for _, e := range m.Edges {
		if e.Edge == (cluster.Edge{From: from, Stream: topology.DefaultStream, To: to}) {
			return e.Transferred
		}
	}
	return -1
}

func TestFailingAFifthLosesNothing(t *testing.T) {
	inBothTimes(t, func(t *testing.T, s setup) {
		var out sink
		s.bolts = boltKinds{"sink": out.kind()}
		r := s.start(t, numbers("count: 5000")+`
bolts:
  - {id: flaky, parallelism: 2, with: {fail: 0.2}, outputs: {default: [n]}, inputs: [{from: src}]}
  - {id: out, kind: sink, inputs: [{from: flaky}]}`)
		m := r.finished()
		src := m.Component("src")
		equal(t, "distinct tuples", len(out.distinct()), 5000)
		equal(t, "acked", src.Acked, 5000)
		within(t, "failed", src.Failed, 1000, 1500)
		equal(t, "failed by the bolt", m.Component("flaky").Failed, src.Failed)
		equal(t, "replayed", src.Counters[component.Replayed], src.Failed)
		equal(t, "timed out", src.TimedOut, 0)
	})
}

func TestAFailedTreeLeavesNothingInTheAcker(t *testing.T) {
	r := setup{virtual: true}.start(t, numbers("count: 500, retries: 0")+`
bolts:
  - {id: fan, with: {fanout: 5}, outputs: {default: [n]}, inputs: [{from: src}]}
  - {id: flaky, with: {fail: 0.3, cost: 1ms}, inputs: [{from: fan}]}`)
	r.finished()
	r.do(func() {
		equal(t, "open trees", r.rt.layout.Load().ackers[0].box.owner.group.(*ackers).trees.size, 0)
	})
}

func TestKillingAnyWorkerLosesNothing(t *testing.T) {
	for _, victim := range []string{"src", "relay", "out", "__acker"} {
		t.Run(victim, func(t *testing.T) {
			inBothTimes(t, func(t *testing.T, s setup) {
				var out sink
				s.apart, s.bolts = true, boltKinds{"sink": out.kind()}
				r := s.start(t, numbers("count: 600, rate: 3000")+`
conf: {topology.message.timeout.secs: 600}
bolts:
  - {id: relay, with: {cost: 200us}, outputs: {default: [n]}, inputs: [{from: src}]}
  - {id: out, kind: sink, inputs: [{from: relay}]}`)
				r.await("some tuples", func(m *cluster.Metrics) bool {
					if m.Component("src").Acked < 50 {
						return false
					}
					r.rt.KillWorker(slotOf(victim))
					r.loop.After(30*time.Millisecond, r.startAll)
					return true
				})
				r.await("the restart", func(*cluster.Metrics) bool { return r.rt.Running(slotOf(victim)) })
				m := r.finished()
				equal(t, "distinct tuples", len(out.distinct()), 600)
				equal(t, "restarts", m.Restarts, 1)
				within(t, "counts across the restart", m.Component("relay").Executed, 600, 1200)
				within(t, "time, short of the timeout", m.Uptime, 0, 500*time.Second)
			})
		})
	}
}

func TestADeadWorkerCostsOneQueueOfTuples(t *testing.T) {
	r := setup{virtual: true, apart: true}.start(t, numbers("rate: 10000")+`
delivery: at-least-once
conf: {topology.executor.receive.buffer.size: 100}
bolts: [{id: out, inputs: [{from: src}]}]`)
	r.do(func() { r.rt.KillWorker(slotOf("out")) })
	r.loop.Advance(5 * time.Second)
	src := r.metrics().Component("src")
	equal(t, "emitted", src.Emitted, 100)
	equal(t, "doing", src.Doing, "waiting: the worker of out is down")
}

func TestATreeTimesOutAfterOneToTwoTimeouts(t *testing.T) {
	r := setup{virtual: true}.start(t, numbers("count: 100, rate: 10, retries: 0")+`
conf: {topology.message.timeout.secs: 10}
bolts: [{id: hole, with: {drop: 1}, inputs: [{from: src}]}]`)
	r.loop.Advance(19900 * time.Millisecond)
	equal(t, "doing", r.metrics().Component("src").Doing, "end of input: 100 still pending")
	m := r.finished()
	equal(t, "timed out", m.Component("src").TimedOut, 100)
	within(t, "time", m.Uptime, 20*time.Second, 20100*time.Millisecond)
	r.loop.Advance(time.Minute)
	r.do(func() {
		contains(t, strings.Join(r.events, "\n"), "src: 100 of its tuples timed out")
		equal(t, "trees left in the acker", r.rt.layout.Load().ackers[0].box.owner.group.(*ackers).trees.size, 0)
	})
}

func TestALateAckIsIgnored(t *testing.T) {
	r := setup{virtual: true}.start(t, numbers("count: 1, retries: 0")+`
delivery: at-least-once
conf: {topology.message.timeout.secs: 1}
bolts: [{id: slow, with: {cost: 5s}, inputs: [{from: src}]}]`)
	m := r.finished()
	equal(t, "acked by the bolt", m.Component("slow").Acked, 1)
	equal(t, "acked", m.Component("src").Acked, 0)
	equal(t, "timed out", m.Component("src").TimedOut, 1)
}

func TestStormCanTurnTimeoutsOff(t *testing.T) {
	r := setup{virtual: true}.start(t, numbers("count: 1")+`
rules: storm
conf: {topology.message.timeout.secs: 1, topology.enable.message.timeouts: false}
bolts: [{id: slow, with: {cost: 9s}, inputs: [{from: src}]}]`)
	equal(t, "failed", r.finished().Component("src").Failed, 0)
}

func TestPendingCapIsPooledInAnExecutor(t *testing.T) {
	r := setup{virtual: true}.start(t, `
rules: storm
conf: {topology.max.spout.pending: 100}
spouts: [{id: src, kind: generate, conf: {topology.tasks: 2}, with: {fields: {n: sequence}}}]
bolts: [{id: hole, with: {drop: 1}, inputs: [{from: src}]}]`)
	r.loop.Advance(time.Second)
	src := r.metrics().Component("src")
	equal(t, "emitted", src.Emitted, 200)
	equal(t, "doing", src.Doing, "waiting: 200 of 200 pending")
	equal(t, "pending of the first task", src.Tasks[0].Pending, 100)
}

// A bolt joins each four tuples into one, which passes a second such bolt.
func TestAnchoringToSeveralTuples(t *testing.T) {
	inBothTimes(t, func(t *testing.T, s setup) {
		seen := 0
		s.bolts = boltKinds{
			"gather": executing(func(b *funcBolt, in *component.Tuple) error {
				if b.kept = append(b.kept, b.out.Keep(in)); len(b.kept) == 4 {
					b.out.EmitTo(component.Route{}, b.kept, in.Values...)
					for _, kept := range b.kept {
						b.out.Ack(kept)
					}
					b.kept = nil
				}
				return nil
			}),
			"judge": executing(func(b *funcBolt, in *component.Tuple) error {
				if seen++; seen == 2 {
					b.out.Fail(in)
				} else {
					b.out.Ack(in)
				}
				return nil
			}),
		}
		// Each root is doubled, so that anchors share roots: 16 tuples hold 8 trees.
		m := s.start(t, numbers("count: 80, retries: 0")+`
bolts:
  - {id: twice, with: {fanout: 2}, outputs: {default: [n]}, inputs: [{from: src}]}
  - {id: four, kind: gather, outputs: {default: [n]}, inputs: [{from: twice}]}
  - {id: sixteen, kind: gather, outputs: {default: [n]}, inputs: [{from: four}]}
  - {id: judge, kind: judge, inputs: [{from: sixteen}]}`).finished()
		equal(t, "failed", m.Component("src").Failed, 8)
		equal(t, "acked", m.Component("src").Acked, 72)
	})
}

func TestATupleThatNobodyTakesIsAcked(t *testing.T) {
	m := setup{virtual: true}.start(t, numbers("count: 10")).finished()
	equal(t, "acked", m.Component("src").Acked, 10)
}

func TestBackPressureBoundsTheQueues(t *testing.T) {
	inBothTimes(t, func(t *testing.T, s setup) {
		r := s.start(t, numbers("")+`
conf: {topology.acker.executors: 0, topology.executor.receive.buffer.size: 64}
bolts:
  - {id: relay, outputs: {default: [n]}, inputs: [{from: src}]}
  - {id: slow, with: {cost: 1ms}, inputs: [{from: relay}]}`)
		m := r.await("a full queue", func(m *cluster.Metrics) bool {
			return m.Component("slow").Executed > 200 && m.Component("src").Doing == "waiting: the queue of relay is full"
		})
		slow := m.Component("slow")
		within(t, "tuples under way", m.Component("src").Emitted-slow.Executed, 64, 2000)
		equal(t, "queue size", slow.QueueSize, 64)
	})
}

func TestALoopUnderPressureEnds(t *testing.T) {
	inBothTimes(t, func(t *testing.T, s setup) {
		// Each tuple goes round four times, and doubles each time.
		s.bolts = boltKinds{"spin": executing(func(b *funcBolt, in *component.Tuple) error {
			laps := int64(0)
			if in.Source.Component == "back" {
				laps, _ = in.Values[0].AsInt()
			}
			if laps < 4 {
				b.out.Emit(in, topology.Int(laps+1))
				b.out.Emit(in, topology.Int(laps+1))
			}
			b.out.Ack(in)
			return nil
		})}
		m := s.start(t, numbers("count: 1000")+`
conf: {topology.executor.receive.buffer.size: 4}
bolts:
  - {id: spin, kind: spin, parallelism: 2, outputs: {default: [n]}, inputs: [{from: src}, {from: back}]}
  - {id: back, outputs: {default: [n]}, inputs: [{from: spin}]}`).finished()
		equal(t, "acked", m.Component("src").Acked, 1000)
		equal(t, "executed", m.Component("spin").Executed, 31*1000)
	})
}

func TestARunawayLoopDropsTuplesAndSaysSo(t *testing.T) {
	r := setup{virtual: true}.start(t, numbers("count: 1")+`
conf: {topology.acker.executors: 0}
bolts: [{id: bomb, with: {fanout: 50}, outputs: {default: [n]}, inputs: [{from: src}, {from: bomb}]}]`)
	r.await("the error", func(*cluster.Metrics) bool { return len(r.errors) > 0 })
	r.do(func() {
		contains(t, r.errors[0].Message, "the loop back to bomb")
		within(t, "queued", r.rt.layout.Load().bolts[0].queued, loopOverflow/2, loopOverflow+batchSize)
	})
}

func TestTicks(t *testing.T) {
	var ticks []string
	s := setup{virtual: true, bolts: boltKinds{"clock": executing(func(b *funcBolt, in *component.Tuple) error {
		if in.IsTick() {
			ticks = append(ticks, b.ctx.Now().UTC().Format("04:05 ")+in.Source.Component+" "+in.Values[0].String())
		}
		b.out.Ack(in)
		return nil
	})}}
	r := s.start(t, numbers("count: 3")+`
rules: storm
bolts:
  - {id: ticked, kind: clock, conf: {topology.tick.tuple.freq.secs: 2}, inputs: [{from: src}, {from: __system, stream: __tick}]}
  - {id: other, kind: clock, inputs: [{from: src}]}`)
	r.loop.Advance(7 * time.Second)
	equal(t, "ticks", strings.Join(ticks, ", "), "13:22 __system 2, 13:24 __system 2, 13:26 __system 2")
	equal(t, "acked", r.metrics().Component("ticked").Acked, 3)
}
