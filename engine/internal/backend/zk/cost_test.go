//go:build unix

package zk_test

import (
	"flag"
	"fmt"
	"syscall"
	"testing"
	"time"

	zkclient "github.com/go-zookeeper/zk"

	"stormtui/engine/cluster"
)

var costSpan = flag.Duration("cost-span", time.Minute, "how long BenchmarkHostCost measures each case")

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkHostCost measures what a host adds to ZooKeeper's log, and the CPU that it takes.
func BenchmarkHostCost(b *testing.B) {
	const (
		count = `{name: %s, spouts: [{id: numbers, kind: generate, with: {rate: 5000, fields: {key: {uniform: [1, 10000]}}}}],
bolts: [{id: count, kind: count, stateful: true, with: {by: [key]}, inputs: [{from: numbers, grouping: fields, fields: [key]}]}]}`
		slow = `{name: %s, spouts: [{id: numbers, kind: generate, with: {rate: 2, fields: {key: {uniform: [1, 10]}}}}],
bolts: [{id: count, kind: count, with: {by: [key]}, inputs: [{from: numbers, grouping: fields, fields: [key]}]}]}`
	)
	for _, c := range []struct {
		name, text      string
		topologies      int
		idle, isWatched bool
	}{
		{name: "count of 10000 keys", text: count, topologies: 1},
		{name: "200 idle", text: slow, topologies: 200, idle: true},
		{name: "200 at 2 a second", text: slow, topologies: 200},
		{name: "200 at 2 a second watched", text: slow, topologies: 200, isWatched: true},
	} {
		b.Run(c.name, func(b *testing.B) {
			u := newCluster(b)
			u.Supervisors, u.blind = "node1=200", true
			host := u.host(b)
			for i := range c.topologies {
				req, err := request(fmt.Sprintf(c.text, fmt.Sprint("t", i)))
				must(b, err)
				req.Inactive = c.idle
				if p := cluster.Finish(b.Context(), host.Submit(req)); p.Err != nil {
					b.Fatal(p.Err)
				}
			}
			if c.isWatched {
				// By hand, so that the watcher's own CPU is not counted.
				_, err := plain(b, u).Create(u.Target.Root+"/watchers/w", []byte(`{"format":1}`), zkclient.FlagEphemeral, zkclient.WorldACL(zkclient.PermAll))
				must(b, err)
			}
			time.Sleep(*costSpan / 4)

			bytesBefore, err := started.LogBytes()
			must(b, err)
			cpuBefore := cpuTime(b)
			for b.Loop() {
				time.Sleep(*costSpan)
			}
			b.ReportMetric(float64(cpuTime(b)-cpuBefore)/float64(b.Elapsed()), "cores")
			bytesAfter, err := started.LogBytes()
			must(b, err)
			b.ReportMetric(float64(bytesAfter-bytesBefore)/1e9*float64(24*time.Hour)/float64(b.Elapsed()), "GB/day")
			for _, top := range host.Snapshot().Topologies {
				if top.Trouble != "" || !c.idle && acked(top) == 0 {
					b.Fatalf("%s did not run: %s", top.Name, top.Trouble)
				}
			}
		})
	}
}
