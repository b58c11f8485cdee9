package embedded

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/scheduler"
)

func machines(text string) []scheduler.Machine {
	parsed, err := scheduler.ParseMachines(text)
	if err != nil {
		panic(err)
	}
	return parsed
}

func TestSnapshotsShareWhatHasNotChanged(t *testing.T) {
	r := newRig(t, Config{Virtual: true})
	r.submit(steady)
	before := r.after(time.Second)
	was, beat := emitted(before), before.Workers[0].LastBeat
	if r.now() != r.Snapshot() || r.now().Topology("w") != before {
		t.Error("with nothing changed there is a new snapshot")
	}
	after := r.after(time.Second)
	if after.Graph != before.Graph || &after.Plan.Tasks[0] != &before.Plan.Tasks[0] {
		t.Error("the graph or the plan was worked out again")
	}
	if !after.Workers[0].LastBeat.After(beat) || emitted(before) != was || !before.Workers[0].LastBeat.Equal(beat) {
		t.Error("there was no heartbeat, or the old snapshot changed")
	}
}

func TestSignalsComeTenASecondAndThenStop(t *testing.T) {
	began := time.Now()
	r := newRig(t, Config{})
	r.submit(strings.Replace(steady, "rate: 10", "rate: 1000", 1))
	const signals = 4
	for range signals {
		<-r.Changed()
	}
	if took := time.Since(began); took < (signals-1)*frame {
		t.Errorf("%d signals came in %s", signals, took)
	}
	r.must(r.Kill(ctx, w, noWait))
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		select {
		case <-r.Changed():
		case <-time.After(3 * frame):
			if len(r.Snapshot().Topologies) == 0 && !r.publish(true) {
				return
			}
		}
	}
	t.Error("an empty cluster keeps signalling, or keeps looking")
}

// BenchmarkSnapshot takes a snapshot after each round of heartbeats.
func BenchmarkSnapshot(b *testing.B) {
	for _, tasks := range []int{5_000, 50_000} {
		b.Run(fmt.Sprint(tasks, " tasks"), func(b *testing.B) {
			workers := tasks / 25
			r := newRig(b, Config{Virtual: true, Machines: machines(fmt.Sprintf("a=%d,b=%d", workers, workers))})
			r.submit(strings.NewReplacer("workers: 3", fmt.Sprint("workers: ", workers), "parallelism: 4", fmt.Sprint("parallelism: ", tasks)).Replace(steady))
			r.after(time.Second)
			b.ReportAllocs()
			for b.Loop() {
				if got := r.after(time.Second); got.Workers[0].Phase != cluster.WorkerRunning {
					b.Fatal(got.Trouble)
				}
			}
		})
	}
}
