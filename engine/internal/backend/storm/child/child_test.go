package child

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/internal/kinds"
	"stormtui/engine/internal/multilang"
)

// host plays the Storm worker of one task.
type host struct {
	t      testing.TB
	in     *os.File
	frames *multilang.Reader
	result chan error
}

// start runs the component "it" of a topology as the given task, of 2 and 3.
func start(t testing.TB, file string, registry *component.Registry, task int, conf string) *host {
	t.Helper()
	catalog, err := kinds.New(registry)
	must(t, err)
	dir := t.TempDir()
	manifest, err := Manifest(catalog.Resolve(topofile.Parse("t.yaml", []byte(file)).Topology(), dir))
	must(t, err)
	must(t, os.Mkdir(filepath.Join(dir, filepath.Dir(ManifestFile)), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, ManifestFile), manifest, 0o644))
	childIn, in, err := os.Pipe()
	must(t, err)
	out, childOut, err := os.Pipe()
	must(t, err)
	h := &host{t, in, multilang.NewReader(out), make(chan error, 1)}
	go func() {
		h.result <- Serve(context.Background(), catalog, dir, childIn, childOut)
		childOut.Close()
		childIn.Close()
	}()
	t.Cleanup(func() {
		in.Close()
		_, _ = io.Copy(io.Discard, out)
		out.Close()
	})
	h.send(`{"pidDir":%q,"conf":{%s},"context":{"taskid":%d,"componentid":"it","task->component":{"1":"from","2":"it","3":"it","4":"to"}}}`, dir, conf, task)
	if pid := h.read().PID; pid != os.Getpid() {
		t.Fatalf("the handshake gave the pid %d", pid)
	}
	if _, err := os.Stat(filepath.Join(dir, fmt.Sprint(os.Getpid()))); err != nil {
		t.Errorf("no pid file: %v", err)
	}
	return h
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (h *host) send(format string, args ...any) {
	h.t.Helper()
	_, err := fmt.Fprintf(h.in, format+"\nend\n", args...)
	must(h.t, err)
}

func (h *host) tuple(id, values string) {
	h.send(`{"id":%q,"comp":"from","stream":"default","task":1,"tuple":[%s]}`, id, values)
}

// read returns the next frame that is no log line.
func (h *host) read() (m multilang.Message) {
	h.t.Helper()
	for m.Command = "log"; m.Command == "log"; {
		must(h.t, h.frames.Read(&m))
	}
	return m
}

// expect reads frames, each given as its command followed by what it carries.
func (h *host) expect(frames ...string) {
	h.t.Helper()
	for _, want := range frames {
		m := h.read()
		got := m.Command
		if m.Command == "emit" {
			got += fmt.Sprint(" ", m.Tuple, m.Anchors)
			if m.NeedTaskIDs {
				h.t.Error("an emit asks for task ids")
			}
		}
		if m.Task != 0 {
			got += fmt.Sprint(" to ", m.Task)
		}
		if !m.ID.IsNull() {
			got += " " + m.ID.String()
		}
		if got != want {
			h.t.Fatalf("got %s %s, want %s", got, m.Msg, want)
		}
	}
}

const source = `spouts: [{id: from, outputs: {default: [line]}}]` + "\n"

func TestBoltAnchorsAcksAndAnswersHeartbeatsAndTicks(t *testing.T) {
	h := start(t, source+`bolts: [{id: it, kind: split, with: {field: line}, inputs: [{from: from}]}]`, nil, 2, "")
	h.tuple("-9223372036854775808", `"a b"`)
	h.expect("emit [a] [-9223372036854775808]", "emit [b] [-9223372036854775808]", "ack -9223372036854775808")
	h.send(`{"id":"7","comp":"__system","stream":"__tick","task":-1,"tuple":[1]}`)
	h.send(`{"id":"8","comp":null,"stream":"__heartbeat","task":-1,"tuple":[]}`)
	h.expect("ack 7", "sync")
	h.in.Close()
	must(t, <-h.result)
}

func TestTimersFireWithoutInput(t *testing.T) {
	h := start(t, source+`bolts: [{id: it, kind: count, with: {by: [line], every: 10ms}, inputs: [{from: from}]}]`, nil, 2, "")
	h.tuple("1", `"a"`)
	h.expect("ack 1", "emit [a 1] []")
}

