// The client library races with itself when it reconnects with watches set.

//go:build !race

package zk_test

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/internal/peertest"
)

var exactSeeds = flag.Uint64("exact-seeds", 2, "how many runs TestHostsKilledAtRandomLeaveTheSameOutput makes")

const (
	jobRows = 4000
	// job keeps a position, state by key and windows, and writes in each way.
	job = `{name: job, conf: {topology.workers: 2, topology.state.checkpoint.interval.ms: 200},
spouts: [{id: in, kind: file, with: {path: DIR/in.csv RATE}}],
bolts: [
  {id: words, kind: split, parallelism: 2, with: {field: text}, inputs: [in]},
  {id: count, kind: count, parallelism: 3, with: {by: [word], emit: final}, inputs: [{from: words, grouping: fields, fields: [word]}]},
  {id: window, kind: window, parallelism: 2, with: {length: 10s, time: at, time_format: s, by: [city], aggregates: {rows: count, total: sum(id)}},
    inputs: [{from: in, grouping: fields, fields: [city]}]},
  {id: rows, kind: write, with: {path: DIR/rows.csv, append: true}, inputs: [in]},
  {id: totals, kind: write, with: {path: DIR/totals.jsonl}, inputs: [count]},
  {id: windows, kind: write, with: {path: DIR/windows.jsonl.gz}, inputs: [window]}]}`
)

// newJob writes the input to a folder of its own.
func newJob(t *testing.T, rate string) (text, dir string) {
	dir = t.TempDir()
	rows := []string{"id,at,city,text"}
	for i := range jobRows {
		rows = append(rows, fmt.Sprintf("%d,%d,c%d,w%d w%d", i, 1767225600+i/10, i%7, i%100, i*i%31))
	}
	must(t, os.WriteFile(filepath.Join(dir, "in.csv"), []byte(strings.Join(rows, "\n")+"\n"), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "rows.csv"), []byte("id,at,city,text\n-1,0,there,before\n"), 0o600))
	return strings.NewReplacer("DIR", dir, " RATE", rate).Replace(job), dir
}

// outputOf returns the lines that a job wrote, sorted.
func outputOf(t *testing.T, dir string) (lines []string) {
	for _, name := range []string{"rows.csv", "totals.jsonl", "windows.jsonl.gz"} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		if strings.HasSuffix(name, ".gz") {
			packed, err := gzip.NewReader(bytes.NewReader(data))
			must(t, err)
			data, err = io.ReadAll(packed)
			must(t, err)
		}
		for line := range strings.Lines(string(data)) {
			lines = append(lines, name+" "+line)
		}
	}
	slices.Sort(lines)
	return lines
}

// trial is a job on a shared cluster, slow enough to be disturbed as it runs.
type trial struct {
	*testing.T
	watcher cluster.Cluster
	dir     string
}

func startTrial(t *testing.T, watcher cluster.Cluster) trial {
	text, dir := newJob(t, ", rate: 600")
	submit(t, watcher, text)
	return trial{t, watcher, dir}
}

// awaitHostAfter waits until a host has started the job's workers after that time.
func (tr trial) awaitHostAfter(since time.Time) {
	tr.Helper()
	awaitTopology(tr.T, tr.watcher, "job", "to be resumed", func(top *cluster.Topology) bool {
		if strings.HasPrefix(top.Trouble, "set aside") {
			// So many deaths are rightly held against it.
			must(tr.T, tr.watcher.Activate(tr.Context(), cluster.Target{Name: "job"}))
		}
		return !slices.ContainsFunc(top.Workers, func(w cluster.WorkerState) bool { return w.Started.Before(since) })
	})
}

func (tr trial) awaitRows() {
	tr.Helper()
	eventually(tr.T, "rows to be written", func() bool {
		data, _ := os.ReadFile(filepath.Join(tr.dir, "rows.csv"))
		return bytes.Count(data, []byte("\n")) > jobRows/5
	})
}

func (tr trial) wantUndisturbedOutput(since time.Time) {
	tr.Helper()
	top := awaitTopology(tr.T, tr.watcher, "job", "to finish", func(top *cluster.Topology) bool {
		m := top.Metrics
		return m != nil && m.At.After(since) && (m.Finished || m.Failure != "")
	})
	if top.Trouble != "" {
		tr.Errorf("the trouble is %s", top.Trouble)
	}

	text, dir := newJob(tr.T, "")
	req, err := request(text)
	must(tr.T, err)
	e, err := app.New(app.Settings{})
	must(tr.T, err)
	_, err = e.Execute(tr.Context(), req, app.Execution{})
	must(tr.T, err)
	want := outputOf(tr.T, dir)
	if diff := cmp.Diff(want, outputOf(tr.T, tr.dir)); diff != "" || len(want) < jobRows+300 {
		tr.Errorf("the output differs from the %d lines of an undisturbed run: %.2000s", len(want), diff)
	}
}

func TestHostsKilledAtRandomLeaveTheSameOutput(t *testing.T) {
	t.Parallel()
	var runs sync.WaitGroup
	for seed := range *exactSeeds {
		runs.Go(func() {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				u, random := newCluster(t), rand.New(rand.NewPCG(seed, 0))
				host := spawn(t, part{User: u.mortal()})[0]
				tr := startTrial(t, u.connect(t))
				var killed time.Time
				for range 3 {
					time.Sleep(time.Duration(random.Int64N(int64(3500 * time.Millisecond))))
					host.kill()
					killed = time.Now()
					host = spawn(t, part{User: u.mortal()})[0]
					tr.awaitHostAfter(killed)
				}
				tr.wantUndisturbedOutput(killed)
			})
		})
	}
	runs.Wait()
}

func TestAHandoverLeavesTheSameOutput(t *testing.T) {
	t.Parallel()
	u := newCluster(t)
	first := u.host(t)
	tr := startTrial(t, u.host(t))
	tr.awaitRows()
	must(t, first.Close(t.Context()))
	tr.wantUndisturbedOutput(time.Now())
}

func TestAFrozenZooKeeperLeavesTheSameOutput(t *testing.T) {
	t.Parallel()
	for _, successor := range []string{"the same process", "a standby"} {
		t.Run(successor, func(t *testing.T) {
			t.Parallel()
			direct := newCluster(t)
			u, proxy := direct.mortal().proxied(t)
			u.Options.Patience = time.Second
			host := u.host(t)
			if successor == "a standby" {
				spawn(t, part{User: direct})
			}
			tr := startTrial(t, direct.connect(t))
			tr.awaitRows()
			proxy.Freeze()
			eventually(t, "the host to stop", func() bool { return !host.Snapshot().Host.Self })
			stopped := time.Now()
			proxy.Heal()
			tr.wantUndisturbedOutput(stopped)
		})
	}
}

func TestARestartOfZooKeeperLeavesTheSameOutput(t *testing.T) {
	t.Parallel()
	z, err := peertest.StartZooKeeper()
	peertest.Check(t, err)
	t.Cleanup(z.Close)
	u := clusterOn(t, z.Address).mortal()
	host := u.host(t)
	tr := startTrial(t, u.connect(t))
	tr.awaitRows()
	z.Kill()
	eventually(t, "the host to stop", func() bool { return !host.Snapshot().Host.Self })
	stopped := time.Now()
	must(t, z.Restart())
	tr.wantUndisturbedOutput(stopped)
}
