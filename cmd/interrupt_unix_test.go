//go:build unix

package cmd

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// endless starts a run that never ends by itself, and waits until tuples flow.
func endless(t *testing.T, bolt string) (run *exec.Cmd, dir string, stderr *strings.Builder) {
	t.Helper()
	return flowing(t, "{}", bolt)
}

func flowing(t *testing.T, spoutSettings, bolt string) (run *exec.Cmd, dir string, stderr *strings.Builder) {
	t.Helper()
	dir, stderr = t.TempDir(), &strings.Builder{}
	text := `name: t
conf: {topology.message.timeout.secs: 3600}
spouts: [{id: s, with: ` + spoutSettings + `, outputs: {default: [n]}}]
bolts:
  - {id: seen, kind: write, with: {path: seen.csv}, inputs: [{from: s}]}
` + bolt
	if err := os.WriteFile(filepath.Join(dir, "t.yaml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	run = exec.CommandContext(t.Context(), "stormtui", "run", "t.yaml")
	run.Dir, run.Stderr, run.Env = dir, stderr, append(os.Environ(), "STORMTUI_CONFIG_DIR="+dir, "GORACE=atexit_sleep_ms=0")
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		if seen, _ := os.ReadFile(filepath.Join(dir, "seen.csv")); strings.Count(string(seen), "\n") > 5 {
			return run, dir, stderr
		}
		if time.Now().After(deadline) {
			t.Fatal("no tuple flowed")
		}
	}
}

func TestInterruptDrainsAndFlushes(t *testing.T) {
	t.Parallel()
	run, dir, stderr := endless(t, `  - {id: total, kind: window, with: {length: 10m, aggregates: {all: count}}, inputs: [{from: s}]}
  - {id: save, kind: write, with: {path: total.jsonl}, inputs: [{from: total}]}`)
	if err := run.Process.Signal(syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	if err := run.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, stderr)
	}
	if total, _ := os.ReadFile(filepath.Join(dir, "total.jsonl")); !strings.Contains(string(total), `"all":`) {
		t.Errorf("the open window was not flushed: %q", total)
	}
}

func TestAnInterruptThatLeavesFiniteInputUnreadFails(t *testing.T) {
	t.Parallel()
	run, _, stderr := flowing(t, "{count: 1000000, rate: 100}", "")
	if err := run.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	err := run.Wait()
	if run.ProcessState.ExitCode() != exitRefused || !strings.Contains(stderr.String(), "Cancelled: interrupted before the input had ended") {
		t.Errorf("%v\n%s", err, stderr)
	}
}

func TestASecondInterruptStopsAtOnce(t *testing.T) {
	t.Parallel()
	run, _, stderr := endless(t, "  - {id: slow, with: {cost: 10m}, inputs: [{from: s}]}")
	ended := make(chan error)
	go func() { ended <- run.Wait() }()
	for {
		select {
		case err := <-ended:
			if run.ProcessState.ExitCode() != exitRefused || !strings.Contains(stderr.String(), "before everything was flushed") {
				t.Errorf("%v\n%s", err, stderr)
			}
			return
		case <-time.After(100 * time.Millisecond):
			_ = run.Process.Signal(syscall.SIGINT) // it may just have ended
		}
	}
}

func TestAnEchoOfASignalDoesNotEndTheDrain(t *testing.T) {
	t.Parallel()
	run, _, stderr := endless(t, "  - {id: slow, with: {cost: 30ms}, inputs: [{from: s}]}")
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGTERM} {
		if err := run.Process.Signal(s); err != nil {
			t.Fatal(err)
		}
	}
	if err := run.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, stderr)
	}
}

func TestAClosedPipeLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	out.Close()
	var stderr strings.Builder
	temp, plan := t.TempDir(), exec.Command("stormtui", "plan", "example:sketch")
	plan.Stdout, plan.Stderr = in, &stderr
	plan.Env = append(os.Environ(), "TMPDIR="+temp, "STORMTUI_CONFIG_DIR="+t.TempDir(), "STORMTUI_STATE_DIR="+t.TempDir())
	_ = plan.Run()
	if left, _ := os.ReadDir(temp); plan.ProcessState.ExitCode() != exitRefused || len(left) > 0 || stderr.Len() > 0 {
		t.Errorf("%v, leaving %v\n%s", plan.ProcessState, left, &stderr)
	}
}
