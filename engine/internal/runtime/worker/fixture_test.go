package worker

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"stormtui/engine/topology"
)

var newFixture = flag.String("new-fixture", "", "a folder under testdata, with a job.yaml, to store a checkpoint of today's format in")

// fixture is a host's checkpoint in the middle of a run, and the files as it left them.
type fixture struct {
	Parts map[string][]byte `json:"parts"`
	Files map[string]string `json:"files"`
}

func filesIn(dir string) map[string]string {
	files := map[string]string{}
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*.jsonl"))) {
		files[filepath.Base(path)] = string(must(os.ReadFile(path)))
	}
	return files
}

func storeFixture(t *testing.T, dir string) {
	stored := &shelf{saved: map[string][]byte{}}
	s := setup{virtual: true, shared: true, checkpoints: stored, dir: t.TempDir()}
	r := s.start(t, "%s", must(os.ReadFile(filepath.Join(dir, "job.yaml"))))
	r.loop.Advance(3500 * time.Millisecond)
	must(0, r.rt.checkpointer.take())
	text := must(json.MarshalIndent(fixture{must(stored.Load()), filesIn(s.dir)}, "", " "))
	must(0, os.WriteFile(filepath.Join(dir, "stored.json"), text, 0o644))
}

// Every later release must go on from each of these, to the results of an undisturbed run.
func TestStoredManifestsAreResumed(t *testing.T) {
	if *newFixture != "" {
		storeFixture(t, filepath.Join("testdata", *newFixture))
	}
	for _, dir := range []string{"testdata/manifest2"} {
		job := must(os.ReadFile(filepath.Join(dir, "job.yaml")))
		calm := setup{virtual: true, dir: t.TempDir()}.start(t, "%s", job)
		calm.skipToTheEnd()
		calm.close()

		var stored fixture
		must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "stored.json"))), &stored))
		s := setup{virtual: true, shared: true, resumed: true, checkpoints: &shelf{saved: stored.Parts}, dir: t.TempDir()}
		for name, text := range stored.Files {
			must(0, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
		}
		r := s.start(t, "%s", job)
		m := r.skipToTheEnd()
		r.close()
		equal(t, "delivery", m.Delivery, topology.Exact)
		src := m.Component("src")
		within(t, "rows read by this host", src.Acked, 1, 70)
		want, got := filesIn(calm.dir), filesIn(s.dir)
		equal(t, "files", len(want), 5)
		for name, text := range want {
			sorted := func(text string) string { return strings.Join(slices.Sorted(strings.Lines(text)), "") }
			equal(t, name, sorted(got[name]), sorted(text))
		}
	}
}
