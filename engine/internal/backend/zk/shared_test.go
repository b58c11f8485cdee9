package zk_test

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	zkclient "github.com/go-zookeeper/zk"
	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/zk"
	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/store"
	"stormtui/engine/topology"
)

var noWait = new(time.Duration(0))

func TestTheWholeLifeOfATopologyIsSeenByAll(t *testing.T) {
	t.Parallel()
	u, ctx := newCluster(t), t.Context()
	host, ann, bob := u.host(t), u.named("ann").connect(t), u.named("bob").connect(t)
	submit(t, ann, ticker("life", 1))
	if top := awaitRunning(t, bob, "life", time.Time{}); top.Owner != "ann" {
		t.Errorf("the owner is %q", top.Owner)
	}
	life := cluster.Target{Name: "life"}
	wantRefusal(t, bob.Deactivate(ctx, life), cluster.Authorization, "ann", "--force")
	wantRefusal(t, bob.Kill(ctx, life, noWait), cluster.Authorization)
	must(t, bob.Deactivate(ctx, cluster.Target{Name: "life", Force: true}))
	if view, err := ann.Refresh(ctx); err != nil || view.Topology("life").Status != cluster.Inactive {
		t.Fatalf("Refresh missed another's change: %v", err)
	}
	must(t, ann.Activate(ctx, life))

	must(t, ann.UpdateConf(ctx, life, topology.Map{}.With("topology.max.spout.pending", topology.Int(7))))
	awaitTopology(t, bob, "life", "to take its new conf", func(top *cluster.Topology) bool {
		return top.Metrics.Component("numbers").MaxPending == 7
	})
	must(t, ann.Rebalance(ctx, life, cluster.Rebalance{Wait: noWait, Workers: new(3), Parallelism: map[string]int{"sink": 4}}))
	top := awaitTopology(t, bob, "life", "to be rebalanced", func(top *cluster.Topology) bool {
		return top.Status == cluster.Active && len(top.Workers) == 3
	})

	must(t, host.KillSupervisor(ctx, top.Plan.Workers[0].Host))
	awaitTopology(t, bob, "life", "to have errors", func(top *cluster.Topology) bool { return len(top.Errors) > 0 })
	must(t, ann.Kill(ctx, life, new(200*time.Millisecond)))
	eventually(t, "all but the backup to go", func() bool { return len(traces(bob, "life")) == 1 })
	eventually(t, "the timeline", func() bool {
		text := fmt.Sprint(bob.Snapshot().Events)
		return strings.Contains(text, "submitted") && strings.Contains(text, "rebalanced") && strings.Contains(text, "removed")
	})
}

func TestRecordsReadWellInZkCli(t *testing.T) {
	t.Parallel()
	u := newCluster(t)
	c := u.host(t)
	id := submit(t, c, ticker("plain", 1)).ID
	awaitRunning(t, c, "plain", time.Time{})
	walk(t, plain(t, u), u.Target.Root, func(path string, data []byte, _ *zkclient.Stat) {
		var record struct{ Format int }
		if len(data) > 0 && (json.Unmarshal(data, &record) != nil || record.Format < 1) {
			t.Errorf("%s is not JSON with a format: %.80s", path, data)
		}
	})
	out, err := started.CLI("get " + u.Target.Root + "/topology/" + id)
	if err != nil || !strings.Contains(out, `{"format":1,"name":"plain","owner":"teacher"`) {
		t.Errorf("zkCli shows %s (%v)", out, err)
	}
}

