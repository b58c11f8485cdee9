package worker

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// total counts the tuples of from, and gives that to the kind sink.
func total(from string) string {
	return `
  - {id: total, kind: count, with: {by: [], emit: final}, inputs: [` + from + `]}
  - {id: out, kind: sink, inputs: [total]}`
}

// counted runs a topology that ends in total, and returns its result.
func (s setup) counted(t *testing.T, text string, meanwhile func(*rig)) (string, *cluster.Metrics) {
	t.Helper()
	var out sink
	if s.bolts == nil {
		s.bolts = boltKinds{}
	}
	s.bolts["sink"] = out.kind()
	r := s.start(t, "%s", text)
	if meanwhile != nil {
		meanwhile(r)
	}
	finish := r.finished
	if s.virtual {
		finish = r.skipToTheEnd
	}
	m := finish()
	var results []string
	for _, row := range out.all() {
		results = append(results, row.values[0].String())
	}
	return strings.Join(results, " "), m
}

func TestReplaysAreAppliedOnceWhicheverTaskTheyReach(t *testing.T) {
	inBothTimes(t, func(t *testing.T, s setup) {
		got, m := s.counted(t, numbers("count: 20000")+`
bolts:
  - {id: flaky, with: {fail: 0.2}, inputs: [src]}
  - {id: part, kind: count, parallelism: 3, with: {by: [], emit: final}, inputs: [{from: src, grouping: shuffle}]}
  - {id: total, kind: count, with: {by: [], sum: count, emit: final}, inputs: [part]}
  - {id: out, kind: sink, inputs: [total]}`, nil)
		equal(t, "total", got, "20000")
		equal(t, "duplicates", m.Component("part").Counters[component.Duplicates], m.Component("src").Failed)
		equal(t, "delivery", m.Delivery, topology.Exact)
	})
}

func TestNothingTimesOutInAQueueUnlessALimitIsSet(t *testing.T) {
	for name, c := range map[string]struct{ rows, bolts, want string }{
		"a slow bolt":         {"count: 3000", "{id: slow, kind: filter, with: {expr: 'true', cost: 100ms}, inputs: [src]}", "3000"},
		"slower than a limit": {"count: 50", "{id: slow, kind: filter, with: {expr: 'true', cost: 20s}, inputs: [src]}", "50"},
		"slow only later": {"count: 6000", "{id: late, kind: filter, with: {expr: 'n > 5000'}, inputs: [src]}\n" +
			"  - {id: slow, kind: filter, with: {expr: 'true', cost: 100ms}, inputs: [late]}", "1000"},
		"one long tree": {"count: 1", "{id: fan, with: {fanout: 1000}, outputs: [n], inputs: [src]}\n" +
			"  - {id: slow, kind: filter, with: {expr: 'true', cost: 100ms}, inputs: [fan]}", "1000"},
	} {
		got, m := setup{virtual: true}.counted(t, numbers(c.rows)+"\nbolts:\n  - "+c.bolts+total("slow"), nil)
		equal(t, name, got, c.want)
		equal(t, name+": failed", m.Component("src").Failed, 0)
	}
}

func TestALimitThatIsSetIsObeyed(t *testing.T) {
	got, m := setup{virtual: true}.counted(t, numbers("count: 800")+`
conf: {topology.max.spout.pending: 700}
bolts:
  - {id: slow, kind: filter, with: {expr: "true", cost: 100ms}, inputs: [src]}`+total("slow"), func(r *rig) {
		r.loop.Advance(time.Second)
		equal(t, "pending", r.metrics().Component("src").Pending, 700)
	})
	equal(t, "total", got, "800")
	within(t, "timed out", m.Component("src").TimedOut, 1, 700)
}

