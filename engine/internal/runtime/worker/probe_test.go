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

func tracing(t *testing.T, s setup) setup {
	s.before = func(rt *Runtime) { equal(t, "probe", rt.Probe(cluster.Probe{Trace: true}), nil) }
	return s
}

func TestATraceShowsHopsAndTheXORValue(t *testing.T) {
	inBothTimes(t, func(t *testing.T, s setup) {
		m := tracing(t, s).start(t, numbers("count: 1")+`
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
		r := tracing(t, setup{virtual: true, apart: true}).start(t, numbers("count: 3, rate: 1, retries: 0")+`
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

func TestATapSamplesAndFindsHotKeys(t *testing.T) {
	edge := cluster.Edge{From: "src", Stream: "default", To: "out"}
	r := setup{virtual: true}.start(t, `
spouts: [{id: src, kind: generate, with: {rate: 1000, fields: {k: {choice: [hot, hot, hot, cold]}, password: {choice: [x]}}}}]
bolts: [{id: out, parallelism: 5, inputs: [{from: src, grouping: fields, fields: [k]}]}]`)
	r.loop.Advance(time.Second)
	equal(t, "samples while off", len(r.metrics().Samples), 0)
	r.do(func() {
		equal(t, "probe", r.rt.Probe(cluster.Probe{Edge: edge}), nil)
		contains(t, r.rt.Probe(cluster.Probe{Edge: cluster.Edge{From: "x", To: "out"}}).Error(), "out gets no stream")
	})
	r.loop.Advance(2 * time.Second)
	m := r.metrics()
	hot := m.HotKeys[0]
	equal(t, "key", hot.Key[0].String(), "hot")
	within(t, "share", hot.Share, 0.7, 0.8)
	equal(t, "keys counted", hot.Count+m.HotKeys[1].Count, 2000)
	busiest := slices.MaxFunc(m.Component("out").Tasks, func(a, b cluster.TaskMetrics) int { return int(a.Executed - b.Executed) })
	equal(t, "task", hot.Task, busiest.Task)
	equal(t, "secret", m.Samples[0].Values[1].String(), "********")
	within(t, "age of the last sample", m.At.Sub(m.Samples[len(m.Samples)-1].At), 0, 101*time.Millisecond)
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
