package embedded

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/memory"
	"stormtui/engine/internal/records"
)

func light(name string) string {
	return fmt.Sprintf("{name: %s, spouts: [{id: in, with: {rate: 10}, outputs: {default: [x]}}], bolts: [{id: out, inputs: [in]}]}", name)
}

// elect starts another host, which has heard nothing from those before it.
func (c commons) elect() *rig {
	host := c.join("host", Shared{})
	host.must(host.StartHosting())
	return host
}

// die ends a host with no word to the store.
func (r *rig) die() {
	r.must(r.store.Close())
	r.StopHosting()
}

func (r *rig) runs(name string) (running bool) {
	id := r.now().Topology(name).ID
	r.onHost(func(h *hosting) {
		_, err := h.pool.Runtime(id)
		running = err == nil
	})
	return running
}

// diesUnder runs a host for a minute, or until that topology has started on it.
func (r *rig) diesUnder(name string) bool {
	for range 60 {
		if r.runs(name) {
			r.die()
			return true
		}
		r.after(time.Second)
	}
	return false
}

func TestATopologyThatHostsKeepDyingUnderIsSetAsideAlone(t *testing.T) {
	for _, order := range []string{"bad a b", "a bad b", "a b bad"} {
		c := newCommons(t)
		host := c.elect()
		for name := range strings.FieldsSeq(order) {
			host.submit(light(name))
		}
		deaths := 0
		for ; deaths < 20 && host.diesUnder("bad"); deaths++ {
			host = c.elect()
		}
		bad := host.now().Topology("bad")
		if deaths != 4 || bad.Status != cluster.Inactive || !strings.Contains(bad.Trouble, "set aside: 4 hosts in a row died") {
			t.Fatalf("%s: after %d deaths it is %s, with the trouble %q", order, deaths, bad.Status, bad.Trouble)
		}

		host.die()
		host = c.elect()
		if host.runs("bad") || !host.runs("a") || !host.runs("b") {
			t.Errorf("%s: the next host runs the wrong ones", order)
		}
		host.must(host.Activate(ctx, cluster.Target{Name: "bad"}))
		host.after(time.Second)
		if trouble := host.now().Topology("bad").Trouble; !host.runs("bad") || trouble != "" {
			t.Errorf("%s: activating it leaves the trouble %q", order, trouble)
		}
	}
}

func TestASlowKillerIsSetAsideInTheEnd(t *testing.T) {
	c := newCommons(t)
	host := c.elect()
	host.submit(light("older"))
	host.submit(light("w"))
	deaths := 0
	for ; deaths < 20 && host.after(time.Minute).Trouble == ""; deaths++ {
		host.die()
		host = c.elect()
	}
	if deaths != 8 || !host.runs("older") {
		t.Errorf("it was set aside after %d deaths, or not alone", deaths)
	}
}

func TestHandoversAndRareDeathsAreHeldAgainstNobody(t *testing.T) {
	c := newCommons(t)
	host := c.elect()
	host.submit(strings.Replace(light("w"), "rate: 10", "rate: 0.01", 1))
	for i := range 20 {
		if i < 10 {
			host.StopHosting()
		} else {
			host.after(31 * time.Minute)
			host.die()
		}
		host = c.elect()
	}
	if got := host.after(time.Second); got.Trouble != "" || strings.Contains(host.story(), "died") {
		t.Errorf("the trouble is %q, after\n%s", got.Trouble, host.story())
	}
}

func TestMoreTasksThanThereIsMemoryForAreNotStarted(t *testing.T) {
	c := newCommons(t)
	host := c.join("host", Shared{})
	host.cfg.Memory = &memory.Budget{Of: memory.Limit{Bytes: 16 << 20, Source: "GOMEMLIMIT"}}
	host.must(host.StartHosting())
	host.submit(light("small"))
	host.submit(strings.Replace(light("w"), "id: out", "id: out, parallelism: 1000", 1))
	got := host.after(time.Second).Trouble
	if !strings.Contains(got, "past its memory budget") || !strings.Contains(got, "GOMEMLIMIT, which is 16 MiB") || !host.runs("small") {
		t.Errorf("the trouble is %q", got)
	}
}

const growing = `{name: w, spouts: [{id: in, kind: generate, with: {rate: 5000, fields: {n: sequence}}}],
bolts: [{id: count, kind: count, with: {by: [n], emit: final}, inputs: [{from: in, grouping: fields, fields: [n]}]},
  {id: out, kind: write, with: {path: out.jsonl}, inputs: [count]}]}`

func TestStatePastTheBudgetStopsThatTopologyAloneWithNoTotals(t *testing.T) {
	local, err := Local(withKinds(t, Config{Virtual: true, Memory: &memory.Budget{Of: memory.Limit{Bytes: 4 << 20}}}))
	r := adopt(t, local, err)
	r.submit(light("small"))
	r.submit(growing)
	got := r.until("stopped", func(w *cluster.Topology) bool { return w.Trouble != "" })
	if !strings.Contains(got.Trouble, "in the state of count") || !strings.Contains(got.Metrics.Failure, "memory budget") {
		t.Errorf("the trouble is %q, and the failure %q", got.Trouble, got.Metrics.Failure)
	}
	r.wantKind(r.Activate(ctx, w), cluster.InvalidParameter)
	r.must(r.Kill(ctx, w, nil))
	if r.after(time.Minute) != nil || !r.runs("small") || r.output() != "" {
		t.Errorf("it stays, took the other with it, or wrote %.40q", r.output())
	}
}

func TestHeartbeatsAreWrittenOnlyWhileAWorkerIsDown(t *testing.T) {
	c := newCommons(t)
	host := c.elect()
	path := records.TaskBeats.Path(host.submit(steady).ID)
	slot := host.after(time.Second).Plan.Workers[0].Slot
	writes := func(d time.Duration) int32 {
		before := c.store.Tree().Find(path).Version
		host.after(d)
		return c.store.Tree().Find(path).Version - before
	}
	if n := writes(time.Minute); n != 0 {
		t.Errorf("%d writes while all was well", n)
	}
	host.must(host.KillWorker(ctx, slot))
	if n := writes(5 * time.Minute); n == 0 {
		t.Error("the death was not written")
	}
	host.wantStory("missed heartbeats", "reassigned")
	if n := writes(time.Minute); n != 0 || host.now().Topology("w").Trouble != "" {
		t.Errorf("%d writes after the recovery, with the trouble %q", n, host.now().Topology("w").Trouble)
	}
}
