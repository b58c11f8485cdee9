// Package console stands between Bubble Tea and the terminal: it paints frames
// and tidies keys. It serves the application and is not a stable API.
package console

import (
	"bytes"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/charmbracelet/x/ansi"

	"stormtui/tui/internal/noquery"
)

func init() { noquery.Restore() }

// Placeholder is the view to give Bubble Tea in place of a frame.
const Placeholder = "\x1b_stormtui\x1b\\"

// Painter writes the lines of a frame that changed, as soon as it is shown.
// Bubble Tea's renderer paints on a ticker instead, which delays every key by
// up to a tick and burns CPU while nothing happens. So Bubble Tea gets the
// Painter as its output and Placeholder as its view: its mode changes pass
// through, and its paintings of the placeholder are dropped.
type Painter struct {
	out    io.Writer
	next   atomic.Pointer[string]
	wanted chan struct{}
	stale  atomic.Bool

	// mu orders the writes.
	mu sync.Mutex
	// ours is set while the alternate screen is up, and so not during an editor.
	ours  bool
	shown []string
	buf   []byte
}

// NewPainter returns a painter on out. It paints once Run is running.
func NewPainter(out io.Writer) *Painter { return &Painter{out: out, wanted: make(chan struct{}, 1)} }

// Run paints until done is closed. On a slow terminal it skips frames.
func (p *Painter) Run(done <-chan struct{}) {
	for {
		select {
		case <-p.wanted:
			p.Flush()
		case <-done:
			return
		}
	}
}

// Show asks for a frame to be painted, and never waits.
func (p *Painter) Show(frame string) {
	p.next.Store(&frame)
	select {
	case p.wanted <- struct{}{}:
	default:
	}
}

// Invalidate makes the next frame be painted whole, as after a resize.
func (p *Painter) Invalidate() { p.stale.Store(true) }

// Flush paints the latest frame before it returns.
func (p *Painter) Flush() {
	p.mu.Lock()
	defer p.mu.Unlock()
	frame := p.next.Load()
	if frame == nil || !p.ours {
		return
	}
	if p.stale.Swap(false) {
		p.shown = nil
	}
	lines := strings.Split(*frame, "\n")
	buf := append(p.buf[:0], ansi.SetModeSynchronizedOutput+ansi.ResetModeAutoWrap...)
	unchanged := len(buf)
	for i, line := range lines {
		if i >= len(p.shown) || p.shown[i] != line {
			buf = append(append(buf, ansi.CursorPosition(1, i+1)...), line...)
		}
	}
	if len(buf) > unchanged {
		buf = append(buf, ansi.SetModeAutoWrap+ansi.ResetModeSynchronizedOutput...)
		_, _ = p.out.Write(buf) // a terminal that is gone ends the program through its input
	}
	p.shown, p.buf = lines, buf
}

// Write passes on what Bubble Tea writes, except its own paintings.
func (p *Painter) Write(b []byte) (int, error) {
	if bytes.Contains(b, []byte(Placeholder)) || repaintsNothing(b) {
		return len(b), nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch string(b) {
	case ansi.SetModeAltScreenSaveCursor:
		p.ours = true
	case ansi.ResetModeAltScreenSaveCursor:
		p.ours = false
	case ansi.EraseEntireScreen:
		p.shown = nil
	}
	return p.out.Write(b)
}

// repaintsNothing knows how Bubble Tea wipes the cursor's line when it stops.
func repaintsNothing(b []byte) bool { return string(b) == ansi.EraseEntireLine }

// Fd lets Bubble Tea find the terminal behind the painter, and follow its size.
func (p *Painter) Fd() uintptr {
	if f, ok := p.out.(*os.File); ok {
		return f.Fd()
	}
	return ^uintptr(0)
}

// Read completes the interface that Bubble Tea knows a terminal by.
func (p *Painter) Read([]byte) (int, error) { return 0, io.EOF }

// Close completes that interface too; the terminal is not ours to close.
func (p *Painter) Close() error { return nil }
