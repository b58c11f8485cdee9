package cmd

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"stormtui/engine/topology"
	"stormtui/views"
)

// say prints lines of text on stdout, and warn on stderr. Neither lets an
// escape sequence through.
func (a *program) say(format string, args ...any) { a.write(cleanLines(format, args...)) }

func (a *program) warn(format string, args ...any) {
	_, _ = a.stderr.Write(cleanLines(format, args...)) // nowhere is left to report it
}

func cleanLines(format string, args ...any) []byte {
	return []byte(strings.Join(views.Lines(fmt.Sprintf(format, args...)), "\n") + "\n")
}

// write puts bytes on stdout as they are. A failure fails the command at its end.
func (a *program) write(data []byte) {
	_, err := a.stdout.Write(data)
	a.lost = cmp.Or(a.lost, err)
}

// printJSON prints v on one line of stdout.
func (a *program) printJSON(v any) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		a.lost = cmp.Or(a.lost, err)
		return
	}
	// encoding/json lets DEL and the C1 controls through, and terminals act on them.
	var safe bytes.Buffer
	for _, r := range text.String() {
		if r >= 0x7f && r < 0xa0 {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	a.write(safe.Bytes())
}

// table aligns rows of data. Each letter of align is a column: l or r.
func table(align string, rows [][]string) string {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i := range row {
			row[i] = views.Clean(row[i])
			widths[i] = max(widths[i], views.Width(row[i]))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		for i, cell := range row {
			switch {
			case align[i] == 'r':
				row[i] = views.FitRight(cell, widths[i])
			case i < len(row)-1:
				row[i] = views.Fit(cell, widths[i])
			}
		}
		lines[n] = strings.TrimRight(strings.Join(row, "  "), " ")
	}
	return strings.Join(lines, "\n")
}

// findingText is a finding as compilers print theirs, with its hint beneath.
func findingText(f topology.Finding) string {
	if f.Hint == "" {
		return views.Clean(f.String())
	}
	return views.Clean(f.String()) + "\n    " + views.Clean(f.Hint)
}

// terminalWidth returns 0 unless w is a terminal.
func terminalWidth(w io.Writer) int {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return 0
	}
	width, _, _ := term.GetSize(int(f.Fd()))
	return cmp.Or(max(width, 0), 80)
}
