package worker

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
)

var (
	seeds     = flag.Int("seeds", 60, "how many random graphs TestFaultsChangeNoResult tries")
	firstSeed = flag.Int("first-seed", 1, "the first of them")
)

// Under this seed, a resize sends an acker's verdict to a bolt that has no trees.
const strayVerdictSeed = 4552

// sketch is a random graph. Every stream in it has the fields n, k, t and v.
type sketch struct {
	random        *rand.Rand
	dir           string
	spouts, bolts []string
	streams       []sketchStream
	// resizable and faulty name the components that can be resized and disturbed.
	resizable, faulty []string
	files             []string
}

type sketchStream struct {
	id string
	// ordered is set when an undisturbed run gives its rows one order, at any parallelism.
	ordered bool
	// joined is set once it has been through a join, which multiplies rows.
	joined bool
	// computed is set on a bolt's results, which a model draws for by the order that they come out in.
	computed bool
}

// chances stands for a model's chances of failing and dropping a tuple, which are 0 in the undisturbed run.
const chances = "CHANCES"

func pick[T any](random *rand.Rand, among ...T) T { return among[random.IntN(len(among))] }

func (g *sketch) addSpout() {
	id, rows := fmt.Sprint("src", len(g.spouts)), 20+g.random.IntN(150)
	rate := pick(g.random, "", ", rate: 50", ", rate: 400")
	with := fmt.Sprintf("kind: generate, with: {count: %d%s, fields: {n: sequence, k: {zipf: 9}, t: sequence, v: {uniform: [1, 9]}}}", rows, rate)
	if g.random.IntN(2) == 0 {
		for file := range 1 + g.random.IntN(3) {
			text := "n,k,t,v\n"
			for n := range rows / 2 {
				text += fmt.Sprintf("%d,%d,%d,%d\n", n, g.random.IntN(9), 2*n+g.random.IntN(12), g.random.IntN(9))
			}
			must(0, os.WriteFile(filepath.Join(g.dir, fmt.Sprintf("%s-%d.csv", id, file)), []byte(text), 0o600))
		}
		with = fmt.Sprintf(`kind: file, with: {path: "%s-*.csv"%s}`, id, rate)
	}
	g.spouts = append(g.spouts, fmt.Sprintf("  - {id: %s, parallelism: %d, %s}\n", id, 1+g.random.IntN(3), with))
	g.streams, g.resizable = append(g.streams, sketchStream{id: id, ordered: true}), append(g.resizable, id)
}

// bolt adds a bolt and returns its id.
func (g *sketch) bolt(rest string, inputs ...string) string {
	id := fmt.Sprint("b", len(g.bolts))
	g.bolts = append(g.bolts, fmt.Sprintf("  - {id: %s, parallelism: %d, inputs: [%s], %s}\n", id, 1+g.random.IntN(3), strings.Join(inputs, ", "), rest))
	g.resizable, g.faulty = append(g.resizable, id), append(g.faulty, id)
	return id
}

func (g *sketch) mapped(from, n, t, v string) string {
	return g.bolt(fmt.Sprintf(`kind: map, with: {fields: {n: "%s", k: k, t: "%s", v: "%s"}}`, n, t, v), from)
}

