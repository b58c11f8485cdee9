package advice_test

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"stormtui/engine/cluster"
	"stormtui/engine/document"
	"stormtui/engine/internal/advice"
	"stormtui/engine/internal/backend/embedded"
	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/internal/kinds"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// running is a topology that has run for a while in virtual time.
type running struct {
	doc     document.Document
	now     *cluster.Topology
	earlier *cluster.Metrics
}

func run(t *testing.T, text string, length time.Duration) running {
	t.Helper()
	return runDocument(t, topofile.Parse(filepath.Join(t.TempDir(), "t.yaml"), []byte(text)), length)
}

func runDocument(t *testing.T, doc document.Document, length time.Duration) running {
	t.Helper()
	if problems := doc.Problems(); len(problems) > 0 {
		t.Fatal(problems)
	}
	c := must(embedded.Local(embedded.Config{Kinds: builtIn, Virtual: true, Seed: 1}))
	defer func() {
		stopped, stop := context.WithCancel(t.Context())
		stop()
		_ = c.Close(stopped)
	}()
	written := doc.Topology()
	set := must(rules.For(written.Rules))
	layers := topology.Layers{{Name: topology.LayerDefaults, Conf: set.Defaults()}, {Name: topology.LayerSubmit, Conf: written.Conf}}
	request := cluster.Request{Topology: written, Rules: set.Name, Layers: layers, Dir: filepath.Dir(doc.File())}
	if p := cluster.Finish(t.Context(), c.Submit(request)); p.Err != nil {
		t.Fatal(p.Err)
	}
	r := running{doc: doc}
	for range 2 {
		if r.now != nil {
			r.earlier = r.now.Metrics
		}
		if err := c.Advance(t.Context(), length/2); err != nil {
			t.Fatal(err)
		}
		r.now = must(c.Refresh(t.Context())).Topologies[0]
	}
	return r
}

var builtIn = must(kinds.New(nil))

func (r running) advise() cluster.Advice {
	return advice.Advise(builtIn, r.now, r.earlier, r.doc.Topology())
}

func (r running) firstTip(t *testing.T, kind cluster.TipKind, component string) cluster.Tip {
	t.Helper()
	a := r.advise()
	if len(a.Tips) == 0 || a.Tips[0].Kind != kind || a.Tips[0].Component != component {
		t.Fatalf("want a %s tip about %s first, got %+v", kind, component, a)
	}
	t.Logf("%s\n%s\n-> %s", a.Tips[0].Title, strings.Join(a.Tips[0].Why, "\n"), a.Tips[0].Change)
	return a.Tips[0]
}

func (r running) try(t *testing.T, tip cluster.Tip) cluster.Trial {
	t.Helper()
	trial := must(advice.Try(t.Context(), builtIn, r.now, r.earlier, tip.Proposal, 7))
	t.Log(trial.Length, trial.Verdict)
	return trial
}

// cures checks that the real topology, with the tip applied, is rid of the trouble.
func (r running) cures(t *testing.T, tip cluster.Tip, length time.Duration) running {
	t.Helper()
	after := runDocument(t, must(r.doc.Apply(tip.Edits...)), length)
	for _, left := range after.advise().Tips {
		if left.Kind == tip.Kind {
			t.Errorf("after %q, still: %s", tip.Change, left.Title)
		}
	}
	return after
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 0.1*want {
		t.Errorf("%s = %.1f, want about %.1f", what, got, want)
	}
}

func TestBottleneck(t *testing.T) {
	for _, set := range []string{"jstorm", "storm"} {
		t.Run(set, func(t *testing.T) {
			r := run(t, `
name: slow
rules: `+set+`
conf: {topology.max.spout.pending: 50, topology.max.task.parallelism: 2}
spouts: [{id: in, with: {rate: 100}, outputs: {default: [v]}}]
bolts:
  - {id: fan, with: {cost: 1ms, fanout: 2}, inputs: [{from: in}], outputs: {default: [v]}}
  - {id: look, parallelism: 2, with: {cost: 25ms}, inputs: [{from: fan}], outputs: {default: [v]}}
  - {id: save, with: {cost: 6ms}, inputs: [{from: look}]}
`, 20*time.Second)
			tip := r.firstTip(t, cluster.TipBottleneck, "look")
			// 200/s at 25ms is five executors' work; save is next in line, at 120%.
			if want := map[string]int{"look": 8, "save": 2}; !reflect.DeepEqual(tip.Proposal.Parallelism, want) {
				t.Errorf("proposed %v, want %v", tip.Proposal.Parallelism, want)
			}
			trial := r.try(t, tip)
			near(t, "throughput before", trial.Before.Throughput, 40)
			near(t, "throughput after", trial.After.Throughput, 100)
			near(t, "look's busy share after, in percent", 100*trial.After.Loads[1].Busy, 62.5)
			r.cures(t, tip, 10*time.Second)
		})
	}
}

