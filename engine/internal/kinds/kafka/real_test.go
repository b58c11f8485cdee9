package kafka_test

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/internal/peertest"
)

// realBroker is shared by the tests of this file, which therefore run one at a time.
var realBroker *peertest.Kafka

func closeRealBroker() {
	if realBroker != nil {
		_ = realBroker.Close()
	}
}

func onRealBroker(t *testing.T) rig {
	t.Helper()
	if realBroker == nil {
		var err error
		realBroker, err = peertest.StartKafka()
		peertest.Check(t, err)
	}
	return rig{T: t, address: realBroker.Address, dir: t.TempDir()}
}

func (r rig) makeTopic(topic string, partitions int32, config map[string]*string) {
	r.Helper()
	admin := r.admin()
	eventually(r.T, "the topic is made", func() bool {
		_, _ = admin.CreateTopic(r.Context(), partitions, 1, config, topic) // a broker that is starting refuses
		ends, err := admin.ListEndOffsets(r.Context(), topic)
		return err == nil && ends.Error() == nil && len(ends[topic]) == int(partitions)
	})
}

func TestRealFileThroughKafkaIntoACountAndBackIsExact(t *testing.T) {
	r := onRealBroker(t)
	const rows = 3000
	var text strings.Builder
	sums := map[int]int{}
	text.WriteString("word,n\n")
	for n := range rows {
		fmt.Fprintf(&text, "w%d,%d\n", n%7, n)
		sums[n%7] += n
	}
	r.write("in.csv", text.String())
	c := r.submit(`conf: {topology.workers: 2}
spouts: [{id: in, kind: file, with: {path: in.csv, rate: 1000}}]
bolts: [{id: out, kind: kafka, parallelism: 2, with: {BROKERS, topic: rows, key: word}, inputs: [{from: in}]}]`)
	c.awaitAcked(rows / 10)
	c.killWorkers()
	c.awaitEnd()

	// The second sink keeps transactions under way while the broker dies.
	c = r.submit(`conf: {topology.workers: 2}
spouts: [{id: in, kind: kafka, parallelism: 2, with: {BROKERS, topics: rows, group: sums, format: json, until: end, rate: 300}}]
bolts:
  - {id: sum, kind: count, parallelism: 2, with: {by: word, sum: n, emit: final}, inputs: [{from: in, grouping: fields, fields: [word]}]}
  - {id: out, kind: kafka, with: {BROKERS, topic: sums, key: word}, inputs: [{from: sum}]}
  - {id: copy, kind: kafka, with: {BROKERS, topic: copy, value: n}, inputs: [{from: in}]}`)
	c.awaitAcked(rows / 10)
	realBroker.Kill()
	c.awaitSaying("the broker at " + r.address + " is away")
	c.killWorkers()
	must(t, realBroker.Start())
	c.awaitAcked(rows / 2)
	c.resize(map[string]int{"in": 3, "sum": 3})
	ended := c.awaitEnd()

	var want []string
	for word, sum := range sums {
		want = append(want, fmt.Sprintf(`{"word":"w%d","count":%d}`, word, sum))
	}
	same(t, r.values("sums"), want)
	same(t, r.values("copy"), numbers(0, rows))
	if len(ended.Metrics.Component("sum").Tasks) != 3 || ended.Metrics.Restarts == 0 {
		t.Errorf("it ended with %d tasks of sum, after %d restarts", len(ended.Metrics.Component("sum").Tasks), ended.Metrics.Restarts)
	}
	c.await("the group has no lag", func(now *cluster.Topology) bool {
		partitions := now.Metrics.Component("in").Partitions
		return len(partitions) == 3 && !slices.ContainsFunc(partitions, func(p cluster.Partition) bool { return p.Lag > 0 })
	})
}

func TestRealANewHostWritesEachRowOnce(t *testing.T) {
	r := onRealBroker(t)
	zooKeeper, err := peertest.StartZooKeeper()
	peertest.Check(t, err)
	t.Cleanup(zooKeeper.Close)
	r.makeTopic("hosted", 3, nil)
	r.produce("hosted", 3, numbers(0, 2000)...)
	target := "zk://" + zooKeeper.Address + "/kafka"
	first := r.submitTo(target, `spouts: [{id: in, kind: kafka, with: {BROKERS, topics: hosted, until: end, rate: 300}}]
bolts: [{id: out, kind: kafka, with: {BROKERS, topic: hosted-copy, value: value}, inputs: [{from: in}]}]`)
	admin := r.admin()
	eventually(t, "some rows are written", func() bool {
		ends, _ := admin.ListCommittedOffsets(t.Context(), "hosted-copy") // the topic may not be made yet
		written := false
		ends.Each(func(o kadm.ListedOffset) { written = written || o.Offset > 0 })
		return written
	})
	first.abandon()
	r.connect(target).awaitEnd()
	same(t, r.values("hosted-copy"), numbers(0, 2000))
}

