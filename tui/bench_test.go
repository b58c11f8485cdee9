package tui_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"stormtui/tui"
	"stormtui/tui/internal/shell"
	"stormtui/tui/internal/tuitest"
)

// large returns a topology of n components, in layers with diamonds between them.
func large(n int) string {
	var b strings.Builder
	b.WriteString("name: large\nspouts:\n  - id: b0\n    outputs: {default: [word]}\nbolts:\n")
	for i := 1; i < n; i++ {
		fmt.Fprintf(&b, "  - id: b%d\n    parallelism: 2\n    outputs: {default: [word]}\n    inputs:\n", i)
		fmt.Fprintf(&b, "      - {from: b%d, grouping: fields, fields: [word]}\n", max(i-8, 0))
		if i > 8 && i%3 == 0 {
			fmt.Fprintf(&b, "      - {from: b%d}\n", i-7)
		}
	}
	return b.String()
}

// BenchmarkKeystroke times a key from the program's input to the frame on its
// output, at 200 components on a terminal of 200x50. Keys that edit are
// spliced, parsed, checked, laid out and drawn within that time.
func BenchmarkKeystroke(b *testing.B) {
	for _, c := range []struct {
		name        string
		setUp, keys []string
	}{
		{"move", nil, []string{"l", "h"}},
		{"edit", nil, []string{"+", "-"}},
		{"type a field", []string{"enter", "down", "down", "down", "down", "down", "end"}, []string{"x", "\x7f"}},
		{"type a name", []string{"r", "end"}, []string{"x", "y", "\x7f", "\x7f"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			out := &stopwatch{}
			d := tuitest.Start(b, tuitest.Config{
				Options: tui.Options{File: "large.yaml", Width: 200, Height: 50, Output: out},
				Files:   map[string]string{"large.yaml": large(200)},
			})
			d.Press("/").Pick("b100").Press(c.setUp...)
			out.time(b, d, c.keys...)
		})
	}
}

// stopwatch is a terminal that tells when each write came.
type stopwatch struct {
	mu     sync.Mutex
	writes []write
}

type write struct {
	at   time.Time
	text string
}

func (s *stopwatch) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writes = append(s.writes, write{time.Now(), string(b)})
	return len(b), nil
}

// await returns when the text was written, and forgets all writes.
func (s *stopwatch) await(text string) (at time.Time, ok bool) {
	for deadline := time.Now().Add(time.Second); !ok && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		s.mu.Lock()
		if i := slices.IndexFunc(s.writes, func(w write) bool { return strings.Contains(w.text, text) }); i >= 0 {
			at, ok = s.writes[i].at, true
		}
		s.writes = nil
		s.mu.Unlock()
	}
	return at, ok
}

// time presses the keys in turn. It reports how long each took until the renderer
// wrote the first line that it changed, which includes the wait for the renderer's tick.
func (s *stopwatch) time(b *testing.B, d *tuitest.Driver, keys ...string) {
	frame := func() (lines []string) {
		d.Look(func(s shell.Status) { lines = strings.Split(s.Frame, "\n") })
		return lines
	}
	var took []time.Duration
	for n := 0; b.Loop(); n++ {
		time.Sleep(20*time.Millisecond + rand.N(20*time.Millisecond)) // out of step with the renderer
		before, start := frame(), time.Now()
		s.mu.Lock()
		s.writes = nil
		s.mu.Unlock()
		d.Stroke(keys[n%len(keys)])
		for i, line := range frame() {
			if line == before[i] {
				continue
			}
			if at, ok := s.await(line); ok { // else a later frame took its place unwritten
				took = append(took, at.Sub(start))
			}
			break
		}
	}
	if len(took) == 0 {
		b.Fatal("no key changed the screen")
	}
	slices.Sort(took)
	b.ReportMetric(float64(took[len(took)/2]), "ns/op")
	b.ReportMetric(float64(took[len(took)*99/100])/1e6, "p99-ms")
}
