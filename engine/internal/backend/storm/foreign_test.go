//go:build !race

package storm_test

import (
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

func TestWatchAndPullATopologyFromJava(t *testing.T) {
	p, c := realStorm(t)
	_, port, _ := net.SplitHostPort(p.Nimbus)
	must(t, p.java("submit", port, p.jar, "testdata/flux.yaml"))
	t.Run("stateful, Trident and Flux", func(t *testing.T) { checkJavaOnly(t, p, c) })
	live := refresh(t, c).Topology("from-java")
	if want := "active but no workers: the cluster has no supervisor"; live.Trouble != want {
		t.Errorf("trouble is %q, want %q", live.Trouble, want)
	}
	class := func(name string) topology.Map {
		return topology.Map{{Key: "class", Value: topology.String("org.apache.storm.testing." + name)}}
	}
	want := &topology.Topology{
		Name: "from-java", Rules: rules.Storm,
		Conf: topology.Map{{Key: "db.password", Value: topology.String(topology.Masked)}, {Key: rules.MaxPending, Value: topology.Int(50)}},
		Spouts: []topology.Component{{
			ID: "words", Kind: "java", With: class("TestWordSpout"), Parallelism: 2, Outputs: []topology.Stream{{ID: "default", Fields: []string{"word"}}},
		}},
		Bolts: []topology.Component{{
			ID: "count", Kind: "java", With: class("TestWordCounter"), Parallelism: 2, Conf: topology.Map{{Key: rules.Tasks, Value: topology.Int(4)}},
			Inputs:  []topology.Input{{From: "words", Stream: "default", Grouping: topology.Fields, Fields: []string{"word"}}},
			Outputs: []topology.Stream{{ID: "default", Fields: []string{"word", "count"}}},
		}},
	}
	if diff := cmp.Diff(want, live.Graph); diff != "" {
		t.Errorf("the graph (-want +got):\n%s", diff)
	}

	e := newEngine(t, app.Settings{})
	doc := e.Pull(live)
	if codes, diff := errorCodes(e.Check(doc, nil)), e.Diff(doc, live); len(codes)+len(diff) > 0 {
		t.Errorf("the pulled draft has the errors %q and the differences %q\n%s", codes, diff, doc.Text())
	}
	again := cluster.Finish(t.Context(), submission(t, c, strings.Replace(string(doc.Text()), "name: from-java", "name: again", 1)))
	if again.Err == nil || !strings.Contains(again.Err.Message, "db.password holds a masked secret") {
		t.Errorf("submitting the pulled draft: %v", again.Err)
	}

	offerSlots(t, p.zooKeeper(t), "spare", 4)
	await(t, "an assignment", func() bool { return len(refresh(t, c).Topology("from-java").Plan.Workers) == 1 })
	if free, total := c.Snapshot().Slots(); total != 4 || free > 4 || free < 3 {
		t.Errorf("%d of %d slots are free", free, total)
	}
}

func checkJavaOnly(t *testing.T, p *peers, c cluster.Cluster) {
	e, seen := newEngine(t, app.Settings{}), refresh(t, c)
	tally, _ := seen.Topology("stateful").Graph.Component("tally")
	count, _ := seen.Topology("stateful").Graph.Component("count")
	keyed := func(in topology.Input) bool { return in.Grouping == topology.PartialKey && in.Fields[0] == "word" }
	if tally.With.Get("class").String() != "Foreign$Tally" || !tally.Stateful || !slices.ContainsFunc(tally.Inputs, keyed) ||
		count.With.Get("class").String() != "org.apache.storm.testing.TestWordCounter" || count.Stateful {
		t.Errorf("the bolts came back as %+v and %+v", tally, count)
	}
	if said, _, exit := stormtui(t, "diff", "testdata/flux.yaml", "--exit-code", "--cluster", p.url()); exit != 0 {
		t.Errorf("a Flux file differs from itself, with exit status %d:\n%s", exit, said)
	}
	said, _, exit := stormtui(t, "diff", "testdata/flux.yaml", "-c", "topology.debug=true", "--exit-code", "--cluster", p.url())
	if exit != 1 || said != "~ conf topology.debug: false -> true\n" {
		t.Errorf("a changed one has exit status %d:\n%s", exit, said)
	}
	for _, name := range []string{"stateful", "trident", "from-flux"} {
		doc := e.Pull(seen.Topology(name))
		if codes, diff := errorCodes(e.Check(doc, nil)), e.Diff(doc, seen.Topology(name)); len(codes)+len(diff) > 0 {
			t.Errorf("the errors %q and the differences %q in\n%s", codes, diff, doc.Text())
		}
		must(t, c.Kill(t.Context(), cluster.Target{Name: name}, new(time.Duration)))
		await(t, "its removal", func() bool { return refresh(t, c).Topology(name) == nil })
	}
}

func TestValidateRefusesWhatSubmitDoes(t *testing.T) {
	p, _ := realStorm(t)
	for example, want := range map[string]string{"stateful": "multilang has no checkpoints", "python": "emit: final"} {
		for _, command := range []string{"validate", "submit"} {
			stdout, stderr, exit := stormtui(t, command, "example:"+example, "--delivery", "at-least-once", "--cluster", p.url())
			if exit != 1 || !strings.Contains(stdout+stderr, want) {
				t.Errorf("%s %s: exit status %d\n%s%s", command, example, exit, stdout, stderr)
			}
		}
	}
}

func TestAFailureAfterStartKillsTheTopology(t *testing.T) {
	_, c := realStorm(t)
	s := submission(t, c, javaOnly)
	s.FailAt(cluster.StepAssign)
	if p := cluster.Finish(t.Context(), s); p.Err == nil || p.ID == "" {
		t.Fatalf("got the id %q and the error %v", p.ID, p.Err)
	}
	await(t, "its removal", func() bool { return refresh(t, c).Topology("words") == nil })
}

func TestTheSlotOfAKilledTopologyIsWaitedFor(t *testing.T) {
	p, c := realStorm(t)
	offerSlots(t, p.zooKeeper(t), "single", 1)
	await(t, "the slot", func() bool { _, total := refresh(t, c).Slots(); return total == 1 })
	submit := func(name string) cluster.Progress {
		done := cluster.Finish(t.Context(), submission(t, c, strings.Replace(javaOnly, "name: words", "name: "+name, 1)))
		if done.Err != nil {
			t.Fatal(done.Err)
		}
		return done
	}
	remove := func(name string) {
		must(t, c.Kill(t.Context(), cluster.Target{Name: name}, new(time.Duration)))
		await(t, "its removal", func() bool { return refresh(t, c).Topology(name) == nil })
	}
	submit("first")
	if said := strings.Join(submit("second").Warnings, "\n"); !strings.Contains(said, "every slot is taken") {
		t.Errorf("a full cluster gave the warnings %q", said)
	}
	remove("second")
	remove("first")
	if again := submit("first"); len(again.Plan.Workers) != 1 {
		t.Errorf("got %d workers, and the warnings %q", len(again.Plan.Workers), again.Warnings)
	}
}

func TestConfUpdate(t *testing.T) {
	p, c := realStorm(t)
	if done := cluster.Finish(t.Context(), submission(t, c, javaOnly)); done.Err != nil {
		t.Fatal(done.Err)
	}
	words, pending := cluster.Target{Name: "words"}, topology.Int(77)
	if err := c.UpdateConf(t.Context(), words, topology.Map{{Key: rules.Ackers, Value: pending}}); err == nil {
		t.Error("the ackers were changed, which would renumber running tasks")
	}
	if _, said := succeed(t, "update", "words", rules.MaxPending+"=77", "--cluster", p.url()); !strings.Contains(said, "restarts every worker") {
		t.Errorf("update says %q", said)
	}
	await(t, "the new conf", func() bool { return refresh(t, c).Topology("words").Conf.Get(rules.MaxPending).Equal(pending) })
}
