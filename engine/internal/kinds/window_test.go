package kinds_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"stormtui/engine/component"
	"stormtui/engine/topology"

	"pgregory.net/rapid"
)

func numbers(n int) string {
	var text strings.Builder
	text.WriteString("n\n")
	for i := range n {
		fmt.Fprintln(&text, i+1)
	}
	return text.String()
}

func TestCountWindows(t *testing.T) {
	through("a.csv", numbers(5), "kind: window, with: {length: 2, aggregates: [sum(n)]}").run(t).printed(t, "0 2 3", "2 4 7", "4 5 5")
	through("a.csv", numbers(4), "kind: window, with: {length: '3', slide: 2, aggregates: {sum: n}}").run(t).printed(t, "0 2 3", "1 4 9")
	through("a.csv", numbers(4), "kind: window, with: {length: 9}, conf: {topology.bolts.window.length.count: 3}").run(t).printed(t, "0 3 3", "3 4 1")
}

func TestAggregatesInEverySpelling(t *testing.T) {
	const top = `[{"item":"tea","count":2}]`
	for spelling, want := range map[string]string{
		"{n: count, s: sum(price), lo: min(price), hi: max(item), m: avg(price)}":   "4 9.5 2.0 tea 3.1666666666666665",
		"[count(price), {sum: price}, max price, {name: m, op: min, field: price}]": "3 9.5 4.0 2.0",
		"{count: true, total: {sum: price}, min: price}":                            "4 9.5 2.0",
		"{a: 'top(item, 1)', b: 'top(1, item)', c: {top: item, n: 1}}":              top + " " + top + " " + top,
		"{top-n: {field: item, n: 2, by: price}}":                                   `[{"item":"tea","price":6.0},{"item":"jam","price":3.5}]`,
	} {
		through("a.csv", sales+"air,\n", "kind: window, with: {length: 9, aggregates: "+spelling+"}").run(t).printed(t, "0 4 "+want)
	}
}

func TestClockWindows(t *testing.T) {
	for settings, want := range map[string]int{"length: 1s": 1, "length: 2s, slide: 500ms": 4} {
		r := trial{yaml: `spouts: [{id: in, kind: generate, with: {rate: 10, count: 50, fields: [x]}}]
bolts:
  - {id: w, kind: window, with: {` + settings + `}, inputs: [{from: in}]}
  - {id: it, kind: count, with: {by: [], sum: count, emit: final}, inputs: [{from: w}]}` + printer}.run(t)
		r.printed(t, fmt.Sprint(50*want))
		if rows := r.Metrics.Component("w").Emitted; rows < 5 {
			t.Errorf("%s: only %d windows", settings, rows)
		}
	}
}

func TestMixedWindows(t *testing.T) {
	const yaml = `spouts: [{id: in, kind: generate, with: {rate: 1, count: 6, fields: {n: sequence}}}]
bolts:
  - {id: it, kind: window, with: {%s, aggregates: {s: sum(n)}}, outputs: {default: [s]}, inputs: [{from: in}]}` + printer
	trial{yaml: fmt.Sprintf(yaml, "length: 1500ms, slide: 3")}.run(t).printed(t, "5", "11")
	mentions(t, trial{yaml: fmt.Sprintf(yaml, "length: 2, slide: 2s")}.run(t).stdout, "11\n")
}

func TestEventTimeCountsLateTuples(t *testing.T) {
	const events = "t\n1000\n11000\n9000\n16000\n2000\n12000\nNA\n"
	r := through("a.csv", events, "kind: window, with: {time: t, length: 10s, lag: 5s, on_error: skip}").run(t)
	r.printed(t, "0 10000 2", "10000 20000 3")
	r.counted(t, "it", component.Late, 1)
	r.counted(t, "it", component.Rejected, 1)
	through("a.csv", "t\n1700000000\n", "kind: window, with: {time: t, length: 1m}").run(t).printed(t, "1699999980 1700000040 1")
}

func TestEventTimeWindowsMatchAPlainCount(t *testing.T) {
	for seed := range 25 {
		draw := func(least, most, salt int) int { return rapid.IntRange(least, most).Example(seed*10 + salt) }
		length, slide := draw(1, 12, 0), draw(1, 12, 1)
		times := rapid.SliceOfN(rapid.IntRange(-40, 80), 1, 60).Example(seed)
		text, counts := "t\n", map[int]int{}
		for _, at := range times {
			text += fmt.Sprintln(at)
			for end := -10 * 12 * slide; end < 200; end += slide {
				if end-length <= at && at < end {
					counts[end]++
				}
			}
		}
		var want []string
		for _, end := range slices.Sorted(maps.Keys(counts)) {
			want = append(want, fmt.Sprint(end-length, end, counts[end]))
		}
		lag := "1s"
		if seed%2 == 0 { // in order, windows close while tuples still come
			slices.Sort(times)
			text, lag = "t\n"+strings.Join(strings.Fields(strings.Trim(fmt.Sprint(times), "[]")), "\n"), "0"
		}
		through("a.csv", text, fmt.Sprintf("kind: window, with: {time: t, lag: %s, length: %dms, slide: %dms}", lag, length, slide)).run(t).printed(t, want...)
	}
}

