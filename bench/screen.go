package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/creack/pty"
)

// The aim for the first frame comes from lazygit's figure on two cores, which is not from this run.
const (
	lazygitFirstFrameMS = 215
	idlePercent         = 1
	keystrokeMS         = 33
	previewMS           = 100
)

// frameEnd is how the renderer ends each frame: it moves the cursor to the last line.
var frameEnd = []byte("\x1b[50;H")

// screenWork runs the workbench on a terminal of 200x50 that answers no query.
func screenWork(ctx context.Context, s *session) ([]row, error) {
	if err := os.WriteFile(filepath.Join(s.dir, "wide.yaml"), layeredTopology(200), 0o600); err != nil {
		return nil, err
	}
	first := row{what: "first frame", unit: "ms", lessIsBetter: true, reach: lazygitFirstFrameMS / 3}
	idle := row{what: "idle workbench", unit: "% of a core", lessIsBetter: true, reach: idlePercent}
	key := row{what: "keystroke to frame, 200 components, p99", unit: "ms", lessIsBetter: true, reach: keystrokeMS}
	for range s.runs {
		err := s.onTerminal(ctx, "wide.yaml", "c0", func(t *terminal) error {
			first.ours = append(first.ours, milliseconds(time.Since(t.started)))
			if share, ok := t.idleShare(time.Duration(s.scale(5000)) * time.Millisecond); ok {
				idle.ours = append(idle.ours, 100*share)
			}
			p99, err := t.typingP99(s.scale(300))
			key.ours = append(key.ours, milliseconds(p99))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	previews, err := previewWork(ctx, s)
	return append([]row{first, idle, key}, previews...), err
}

// wideTasks are those of 200 components, an acker and the topology master.
const wideTasks = 202

func layeredTopology(components int) []byte {
	var b bytes.Buffer
	b.WriteString("name: wide\nspouts:\n  - {id: c0, outputs: {default: [word]}}\nbolts:\n")
	for i := 1; i < components; i++ {
		fmt.Fprintf(&b, "  - id: c%d\n    outputs: {default: [word]}\n    inputs:\n      - {from: c%d, grouping: fields, fields: [word]}\n", i, max(i-8, 0))
	}
	return b.Bytes()
}

type terminal struct {
	*os.File
	pid     int
	started time.Time
}

// onTerminal opens a file in the workbench, and calls use once a frame shows the awaited text.
func (s *session) onTerminal(ctx context.Context, file, awaited string, use func(*terminal) error) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, s.binary, file)
	cmd.Dir, cmd.Env = s.dir, append(s.environment(), "TERM=xterm-256color", "CI=", "TMPDIR="+s.dir)
	started := time.Now()
	f, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 200, Rows: 50})
	if err != nil {
		return err
	}
	defer func() {
		cancel()
		_ = cmd.Wait() // it was killed
		f.Close()
		os.RemoveAll(filepath.Join(s.dir, "state", "drafts"))
	}()
	t := &terminal{f, cmd.Process.Pid, started}
	if err := t.frameWith(awaited); err != nil {
		return err
	}
	return use(t)
}

// frameWith reads to the end of the first frame that holds text.
func (t *terminal) frameWith(text string) error {
	var seen []byte
	buf := make([]byte, 64<<10)
	for {
		n, err := t.Read(buf)
		if err != nil {
			return fmt.Errorf("no frame with %q came: %w", text, err)
		}
		seen = append(seen, buf[:n]...)
		if _, rest, found := bytes.Cut(seen, []byte(text)); found && bytes.Contains(rest, frameEnd) {
			return nil
		}
	}
}

// idleShare returns the share of a core used while nothing happens, where /proc tells.
func (t *terminal) idleShare(span time.Duration) (float64, bool) {
	// Until then it starts up and previews, and would stall if nobody read its frames.
	_ = t.frameWith("Out: ") // the next read reports a failure
	time.Sleep(span / 2)
	before, ok := cpuTime(t.pid)
	began := time.Now()
	time.Sleep(span)
	after, _ := cpuTime(t.pid)
	return float64(after-before) / float64(time.Since(began)), ok
}

func cpuTime(pid int) (total time.Duration, ok bool) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, path := range threads {
		var ran time.Duration
		if text, err := os.ReadFile(path); err == nil {
			_, err = fmt.Fscan(strings.NewReader(string(text)), &ran)
			total, ok = total+ran, ok || err == nil
		}
	}
	return total, ok
}

// typingP99 raises the spout's parallelism again and again. Each key edits the
// text, checks the topology and draws the new figure.
func (t *terminal) typingP99(keys int) (time.Duration, error) {
	took := make([]time.Duration, keys)
	for i := range took {
		var err error
		took[i], err = t.stroke("+", fmt.Sprintf(" %d tasks", wideTasks+i+1))
		if err != nil {
			return 0, err
		}
	}
	slices.Sort(took)
	return took[keys*99/100], nil
}

// stroke types after a pause, out of step with the renderer, and times the frame that shows the text.
func (t *terminal) stroke(keys, text string) (time.Duration, error) {
	time.Sleep(30*time.Millisecond + rand.N(30*time.Millisecond))
	began := time.Now()
	if _, err := t.WriteString(keys); err != nil {
		return 0, err
	}
	err := t.frameWith(text)
	return time.Since(began), err
}
