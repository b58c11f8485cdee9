package kafka_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/component"
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "stormtui-config-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	os.Setenv("STORMTUI_CONFIG_DIR", dir)
	defer closeRealBroker()
	m.Run()
}

const patience = 3 * time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func mentions(t *testing.T, said any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(said); !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// same compares lists in any order.
func same(t *testing.T, got, want []string) {
	t.Helper()
	got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))
	if !slices.Equal(got, want) {
		t.Errorf("got %d:\n%.600s\nwant %d:\n%.600s", len(got), strings.Join(got, " | "), len(want), strings.Join(want, " | "))
	}
}

// numbers returns those from first up to before end.
func numbers(first, end int) (texts []string) {
	for n := first; n < end; n++ {
		texts = append(texts, fmt.Sprint(n))
	}
	return texts
}

// rig is a broker, and a folder for a topology that uses it.
type rig struct {
	*testing.T
	address  string
	dir      string
	registry *component.Registry
	// login is what the test's own clients need.
	login []kgo.Opt
}

// fake starts kfake with the topics in and out, of three partitions each.
func fake(t *testing.T, options ...kfake.Opt) (rig, *kfake.Cluster) {
	t.Helper()
	broker, err := kfake.NewCluster(append([]kfake.Opt{kfake.NumBrokers(1), kfake.SeedTopics(3, "in", "out")}, options...)...)
	must(t, err)
	t.Cleanup(broker.Close)
	return rig{T: t, address: broker.ListenAddrs()[0], dir: t.TempDir()}, broker
}

func (r rig) client(options ...kgo.Opt) *kgo.Client {
	r.Helper()
	common := []kgo.Opt{kgo.SeedBrokers(r.address), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.MetadataMinAge(50 * time.Millisecond)}
	client, err := kgo.NewClient(slices.Concat(common, r.login, options)...)
	must(r.T, err)
	r.Cleanup(client.Close)
	return client
}

func (r rig) admin() *kadm.Client { return kadm.NewClient(r.client()) }

// produce deals values round that many partitions.
func (r rig) produce(topic string, partitions int, values ...string) {
	r.Helper()
	var records []*kgo.Record
	for i, v := range values {
		records = append(records, &kgo.Record{Topic: topic, Partition: int32(i % partitions), Value: []byte(v)})
	}
	must(r.T, r.client().ProduceSync(r.Context(), records...).FirstErr())
}

// records returns all that a read_committed consumer sees, once no transaction is open.
func (r rig) records(topic string) (records []*kgo.Record) {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	ends, err := r.admin().ListEndOffsets(ctx, topic)
	must(r.T, cmp.Or(err, ends.Error()))
	left := map[int32]int64{}
	ends.Each(func(o kadm.ListedOffset) {
		if o.Offset > 0 {
			left[o.Partition] = o.Offset
		}
	})
	client := r.client(kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(), kgo.FetchMaxWait(100*time.Millisecond))
	for len(left) > 0 {
		fetches := client.PollFetches(ctx)
		must(r.T, fetches.Err())
		for record := range fetches.RecordsAll() {
			if !record.Attrs.IsControl() {
				records = append(records, record)
			}
			if record.Offset+1 >= left[record.Partition] {
				delete(left, record.Partition)
			}
		}
	}
	return records
}

func (r rig) values(topic string) (values []string) {
	r.Helper()
	for _, record := range r.records(topic) {
		values = append(values, string(record.Value))
	}
	return values
}

// commits returns a group's offsets, by partition.
func (r rig) commits(group string) (offsets []int64) {
	all, _ := r.admin().FetchOffsets(r.Context(), group) // a group that is not there has none
	for _, o := range all.Sorted() {
		offsets = append(offsets, o.At)
	}
	return offsets
}

func (r rig) write(name, text string) {
	r.Helper()
	must(r.T, os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o600))
}

