package kafka_test

import (
	"context"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/topology"
)

func TestASpoutEmitsKafkaSpoutsFieldsAndWithoutAGroupCommitsNothing(t *testing.T) {
	t.Parallel()
	r, _ := fake(t)
	must(t, r.client().ProduceSync(t.Context(), &kgo.Record{Topic: "in", Partition: 2, Key: []byte("k"), Value: []byte("v")}).FirstErr())
	r.run("spouts: [{id: in, kind: kafka, with: {BROKERS, topics: in, until: end}}]\nbolts:" + printer("in"))
	same(t, r.printed(), []string{"in 2 0 k v"})
	groups, err := r.admin().ListGroups(t.Context())
	if err != nil || len(groups) > 0 {
		t.Errorf("the broker has the groups %v, %v", groups, err)
	}
}

func TestPartitionsAreDealtOutAsKafkaSpoutDoes(t *testing.T) {
	t.Parallel()
	r, _ := fake(t)
	for _, topic := range []string{"in", "out"} {
		r.produce(topic, 3, numbers(0, 3)...)
	}
	r.run("spouts: [{id: in, kind: kafka, parallelism: 4, with: {BROKERS, topics: [out, in], group: g, until: end}}]")
	commits, err := r.admin().FetchOffsets(t.Context(), "g")
	must(t, err)
	var tasks []string
	for _, c := range commits.Sorted() {
		mentions(t, c.Metadata, `{"topologyId":"t-1-`, `"threadName":`)
		_, rest, _ := strings.Cut(c.Metadata, `"taskId":`)
		tasks = append(tasks, rest[:1])
	}
	if len(tasks) != 6 || !slices.IsSorted(tasks[:4]) || len(slices.Compact(slices.Clone(tasks[:4]))) != 4 || !slices.Equal(tasks[4:], tasks[:2]) {
		t.Errorf("in/0 to out/2 were read by the tasks %v", tasks)
	}
}

func TestWhereASubmissionStarts(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		start  string
		commit int64
		want   []string
	}{
		{"null", -1, numbers(0, 5)}, {"null", 3, numbers(3, 5)}, {"null", 99, numbers(0, 5)},
		{"UNCOMMITTED_LATEST", -1, nil}, {"commit_or_latest", 3, numbers(3, 5)},
		{"earliest", 3, numbers(0, 5)}, {"latest", 3, nil},
	} {
		t.Run(fmt.Sprint(c.start, " with commit ", c.commit), func(t *testing.T) {
			r, _ := fake(t)
			r.produce("in", 1, numbers(0, 5)...)
			if c.commit >= 0 {
				r.commit(c.commit)
			}
			r.run(reading("topics: in, group: g, until: end, start: " + c.start))
			same(t, r.printed(), c.want)
			if got := r.commits("g"); !slices.Equal(got, []int64{5, 0, 0}) {
				t.Errorf("committed %v", got)
			}
		})
	}
}

// commit commits in/0 to the group g, as another reader would.
func (r rig) commit(at int64) {
	r.Helper()
	var offsets kadm.Offsets
	offsets.Add(kadm.Offset{Topic: "in", At: at, LeaderEpoch: -1, Metadata: `{"topologyId":"other"}`})
	must(r.T, r.admin().CommitAllOffsets(r.Context(), "g", offsets))
}

func TestJSONValuesBecomeTheFieldsThatBoltsName(t *testing.T) {
	t.Parallel()
	r, _ := fake(t)
	r.produce("in", 3, `{"city":"Oslo","n":2,"user":{"vip":true}}`, `{"city":"Oslo","n":3,"user":{"vip":true}}`,
		`{"city":"Rome","n":5,"user":{"vip":false}}`, `{"city":"Bern","n":7,"user":{"vip":true}}`)
	r.run(`spouts: [{id: in, kind: kafka, with: {BROKERS, topics: in, format: json, until: end}}]
bolts:
  - {id: vip, kind: filter, with: {expr: user.vip}, inputs: [{from: in}]}
  - {id: sum, kind: count, with: {by: city, sum: n, emit: final}, inputs: [{from: vip}]}` + printer("sum"))
	same(t, r.printed(), []string{"Oslo 5", "Bern 7"})

	ended := r.run(`spouts: [{id: in, kind: kafka, with: {BROKERS, topics: in, format: json, until: end}, outputs: {default: [user.vip, citty]}}]`)
	mentions(t, said(ended), "no record so far has citty")
}