func TestRealCompactionDoesNotStall(t *testing.T) {
	r := onRealBroker(t)
	r.makeTopic("compacted", 1, map[string]*string{
		"cleanup.policy": new("compact"), "segment.ms": new("1"), "min.cleanable.dirty.ratio": new("0"), "delete.retention.ms": new("0"),
	})
	client := r.client()
	put := func(key, value string) {
		must(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: "compacted", Key: []byte(key), Value: []byte(value)}).FirstErr())
	}
	put("kept", "kept")
	for _, n := range numbers(0, 5) {
		put("changing", n)
	}
	eventually(t, "the old values are compacted away", func() bool {
		put("last", "last") // which starts a new segment
		return !slices.Contains(r.values("compacted"), "3")
	})
	r.run(reading("topics: compacted, group: compacted, until: end"))
	same(t, slices.Compact(slices.Sorted(slices.Values(r.printed()))), []string{"kept", "4", "last"})
	ends, err := r.admin().ListEndOffsets(t.Context(), "compacted")
	must(t, err)
	if got := r.commits("compacted"); got[0] != ends["compacted"][0].Offset {
		t.Errorf("committed %v of %v", got, ends)
	}
}

//go:embed testdata/Handover.java
var handoverJava string

// javaSpout has Storm's KafkaSpout emit count records, and returns its conf and the values that it acked.
func (r rig) javaSpout(topic string, count int, unacked string) (conf topology.Map, acked []string) {
	r.Helper()
	storm, err := peertest.StormClasspath()
	peertest.Check(r, err)
	spout, err := peertest.Jars("org.apache.storm:storm-kafka-client:" + peertest.StormVersion)
	peertest.Check(r, err)
	client, err := peertest.KafkaClasspath()
	peertest.Check(r, err)
	classpath := peertest.JoinPath(storm, spout, client)
	classes, err := peertest.CompileJava(classpath, map[string]string{"Handover.java": handoverJava})
	peertest.Check(r, err)
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	args := []string{"-cp", peertest.JoinPath(classes, classpath), "Handover", r.address, topic, topic, fmt.Sprint(count), unacked}
	java := exec.CommandContext(ctx, "java", slices.Concat(peertest.QuickJVM, args)...)
	var stderr strings.Builder
	java.Stderr = &stderr
	out, err := java.Output()
	if err != nil {
		r.Fatalf("%v\n%s", err, &stderr)
	}
	for line := range strings.Lines(string(out)) {
		if value, ok := strings.CutPrefix(line, "acked "); ok {
			acked = append(acked, strings.TrimSpace(value))
		} else if text, ok := strings.CutPrefix(line, "conf "); ok {
			must(r.T, json.Unmarshal([]byte(text), &conf))
		}
	}
	return conf, acked
}

func TestRealAGroupMovesBetweenKafkaSpoutAndOurs(t *testing.T) {
	r := onRealBroker(t)
	r.makeTopic("moved", 1, nil)
	r.produce("moved", 1, numbers(0, 100)...)
	conf, _ := r.javaSpout("moved", 60, "40")

	onStorm := &cluster.Topology{Graph: &topology.Topology{Spouts: []topology.Component{{ID: "in", Kind: "java", Conf: conf}}}}
	consumers := app.KafkaConsumers(onStorm)
	if len(consumers) != 1 || !slices.Equal(consumers[0].Brokers, []string{r.address}) {
		t.Fatalf("found %+v in the conf %v", consumers, conf)
	}
	lag, err := consumers[0].Lag(t.Context())
	if err != nil || len(lag) != 1 || lag[0].Commit != 40 || lag[0].Lag != 60 {
		t.Errorf("the Java spout's lag is %+v, %v", lag, err)
	}

	r.run(reading("topics: moved, group: moved, until: end"))
	same(t, r.printed(), numbers(40, 100))

	r.produce("moved", 1, numbers(100, 110)...)
	_, acked := r.javaSpout("moved", 10, "")
	same(t, acked, numbers(100, 110))
}
