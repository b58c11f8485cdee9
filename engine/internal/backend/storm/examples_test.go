//go:build !race

package storm_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/topology"
	"stormtui/examples"
)

// mergedExamples returns a file with every bundled example side by side, so that
// two workers serve for all, and the files that they write. Only what Storm
// cannot have is changed: stdout, checkpoints, and an end of input.
func mergedExamples(t *testing.T) (file string, outputs map[string]string) {
	e, dir := newEngine(t, app.Settings{}), t.TempDir()
	merged := e.Parse("merged.yaml", []byte(`{name: examples, delivery: at-least-once, conf: {topology.workers: 2,
		topology.testing.always.try.serialize: true, topology.stats.sample.rate: 1.0, topology.message.timeout.secs: 600}}`)).Topology()
	outputs = map[string]string{}
	for _, example := range examples.List() {
		folder, err := filepath.Abs(filepath.Join("../../../../examples", example.Name))
		must(t, err)
		doc, err := e.Open(filepath.Join(folder, example.Name+".yaml"))
		must(t, err)
		one := doc.Topology().Clone()
		if one.Resources != "" {
			merged.Resources = filepath.Join(folder, one.Resources)
		}
		for _, c := range one.Components() {
			c.ID = example.Name + "-" + c.ID
			c.Stateful = false
			c.Parallelism = 1
			for i := range c.Inputs {
				c.Inputs[i].From = example.Name + "-" + c.Inputs[i].From
			}
			switch path, _ := c.With.Get("path").AsString(); {
			case path == "-":
				outputs[example.Name] = filepath.Join(dir, example.Name+".out")
				c.With = c.With.With("path", topology.String(outputs[example.Name]))
			case path != "":
				c.With = c.With.With("path", topology.String(filepath.Join(folder, path))).Without("repeat")
			case c.With.Get("emit").String() == "final":
				c.With = c.With.Without("emit").With("every", topology.String("1s"))
			}
		}
		merged.Spouts = append(merged.Spouts, one.Spouts...)
		merged.Bolts = append(merged.Bolts, one.Bolts...)
	}
	file = filepath.Join(dir, "merged.yaml")
	must(t, os.WriteFile(file, topofile.Marshal(merged), 0o644))
	return file, outputs
}

// checkExamples has every tuple serialized, as between two workers.
func checkExamples(t *testing.T, p *peers, c cluster.Cluster) {
	file, outputs := mergedExamples(t)
	succeed(t, "submit", file, "--cluster", p.url())
	// The first holds a list of maps, and the second a mean with many digits.
	want := map[string]string{"top-songs": `"top":[`, "error-rate": "3333333333"}
	var live *cluster.Topology
	await(t, "every example's output", func() bool {
		live = refresh(t, c).Topology("examples")
		if len(live.Errors) > 0 {
			t.Fatalf("%s: %s", live.Errors[0].Component, live.Errors[0].Message)
		}
		for name, output := range outputs {
			if text, _ := os.ReadFile(output); strings.Count(string(text), "\n") < 2 || !strings.Contains(string(text), want[name]) {
				return false
			}
		}
		return live.Metrics != nil && live.Metrics.Component("wordcount-count").Executed > 0 && live.Metrics.Component("sketch-store").Executed > 0
	})
	if len(live.Plan.Workers) != 2 || live.Trouble != "" {
		t.Errorf("on %d workers, with the trouble %q", len(live.Plan.Workers), live.Trouble)
	}
	must(t, c.Kill(t.Context(), cluster.Target{Name: "examples"}, new(time.Duration)))
}

// checkRestart kills a worker, which its supervisor then starts again.
func checkRestart(t *testing.T, p *peers, c cluster.Cluster, live *cluster.Topology) {
	slot := live.Plan.Workers[0].Slot
	// Its uptime must have room to fall.
	await(t, "an uptime", func() bool { return refresh(t, c).Topology(live.Name).Metrics.Uptime > 8*time.Second })
	must(t, p.KillWorker(live.ID, slot.Port))
	want := fmt.Sprintf("the worker on %s was restarted", slot)
	await(t, "word of the restart", func() bool { return strings.Contains(refresh(t, c).Topology(live.Name).Trouble, want) })
	// A command sees it too, by the errors that the Java bolt reported before.
	if said, _ := succeed(t, "list", "--cluster", p.url()); !strings.Contains(said, want) {
		t.Errorf("list: %s", said)
	}
}