func TestBadJSONFailsTheRunUnlessItIsHandled(t *testing.T) {
	t.Parallel()
	r, _ := fake(t)
	r.produce("in", 1, `{"n":1}`, `{"n":`, `{"n":3}`)
	const spout = "spouts: [{id: in, kind: kafka, with: {BROKERS, topics: in, format: json, until: end, group: %s}, outputs: {default: [n]}}]\nbolts:"
	ended, err := r.try(fmt.Sprintf(spout, "g") + printer("in"))
	if err == nil {
		t.Error("a record was left out of a run that succeeded")
	}
	mentions(t, said(ended), "in/0 at offset 1")
	same(t, r.printed(), []string{"1", "3"})

	r.run(fmt.Sprintf(spout, "h") + printer("in, stream: rejected"))
	mentions(t, r.printed(), `"offset":1`, `"value":"{\"n\":"`, "the JSON ends")
	if got := r.commits("h"); got[0] != 3 {
		t.Errorf("committed %v", got)
	}
}

// picky fails the value 2, and passes the others.
type picky struct{ out *component.Collector }

func (p *picky) Prepare(_ component.Context, out *component.Collector) error {
	p.out = out
	return nil
}

func (p *picky) Execute(t *component.Tuple) error {
	if t.Field("value").String() == "2" {
		p.out.Fail(t)
	} else {
		p.out.Ack(t)
	}
	return nil
}

func (*picky) Cleanup() error { return nil }

var pickyKinds = &component.Registry{Kinds: map[string]component.Kind{"picky": {NewBolt: func() component.Bolt { return &picky{} }}}}

func TestARecordThatAlwaysFailsBlocksTheCommitAndIsNamed(t *testing.T) {
	t.Parallel()
	r, _ := fake(t)
	r.registry = pickyKinds
	r.produce("in", 1, numbers(0, 5)...)
	c := r.submit(`spouts: [{id: in, kind: kafka, with: {BROKERS, topics: in, group: g, rate: 100}}]
bolts: [{id: picky, kind: picky, inputs: [{from: in}]}]`)
	now := c.await("offset 2 blocks the commit", func(now *cluster.Topology) bool {
		parts := now.Metrics.Component("in").Partitions
		return len(parts) == 3 && parts[0].Commit == 2 && parts[0].Failures > 1 && parts[0].Position == 5
	})
	if got := now.Metrics.Component("in").Partitions[0]; got.Name != "in/0" || got.End != 5 || got.Position != 5 || got.Blocking != 2 || got.Lag != 3 {
		t.Errorf("got %+v", got)
	}
}

func TestARecordThatAlwaysFailsCanGoToRejected(t *testing.T) {
	t.Parallel()
	r, _ := fake(t)
	r.registry = pickyKinds
	r.produce("in", 1, numbers(0, 5)...)
	r.run(`spouts: [{id: in, kind: kafka, with: {BROKERS, topics: in, group: g, until: end, retries: 2}}]
bolts:
  - {id: picky, kind: picky, inputs: [{from: in}]}` + printer("in, stream: rejected"))
	if lines := r.printed(); len(lines) != 1 || !strings.Contains(lines[0], `"value":"2"`) || r.commits("g")[0] != 5 {
		t.Errorf("rejected %q, and committed %v", lines, r.commits("g"))
	}
}

// transact writes values to in/0 in one transaction.
func (r rig) transact(end kgo.TransactionEndTry, values ...string) {
	r.Helper()
	client := r.client(kgo.TransactionalID(r.Name() + values[0]))
	must(r.T, client.BeginTransaction())
	for _, v := range values {
		must(r.T, client.ProduceSync(r.Context(), &kgo.Record{Topic: "in", Value: []byte(v)}).FirstErr())
	}
	must(r.T, client.EndTransaction(r.Context(), end))
}

func TestTransactionsAndDeletedRecordsDoNotStall(t *testing.T) {
	t.Parallel()
	r, _ := fake(t)
	r.produce("in", 1, "old", "older")
	r.transact(kgo.TryCommit, "a", "b")
	r.transact(kgo.TryAbort, "x", "y")
	r.transact(kgo.TryCommit, "c")
	r.transact(kgo.TryAbort, "z")
	r.commit(1)
	var before kadm.Offsets
	before.AddOffset("in", 0, 2, -1)
	_, err := r.admin().DeleteRecords(t.Context(), before)
	must(t, err)
	ended := r.run(reading("topics: in, group: g, until: end"))
	same(t, r.printed(), []string{"a", "b", "c"})
	mentions(t, said(ended), "deleted offsets 1 to 1 of in/0")
	if got := r.commits("g"); got[0] != 12 {
		t.Errorf("committed %v, and the partition ends at 12", got)
	}
}

