package worker

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/topology"
)

const wordsPerPass = 100_000

// countPasses runs the word count of bench/ over that many passes of a file.
func (s setup) countPasses(t testing.TB, ackers, passes int) func() *cluster.Metrics {
	random := rand.New(rand.NewPCG(1, 2))
	s.dir = t.TempDir()
	var text []byte
	for i := range wordsPerPass {
		text = fmt.Appendf(text, "word%d%c", random.IntN(10_000), "         \n"[i%10])
	}
	if err := os.WriteFile(filepath.Join(s.dir, "words.txt"), text, 0o600); err != nil {
		t.Fatal(err)
	}
	return func() *cluster.Metrics {
		return s.start(t, `
conf: {topology.acker.executors: %d, topology.max.spout.pending: 1000}
spouts: [{id: lines, kind: file, with: {path: words.txt, repeat: %d}}]
bolts:
  - {id: split, kind: split, parallelism: 2, inputs: [{from: lines}]}
  - {id: count, kind: count, parallelism: 2, inputs: [{from: split, grouping: fields, fields: [word]}]}`, ackers, passes).finished()
	}
}

// One operation is one word.
func BenchmarkWordCount(b *testing.B) {
	for ackers, name := range []string{"unacked", "acked"} {
		b.Run(name, func(b *testing.B) {
			run := setup{}.countPasses(b, ackers, b.N/wordsPerPass+1)
			b.ReportAllocs()
			b.ResetTimer()
			b.ReportMetric(float64(run().Component("count").Executed)/b.Elapsed().Seconds(), "words/s")
		})
	}
}

// One operation is ten minutes of a replay storm at 200 tuples a second.
func BenchmarkReplayStorm(b *testing.B) {
	for b.Loop() {
		setup{virtual: true}.start(b, numbers("rate: 200")+replayStorm).loop.Advance(10 * time.Minute)
	}
}

// single emits one tuple whenever it is told to, and tells when that is acked.
type single struct {
	diary
	emit  chan func()
	acked chan struct{}
}

func (s *single) Open(ctx component.Context, out *component.SpoutCollector) error {
	s.emit <- func() { ctx.Post(func() { out.Emit(0, topology.Int(0)) }) }
	return nil
}

func (s *single) NextTuple() error { return component.ErrAsleep }

func (s *single) Ack(uint64) error {
	s.acked <- struct{}{}
	return nil
}

// One operation is a tuple through three idle bolts, and its ack.
func BenchmarkLoneTuple(b *testing.B) {
	spout := &single{emit: make(chan func(), 1), acked: make(chan struct{}, 1)}
	setup{spouts: map[string]func() component.Spout{"single": func() component.Spout { return spout }}}.start(b, `
spouts: [{id: src, kind: single, outputs: {default: [n]}}]
bolts:
  - {id: a, outputs: {default: [n]}, inputs: [{from: src}]}
  - {id: b, outputs: {default: [n]}, inputs: [{from: a}]}
  - {id: c, inputs: [{from: b}]}`)
	emit := <-spout.emit
	for b.Loop() {
		emit()
		<-spout.acked
	}
}

func BenchmarkMetrics(b *testing.B) {
	for _, tasks := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(tasks, " tasks"), func(b *testing.B) {
			r := setup{}.start(b, numbers("count: 100000")+`
bolts:
  - {id: a, parallelism: %[1]d, outputs: {default: [n]}, inputs: [{from: src}]}
  - {id: b, parallelism: %[1]d, inputs: [{from: a, grouping: fields, fields: [n]}]}`, tasks/2)
			r.finished()
			for b.Loop() {
				r.rt.touch()
				r.metrics()
			}
		})
	}
}
