// The client library races with itself when it reconnects with watches set.

//go:build !race

package zk_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/internal/peertest"
)

func TestASubmitterKilledAtEachStepLeavesNothing(t *testing.T) {
	t.Parallel()
	u := newCluster(t)
	u.Supervisors = "node1=20"
	host := u.host(t)
	name := func(steps int) string { return fmt.Sprint("after", steps) }
	for steps := 1; steps <= allSteps; steps++ {
		p := spawn(t, part{u.mortal(), ticker(name(steps), 1)})[0]
		p.step(steps)
		if p.answer() != "ok" {
			t.Fatalf("step %d failed", steps)
		}
		p.kill()
	}
	must(t, host.Store().Sync())
	for steps := 1; steps < allSteps; steps++ {
		eventually(t, name(steps)+" to be swept", func() bool { return len(traces(host, name(steps))) == 0 })
	}
	// The last had committed.
	awaitRunning(t, host, name(allSteps), time.Time{})
	wantOwnSlotsAndIDs(t, host, 1)
	for steps := 1; steps < allSteps; steps++ {
		submit(t, host, ticker(name(steps), 1))
	}
}

func TestAHostKilledAtEachStepIsReplaced(t *testing.T) {
	t.Parallel()
	// Each case waits out a session, so they run at once and not two by two.
	var cases sync.WaitGroup
	for steps := 1; steps <= allSteps; steps++ {
		cases.Go(func() {
			t.Run(fmt.Sprint(steps), func(t *testing.T) {
				u := newCluster(t)
				doomed := spawn(t, part{User: u.mortal()})[0]
				next, ann := u.host(t), u.named("ann").connect(t)
				submit(t, ann, ticker("earlier", 2))
				s := prepare(t, ann, ticker("midway", 2))
				for range steps {
					s.Step(t.Context())
				}
				doomed.kill()
				killed := time.Now()
				// Odd cases go on while the dead host's session lasts, and even ones under the next host.
				if steps%2 == 0 {
					eventually(t, "the next host", func() bool { return next.Snapshot().Host.Self })
				}
				if p := cluster.Finish(t.Context(), s); p.Err != nil {
					// Only the moment between two hosts has no slots.
					wantRefusal(t, p.Err, cluster.TopologyAssign)
					eventually(t, "the next host", func() bool { return next.Snapshot().Host.Self })
					submit(t, ann, ticker("midway", 2))
				}
				awaitRunning(t, ann, "earlier", killed)
				awaitRunning(t, ann, "midway", killed)
				wantOwnSlotsAndIDs(t, ann, 2)
			})
		})
	}
	cases.Wait()
}

func TestTheNextHostFinishesWhatAKilledOneWasWaitingFor(t *testing.T) {
	t.Parallel()
	u, ctx := newCluster(t), t.Context()
	doomed := spawn(t, part{User: u.mortal()})[0]
	c := u.connect(t)
	submit(t, c, ticker("going", 1))
	submit(t, c, ticker("growing", 1))
	wait := new(2 * time.Second)
	must(t, c.Kill(ctx, cluster.Target{Name: "going"}, wait))
	must(t, c.Rebalance(ctx, cluster.Target{Name: "growing"}, cluster.Rebalance{Wait: wait, Workers: new(2)}))
	doomed.kill()
	u.host(t)
	awaitTopology(t, c, "growing", "to be rebalanced", func(top *cluster.Topology) bool {
		return top.Status == cluster.Active && len(top.Workers) == 2 && c.Snapshot().Topology("going") == nil
	})
}

func TestAReplyLostAfterEachWriteChangesNothing(t *testing.T) {
	t.Parallel()
	direct := newCluster(t)
	host := direct.host(t)
	u, proxy := direct.proxied(t)
	c := u.connect(t)
	// Every other write loses its reply; the one between is its repetition.
	var writes atomic.Int32
	proxy.OnWrite(func() peertest.Fate {
		if writes.Add(1)%2 == 1 {
			return peertest.LoseReply
		}
		return peertest.Deliver
	})
	if id := submit(t, c, ticker("once", 2)).ID; !strings.HasPrefix(id, "once-1-") || writes.Load() < 10 {
		t.Errorf("got the id %s after %d writes", id, writes.Load())
	}
	wantOwnSlotsAndIDs(t, host, 1)
	must(t, c.Kill(t.Context(), cluster.Target{Name: "once"}, noWait))
	wantOwnSlotsAndIDs(t, host, 0)
}

func TestASubmissionWhoseSessionExpiredCannotCommit(t *testing.T) {
	t.Parallel()
	direct := newCluster(t)
	host := direct.host(t)
	u, proxy := direct.mortal().proxied(t)
	c := u.connect(t)
	s := prepare(t, c, ticker("slow", 2))
	for range allSteps - 1 {
		s.Step(t.Context())
	}
	must(t, host.Store().Sync())
	proxy.Cut()
	eventually(t, "a stale view", func() bool { return c.Snapshot().Stale != "" })
	eventually(t, "the sweep", func() bool { return len(traces(host, "slow")) == 0 })
	rival := submit(t, host, ticker("slow", 2)).ID

	proxy.Heal()
	eventually(t, "a fresh view", func() bool { return c.Snapshot().Stale == "" && c.Snapshot().Topology("slow") != nil })
	wantRefusal(t, cluster.Finish(t.Context(), s).Err, cluster.Unavailable, "no longer holds its name")
	wantOwnSlotsAndIDs(t, c, 1)
	if awaitRunning(t, c, "slow", time.Time{}).ID != rival {
		t.Error("the rival lost its name")
	}
}

