package worker

import (
	"fmt"
	"testing"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// holder keeps its tuples until it is flushed, and then emits how many it has.
func holder(flushes *diary) func() component.Bolt {
	return funcBolt{
		execute: func(b *funcBolt, in *component.Tuple) error {
			b.kept = append(b.kept, b.out.Keep(in))
			return nil
		},
		flush: func(b *funcBolt) error {
			b.out.EmitTo(component.Route{}, b.kept, topology.Int(int64(len(b.kept))))
			for _, kept := range b.kept {
				b.out.Ack(kept)
			}
			note := fmt.Sprint(b.ctx.Component().ID, ":", len(b.kept))
			b.kept = nil
			return flushes.note(note)
		},
	}.kind()
}

func TestFlushesGoDownstreamAndRepeatAfterReplays(t *testing.T) {
	inBothTimes(t, func(t *testing.T, s setup) {
		var flushes diary
		failed := false
		s.bolts = boltKinds{"holder": holder(&flushes), "once": executing(func(b *funcBolt, in *component.Tuple) error {
			if failed {
				b.out.Ack(in)
			} else {
				failed = true
				b.out.Fail(in)
			}
			return nil
		})}
		m := s.start(t, numbers("count: 7")+`
bolts:
  - {id: a, kind: holder, outputs: {default: [n]}, inputs: [{from: z}, {from: src}]}
  - {id: z, kind: holder, outputs: {default: [n]}, inputs: [{from: src}]}
  - {id: last, kind: once, inputs: [{from: a}]}`).finished()
		equal(t, "flushes", flushes.String(), "z:7 a:8 z:7 a:8")
		equal(t, "acked", m.Component("src").Acked, 7)
		equal(t, "timed out", m.Component("src").TimedOut, 0)
	})
}

func TestWorkUnderWayElsewhereDelaysTheEnd(t *testing.T) {
	inBothTimes(t, func(t *testing.T, s setup) {
		var out sink
		s.bolts = boltKinds{"sink": out.kind(), "later": executing(func(b *funcBolt, in *component.Tuple) error {
			host, value := b.ctx, in.Values[0]
			host.Hold(1)
			host.SetFull(true)
			b.ctx.After(5*time.Millisecond, func() {
				b.out.Emit(nil, value)
				host.SetFull(false)
				host.Hold(-1)
			})
			return nil
		})}
		m := s.start(t, numbers("count: 10")+`
conf: {topology.acker.executors: 0}
bolts:
  - {id: later, kind: later, outputs: {default: [n]}, inputs: [{from: src}]}
  - {id: out, kind: sink, inputs: [{from: later}]}`).finished()
		equal(t, "tuples", len(out.all()), 10)
		within(t, "time, one at a time", m.Uptime, 50*time.Millisecond, time.Hour)
	})
}

func TestTheEndWaitsForKeptTuplesEvenWithoutAckers(t *testing.T) {
	for name, c := range map[string]struct {
		execute     func(b *funcBolt, in, kept *component.Tuple)
		least, most time.Duration
	}{
		"acked later": {func(b *funcBolt, _, kept *component.Tuple) {
			b.ctx.After(3*time.Second, func() { b.out.Ack(kept) })
		}, 3 * time.Second, 4 * time.Second},
		"kept for its values": {func(b *funcBolt, in, _ *component.Tuple) { b.out.Ack(in) }, 0, time.Second},
		"never acked":         {func(*funcBolt, *component.Tuple, *component.Tuple) {}, 30 * time.Second, 31 * time.Second},
	} {
		s := setup{virtual: true, bolts: boltKinds{"keeper": executing(func(b *funcBolt, in *component.Tuple) error {
			c.execute(b, in, b.out.Keep(in))
			return nil
		})}}
		m := s.start(t, numbers("count: 10")+`
conf: {topology.acker.executors: 0}
bolts: [{id: out, kind: keeper, inputs: [{from: src}]}]`).finished()
		within(t, name, m.Uptime, c.least, c.most)
	}
}

func TestDrainEndsWhateverTheBoltsDo(t *testing.T) {
	for name, c := range map[string]struct {
		bolt      string
		limit     time.Duration
		abandoned bool
	}{
		"never acks":   {"with: {drop: 1}, inputs: [{from: src}]", 50 * time.Millisecond, false},
		"keeps":        {"kind: keeper, inputs: [{from: src}]", 3 * time.Second, false},
		"slow":         {"with: {cost: 12ms}, inputs: [{from: src}]", time.Second, false},
		"far too slow": {"with: {cost: 10s}, inputs: [{from: src}]", 35 * time.Second, true},
		"endless loop": {"with: {cost: 1ms}, inputs: [{from: src}, {from: odd}]", 4 * time.Second, true},
	} {
		t.Run(name, func(t *testing.T) {
			var flushes diary
			r := setup{virtual: true, bolts: boltKinds{
				"holder": holder(&flushes),
				"keeper": executing(func(b *funcBolt, in *component.Tuple) error { b.out.Keep(in); return nil }),
			}}.start(t, numbers("rate: 100")+`
delivery: at-least-once
bolts:
  - {id: odd, outputs: {default: [n]}, %s}
  - {id: held, kind: holder, outputs: {default: [n]}, inputs: [{from: src}]}`, c.bolt)
			r.loop.Advance(995 * time.Millisecond)
			r.do(r.rt.Drain)
			m := r.finished()
			within(t, "time to drain", m.Uptime-995*time.Millisecond, 0, c.limit)
			equal(t, "flushes", flushes.String(), "held:100")
			equal(t, "abandoned", m.Component("odd").Counters[abandoned] > 0, c.abandoned)
		})
	}
}

func TestADrainThatCannotFlushFails(t *testing.T) {
	r := setup{virtual: true}.start(t, numbers("count: 20")+`
bolts: [{id: out, kind: count, with: {cost: 1h, emit: final}, inputs: [{from: src}]}]`)
	r.loop.Advance(time.Second)
	r.do(r.rt.Drain)
	m := r.finished()
	equal(t, "failure", m.Failure, "out (task 3): it had not flushed when the drain gave up")
	equal(t, "abandoned", m.Component("out").Counters[abandoned], 19)
}

func TestLostOutputEndsTheRunAsAFailure(t *testing.T) {
	inBothTimes(t, func(t *testing.T, s setup) {
		s.apart, s.bolts = true, boltKinds{"full": executing(func(*funcBolt, *component.Tuple) error {
			return fmt.Errorf("%w: disk full", component.ErrOutput)
		})}
		m := s.start(t, numbers("")+"\nbolts: [{id: out, kind: full, inputs: [{from: src}]}]").finished()
		equal(t, "failure", m.Failure, "out (task 3): cannot write output: disk full")
	})
}
