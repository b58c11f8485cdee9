package tui_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"stormtui/tui"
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
			d := tuitest.Start(b, tuitest.Config{
				Options: tui.Options{File: "large.yaml", Width: 200, Height: 50, Output: io.Discard},
				Files:   map[string]string{"large.yaml": large(200)},
			})
			d.Press("/").Pick("b100").Press(c.setUp...)
			var took []time.Duration
			b.ReportAllocs()
			for b.Loop() {
				start := time.Now()
				d.Stroke(c.keys[len(took)%len(c.keys)])
				took = append(took, time.Since(start))
			}
			slices.Sort(took)
			b.ReportMetric(float64(took[len(took)*99/100])/1e6, "p99-ms")
		})
	}
}
