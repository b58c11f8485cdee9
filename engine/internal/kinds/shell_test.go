//go:build unix

package kinds_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"stormtui/engine/internal/format/topofile"
	"stormtui/internal/peertest"
)

const pystormSpout = `from pystorm import ReliableSpout, Spout

class Sentences(ReliableSpout):
    def initialize(self, conf, context):
        self.left = [conf["greeting"], "b c", "c é"]

    def next_tuple(self):
        if self.left:
            sentence = self.left.pop()
            self.emit([sentence], tup_id=sentence)

    def ack(self, tup_id):
        super().ack(tup_id)
        self.log("done with " + tup_id)
        Spout.emit(self, [tup_id], stream="done")

Sentences().run()
`

const pystormBolt = `import os, sys
from pystorm import Bolt

class Words(Bolt):
    auto_ack = False

    def initialize(self, conf, context):
        self.failed = set()
        self.names = context["task->component"]
        print("warming up", os.environ["MOOD"], file=sys.stderr, flush=True)

    def process(self, tup):
        if tup.values.sentence not in self.failed:
            self.failed.add(tup.values.sentence)
            return self.fail(tup)
        for word in tup.values.sentence.split():
            task, = self.emit([word], need_task_ids=True)
            self.emit([self.names[str(task)]], stream="picked", direct_task=task)
        self.report_metric("sentences", 1)
        self.ack(tup)

Words().run()
`

func TestPystormUnchanged(t *testing.T) {
	t.Parallel()
	packages, err := peertest.PythonPath("pystorm==3.1.4")
	peertest.Check(t, err)
	r := trial{
		files: map[string]string{"code/spout.py": pystormSpout, "code/bolt.py": pystormBolt}, realTime: true,
		until: func(stdout string) bool { return strings.Count(stdout, "\n") == 15 },
		yaml: `resources: code
conf: {greeting: a b, topology.environment: {PYTHONPATH: '` + packages + `'}}
spouts: [{id: in, kind: shell, with: {command: python3 spout.py}, outputs: {default: [sentence], done: [sentence]}}]
bolts:
  - id: it
    kind: shell
    with: {command: [python3, bolt.py], env: {MOOD: gladly}}
    conf: {topology.tick.tuple.freq.secs: 1}
    outputs: {default: [word], picked: {fields: [who], direct: true}}
    inputs: [{from: in}]
  - {id: print, kind: write, with: {path: '-', format: lines}, inputs: [{from: it}, {from: it, stream: picked, grouping: direct}, {from: in, stream: done}]}`,
	}.run(t)
	r.printed(t, "a", "b", "b", "c", "c", "é", "a b", "b c", "c é", "print", "print", "print", "print", "print", "print")
	r.counted(t, "it", "sentences", 3)
	mentions(t, r.logs(), "stderr: warming up gladly", "done with a b")
}

func childBolt(role string, tuples int) trial {
	self, _ := os.Executable()
	return trial{realTime: true, yaml: fmt.Sprintf(`spouts: [{id: in, kind: generate, with: {count: %d, fields: {n: sequence}}}]
bolts:
  - {id: it, kind: shell, with: {command: [%q], env: {%s: %s}}, outputs: {default: [n]}, inputs: [{from: in}]}`, tuples, self, childRole, role) + printer}
}

func TestAShellBoltIsWaitedFor(t *testing.T) {
	t.Parallel()
	for _, role := range []string{"echo", "chatty"} {
		x := childBolt(role, 3000)
		x.yaml += "conf: {topology.acker.executors: 0}"
		x.run(t).printed(t, strings.Fields(numbers(3000))[1:]...)
	}
}

func TestAShellBoltGetsALastTick(t *testing.T) {
	t.Parallel()
	x := childBolt("gather", 3)
	x.yaml += "conf: {topology.tick.tuple.freq.secs: 3600}"
	x.run(t).printed(t, "[1,2,3]")
}

// oddChild is a spout of odd numbers, or a bolt that shows what it gets.
const oddChild = `import json, os, sys

def send(**message):
    print(json.dumps(message), "end", sep="\n", flush=True)

def emit(*values, **more):
    send(command="emit", tuple=values, need_task_ids=False, **more)

left = [2**64 - 1, 2**64 - 2]
for line in sys.stdin:
    m = {} if line == "end\n" else json.loads(line)
    if "pidDir" in m:
        send(pid=os.getpid())
    elif m.get("tuple"):
        emit(repr(m["tuple"]))
        send(command="ack", id=m["id"])
    elif m:
        if m.get("command") == "next" and left:
            emit(left[-1], float("nan"), id=left.pop())
        if m.get("command") == "ack":
            emit(m["id"], 0.5)
        send(command="sync")
`