func TestTheLimitGivesWayToABoltThatAcksInBatches(t *testing.T) {
	batcher := executing(func(b *funcBolt, in *component.Tuple) error {
		b.out.Emit(in, in.Values...)
		b.kept = append(b.kept, b.out.Keep(in))
		if len(b.kept) == 10_000 {
			for _, kept := range b.kept {
				b.out.Ack(kept)
			}
			b.kept = nil
		}
		return nil
	})
	got, m := setup{virtual: true, bolts: boltKinds{"batcher": batcher}}.counted(t, numbers("count: 20000")+`
bolts:
  - {id: batch, kind: batcher, outputs: [n], inputs: [src]}`+total("batch"), nil)
	equal(t, "total", got, "20000")
	within(t, "time", m.FinishedAfter, 0, time.Second)
}

// ownSpout gives no position, and replays by itself. It uses each id again once that is done with.
type ownSpout struct {
	out    *component.SpoutCollector
	next   int64
	open   bool
	replay bool
}

func (s *ownSpout) Open(_ component.Context, out *component.SpoutCollector) error {
	s.out = out
	return nil
}

func (s *ownSpout) NextTuple() error {
	switch {
	case s.open:
		return nil
	case s.next == 300:
		return component.ErrEnd
	}
	s.open = true
	s.out.Emit(7, topology.Int(s.next))
	return nil
}

func (s *ownSpout) Ack(uint64) error {
	s.open = false
	s.next++
	return nil
}

func (s *ownSpout) Fail(id uint64) error {
	if !s.replay {
		return s.Ack(id)
	}
	s.open = false
	return nil
}

func (*ownSpout) Close() error { return nil }

func TestASpoutThatReplaysByItself(t *testing.T) {
	for replay, want := range map[bool]string{true: "", false: "src did not emit a failed tuple again"} {
		s := setup{virtual: true, spouts: map[string]func() component.Spout{"own": func() component.Spout { return &ownSpout{replay: replay} }}}
		got, m := s.counted(t, `spouts: [{id: src, kind: own, outputs: [n]}]
bolts:
  - {id: flaky, with: {fail: 0.3}, inputs: [src]}`+total("src"), nil)
		equal(t, "total", got, "300")
		equal(t, "exact", m.Delivery == topology.Exact, replay)
		contains(t, strings.Join(m.Inexact, "\n"), want)
	}
}

func TestARunThatCouldNotBeExactNamesTheComponent(t *testing.T) {
	loose := executing(func(b *funcBolt, in *component.Tuple) error {
		b.out.Emit(nil, in.Values...)
		b.out.Ack(in)
		return nil
	})
	for fail, want := range map[string]string{"0": "", "0.2": "loose emits tuples that are not anchored to exactly one input"} {
		_, m := setup{virtual: true, bolts: boltKinds{"loose": loose}}.counted(t, numbers("count: 100")+`
bolts:
  - {id: flaky, with: {fail: `+fail+`}, inputs: [src]}
  - {id: loose, kind: loose, outputs: [n], inputs: [src]}`+total("loose"), nil)
		equal(t, "exact", m.Delivery == topology.Exact, want == "")
		contains(t, strings.Join(m.Inexact, "\n"), want)
	}
}

func TestLosingWhatABoltHeldFailsTheRun(t *testing.T) {
	forgetful := executing(func(b *funcBolt, in *component.Tuple) error {
		b.out.Ack(in)
		return nil
	})
	for when, end := range map[string]func(*rig) *rig{
		"the host changed": (*rig).nextHost,
		"its worker ended": func(r *rig) *rig {
			r.do(func() {
				r.rt.KillWorker(slotOf("held"))
				r.startAll()
			})
			return r
		},
	} {
		s := setup{virtual: true, apart: true, shared: true, checkpoints: &shelf{saved: map[string][]byte{}}, bolts: boltKinds{"forgetful": forgetful}}
		r := s.start(t, numbers("count: 200, rate: 100")+`
bolts:
  - {id: held, kind: forgetful, outputs: [n], inputs: [src]}
  - {id: out, inputs: [held]}`)
		r.loop.Advance(1500 * time.Millisecond)
		contains(t, end(r).finished().Failure, "held lost what it held when "+when)
	}
}