func TestAForeignRootIsNamedAndLeftAlone(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		want  string
		nodes []string
		enter string
	}{
		{"a real Apache Storm", []string{"/storms", "/assignments", "/supervisors", "/workerbeats"}, ""},
		{"or JStorm cluster", []string{"/topology", "/assignments", "/tasks", "/tasks/orphan-1-1", "/supervisors"}, ""},
		{"not a stormtui cluster's: brokers, cluster", []string{"/brokers", `/cluster={"id":"x"}`}, ""},
		{"5 bytes of another program's data", []string{"/app=hello"}, "/app"},
		{"lies inside", []string{"/storms", "/assignments"}, "/assignments"},
		{"lies inside", []string{"/storms", "/assignments"}, "/storms/mine"},
		{"format 2", []string{`/cluster={"format":2,"product":"stormtui"}`}, ""},
	} {
		u := newCluster(t)
		conn, root := plain(t, u), u.Target.Root
		for _, node := range append([]string{""}, c.nodes...) {
			path, data, _ := strings.Cut(node, "=")
			_, err := conn.Create(root+path, []byte(data), 0, zkclient.WorldACL(zkclient.PermAll))
			must(t, err)
		}
		stats := func() map[string]zkclient.Stat {
			all := map[string]zkclient.Stat{}
			walk(t, conn, root, func(path string, _ []byte, stat *zkclient.Stat) { all[path] = *stat })
			return all
		}
		before := stats()
		u.Target.Root += c.enter
		_, err := u.open()
		if !errors.Is(err, zk.ErrRealCluster) || !strings.Contains(err.Error(), c.want) {
			wantRefusal(t, err, cluster.Unavailable, c.want)
		}
		if diff := cmp.Diff(before, stats()); diff != "" {
			t.Errorf("%s was written to: %s", c.want, diff)
		}
	}
}

func TestAHostStandsDownWhenANewerReleaseTakesTheCluster(t *testing.T) {
	t.Parallel()
	u := newCluster(t)
	host := u.host(t)
	must(t, u.connect(t).Store().Multi(store.SetOp(records.ClusterPath, []byte(`{"format":2,"product":"stormtui"}`), store.AnyVersion)))
	eventually(t, "the host to stand down", func() bool {
		view := host.Snapshot()
		return !view.Host.Self && strings.Contains(view.Stale, "format 2")
	})
}

// counter prints a running count of endless tuples, and keeps it in checkpoints.
const counter = `{name: counter, conf: {topology.state.checkpoint.interval.ms: 100},
spouts: [{id: numbers, kind: generate, with: {rate: 100, fields: {key: {choice: [a]}}}}],
bolts: [{id: count, kind: count, stateful: true, with: {by: [key]}, inputs: [{from: numbers, grouping: fields, fields: [key]}]},
  {id: print, kind: write, with: {path: "-", format: jsonl}, inputs: [{from: count}]}]}`

func firstCount(t *testing.T, out *output) int64 {
	t.Helper()
	eventually(t, "output", func() bool { return len(out.lines()) > 0 })
	var row struct{ Count int64 }
	must(t, json.Unmarshal([]byte(out.lines()[0]), &row))
	return row.Count
}

func TestASecondHostStandsByAndResumesFromCheckpoints(t *testing.T) {
	t.Parallel()
	u := newCluster(t)
	u.stdout = &output{}
	first := u.host(t)
	u.stdout = &output{}
	second := u.host(t)
	view, err := second.Refresh(t.Context())
	must(t, err)
	if view.Host.Self || !view.Host.Standby || !strings.HasPrefix(view.Host.Name, "teacher@") {
		t.Fatalf("the second host is %+v", view.Host)
	}
	submit(t, u.connect(t), counter)
	committed := acked(awaitTopology(t, second, "counter", "to count", func(top *cluster.Topology) bool { return acked(top) >= 20 }))
	if lines := u.stdout.lines(); len(lines) > 0 {
		t.Fatalf("the stand-by ran tuples: %s", lines[0])
	}
	must(t, first.Close(t.Context()))
	if resumed := firstCount(t, u.stdout); resumed <= committed {
		t.Errorf("the count resumed at %d, after %d were acked", resumed, committed)
	}
}

func TestResourcesReachTheHostThroughZooKeeperWithinTheLimit(t *testing.T) {
	t.Parallel()
	u, resources := newCluster(t), t.TempDir()
	host, ann := u.host(t), u.named("ann").connect(t)
	shipping := func(name string, size int) cluster.Progress {
		blob := make([]byte, size)
		rand.Read(blob)
		must(t, os.WriteFile(filepath.Join(resources, "blob"), blob, 0o600))
		text := strings.Replace(ticker(name, 1), "{", fmt.Sprintf("{resources: %q, ", resources), 1)
		return cluster.Finish(t.Context(), prepare(t, ann, text))
	}
	wantRefusal(t, shipping("heavy", limits.SharedCodeBytes).Err, cluster.InvalidTopology, "16 MiB")
	if p := shipping("light", 2<<20); p.Err != nil {
		t.Fatal(p.Err)
	}
	// The host checks the archive against its checksum before it starts a worker.
	awaitRunning(t, host, "light", time.Time{})
	if left := traces(host, "heavy"); len(left) > 0 {
		t.Errorf("the refusal left %q", left)
	}
}