func TestNewPartitionsAreReadOnceAndFromTheirStart(t *testing.T) {
	t.Parallel()
	r, _ := fake(t)
	r.produce("in", 3, "before")
	c := r.submit(reading("topics: [in, out], start: latest"))
	c.await("it has found its partitions", func(now *cluster.Topology) bool { return len(now.Metrics.Component("in").Partitions) == 6 })
	r.produce("out", 3, numbers(0, 30)...)
	c.awaitAcked(30)
	_, err := r.admin().CreatePartitions(t.Context(), 1, "in") // which moves each partition of out to the other task
	must(t, err)
	r.produce("in", 4, numbers(30, 60)...)
	c.awaitAcked(60)
	r.produce("out", 3, numbers(60, 90)...)
	c.awaitAcked(90)
	same(t, r.printed(), numbers(0, 90))
}

func TestAFiniteSpoutKeepsItsEndThroughAKillAndAResize(t *testing.T) {
	t.Parallel()
	r, _ := fake(t)
	r.produce("in", 3, numbers(0, 300)...)
	c := r.submit(reading("topics: in, until: end, rate: 100"))
	c.awaitAcked(20)
	r.produce("in", 3, "too", "late")
	c.killWorkers()
	c.resize(map[string]int{"in": 3})
	c.awaitEnd()
	same(t, r.printed(), numbers(0, 300))
}

func TestEventTimeFollowsEachPartition(t *testing.T) {
	t.Parallel()
	r, _ := fake(t)
	// Each partition is in order, and an hour from the others.
	var values, want []string
	for i := range 300 {
		values = append(values, fmt.Sprintf(`{"at":%d}`, 1_700_000_000+i%3*3600+i/3))
	}
	for range 30 {
		want = append(want, "10")
	}
	r.produce("in", 3, values...)
	r.run(`spouts: [{id: in, kind: kafka, parallelism: 2, with: {BROKERS, topics: in, format: json, until: end}}]
bolts:
  - {id: tens, kind: window, with: {length: 10s, time: at, lag: 1s}, outputs: {default: [count]}, inputs: [{from: in}]}` + printer("tens"))
	same(t, r.printed(), want)
}

func TestAGroupWithLiveMembersIsRefused(t *testing.T) {
	t.Parallel()
	r, _ := fake(t)
	r.produce("in", 3, numbers(0, 3)...)
	must(t, r.client(kgo.ConsumerGroup("live"), kgo.ConsumeTopics("in"), kgo.DisableAutoCommit()).PollFetches(t.Context()).Err())
	_, err := r.try(reading("topics: in, group: live, until: end"))
	mentions(t, err, `the group "live" is in use by running consumers`)
	if len(r.printed()) > 0 || len(r.commits("live")) > 0 {
		t.Errorf("it read %v and committed %v", r.printed(), r.commits("live"))
	}
}

func TestItYieldsToAnotherReadersCommits(t *testing.T) {
	t.Parallel()
	r, _ := fake(t)
	r.produce("in", 1, numbers(0, 5)...)
	c := r.submit(reading("topics: in, group: g"))
	eventually(t, "it commits", func() bool { return slices.Equal(r.commits("g"), []int64{5, 0, 0}) })
	r.commit(2)
	c.awaitSaying("another reader has committed in/0")
	must(t, c.Close(context.Background()))
	if got := r.commits("g"); got[0] != 2 {
		t.Errorf("the other reader's commit became %v", got)
	}
}

func TestAMissingTopicIsNamedAndNeverMade(t *testing.T) {
	t.Parallel()
	r, _ := fake(t, kfake.AllowAutoTopicCreation(), kfake.SeedTopics(1, "orders"))
	c := r.submit(reading("topics: ordrs"))
	c.awaitSaying(`there is no topic ordrs (did you mean "orders"?)`)
	_, err := r.admin().CreateTopic(t.Context(), 1, 1, nil, "ordrs")
	must(t, err)
	r.produce("ordrs", 1, "a")
	c.awaitAcked(1)
}