func TestParallelSendersMakeNothingLate(t *testing.T) {
	r := trial{files: map[string]string{"a.csv": numbers(20000)}, realTime: true, yaml: `spouts: [{id: in, kind: file, with: {path: a.csv}}]
bolts:
  - {id: pass, parallelism: 3, outputs: {default: [n]}, inputs: [{from: in, grouping: fields, fields: [n]}]}
  - {id: w, kind: window, with: {time: n, length: 100ms}, inputs: [{from: pass}]}`}.run(t)
	r.counted(t, "w", component.Late, 0)
	if got := r.Metrics.Component("w").Emitted; got != 201 {
		t.Errorf("%d windows", got)
	}
}

func TestWindowsNeverStallOrTimeOut(t *testing.T) {
	for name, c := range map[string]struct{ spout, window string }{
		"tasks that each fill slower than the cap": {"", "length: 4"},
		"event time beyond the timeout":            {"", "length: 1h, time: n"},
		"sessions":                                 {", rate: 0.1", "gap: 1h, time: n"},
		"each key's count":                         {"", "length: 4, per_key: true, by: [n], time: n"},
		"a count that fills slowly":                {", rate: 0.1", "length: 4"},
	} {
		t.Run(name, func(t *testing.T) {
			r := trial{files: map[string]string{"a.csv": numbers(50)}, yaml: `delivery: at-least-once
conf: {topology.max.spout.pending: 8, topology.message.timeout.secs: 5}
spouts: [{id: in, kind: file, with: {path: a.csv` + c.spout + `}}]
bolts:
  - {id: w, kind: window, parallelism: 3, with: {` + c.window + `}, inputs: [{from: in, grouping: shuffle}]}
  - {id: it, kind: count, with: {by: [], sum: count, emit: final}, inputs: [{from: w}]}` + printer}.run(t)
			r.printed(t, "50")
			r.counted(t, "in", component.Replayed, 0)
		})
	}
}

// Without exact delivery a result is anchored, so failing it replays the tuples that made it.
func TestAtLeastOnceReplaysWhatAFailedResultWasMadeOf(t *testing.T) {
	for _, bolt := range []string{
		"kind: window, with: {length: 1s, by: [n]}",
		"kind: window, with: {length: 2s, slide: 1s, by: [n]}",
		"kind: window, with: {gap: 1s, by: [n]}",
		"kind: window, with: {length: 1, per_key: true, by: [n]}",
	} {
		r := trial{files: map[string]string{"a.csv": numbers(20)}, yaml: `delivery: at-least-once
spouts: [{id: in, kind: file, with: {path: a.csv}}]
bolts:
  - {id: first, ` + bolt + `, outputs: {default: [n]}, inputs: [in]}
  - {id: it, kind: flaky, inputs: [first]}` + printer, registry: flaky}.run(t)
		if got := slices.Compact(sortedLines(r.stdout)); len(got) != 20 || r.Metrics.Component("in").Counters[component.Replayed] == 0 {
			t.Errorf("%s: %d of 20 keys came through: %v", bolt, len(got), got)
		}
	}
}

// flaky has a bolt that fails each value the first two times that it comes.
var flaky = &component.Registry{Kinds: map[string]component.Kind{"flaky": {
	Outputs: []topology.Stream{{ID: topology.DefaultStream, Fields: []string{"n"}}},
	NewBolt: func() component.Bolt { return &flakyBolt{seen: map[string]int{}} },
}}}

type flakyBolt struct {
	out  *component.Collector
	seen map[string]int
}

func (b *flakyBolt) Prepare(_ component.Context, out *component.Collector) error {
	b.out = out
	return nil
}

func (b *flakyBolt) Execute(t *component.Tuple) error {
	n := t.Values[0].String()
	b.seen[n]++
	if b.seen[n] <= 2 {
		b.out.Fail(t)
		return nil
	}
	b.out.Emit(t, t.Values...)
	b.out.Ack(t)
	return nil
}

func (*flakyBolt) Cleanup() error { return nil }
