package worker

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
)

func tracing(s setup) setup {
	s.before = func(rt *Runtime) { rt.Probe(cluster.Probe{Trace: true, Rows: true}) }
	return s
}

func TestATraceShowsHopsAndTheXORValue(t *testing.T) {
	inBothTimes(t, func(t *testing.T, s setup) {
		m := tracing(s).start(t, numbers("count: 1")+`
bolts:
  - {id: a, with: {fanout: 2}, outputs: {default: [n]}, inputs: [{from: src}]}
  - {id: b, outputs: {default: [n]}, inputs: [{from: a}]}
  - {id: c, inputs: [{from: b}]}`).finished()
		trace := m.Traces[0]
		equal(t, "outcome", trace.Outcome, cluster.TreeAcked)
		var hops []string
		for _, h := range trace.Hops {
			hops = append(hops, fmt.Sprint(h.Depth, h.Component, ":", h.State))
		}
		equal(t, "hops", fmt.Sprint(hops), "[0a:acked 1b:acked 2c:acked 1b:acked 2c:acked]")
		equal(t, "messages", len(trace.Acker), 6)
		xor := uint64(0)
		for i, message := range trace.Acker {
			xor ^= message.Value
			equal(t, "XOR", message.XOR, xor)
			equal(t, "zero only at the end", xor == 0, i == 5)
			if message.Kind == "init" {
				equal(t, "the spout's value", message.Value, trace.Hops[0].Edge)
			}
		}
	})
}

func TestATraceSaysWhyATreeFailed(t *testing.T) {
	kill := func(id string) func(*Runtime) { return func(rt *Runtime) { rt.KillWorker(slotOf(id)) } }
	for _, c := range []struct {
		with, want string
		after      func(*Runtime)
	}{
		{"fail: 1", "failed by out (task 3)", nil},
		{"drop: 1", "timed out: out (task 3) took it after 0s in its queue, and had not acked it", nil},
		{"cost: 1m", "in the queue of out (task 3)", nil},
		{"cost: 2s", "timed out: lost with the worker of out (task 3)", kill("out")},
		{"cost: 2s", "lost with the worker of __acker", kill("__acker")},
		{"cost: 2s", "lost with the worker of its spout", kill("src")},
		{"", "failed by out (task 3): a fault was set on it", func(rt *Runtime) { _ = rt.Disturb("out", cluster.Fault{Fail: 1}) }},
	} {
		r := tracing(setup{virtual: true, apart: true}).start(t, numbers("count: 3, rate: 1, retries: 0")+`
delivery: at-least-once
conf: {topology.message.timeout.secs: 10}
bolts: [{id: out, with: {%s}, inputs: [{from: src}]}]`, c.with)
		r.loop.Advance(1500 * time.Millisecond)
		if c.after != nil {
			r.do(func() { c.after(r.rt) })
		}
		r.loop.Advance(25 * time.Second)
		traces := r.metrics().Traces
		contains(t, traces[len(traces)-1].Cause, c.want)
	}
}

func TestEdgesKeepTheirFirstAndLatestRows(t *testing.T) {
	inBothTimes(t, func(t *testing.T, s setup) {
		m := tracing(s).start(t, numbers("count: 5000")+`
bolts: [{id: out, kind: map, with: {fields: {n: n, password: n}}, inputs: [{from: src}]}]`).finished()
		for _, edge := range []cluster.Edge{{From: "src", Stream: "default", To: "out"}, {From: "out", Stream: "default"}} {
			kept := m.Kept.Rows(edge)
			equal(t, "total", kept.Total, 5000)
			equal(t, "kept", len(kept.Rows), 2000)
			first, _ := kept.Rows[0].Values[0].AsInt()
			for i, number := range map[int]int64{0: 1, 999: 1000, 1000: 4001, 1999: 5000} {
				n, _ := kept.Rows[i].Values[0].AsInt()
				equal(t, "number", kept.Rows[i].Number, number)
				equal(t, "value", n-first, number-1)
			}
		}
		equal(t, "secret", m.Kept.Rows(cluster.Edge{From: "out", Stream: "default"}).Rows[0].Values[1].String(), "********")
	})
}

