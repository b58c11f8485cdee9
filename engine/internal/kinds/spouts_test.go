package kinds_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
)

func spoutOnly(spout string) string { return "spouts: [{id: it, " + spout + "}]\nbolts:" + printer }

func packed(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

func TestFileTasksDivideTheFiles(t *testing.T) {
	r := trial{
		files: map[string]string{"[x]/1.csv": "a,b\n1,x\n2\n3,y\n", "[x]/2.csv.gz": packed("b;a\nz;4\n")},
		yaml:  spoutOnly("kind: file, parallelism: 2, with: {path: '[x]/*.csv*', format: csv, repeat: '2'}"),
	}.run(t)
	r.printed(t, "1 x", "3 y", "4 z", "1 x", "3 y", "4 z")
	r.counted(t, "it", component.Rejected, 2)
	mentions(t, r.logs(), "1.csv:3: 1 cells where there are 2 columns")
	for _, task := range r.Metrics.Component("it").Tasks {
		if task.Emitted == 0 {
			t.Errorf("task %d emitted nothing", task.Task)
		}
	}
}

func TestATruncatedArchiveFailsTheRun(t *testing.T) {
	whole := packed(numbers(5000))
	r := trial{files: map[string]string{"a.gz": whole[:len(whole)/2]}, yaml: spoutOnly("kind: file, with: {path: a.gz}")}.try(t)
	if r.err == nil || len(r.Errors) == 0 {
		t.Fatalf("the run ended with %v", r.err)
	}
	mentions(t, r.Errors[0].Message, "a.gz: cannot read past line")
}

func TestStandardInput(t *testing.T) {
	trial{stdin: strings.NewReader("a,b\r\n1,2\r\n3,4"), realTime: true, yaml: spoutOnly("kind: file, parallelism: 2, with: {path: '-', format: csv}, outputs: {default: [b]}")}.
		run(t).printed(t, "2", "4")
}

type slowReader struct{ io.Reader }

func (s slowReader) Read(p []byte) (int, error) {
	time.Sleep(250 * time.Millisecond)
	return s.Reader.Read(p)
}

func TestVirtualTimeWaitsForAPipe(t *testing.T) {
	r := trial{stdin: slowReader{strings.NewReader("a\nb\n")}, yaml: spoutOnly("kind: file, with: {path: '-'}")}.run(t)
	if r.printed(t, "a", "b"); r.Metrics.Uptime > time.Second {
		t.Errorf("%s of virtual time passed", r.Metrics.Uptime)
	}
}

func TestFollowSurvivesRotation(t *testing.T) {
	dir := folder(t, map[string]string{"a.log": "one\ntw"})
	path := filepath.Join(dir, "a.log")
	_, stdout := trial{dir: dir, realTime: true, yaml: spoutOnly("kind: file, with: {path: 'a.log*', follow: true}")}.submit(t)
	await := func(line string) {
		eventually(t, line+" is printed", func() bool { return strings.HasSuffix(stdout.String(), line+"\n") })
	}
	await("one")
	f, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	must(t, err)
	_, err = f.WriteString("o\n")
	must(t, err)
	must(t, f.Close())
	await("two")
	must(t, os.WriteFile(path, []byte("3\n"), 0o644))
	await("3")
	must(t, os.Rename(path, path+".1"))
	must(t, os.WriteFile(path, []byte("four\n"), 0o644))
	await("four")
	if got := stdout.String(); got != "one\ntwo\n3\nfour\n" {
		t.Errorf("printed %q", got)
	}
}

func TestRateIsForTheWholeComponent(t *testing.T) {
	r := trial{yaml: spoutOnly("kind: generate, parallelism: 3, with: {rate: 20, count: 200, fields: {n: sequence, at: time}}")}.run(t)
	stamps := map[int]int{}
	for _, line := range sortedLines(r.stdout) {
		var n, at int
		_, err := fmt.Sscan(line, &n, &at)
		must(t, err)
		stamps[n] = at
	}
	if took := stamps[200] - stamps[1]; len(stamps) != 200 || took < 9940 || took > 9960 {
		t.Errorf("%d tuples in %d ms, want 200 in 9950", len(stamps), took)
	}
}

func TestGenerators(t *testing.T) {
	for _, c := range []struct {
		spelling      string
		distinct      int
		commonest     string
		least, atMost int
	}{
		{"{uniform: [1, 6]}", 6, "6", 280, 390},
		{"{type: uniform, min: 1, max: '6'}", 6, "1", 280, 390},
		{"'uniform(6)'", 6, "1", 280, 390},
		{"{zipf: 4}", 4, "1", 900, 1020},
		{"{zipf: {values: [a, b], s: 2}}", 2, "a", 1530, 1670},
		{"[a, b]", 2, "a", 920, 1080},
		{"{choice: {a: 3, b: 1, c: 0}}", 2, "a", 1430, 1570},
		{"{sentence: {words: 2, vocabulary: [a, b]}}", 4, "a b", 430, 570},
		{"{sentence: [1, 70]}", 70, "bada", 10, 50},
		{"{sequence: {start: 10, step: 5}}", 2000, "10005", 1, 1},
	} {
		counts := map[string]int{}
		for _, line := range sortedLines(trial{yaml: spoutOnly("kind: generate, with: {count: 2e3, fields: {x: " + c.spelling + "}}")}.run(t).stdout) {
			counts[line]++
		}
		if n := counts[c.commonest]; len(counts) != c.distinct || n < c.least || n > c.atMost {
			t.Errorf("%s gave %d values, and %q %d times", c.spelling, len(counts), c.commonest, n)
		}
	}
}

func TestRetries(t *testing.T) {
	r := trial{yaml: `spouts: [{id: in, with: {count: 3, retries: 2}, outputs: {default: [x]}}]
bolts: [{id: it, with: {fail: 1}, inputs: [{from: in}]}]`}.try(t)
	if r.err == nil {
		t.Error("the run passed")
	}
	r.counted(t, "in", component.Replayed, 6)
	r.counted(t, "in", component.GivenUp, 3)
}

// killMidway kills every worker of a virtual cluster, and lets the run end.
func killMidway(t *testing.T, c cluster.Cluster) {
	t.Helper()
	advance := func(d time.Duration) *cluster.Topology {
		must(t, c.(cluster.Simulator).Advance(t.Context(), d))
		view, err := c.Refresh(t.Context())
		must(t, err)
		return view.Topology("t")
	}
	for _, w := range advance(5 * time.Second).Plan.Workers {
		must(t, c.(cluster.Lab).KillWorker(t.Context(), w.Slot))
	}
	if m := advance(3 * time.Minute).Metrics; !m.Finished || m.Restarts == 0 {
		t.Fatalf("finished: %v, after %d restarts", m.Finished, m.Restarts)
	}
}

func TestARestartLosesNoLineAndKeepsTheOutput(t *testing.T) {
	dir := folder(t, map[string]string{"a.csv": numbers(300), "out.csv": "from an earlier run\n"})
	c, _ := trial{dir: dir, yaml: `spouts: [{id: in, kind: file, parallelism: 2, with: {path: a.csv, rate: 100}}]
bolts:
  - {id: slow, with: {cost: 30ms}, outputs: {default: [n]}, inputs: [{from: in}]}
  - {id: out, kind: write, parallelism: 2, with: {path: out.csv}, inputs: [{from: slow}]}`}.submit(t)
	killMidway(t, c)
	text, err := os.ReadFile(filepath.Join(dir, "out.csv"))
	must(t, err)
	if got := slices.Compact(sortedLines(string(text))); !slices.Equal(got, sortedLines(numbers(300))) || strings.Count(string(text), "n") != 1 {
		t.Errorf("wrote %d distinct lines:\n%s", len(got), text)
	}
}

func TestAStatefulCountResumes(t *testing.T) {
	c, stdout := trial{yaml: `spouts: [{id: in, kind: generate, with: {rate: 100, count: 1000, fields: {k: [a]}}}]
bolts:
  - {id: it, kind: count, stateful: true, with: {emit: final}, inputs: [{from: in}]}` + printer}.submit(t)
	killMidway(t, c)
	lines := strings.Fields(stdout.String())
	if n, _ := strconv.Atoi(lines[len(lines)-1]); n < 1000 || n > 1100 {
		t.Errorf("printed %q", stdout)
	}
}