func TestEveryDigitAndNaNCrossMultilang(t *testing.T) {
	t.Parallel()
	_, err := peertest.Program("python3")
	peertest.Check(t, err)
	trial{
		files: map[string]string{"odd.py": oddChild}, realTime: true,
		until: func(stdout string) bool { return strings.Count(stdout, "\n") == 4 },
		yaml: `spouts: [{id: in, kind: shell, with: {command: python3 odd.py}, outputs: [n, x]}]
bolts:
  - {id: it, kind: shell, with: {command: python3 odd.py}, outputs: [text], inputs: [in]}` + printer,
	}.run(t).printed(t, "[18446744073709551615, nan]", "[18446744073709551614, nan]", "[18446744073709551615, 0.5]", "[18446744073709551614, 0.5]")
}

func TestAFaultyChildIsNamed(t *testing.T) {
	t.Parallel()
	for role, want := range map[string][]string{
		"mute":    {"is hung", "handshake"},
		"hang":    {"is hung", "topology.subprocess.timeout.secs"},
		"garbage": {"is noisy", "{oops"},
		"die":     {"died (exit status 3)", "out of cheese"},
		"twice":   {"already acked"},
	} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			x := childBolt(role, 1)
			if want[0] == "is hung" {
				x.yaml += "conf: {topology.subprocess.timeout.secs: 2}"
			}
			c, _ := x.submit(t)
			eventually(t, fmt.Sprint("an error says ", want), func() bool {
				if running := c.Snapshot().Topology("t"); running != nil {
					for _, e := range running.Errors {
						if strings.Contains(e.Message, want[0]) && strings.Contains(e.Message, want[len(want)-1]) {
							return true
						}
					}
				}
				return false
			})
		})
	}
}

// gone also holds for a zombie, which a container without an init may never reap.
func gone(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
}

func TestNoChildOutlivesUs(t *testing.T) {
	t.Parallel()
	_, err := peertest.Program("python3")
	peertest.Check(t, err)
	self, _ := os.Executable()
	host := exec.Command(self)
	host.Dir, host.Env = t.TempDir(), append(os.Environ(), childRole+"=host")
	must(t, host.Start())
	var pids []string
	eventually(t, "the child has started one of its own", func() bool {
		text, _ := os.ReadFile(filepath.Join(host.Dir, "pids"))
		pids = strings.Fields(string(text))
		return len(pids) == 3
	})
	must(t, host.Process.Kill())
	_ = host.Wait()
	for _, text := range pids {
		pid, _ := strconv.Atoi(text)
		eventually(t, "process "+text+" is gone", func() bool { return gone(pid) })
	}
}

func TestHooks(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	r := trial{dir: dir, realTime: true, yaml: `spouts: [{id: in, with: {count: 1}}]
hooks:
  - {kind: log, with: {message: hello}}
  - {kind: exec, with: {start: [sh, -c, 'echo up $STORMTUI_WORKER_PORT | tee trace'], stop: [sh, -c, 'echo down >> trace']}}`}.run(t)
	if got, _ := os.ReadFile(filepath.Join(dir, "trace")); !strings.HasPrefix(string(got), "up 69") || !strings.HasSuffix(string(got), "\ndown\n") {
		t.Errorf("the hook wrote %q", got)
	}
	mentions(t, r.logs(), "tasks: hello", "up 69")
	failed := trial{realTime: true, yaml: "spouts: [{id: in}]\nhooks: [{kind: exec, with: {start: [sh, -c, 'echo no disk; exit 4']}}]"}.try(t)
	mentions(t, fmt.Sprint(failed.err), "exit status 4", "no disk")
}

func TestANamedPipeIsReadOnlyByTheRun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	pipe := filepath.Join(dir, "in.csv")
	must(t, syscall.Mkfifo(pipe, 0o600))
	x := trial{dir: dir, realTime: true, yaml: spoutOnly("kind: file, with: {path: in.csv, columns: [b]}")}
	if problems := check(topofile.Parse("t.yaml", []byte(x.yaml)), dir); len(problems) > 0 {
		t.Fatal(problems)
	}
	go func() { _ = os.WriteFile(pipe, []byte("a,b\n1,2\n"), 0) }()
	x.run(t).printed(t, "2")
	x.until = func(string) bool { return true } // nobody writes, and it must still end
	x.run(t).printed(t)
}