func TestHotKeysAreFoundAtAnyRateWithTheirTasks(t *testing.T) {
	for _, c := range []struct {
		grouping     string
		count, tasks int
	}{{"fields", 2000, 1}, {"partial_key", 2000, 2}, {"fields", 200_000, 1}} {
		m := tracing(setup{virtual: true}).start(t, `
spouts: [{id: src, kind: generate, with: {count: %d, fields: {k: {choice: [hot, hot, hot, cold]}}}}]
bolts: [{id: out, parallelism: 5, inputs: [{from: src, grouping: %s, fields: [k]}]}]`, c.count, c.grouping).finished()
		kept := m.Kept.Rows(cluster.Edge{From: "src", Stream: "default", To: "out"})
		hot := kept.HotKeys[0]
		equal(t, "key", hot.Key[0].String(), "hot")
		within(t, "share", hot.Share, 0.7, 0.8)
		equal(t, "estimated", kept.Estimated, c.count > 2000)
		within(t, "keys counted", hot.Count+kept.HotKeys[1].Count, int64(c.count)*999/1000, int64(c.count)*1001/1000)
		equal(t, "tasks", len(hot.Tasks), c.tasks)
		busiest := slices.MaxFunc(m.Component("out").Tasks, func(a, b cluster.TaskMetrics) int { return int(a.Executed - b.Executed) })
		equal(t, "the busiest task has it", slices.Contains(hot.Tasks, busiest.Task), true)
	}
}

func TestARareFailureIsKeptThoughFewTreesAreFollowed(t *testing.T) {
	m := tracing(setup{virtual: true}).start(t, numbers("count: 50000")+`
bolts: [{id: out, with: {fail: 0.0002}, inputs: [{from: src}]}]`).finished()
	equal(t, "a failed tree", slices.ContainsFunc(m.Traces, func(tr cluster.Trace) bool { return tr.Outcome == cluster.TreeFailed }), true)
}

func TestASlowFaultShowsAndHeals(t *testing.T) {
	r := setup{virtual: true}.start(t, numbers("rate: 50")+"\nbolts: [{id: out, with: {cost: 1ms}, inputs: [{from: src}]}]")
	for _, slow := range []time.Duration{0, 9 * time.Millisecond, 0} {
		r.do(func() { equal(t, "disturb", r.rt.Disturb("out", cluster.Fault{Slow: slow}), nil) })
		r.loop.Advance(20 * time.Second)
		out, want := r.metrics().Component("out"), 50*(slow+time.Millisecond).Seconds()
		equal(t, "latency", out.Mean, slow+time.Millisecond)
		within(t, "capacity", out.Capacity, 0.97*want, 1.03*want)
	}
	r.do(func() { contains(t, r.rt.Disturb("src", cluster.Fault{}).Error(), `no bolt "src"`) })
}

func TestMetricsComeToRest(t *testing.T) {
	r := setup{virtual: true}.start(t, numbers("count: 100")+"\nbolts: [{id: out, with: {cost: 1ms}, inputs: [{from: src}]}]")
	last := r.finished()
	r.loop.Advance(time.Minute)
	resting := r.metrics()
	r.loop.Advance(time.Minute)
	equal(t, "new once, so that rates fall to zero", resting != last, true)
	equal(t, "the same from then on", r.metrics(), resting)
}

func TestLogsAndErrorsAreBounded(t *testing.T) {
	s := setup{virtual: true, bolts: boltKinds{"noisy": executing(func(b *funcBolt, in *component.Tuple) error {
		b.ctx.ReportError(errors.New("odd"))
		b.ctx.Log().Debug("hidden")
		b.ctx.Log().With("api_key", "k").Info("got", "n", in.Values[0])
		b.out.Ack(in)
		return nil
	})}}
	r := s.start(t, numbers("count: 2000")+"\nbolts: [{id: out, kind: noisy, inputs: [{from: src}]}]")
	logs := r.finished().Logs
	equal(t, "lines", len(logs), keptLines)
	contains(t, logs[keptLines-1].Text, "got api_key=******** n=")
	contains(t, logs[keptLines-2].Text, "got")
	r.do(func() { equal(t, "errors", len(r.errors), errorsPerSpell) })
}