func TestAFormIsOfferedTheTopics(t *testing.T) {
	t.Parallel()
	r, _ := fake(t)
	spout := &topology.Component{ID: "in", Kind: "kafka", With: topology.Map{{Key: "brokers", Value: topology.String(r.address)}}}
	topics, err := r.engine().Offer(t.Context(), r.dir, spout, topology.Spout, "topics")
	must(t, err)
	same(t, topics, []string{"in", "out"})
}

func TestACaseCommitsAndProducesNothing(t *testing.T) {
	t.Parallel()
	r, _ := fake(t)
	r.produce("in", 1, "a")
	r.write("t.test.yaml", "cases: [{expect: {out: [{value: a}]}}]")
	e := r.engine()
	report, err := e.Test(t.Context(), e.Parse(filepath.Join(r.dir, "t.yaml"), r.text(`
spouts: [{id: in, kind: kafka, with: {BROKERS, topics: in, group: g, until: end}, outputs: {default: [value]}}]
bolts: [{id: out, kind: kafka, with: {BROKERS, topic: out}, inputs: [{from: in}]}]`)), app.Testing{Timeout: patience})
	if err != nil || len(report.Cases) != 1 || !report.Cases[0].OK {
		t.Fatalf("%+v, %v", report, err)
	}
	if len(r.commits("g")) > 0 || len(r.values("out")) > 0 {
		t.Errorf("it committed %v and wrote %v", r.commits("g"), r.values("out"))
	}
}

// When compaction removes a partition's last records, it leaves their batch, empty.
func TestAnEndThatWasCompactedAwayDoesNotStall(t *testing.T) {
	t.Parallel()
	r, broker := fake(t)
	r.produce("in", 1, numbers(0, 3)...)
	const lengthStart, checkedStart = 12, 21
	empty := kmsg.RecordBatch{Magic: 2, LastOffsetDelta: 2, ProducerID: -1}
	unfinished := empty.AppendTo(nil)
	empty.Length = int32(len(unfinished) - lengthStart)
	empty.CRC = int32(crc32.Checksum(unfinished[checkedStart:], crc32.MakeTable(crc32.Castagnoli)))
	broker.ControlKey(int16(kmsg.Fetch), func(request kmsg.Request) (kmsg.Response, error, bool) {
		broker.KeepControl()
		asked := request.(*kmsg.FetchRequest).Topics
		if len(asked) == 0 || asked[0].Partitions[0].FetchOffset > 0 {
			return nil, nil, false
		}
		partition := kmsg.NewFetchResponseTopicPartition()
		partition.HighWatermark, partition.LastStableOffset = 3, 3
		partition.RecordBatches = empty.AppendTo(nil)
		response := request.ResponseKind().(*kmsg.FetchResponse)
		response.Topics = []kmsg.FetchResponseTopic{{Topic: asked[0].Topic, TopicID: asked[0].TopicID, Partitions: []kmsg.FetchResponseTopicPartition{partition}}}
		return response, nil, true
	})
	r.run(reading("topics: in, group: g, until: end"))
	if got := r.commits("g"); len(r.printed()) > 0 || got[0] != 3 {
		t.Errorf("printed %v and committed %v", r.printed(), got)
	}
}

func TestAPreviewCommitsAndProducesNothing(t *testing.T) {
	t.Parallel()
	r, _ := fake(t)
	r.produce("in", 1, numbers(0, 1000)...)
	e := r.engine()
	report := e.Check(e.Parse(filepath.Join(r.dir, "t.yaml"), r.text(`
spouts: [{id: in, kind: kafka, with: {BROKERS, topics: in, group: g}}]
bolts: [{id: out, kind: kafka, with: {BROKERS, topic: out}, inputs: [{from: in}]}]`)), nil)
	var rows int
	eventually(t, "a preview has rows", func() bool { // its time may run out on a busy machine
		shown, err := e.NewPreviewer().Preview(t.Context(), report, r.dir, true)
		must(t, err)
		rows = shown.Outputs["in"].Table(topology.DefaultStream).Count
		return rows > 0
	})
	if len(r.commits("g")) > 0 || len(r.values("out")) > 0 {
		t.Errorf("for %d rows it committed %v and wrote %v", rows, r.commits("g"), r.values("out"))
	}
}