func TestATrialShufflesAsItsRulesDo(t *testing.T) {
	r := run(t, `
name: spread
conf: {topology.workers: 2, topology.max.spout.pending: 50}
spouts: [{id: in, with: {rate: 200}, outputs: {default: [v]}}]
bolts: [{id: slow, parallelism: 4, with: {cost: 30ms}, inputs: [{from: in}]}]
`, 20*time.Second)
	trial := r.try(t, r.firstTip(t, cluster.TipBottleneck, "slow"))
	near(t, "throughput before", trial.Before.Throughput, 133)
	near(t, "throughput after", trial.After.Throughput, 200)
}

const replayStorm = `
name: storm
conf: {topology.max.spout.pending: 1000, topology.message.timeout.secs: 5}
spouts: [{id: in, with: {rate: 200}, outputs: {default: [v]}}]
bolts: [{id: slow, with: {cost: 20ms}, inputs: [{from: in}]}]
`

func TestPendingCapThatGuaranteesTimeouts(t *testing.T) {
	r := run(t, replayStorm, 30*time.Second)
	tip := r.firstTip(t, cluster.TipTimeouts, "slow")
	if !strings.Contains(tip.Title, "pending limit guarantees") {
		t.Errorf("title: %s", tip.Title)
	}
	trial := r.try(t, tip)
	if trial.Before.TimedOut == 0 || trial.After.TimedOut != 0 {
		t.Errorf("timeouts went from %d to %d, want some and then none", trial.Before.TimedOut, trial.After.TimedOut)
	}
	near(t, "throughput after", trial.After.Throughput, 50)
	if n := r.cures(t, tip, 30*time.Second).now.Metrics.Component("in").TimedOut; n != 0 {
		t.Errorf("%d timeouts with the tip applied", n)
	}
}

func TestTimeoutsWithNoCap(t *testing.T) {
	r := run(t, strings.Replace(replayStorm, "topology.max.spout.pending: 1000, ", "", 1), 30*time.Second)
	r.cures(t, r.firstTip(t, cluster.TipTimeouts, "slow"), 30*time.Second)
}

func TestOneTupleOutlastsTheTimeout(t *testing.T) {
	r := run(t, strings.Replace(replayStorm, "20ms", "6s", 1), time.Minute)
	r.cures(t, r.firstTip(t, cluster.TipTimeouts, "slow"), time.Minute)
}

func TestSkew(t *testing.T) {
	r := run(t, `
name: skew
conf: {topology.max.spout.pending: 100}
spouts: [{id: in, with: {rate: 200, fields: {k: {choice: {hot: 12, a: 1, b: 1, c: 1, d: 1, e: 1, f: 1, g: 1, h: 1}}}}, outputs: {default: [k]}}]
bolts: [{id: tally, parallelism: 4, with: {cost: 10ms}, inputs: [{from: in, grouping: fields, fields: [k]}]}]
`, 30*time.Second)
	tip := r.firstTip(t, cluster.TipSkew, "tally")
	trial := r.try(t, tip)
	if trial.Before.Throughput > 170 {
		t.Errorf("the model gets %.0f/s through a hot task that can take 100/s of its own", trial.Before.Throughput)
	}
	near(t, "throughput after", trial.After.Throughput, 200)
	if in := must(r.doc.Apply(tip.Edits...)).Topology().Bolts[0].Inputs[0]; in.Grouping != topology.PartialKey {
		t.Errorf("grouping after the edit: %s", in.Grouping)
	}
}

func TestThrottledByTheCap(t *testing.T) {
	r := run(t, `
name: throttled
spouts: [{id: in, conf: {topology.max.spout.pending: 1}, with: {rate: 100}, outputs: {default: [v]}}]
bolts: [{id: wide, parallelism: 8, with: {cost: 40ms}, inputs: [{from: in}]}]
`, 20*time.Second)
	tip := r.firstTip(t, cluster.TipThrottled, "in")
	trial := r.try(t, tip)
	near(t, "throughput before", trial.Before.Throughput, 25)
	near(t, "throughput after", trial.After.Throughput, 100)
	r.cures(t, tip, 10*time.Second)
}

func TestLostTuplesAreNotBlamedOnLoad(t *testing.T) {
	r := run(t, strings.Replace(replayStorm, "cost: 20ms", "cost: 1ms, drop: 0.05", 1), 30*time.Second)
	tip := r.firstTip(t, cluster.TipTimeouts, "slow")
	if tip.Change != "" || !strings.Contains(tip.Title, "neither acked nor failed") {
		t.Errorf("got %+v", tip)
	}
	if _, err := advice.Try(t.Context(), builtIn, r.now, r.earlier, tip.Proposal, 1); err == nil {
		t.Error("a tip with no change was tried")
	}
}