func TestRemovingTheMastersNodeForcesAnElection(t *testing.T) {
	t.Parallel()
	u := newCluster(t)
	first, second := u.host(t), u.host(t)
	submit(t, first, ticker("kept", 2))
	awaitRunning(t, second, "kept", time.Time{})
	removed := time.Now()
	must(t, plain(t, u).Delete(u.Target.Root+"/nimbus_master", -1))
	awaitRunning(t, second, "kept", removed)
	eventually(t, "one host", func() bool { return first.Snapshot().Host.Self != second.Snapshot().Host.Self })
}

func TestCloseLeavesNoGoroutineAndNoEphemeralNode(t *testing.T) {
	u := newCluster(t)
	conn := plain(t, u)
	_, _, err := conn.Exists("/")
	must(t, err)
	before := goleak.IgnoreCurrent()
	c := u.host(t)
	submit(t, c, ticker("left", 1))
	awaitRunning(t, c, "left", time.Time{})
	must(t, c.Close(t.Context()))
	eventually(t, "the goroutines to end", func() bool { return goleak.Find(before) == nil })
	walk(t, conn, u.Target.Root, func(path string, _ []byte, stat *zkclient.Stat) {
		if stat.EphemeralOwner != 0 {
			t.Errorf("%s is still there", path)
		}
	})
}

func TestWrongCredentials(t *testing.T) {
	t.Setenv("RIGHT", "hunter2")
	t.Setenv("WRONG", "hunter3")
	u := newCluster(t)
	anonymous := u
	u.Target.User, u.Target.PasswordEnv = "class", "RIGHT"
	submit(t, u.host(t), ticker("guarded", 1))

	_, err := anonymous.open()
	wantRefusal(t, err, cluster.Unavailable, "protected", "STORMTUI_ZK_PASSWORD")
	u.Target.PasswordEnv = "WRONG"
	_, err = u.open()
	wantRefusal(t, err, cluster.Unavailable, "password is wrong")
	if strings.Contains(err.Error(), "hunter") {
		t.Errorf("the password shows: %v", err)
	}
}

func wide(name string, tasks int) string {
	return fmt.Sprintf(`{name: %s, conf: {topology.workers: 4}, spouts: [{id: numbers, with: {count: 1}, outputs: {default: [n]}}],
bolts: [{id: a-bolt-with-many-tasks, parallelism: %d, inputs: [{from: numbers}]}]}`, name, tasks)
}

func TestRoundTripsDoNotGrowWithTasks(t *testing.T) {
	t.Parallel()
	u := newCluster(t)
	c := u.connect(t)
	offerSlots(t, c.Store())
	// The timeline is written in the background, so the least of a few submits is compared.
	least := func(tasks int) int64 {
		fewest := int64(1 << 62)
		for i := range 4 {
			before := c.Store().RoundTrips()
			submit(t, c, wide(fmt.Sprintf("t%d-%d", tasks, i), tasks))
			fewest = min(fewest, c.Store().RoundTrips()-before)
		}
		return fewest
	}
	if few, many := least(10), least(5000); many > few+few/4 {
		t.Errorf("%d round trips for 10 tasks, and %d for 5,000", few, many)
	}
}

// offerSlots stands in for a host where only the submitter's work is of interest.
func offerSlots(t testing.TB, st store.Store) {
	supervisor := records.Supervisor{Host: "node1"}
	for port := range 40 {
		supervisor.Ports = append(supervisor.Ports, 6900+port)
	}
	must(t, st.Multi(records.Ephemeral(records.Supervisors.Path(supervisor.Host), supervisor)))
}

func BenchmarkSubmit(b *testing.B) {
	for _, tasks := range []int{10, 1000, 10_000, 50_000} {
		b.Run(fmt.Sprint(tasks, "tasks"), func(b *testing.B) {
			c := newCluster(b).connect(b)
			offerSlots(b, c.Store())
			var trips int64
			for b.Loop() {
				before := c.Store().RoundTrips()
				submit(b, c, wide("measured", tasks))
				b.StopTimer()
				trips += c.Store().RoundTrips() - before
				must(b, c.Kill(b.Context(), cluster.Target{Name: "measured"}, noWait))
				b.StartTimer()
			}
			b.ReportMetric(float64(trips)/float64(b.N), "round-trips/op")
		})
	}
}