func TestLosingWhatAChildGatheredForATickFailsTheRun(t *testing.T) {
	for _, gathers := range []bool{true, false} {
		// Like a shell bolt, it keeps each tuple before it acks it.
		child := executing(func(b *funcBolt, in *component.Tuple) error {
			if in.IsTick() {
				if gathers {
					b.out.Emit(nil, topology.Int(0))
				}
				return nil
			}
			kept := b.out.Keep(in)
			if n, _ := kept.Values[0].AsInt(); !gathers && n > 300 {
				b.out.Emit(kept, kept.Values...)
			}
			b.out.Ack(kept)
			return nil
		})
		r := setup{virtual: true, apart: true, bolts: boltKinds{"child": child}}.start(t, numbers("count: 500, rate: 100")+`
bolts:
  - {id: held, kind: child, conf: {topology.tick.tuple.freq.secs: 2}, outputs: [n], inputs: [src]}
  - {id: out, inputs: [held]}`)
		r.loop.Advance(1500 * time.Millisecond)
		r.do(func() {
			r.rt.KillWorker(slotOf("held"))
			r.startAll()
		})
		equal(t, "failed", strings.Contains(r.finished().Failure, "held lost what it held"), gathers)
	}
}

func TestARejectedRowCountsOnceHoweverOftenItIsReplayed(t *testing.T) {
	got, m := setup{virtual: true}.counted(t, numbers("count: 100")+`
bolts:
  - {id: flaky, with: {fail: 0.5}, inputs: [src]}
  - {id: picky, kind: filter, with: {expr: "n > 10 ? true : 'no'"}, inputs: [src]}`+total("picky"), nil)
	equal(t, "total", got, "90")
	contains(t, m.Dropped, "picky left out 10 rows")
}

func TestADrainCountsEveryRowThatWasRead(t *testing.T) {
	got, m := setup{virtual: true}.counted(t, numbers("count: 1000, rate: 100")+`
bolts:
  - {id: flaky, with: {fail: 0.2, drop: 0.2}, outputs: [n], inputs: [src]}`+total("flaky"), func(r *rig) {
		r.loop.Advance(2 * time.Second)
		r.do(r.rt.Drain)
	})
	src := m.Component("src")
	equal(t, "total", got, topology.Int(src.Emitted-src.Counters[component.Replayed]).String())
	equal(t, "verdict", [2]bool{m.Complete, m.Unread}, [2]bool{false, true})
}

func poisoned(b *funcBolt, in *component.Tuple) error {
	if !in.Values[0].Equal(topology.Int(5)) {
		b.out.Ack(in)
	}
	return nil
}

func TestAnOpenTupleBoundsWhatAnOrderedBoltHoldsBack(t *testing.T) {
	r := setup{virtual: true, bolts: boltKinds{"poisoned": executing(poisoned)}}.start(t, numbers("")+`
bolts:
  - {id: out, kind: poisoned, inputs: [src]}
  - {id: tens, kind: window, with: {length: 10}, inputs: [src]}`)
	r.loop.Advance(5 * time.Second)
	src := r.metrics().Component("src")
	within(t, "emitted", src.Emitted, longestSpan, longestSpan+longestSpan/4)
	equal(t, "doing", src.Doing, "waiting: too far ahead of its oldest open tuple")
}

func TestAnOpenTupleHoldsNothingElseBack(t *testing.T) {
	dropped := false
	once := executing(func(b *funcBolt, in *component.Tuple) error {
		if dropped {
			b.out.Ack(in)
			return nil
		}
		dropped = in.Values[0].Equal(topology.Int(5))
		return poisoned(b, in)
	})
	s := setup{virtual: true, shared: true, checkpoints: &shelf{saved: map[string][]byte{}}, bolts: boltKinds{"once": once}}
	got, m := s.counted(t, numbers("count: 200000")+"\nbolts:\n  - {id: lossy, kind: once, inputs: [src]}"+total("src"), func(r *rig) {
		r.loop.Advance(5 * time.Second)
		equal(t, "acked meanwhile", r.metrics().Component("src").Acked, 199_999)
		within(t, "bytes of the checkpoint", len(must(s.checkpoints.Load())[manifestKey]), 1, 10_000)
	})
	equal(t, "total", got, "200000")
	equal(t, "duplicates", m.Component("total").Counters[component.Duplicates], 1)
}