func (g *sketch) addStep() {
	random := g.random
	from := g.streams[max(random.IntN(len(g.streams)), random.IntN(len(g.streams)))]
	other := pick(random, g.streams...)
	out := from
	stateful := pick(random, "", "", "", ", stateful: true")
	eventTime := "time: t, time_format: ms, on_error: skip" + pick(random, "", ", lag: 3ms", ", lag: 20ms")
	if !from.ordered {
		eventTime = "time: t, time_format: ms" // which rows are late is settled only where they have an order
	}
	choice := random.IntN(12)
	switch {
	case choice == 0:
		out.id = g.bolt(`kind: filter, with: {expr: "v % 3 != 0", cost: 2ms}`, from.id)
	case choice == 1 && other.id != from.id:
		out = sketchStream{id: g.bolt(`kind: filter, with: {expr: "true"}`, from.id, other.id), joined: from.joined || other.joined}
	case choice == 2:
		out.id, out.ordered = g.mapped(g.bolt("kind: count, with: {by: [k], sum: v, emit: final}"+stateful, from.id), "k", "k", "count"), false
	case choice == 3:
		out.id, out.ordered = g.mapped(g.bolt("kind: count, with: {by: [k]}"+stateful, from.id), "count", "count", "count"), false
	case choice == 4 && from.ordered:
		out.id = g.mapped(g.bolt("kind: count, with: {by: [k], sum: v}"+stateful, from.id), "count", "count", "count")
	case choice == 5 || choice == 6:
		shape := pick(random, "length: 20ms", "length: 30ms, slide: 10ms", "gap: 9ms")
		id := g.bolt(fmt.Sprintf("kind: window, with: {%s, %s, by: [k], aggregates: {n: count, v: sum(v), t: min(t)}}%s", shape, eventTime, stateful), from.id)
		out.id, out.ordered = g.mapped(id, "n", "t", "v"), false
		if random.IntN(2) == 0 {
			id = g.bolt("kind: window, with: {length: 50ms, time: t, time_format: ms, lag: 1ms, by: [k], aggregates: {n: count, v: sum(v), t: max(t)}}", out.id)
			out.id = g.mapped(id, "n", "t", "v")
		}
	case choice == 7 && from.ordered:
		id := g.bolt("kind: window, with: {length: 4, per_key: true, by: [k], aggregates: {n: count, v: sum(v), t: min(t)}}", from.id)
		out.id, out.ordered = g.mapped(id, "n", "t", "v"), false
	case choice == 8 && from.ordered:
		out.id = g.bolt("kind: dedupe, with: {by: [k, v]}", from.id)
	case choice == 9 && !from.joined && !other.joined:
		right := g.bolt(`kind: map, with: {fields: {n: n, k: k, w: v}}`, other.id)
		id := g.bolt(fmt.Sprintf("kind: join, with: {on: [n, k], type: %s}", pick(random, "inner", "left")), from.id, right)
		out = sketchStream{id: g.mapped(id, "n", "t", "v + (w ?? 0)"), joined: true}
	default:
		fanout := pick(random, "1", "1", "1.5")
		if from.computed {
			fanout = pick(random, "1", "1", "2")
		}
		out.id = g.bolt(fmt.Sprintf("outputs: [n, k, t, v], with: {fanout: %s, %s}", fanout, chances), from.id)
	}
	out.computed = from.computed || choice == 1 && other.computed || choice >= 2 && choice <= 9
	g.streams = append(g.streams, out)
}

func newSketch(seed uint64, dir string) *sketch {
	g := &sketch{random: rand.New(rand.NewPCG(seed, 0)), dir: dir}
	for range 1 + g.random.IntN(2) {
		g.addSpout()
	}
	for range 2 + g.random.IntN(5) {
		g.addStep()
	}
	for i, s := range g.streams {
		if i == len(g.streams)-1 || g.random.IntN(2) == 0 {
			g.files = append(g.files, "out-"+s.id+pick(g.random, ".jsonl", ".csv"))
			g.bolt("kind: write, with: {path: "+g.files[len(g.files)-1]+"}", s.id)
		}
	}
	return g
}

func (g *sketch) text(modelChances string) string {
	text := "conf: {topology.message.timeout.secs: 2, topology.state.checkpoint.interval.ms: 100}\n" +
		"spouts:\n" + strings.Join(g.spouts, "") + "bolts:\n" + strings.Join(g.bolts, "")
	return strings.ReplaceAll(text, chances, modelChances)
}

