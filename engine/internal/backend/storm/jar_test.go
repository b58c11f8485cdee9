//go:build !race

package storm_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stormtui/internal/peertest"
)

// shopData holds the Java topologies that are also run here and in LocalCluster, and their results.
const shopData = "../../kinds/java/testdata"

func readText(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(text)
}

// shop returns the folder of their classes, and that of Storm's jars.
func shop(t *testing.T) (classes, lib string) {
	t.Helper()
	storm, err := peertest.StormClasspath()
	peertest.Check(t, err)
	classes, err = peertest.CompileJava(storm, map[string]string{
		"Parts.java": readText(t, shopData, "Parts.java"), "Shop.java": readText(t, shopData, "Shop.java"),
	})
	peertest.Check(t, err)
	return classes, filepath.Dir(filepath.SplitList(storm)[0])
}

func TestTheTopologyOfAMainRunsOnStorm(t *testing.T) {
	p, _ := realStorm(t)
	classes, lib := shop(t)
	stop, err := p.AddSupervisor(1)
	must(t, err)
	defer stop()
	t.Setenv("JAVA_TOOL_OPTIONS", strings.Join(peertest.QuickJVM, " "))
	dir := t.TempDir()
	main := []string{classes, "--cluster", p.url(), "--jar", lib, "--main", "shop.Shop", "--", "plain", dir}
	succeed(t, append([]string{"submit"}, main...)...)
	want := strings.SplitAfter(readText(t, shopData, "plain.txt"), "\n")
	var got []string
	await(t, "its results", func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, "plain")) // it may not be there yet
		got = strings.SplitAfter(string(text), "\n")
		return len(got) >= len(want)
	})
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if changes, _ := succeed(t, append([]string{"diff", "-c", "topology.workers=1"}, main...)...); strings.Contains(changes, "loaded") || strings.Contains(changes, "output") {
		t.Errorf("its code differs from what runs:\n%s", changes)
	}
}

func TestWithoutAJVMWhatNimbusCannotConstructIsRefused(t *testing.T) {
	p, _ := realStorm(t)
	classes, _ := shop(t)
	t.Setenv("STORM_HOME", "")
	file := filepath.Join(t.TempDir(), "job.yaml")
	must(t, os.WriteFile(file, []byte(`name: job
spouts: [{id: words, kind: java, with: {class: org.apache.storm.testing.TestWordSpout}, outputs: [word]}]
bolts:
  - {id: indirect, kind: java, with: {class: shop.Parts$RushOrders}, inputs: [words]}
  - {id: own, kind: java, with: {class: org.apache.storm.testing.TestWordCounter}, inputs: [words]}
  - {id: ticks, kind: java, with: {class: shop.Parts$Ticker}, inputs: [words]}
  - {id: told, kind: java, with: {class: shop.Parts$Ticker}, conf: {topology.tick.tuple.freq.secs: 1}, inputs: [words]}
  - {id: rich, kind: java, with: {class: shop.Parts$Crasher}, inputs: [words]}
`), 0o600))
	_, said, status := stormtui(t, "submit", file, "--cluster", p.url(), "--jar", classes)
	_, refusals, _ := strings.Cut(said, "cannot run on Storm:")
	var refused []string
	for line := range strings.Lines(strings.TrimSpace(refusals)) {
		id, _, _ := strings.Cut(strings.TrimSpace(line), ":")
		refused = append(refused, id)
	}
	if status != 1 || !slices.Equal(refused, []string{"indirect", "own", "ticks"}) {
		t.Errorf("exit status %d:\n%s", status, said)
	}
}