func TestLargeRowsFillAQueueByTheirBytes(t *testing.T) {
	large := topology.String(strings.Repeat("x", 500<<10))
	widen := executing(func(b *funcBolt, in *component.Tuple) error {
		b.out.Emit(in, large)
		b.out.Ack(in)
		return nil
	})
	r := setup{virtual: true, bolts: boltKinds{"widen": widen}}.start(t, numbers("rate: 1000")+`
delivery: at-least-once
bolts:
  - {id: wide, kind: widen, outputs: [text], inputs: [src]}
  - {id: slow, with: {cost: 1s}, inputs: [wide]}`)
	r.loop.Advance(3 * time.Second)
	within(t, "rows under way", r.metrics().Component("wide").Emitted, 16, 64)
}

func TestStatePastItsBudgetIsTold(t *testing.T) {
	var told atomic.Pointer[error]
	r := setup{virtual: true, before: func(rt *Runtime) {
		rt.cfg.MemoryBudget = func() int64 { return 4 << 20 }
		rt.cfg.OnOverBudget = func(err error) { told.Store(&err) }
	}}.start(t, numbers("")+`
bolts: [{id: keys, kind: count, with: {by: [n], emit: final}, inputs: [src]}]`)
	m := r.await("the budget", func(*cluster.Metrics) bool { return told.Load() != nil })
	contains(t, (*told.Load()).Error(), "of it in the state of keys, which is past its memory budget of 4")
	within(t, "keys", m.Component("keys").Executed, 20_000, 200_000)
}

func TestAcksOfASpoutWithNoPositionWaitForACheckpoint(t *testing.T) {
	spout := &ownSpout{replay: true}
	s := setup{virtual: true, shared: true, checkpoints: &shelf{saved: map[string][]byte{}}}
	s.spouts = map[string]func() component.Spout{"own": func() component.Spout { return spout }}
	r := s.start(t, `spouts: [{id: src, kind: own, outputs: [n]}]
bolts: [{id: keys, kind: count, with: {by: [n], emit: final}, inputs: [src]}]`)
	r.loop.Advance(3500 * time.Millisecond)
	equal(t, "acks in three checkpoints", spout.next, 3)
}

func TestAHostThatHandsOverFlushesNothing(t *testing.T) {
	s := setup{virtual: true, shared: true, checkpoints: &shelf{saved: map[string][]byte{}}, dir: t.TempDir()}
	r := s.start(t, numbers("count: 300, rate: 100")+`
bolts:
  - {id: total, kind: count, with: {by: [], emit: final}, inputs: [src]}
  - {id: out, kind: write, with: {path: out.jsonl}, inputs: [total]}`)
	r.loop.Advance(1500 * time.Millisecond)
	r.do(r.rt.HandOver)
	first := r.finished().Component("src").Emitted
	r = r.nextHost()
	equal(t, "rows read by both", first+r.finished().Component("src").Emitted, 300)
	r.close()
	equal(t, "output", string(must(os.ReadFile(filepath.Join(s.dir, "out.jsonl")))), `{"count":300}`+"\n")
}

func TestACheckpointThatCannotBeReadIsRefusedByName(t *testing.T) {
	for data, want := range map[string]string{"3\n": "has format 3, and this stormtui reads up to 2", "2\nrubbish": "is damaged"} {
		_, err := decodeManifest([]byte(data))
		contains(t, errors.Join(errors.New(""), err).Error(), want)
	}
}

func TestATupleThatAlwaysFailsLeavesSomeOfTheRateToOthers(t *testing.T) {
	picky := executing(func(b *funcBolt, in *component.Tuple) error {
		if in.Values[0].Equal(topology.Int(5)) {
			b.out.Fail(in)
		} else {
			b.out.Ack(in)
		}
		return nil
	})
	r := setup{virtual: true, bolts: boltKinds{"picky": picky}}.start(t, numbers("rate: 100")+`
bolts: [{id: out, kind: picky, inputs: [src]}]`)
	r.loop.Advance(10 * time.Second)
	within(t, "acked", r.metrics().Component("src").Acked, 490, 510)
}