func TestMoreExecutorsAreNotProposedForGlobal(t *testing.T) {
	r := run(t, `
name: funnel
conf: {topology.max.spout.pending: 20}
spouts: [{id: in, with: {rate: 100}, outputs: {default: [v]}}]
bolts: [{id: one, parallelism: 3, with: {cost: 20ms}, inputs: [{from: in, grouping: global}]}]
`, 10*time.Second)
	if tip := r.firstTip(t, cluster.TipBottleneck, "one"); tip.Change != "" {
		t.Errorf("proposed %q", tip.Change)
	}
}

func TestHealthyTopologyGetsNoTips(t *testing.T) {
	a := run(t, `
name: fine
spouts: [{id: in, with: {rate: 100, fields: {k: {uniform: 100000}}}, outputs: {default: [k]}}]
bolts: [{id: tally, parallelism: 4, with: {cost: 10ms}, inputs: [{from: in, grouping: fields, fields: [k]}]}]
`, 10*time.Second).advise()
	if len(a.Tips) > 0 || !strings.Contains(a.Summary, "tally") {
		t.Fatalf("got %+v", a)
	}
	near(t, "busy, in percent", 100*a.Loads[0].Busy, 25)
}

func TestUnmeasuredFiguresAreLabelledAndNoFileIsTouched(t *testing.T) {
	r := run(t, `
name: files
conf: {topology.max.spout.pending: 10}
spouts: [{id: in, kind: generate, with: {fields: {n: sequence}}}]
bolts:
  - {id: slow, kind: filter, with: {expr: "true", cost: 10ms}, inputs: [{from: in}]}
  - {id: out, kind: write, with: {path: out.jsonl}, inputs: [{from: slow}]}
`, 6*time.Second)
	a, tip := r.advise(), r.firstTip(t, cluster.TipBottleneck, "slow")
	guesses := strings.Join(a.Guesses, "\n")
	if !tip.Guessed || a.Loads[0].Guessed || !a.Loads[1].Guessed || !strings.Contains(guesses, "in is held back") || !strings.Contains(guesses, "out took no time") {
		t.Errorf("got %+v", a)
	}
	written := filepath.Join(filepath.Dir(r.doc.File()), "out.jsonl")
	if err := os.Remove(written); err != nil {
		t.Fatal(err)
	}
	first, second := r.try(t, tip), r.try(t, tip)
	if !reflect.DeepEqual(first, second) {
		t.Errorf("one seed gave two results:\n%+v\n%+v", first, second)
	}
	if _, err := os.Stat(written); err == nil {
		t.Error("the trial wrote the user's file")
	}
}

func TestNothingToGoBy(t *testing.T) {
	fresh := &cluster.Topology{Name: "new", Graph: &topology.Topology{}}
	if a := advice.Advise(builtIn, fresh, nil, nil); len(a.Tips) > 0 || a.Summary == "" {
		t.Errorf("got %+v", a)
	}
	if _, err := advice.Try(t.Context(), builtIn, fresh, nil, cluster.Proposal{MaxPending: 1}, 1); err == nil {
		t.Error("tried a topology with no metrics")
	}
}

func TestTrialOfAFastTopologyIsShortAndStillTells(t *testing.T) {
	r := run(t, `
name: fast
conf: {topology.max.spout.pending: 1000}
spouts: [{id: in, with: {rate: 400000}, outputs: {default: [v]}}]
bolts: [{id: work, with: {cost: 5us}, inputs: [{from: in}]}]
`, 60*time.Millisecond)
	trial := r.try(t, r.firstTip(t, cluster.TipBottleneck, "work"))
	near(t, "throughput before", trial.Before.Throughput, 200_000)
	near(t, "throughput after", trial.After.Throughput, 400_000)
	if trial.Length > time.Second {
		t.Errorf("it ran for %s of virtual time", trial.Length)
	}
}

func TestTheAutomaticLimitIsNotTakenForNone(t *testing.T) {
	unlimited := strings.Replace(replayStorm, "topology.max.spout.pending: 1000, ", "", 1)
	for delivery, want := range map[string]string{"exact": "On Storm the queues would guarantee", "at-least-once": "the queues guarantee"} {
		tip := run(t, unlimited+"delivery: "+delivery, 30*time.Second).firstTip(t, cluster.TipTimeouts, "slow")
		if !strings.Contains(tip.Title, want) {
			t.Errorf("%s: %s", delivery, tip.Title)
		}
	}
}
