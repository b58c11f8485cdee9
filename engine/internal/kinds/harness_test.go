package kinds_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/component"
)

func TestMain(m *testing.M) {
	if role := os.Getenv(childRole); role != "" {
		playChild(role)
		return
	}
	// A folder that does not exist keeps the user's own storm.yaml out.
	os.Setenv("STORMTUI_CONFIG_DIR", filepath.Join(os.TempDir(), "stormtui-no-config"))
	goleak.VerifyTestMain(m)
}

const patience = 2 * time.Minute

// printer is a bolt that prints the tuples of "it" as plain lines.
const printer = "\n  - {id: print, kind: write, with: {path: '-', format: lines}, inputs: [{from: it}]}\n"

// trial is a topology, less its name, with the files beside it.
type trial struct {
	yaml     string
	files    map[string]string
	dir      string
	stdin    io.Reader
	registry *component.Registry
	realTime bool
	// until drains the run once it holds for what has been printed.
	until func(stdout string) bool
}

type result struct {
	*cluster.Topology
	stdout string
	err    error
}

type lockedBuffer struct {
	mu sync.Mutex
	bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.Buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.Buffer.String()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folder(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func (x trial) prepare(t testing.TB) (*app.Engine, cluster.Request, *lockedBuffer) {
	t.Helper()
	if x.dir == "" {
		x.dir = folder(t, x.files)
	}
	stdout := &lockedBuffer{}
	e, err := app.New(app.Settings{Seed: 1, Stdin: x.stdin, Stdout: stdout, Registry: x.registry})
	must(t, err)
	req, err := e.Request(e.Parse(filepath.Join(x.dir, "t.yaml"), []byte("name: t\n"+x.yaml)), nil)
	must(t, err)
	return e, req, stdout
}

// try runs the trial through the whole pipeline.
func (x trial) try(t testing.TB) result {
	t.Helper()
	e, req, stdout := x.prepare(t)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	drain, stop := context.WithCancel(ctx)
	defer stop()
	out, err := e.Execute(ctx, req, app.Execution{Virtual: !x.realTime, Drain: drain.Done(), Watch: func(*cluster.Topology, bool) {
		if x.until != nil && x.until(stdout.String()) {
			stop()
		}
	}})
	return result{out.Topology, stdout.String(), err}
}

func (x trial) run(t testing.TB) result {
	t.Helper()
	r := x.try(t)
	must(t, r.err)
	return r
}

// submit leaves the trial running on a local cluster.
func (x trial) submit(t *testing.T) (cluster.Cluster, *lockedBuffer) {
	t.Helper()
	e, req, stdout := x.prepare(t)
	target := app.Virtual
	if x.realTime {
		target = app.Local
	}
	c, err := e.Connect(t.Context(), target)
	must(t, err)
	t.Cleanup(func() { _ = c.Close(t.Context()) })
	if p := cluster.Finish(t.Context(), c.Submit(req)); p.Err != nil {
		t.Fatal(p.Err)
	}
	return c, stdout
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// sortedLines returns the lines of text with spaces for tabs.
func sortedLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", " "))
	}
	slices.Sort(lines)
	return lines
}

// printed holds the output to those lines, in any order.
func (r result) printed(t *testing.T, want ...string) {
	t.Helper()
	slices.Sort(want)
	if diff := cmp.Diff(want, sortedLines(r.stdout)); diff != "" {
		t.Errorf("output (-want +got):\n%s\n%s", diff, r.logs())
	}
}

func (r result) counted(t *testing.T, id, counter string, want int64) {
	t.Helper()
	if got := r.Metrics.Component(id).Counters[counter]; got != want {
		t.Errorf("%s has %s = %d, want %d", id, counter, got, want)
	}
}

func (r result) logs() string {
	var text strings.Builder
	for _, line := range r.Metrics.Logs {
		text.WriteString(line.Text + "\n")
	}
	return text.String()
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// through sends a file through one bolt, "it", and prints what comes out.
func through(name, text, bolt string) trial {
	return trial{
		files: map[string]string{name: text},
		yaml:  "spouts: [{id: in, kind: file, with: {path: " + name + "}}]\nbolts:\n  - {id: it, inputs: [{from: in}], " + bolt + "}" + printer,
	}
}
