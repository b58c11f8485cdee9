package embedded

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/clock"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/store"
)

// commons is a store that several processes share, in one virtual time.
type commons struct {
	*testing.T
	loop  *clock.Loop
	store *store.Memory
}

func newCommons(t *testing.T) commons {
	loop := clock.NewVirtual(virtualOrigin)
	t.Cleanup(loop.Close)
	return commons{t, loop, store.NewMemory(loop)}
}

func (c commons) join(user string, shared Shared) *rig {
	joined, err := Open(c.loop, c.store.NewSession(), withKinds(c, Config{User: user, LocalDir: c.TempDir()}), shared)
	return adopt(c.T, joined, err)
}

func TestTheNextHostResumesFromTheStoreAlone(t *testing.T) {
	c := newCommons(t)
	first, second, ann := c.join("one", Shared{}), c.join("two", Shared{}), c.join("ann", Shared{})
	want := ann.prose(500)
	ann.write("res/note.txt", "shipped")
	text := fmt.Sprintf(wordCount, "", "", "stateful: true") + "resources: res"
	ann.wantKind(cluster.Finish(ctx, ann.Submit(ann.request(text))).Err, cluster.TopologyAssign)

	first.must(first.StartHosting())
	id := ann.submit(text).ID
	first.until("finished", finished)
	written := ann.output()
	first.StopHosting()
	if got := ann.after(time.Minute); !strings.Contains(got.Trouble, "no host") {
		t.Errorf("the trouble is %q", got.Trouble)
	}
	ann.must(os.RemoveAll(ann.cfg.LocalDir))

	second.must(second.StartHosting())
	second.until("finished", finished)
	if !strings.HasPrefix(ann.output(), written) || !maps.Equal(ann.counted(), want) {
		t.Errorf("the output was truncated, or w0 was counted %d times and not %d", ann.counted()["w0"], want["w0"])
	}
	note, err := os.ReadFile(filepath.Join(second.cfg.LocalDir, "supervisor", "stormdist", id, "note.txt"))
	if string(note) != "shipped" {
		t.Errorf("the resources hold %q (%v)", note, err)
	}
}

func TestAWaitOutlivesTheAskerAndTheHost(t *testing.T) {
	c := newCommons(t)
	first, second, ann := c.join("one", Shared{}), c.join("two", Shared{}), c.join("ann", Shared{})
	first.must(first.StartHosting())
	ann.submit(steady)
	ann.must(ann.Rebalance(ctx, w, cluster.Rebalance{Workers: new(1)}))
	first.after(4 * time.Second)
	first.StopHosting()
	second.must(second.StartHosting())
	if early, late := second.after(5*time.Second), second.after(2*time.Second); len(early.Plan.Workers) != 3 || len(late.Plan.Workers) != 1 {
		t.Errorf("on %d workers after 9 s and %d after 11 s", len(early.Plan.Workers), len(late.Plan.Workers))
	}
	ann.must(ann.Kill(ctx, w, nil))
	ann.must(ann.Close(ctx))
	second.StopHosting()
	if first.after(time.Minute) == nil {
		t.Error("it was removed with no host")
	}
	first.must(first.StartHosting())
	if first.after(0) != nil {
		t.Error("the new host did not remove it")
	}
	first.wantStory("killed")
}

func TestWatchersSeeMetricsAndTheTimeline(t *testing.T) {
	c := newCommons(t)
	host, ann := c.join("one", Shared{}), c.join("ann", Shared{})
	host.must(host.StartHosting())
	ann.submit(steady)
	ann.wantKind(ann.KillSupervisor(ctx, "node1"), cluster.Unavailable)
	host.must(host.KillWorker(ctx, host.after(5 * time.Second).Plan.Workers[0].Slot))
	ended, cancel := context.WithCancel(ctx)
	cancel()
	host.must(host.Close(ended))
	if got, want := emitted(ann.now().Topology("w")), emitted(host.Snapshot().Topology("w")); got != want || got == 0 {
		t.Errorf("a watcher sees %d emitted, and the host %d", got, want)
	}
	ann.wantStory("killed the worker")
	if free, total := ann.now().Slots(); total != 0 {
		t.Errorf("%d of %d slots outlive the host", free, total)
	}
}

func TestAHostRunsOnlyWhatItHasVetted(t *testing.T) {
	c := newCommons(t)
	vet := func(s Submitted) error {
		if s.Signature != fmt.Sprintf("%x", s.Digest) {
			return errors.New("not signed by the host")
		}
		return nil
	}
	own := Shared{Vet: vet, Sign: func(digest []byte) string { return fmt.Sprintf("%x", digest) }}
	host, ann := c.join("one", own), c.join("ann", Shared{})
	host.must(host.StartHosting())
	ann.prose(10)
	ann.submit(fmt.Sprintf(wordCount, "", "", ""))
	if got := host.after(time.Minute); !strings.Contains(got.Trouble, "not signed") || len(got.Errors) != 1 || len(ann.files(ann.home)) != 2 {
		t.Errorf("trouble %q, errors %v, files %v", got.Trouble, got.Errors, ann.files(ann.home))
	}
	ann.must(ann.Kill(ctx, w, noWait))

	// Code that changes under a running topology is vetted again.
	path := records.Codes.Path(host.submit(steady).ID)
	before := emitted(host.after(time.Second))
	code, version, err := records.Get[records.Code](c.store, path)
	host.must(err)
	code.Topology.Bolts[0].Parallelism++
	host.must(c.store.Multi(records.Set(path, *code, version)))
	if got := host.after(time.Minute); before == 0 || emitted(got) > before+1 || !strings.Contains(got.Trouble, "not signed") {
		t.Errorf("emitted went from %d to %d, with trouble %q", before, emitted(got), got.Trouble)
	}
}

func TestADeposedHostWritesNothing(t *testing.T) {
	c := newCommons(t)
	host := c.join("one", Shared{})
	host.must(c.store.Multi(store.CreateOp("/term", nil)))
	host.must(host.StartHosting(records.Exists("/term")))
	host.submit(steady)
	host.must(host.Kill(ctx, w, new(5*time.Second)))
	slot := host.after(time.Second).Plan.Workers[0].Slot
	host.must(c.store.Multi(records.Delete("/term")))
	host.must(host.KillWorker(ctx, slot))
	if got := host.after(10 * time.Second); got == nil || got.Workers[0].Phase != cluster.WorkerRunning {
		t.Error("it removed a topology, or wrote a heartbeat")
	}
}

func TestADamagedTopologyIsShownAndCanBeKilled(t *testing.T) {
	for _, dir := range []records.Dir{records.Topologies, records.Codes, records.Assignments, records.TaskBeats} {
		c := newCommons(t)
		host := c.join("one", Shared{})
		host.must(host.StartHosting())
		path := dir.Path(host.submit(steady).ID)
		host.must(c.store.Multi(store.SetOp(path, []byte("oops"), store.AnyVersion)))
		if got := host.now().Topology("w").Trouble; !strings.Contains(got, path) {
			t.Errorf("the trouble is %q", got)
		}
		host.after(time.Minute)
		host.must(host.Kill(ctx, cluster.Target{Name: "w", Force: true}, nil))
		if host.after(time.Minute) != nil {
			t.Errorf("with %s damaged it cannot be killed", path)
		}
	}
}