// printed returns the lines that a write bolt has put in out.txt, with spaces for tabs.
func (r rig) printed() (lines []string) {
	text, _ := os.ReadFile(filepath.Join(r.dir, "out.txt")) // it may not be made yet
	for line := range strings.Lines(string(text)) {
		lines = append(lines, strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", " "))
	}
	return lines
}

// printer is a bolt that prints another component's tuples.
func printer(from string) string {
	return "\n  - {id: print, kind: write, with: {path: out.txt, format: lines}, inputs: [{from: " + from + "}]}"
}

// reading is a topology that prints the values of a spout with those settings.
func reading(settings string) string {
	return "spouts: [{id: in, kind: kafka, parallelism: 2, with: {BROKERS, " + settings + "}, outputs: {default: [value]}}]\nbolts:" + printer("in")
}

// text completes a topology, in which BROKERS stands for that setting.
func (r rig) text(yaml string) []byte {
	return []byte("name: t\n" + strings.ReplaceAll(yaml, "BROKERS", "brokers: '"+r.address+"'"))
}

func (r rig) engine() *app.Engine {
	r.Helper()
	e, err := app.New(app.Settings{Seed: 1, Registry: r.registry})
	must(r.T, err)
	return e
}

func (r rig) request(e *app.Engine, yaml string) cluster.Request {
	r.Helper()
	request, err := e.Request(e.Parse(filepath.Join(r.dir, "t.yaml"), r.text(yaml)), nil)
	must(r.T, err)
	return request
}

func (r rig) try(yaml string) (*cluster.Topology, error) {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	e := r.engine()
	out, err := e.Execute(ctx, r.request(e, yaml), app.Execution{Strict: true})
	return out.Topology, err
}

func (r rig) run(yaml string) *cluster.Topology {
	r.Helper()
	ended, err := r.try(yaml)
	must(r.T, err)
	return ended
}

// running is a topology that has been left on a cluster.
type running struct {
	*testing.T
	cluster.Cluster
}

func (r rig) connect(target string) running {
	r.Helper()
	c, err := r.engine().Connect(r.Context(), target)
	must(r.T, err)
	r.Cleanup(func() { _ = c.Close(r.Context()) })
	if watchable, ok := c.(cluster.Watchable); ok {
		watchable.Watch(r.Context(), "")
	}
	if hostable, ok := c.(cluster.Hostable); ok {
		must(r.T, hostable.Host(r.Context()))
		eventually(r.T, "there are supervisors", func() bool { return len(c.Snapshot().Supervisors) > 0 })
	}
	return running{r.T, c}
}

func (r rig) submitTo(target, yaml string) running {
	r.Helper()
	c := r.connect(target)
	if p := cluster.Finish(r.Context(), c.Submit(r.request(r.engine(), yaml))); p.Err != nil {
		r.Fatal(p.Err)
	}
	return c
}

func (r rig) submit(yaml string) running {
	r.Helper()
	return r.submitTo(app.Local, yaml)
}

func (r running) await(what string, holds func(*cluster.Topology) bool) (now *cluster.Topology) {
	r.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		now = r.Snapshot().Topology("t")
		if now != nil && now.Metrics != nil && holds(now) {
			return now
		}
		if time.Now().After(deadline) {
			r.Fatalf("gave up waiting until %s:\n%s", what, said(now))
		}
	}
}

func (r running) awaitSaying(text string) *cluster.Topology {
	r.Helper()
	return r.await("it says "+text, func(now *cluster.Topology) bool { return strings.Contains(said(now), text) })
}

func (r running) awaitAcked(n int64) {
	r.Helper()
	r.await(fmt.Sprint(n, " are acked"), func(now *cluster.Topology) bool { return now.Metrics.Component("in").Acked >= n })
}

func (r running) awaitEnd() *cluster.Topology {
	r.Helper()
	return r.await("it ends", func(now *cluster.Topology) bool { return now.Metrics.Finished })
}

// abandon closes the cluster with no time to drain.
func (r running) abandon() {
	atOnce, cancel := context.WithCancel(r.Context())
	cancel()
	_ = r.Close(atOnce)
}

func (r running) killWorkers() {
	r.Helper()
	for _, w := range r.Snapshot().Topology("t").Plan.Workers {
		must(r.T, r.Cluster.(cluster.Lab).KillWorker(r.Context(), w.Slot))
	}
}

func (r running) resize(parallelism map[string]int) {
	r.Helper()
	must(r.T, r.Rebalance(r.Context(), cluster.Target{Name: "t"}, cluster.Rebalance{Wait: new(time.Duration(0)), Parallelism: parallelism}))
}

// said returns a topology's errors and its log.
func said(t *cluster.Topology) string {
	if t == nil || t.Metrics == nil {
		return ""
	}
	var text strings.Builder
	for _, e := range t.Errors {
		text.WriteString(e.Message + "\n")
	}
	for _, line := range t.Metrics.Logs {
		text.WriteString(line.Text + "\n")
	}
	return text.String()
}