// results returns each file's lines, sorted, and removes the files.
func (g *sketch) results() map[string][]string {
	results := map[string][]string{}
	for _, name := range g.files {
		path := filepath.Join(g.dir, name)
		results[name] = slices.Sorted(strings.Lines(string(must(os.ReadFile(path)))))
		must(0, os.Remove(path))
	}
	return results
}

// disturb does one thing to a run, and returns the host that then has it.
func (g *sketch) disturb(r *rig) *rig {
	random := g.random
	slot := pick(random, r.plan.Workers...).Slot
	switch random.IntN(6) {
	case 0:
		bolt, fault := pick(random, g.faulty...), pick(random, cluster.Fault{Fail: 0.3}, cluster.Fault{Slow: 150 * time.Millisecond})
		r.do(func() {
			must(0, r.rt.Disturb(bolt, fault))
			r.loop.After(time.Duration(random.IntN(12_000))*time.Millisecond, func() { must(0, r.rt.Disturb(bolt, cluster.Fault{})) })
		})
	case 1, 2:
		r.do(func() {
			pick(random, r.rt.KillWorker, r.rt.KillWorker, r.rt.StopWorker)(slot)
			r.loop.After(time.Duration(random.IntN(500))*time.Millisecond, r.startAll)
		})
	case 3, 4:
		r.resize(map[string]int{pick(random, g.resizable...): 1 + random.IntN(4), pick(random, g.resizable...): 1 + random.IntN(4)})
	default:
		if r.shared {
			return r.nextHost()
		}
	}
	return r
}

// skipToTheEnd is finished, with no metrics read on the way.
func (r *rig) skipToTheEnd() *cluster.Metrics {
	r.t.Helper()
	for i := 0; i < 3600 && !r.rt.Finished(); i++ {
		r.loop.Advance(time.Second)
	}
	return r.finished()
}

// Whatever fails, and whenever, the files hold what an undisturbed run writes.
func TestFaultsChangeNoResult(t *testing.T) {
	var rows, duplicates int64
	tried := []uint64{strayVerdictSeed}
	for i := range *seeds {
		tried = append(tried, uint64(*firstSeed+i))
	}
	for _, seed := range tried {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := newSketch(seed, t.TempDir())
			s := setup{virtual: true, seed: seed, dir: g.dir, apart: seed%2 == 0}
			calm := s.start(t, "%s", g.text("fail: 0"))
			calm.skipToTheEnd()
			calm.close()
			want := g.results()

			if g.random.IntN(2) == 0 {
				s.shared, s.checkpoints = true, &shelf{saved: map[string][]byte{}}
			}
			text := g.text(pick(g.random, "fail: 0.1", "fail: 0.03, drop: 0.02"))
			r := s.start(t, "%s", text)
			r.loop.Advance(0) // the first checkpoint has the seed
			for range 1 + g.random.IntN(8) {
				r.loop.Advance(time.Duration(g.random.Int64N(int64(pick(g.random, 200*time.Microsecond, 20*time.Millisecond, time.Second)))))
				r = g.disturb(r)
			}
			r.loop.Advance(time.Second)
			m := r.skipToTheEnd()
			r.close()
			if diff := cmp.Diff(want, g.results()); diff != "" {
				t.Errorf("%s\n(-undisturbed +disturbed):\n%.2000s", text, diff)
			}
			if m.Delivery != topology.Exact || !m.Complete || m.Failure != "" || len(r.errors) > 0 {
				t.Errorf("%s\n%+v %q %v", text, m.Verdict, m.Failure, r.errors)
			}
			for _, lines := range want {
				rows += int64(len(lines))
			}
			for _, c := range m.Components {
				duplicates += c.Counters["duplicates"]
			}
		})
	}
	t.Logf("%d rows compared, %d duplicates dropped", rows, duplicates)
	if *seeds >= 20 && (rows == 0 || duplicates == 0) {
		t.Error("the graphs wrote nothing, or the faults replayed nothing")
	}
}