func TestAHostThatIsCutOffStopsItsWorkersAndLaterStandsBy(t *testing.T) {
	t.Parallel()
	direct := newCluster(t)
	u, proxy := direct.mortal().proxied(t)
	u.stdout, direct.stdout = &output{}, &output{}
	first, second := u.host(t), direct.host(t)
	submit(t, second, counter)
	firstCount(t, u.stdout)

	proxy.Freeze()
	firstCount(t, direct.stdout)
	eventually(t, "the first host to stand down", func() bool { return !first.Snapshot().Host.Self && first.Snapshot().Stale != "" })
	stopped, progress := len(u.stdout.lines()), len(direct.stdout.lines())
	proxy.Heal()
	eventually(t, "the first host to stand by", func() bool {
		view := first.Snapshot()
		return view.Stale == "" && view.Host.Standby && len(direct.stdout.lines()) > progress+50
	})
	if more := len(u.stdout.lines()) - stopped; more > 0 {
		t.Errorf("the deposed host wrote %d more lines", more)
	}
}

func TestTheClusterOutlivesARestartAndIsCreatedAgainAfterAWipe(t *testing.T) {
	t.Parallel()
	z, err := peertest.StartZooKeeper()
	peertest.Check(t, err)
	t.Cleanup(z.Close)
	u := clusterOn(t, z.Address).mortal()
	host, c := u.host(t), u.connect(t)
	submit(t, c, ticker("lasting", 2))
	awaitRunning(t, c, "lasting", time.Time{})

	z.Kill()
	eventually(t, "the host to stop", func() bool { return !host.Snapshot().Host.Self })
	eventually(t, "the reason", func() bool { return strings.Contains(c.Snapshot().Stale, "is down") })
	if c.Snapshot().Topology("lasting") == nil {
		t.Error("the stale view is empty")
	}
	down := time.Now()
	must(t, z.Restart())
	awaitRunning(t, c, "lasting", down)

	must(t, z.Wipe())
	eventually(t, "an empty cluster with slots", func() bool {
		view := c.Snapshot()
		free, _ := view.Slots()
		return view.Stale == "" && len(view.Topologies) == 0 && free == 12
	})
	submit(t, c, ticker("lasting", 2))
	awaitRunning(t, c, "lasting", time.Time{})
}

func TestAnEnsembleLosesAMemberInTheMiddleOfASubmit(t *testing.T) {
	t.Parallel()
	members, err := peertest.StartEnsemble(3)
	peertest.Check(t, err)
	var hosts []string
	for _, z := range members {
		t.Cleanup(z.Close)
		hosts = append(hosts, z.Address)
	}
	u := clusterOn(t, hosts...)
	host, c := u.host(t), u.connect(t)
	submit(t, c, ticker("before", 2))
	started := awaitRunning(t, c, "before", time.Time{}).Workers[0].Started
	s := prepare(t, c, ticker("during", 2))
	for range allSteps - 2 {
		s.Step(t.Context())
	}
	for _, z := range members {
		if z.Mode() == "leader" {
			z.Kill()
			break
		}
	}
	if p := cluster.Finish(t.Context(), s); p.Err != nil {
		t.Fatal(p.Err)
	}
	awaitRunning(t, c, "during", time.Time{})
	wantOwnSlotsAndIDs(t, host, 2)
	if !awaitRunning(t, c, "before", time.Time{}).Workers[0].Started.Equal(started) {
		t.Error("a worker was restarted")
	}
}

func TestFiftyThousandTasks(t *testing.T) {
	u := newCluster(t)
	host, c := u.host(t), u.connect(t)
	p := submit(t, c, wide("huge", 50_000))
	for _, dir := range []records.Dir{records.TaskLists, records.Assignments} {
		if size := c.Store().Tree().Find(dir.Path(p.ID)).Size; size <= 1<<20 {
			t.Errorf("%s takes %d bytes, which fit one request", dir, size)
		}
	}
	if top := awaitRunning(t, u.connect(t), "huge", time.Time{}); len(top.Plan.Tasks) != len(p.Plan.Tasks) || len(top.Plan.Tasks) < 50_000 {
		t.Errorf("a watcher sees %d of %d tasks", len(top.Plan.Tasks), len(p.Plan.Tasks))
	}
	must(t, c.Kill(t.Context(), cluster.Target{Name: "huge"}, noWait))
	wantOwnSlotsAndIDs(t, host, 0)
	// The name's backup keeps its placement.
	conn := plain(t, u)
	eventually(t, "the chunks to go", func() bool {
		sets, _, err := conn.Children(u.Target.Root + "/.store/chunks")
		return err == nil && len(sets) == 1
	})
}