func TestDirectEmitsCarryATaskThatReadsAsALong(t *testing.T) {
	h := start(t, source+`bolts:
- {id: it, outputs: {default: {fields: [line], direct: true}}, inputs: [{from: from}]}
- {id: to, inputs: [{from: it, grouping: direct}]}`, nil, 2, "")
	h.tuple("1", `"a"`)
	h.expect("emit [a] [1] to 4294967300", "ack 1")
}

func TestSpoutKeepsToThePendingCapAndReplays(t *testing.T) {
	h := start(t, `spouts: [{id: it, kind: generate, with: {count: 100, fields: {n: sequence}}}]`, nil, 2, `"topology.max.spout.pending":2`)
	h.send(`{"command":"activate","id":""}`)
	h.expect("sync")
	h.send(`{"command":"next","id":""}`)
	first, second := h.read(), h.read()
	h.expect("sync")
	h.send(`{"command":"fail","id":%q}`, first.ID.String())
	h.expect("sync")
	h.send(`{"command":"next","id":""}`)
	if again := h.read(); !again.Tuple[0].Equal(first.Tuple[0]) || second.Tuple[0].Equal(first.Tuple[0]) {
		t.Errorf("emitted %v and %v, and replayed %v", first.Tuple, second.Tuple, again.Tuple)
	}
	h.expect("sync")
}

type faulty struct {
	out     *component.Collector
	execute func(*component.Collector, *component.Tuple) error
}

func (f *faulty) Prepare(_ component.Context, out *component.Collector) error {
	f.out = out
	return nil
}
func (f *faulty) Execute(t *component.Tuple) error { return f.execute(f.out, t) }
func (f *faulty) Cleanup() error                   { return nil }

func TestAFaultIsReportedAndEndsTheTask(t *testing.T) {
	for want, execute := range map[string]func(*component.Collector, *component.Tuple) error{
		"no luck":          func(*component.Collector, *component.Tuple) error { return errors.New("no luck") },
		"panic: oh":        func(*component.Collector, *component.Tuple) error { panic("oh") },
		"does not declare": func(out *component.Collector, t *component.Tuple) error { out.Emit(t); return nil },
	} {
		registry := &component.Registry{Kinds: map[string]component.Kind{"mine": {NewBolt: func() component.Bolt { return &faulty{execute: execute} }}}}
		h := start(t, source+`bolts: [{id: it, kind: mine, inputs: [{from: from}]}]`, registry, 3, "")
		h.tuple("1", `"a"`)
		if m := h.read(); m.Command != "error" || !strings.Contains(m.Msg, want) || !strings.HasPrefix(m.Msg, "it, task 3: ") || <-h.result == nil {
			t.Errorf("got %s %q, want an error with %q", m.Command, m.Msg, want)
		}
	}
}

func TestWriteEmptiesItsFileOncePerSubmission(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.csv")
	write := func(id string, task int, word string) string {
		h := start(t, source+fmt.Sprintf(`bolts: [{id: it, kind: write, with: {path: %q}, inputs: [{from: from}]}]`, path), nil, task,
			`"topology.name":"t","storm.id":"`+id+`"`)
		h.tuple("1", word)
		h.expect("ack 1")
		text, err := os.ReadFile(path)
		must(t, err)
		return strings.Join(strings.Fields(string(text)), " ")
	}
	write("t-1-10", 2, `"a"`)
	write("t-1-10", 3, `"b"`)
	if got := write("t-1-10", 2, `"restarted"`); got != "line a b restarted" {
		t.Errorf("within a submission: %s", got)
	}
	if got := write("t-2-20", 2, `"anew"`); got != "line anew" {
		t.Errorf("in the next submission: %s", got)
	}
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 2 {
		t.Errorf("want the file and one marker, got %v", left)
	}
}

func TestCostTakesTime(t *testing.T) {
	h := start(t, source+`bolts: [{id: it, with: {cost: 30ms}, inputs: [{from: from}]}]`, nil, 2, "")
	begun := time.Now()
	h.tuple("1", `"a"`)
	if h.expect("ack 1"); time.Since(begun) < 30*time.Millisecond {
		t.Errorf("acked after %s", time.Since(begun))
	}
}

func TestANewerManifestIsRefusedByName(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, filepath.Dir(ManifestFile)), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, ManifestFile), []byte(`{"format":2,"topology":7}`), 0o644))
	if err := Serve(t.Context(), nil, dir, nil, nil); err == nil || !strings.Contains(err.Error(), "format 2") {
		t.Error(err)
	}
}
