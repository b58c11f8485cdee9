package rows

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"stormtui/engine/internal/guard"
	"stormtui/engine/internal/limits"
	"stormtui/engine/topology"
)

// pollPeriod is on the wall clock, since files grow in real time.
const pollPeriod = 50 * time.Millisecond

// ErrWait says that a Live has no row now, and will call its waker when it has.
var ErrWait = errors.New("no row yet")

// Live reads sources that can keep a reader waiting, on goroutines of its own.
type Live struct {
	options Options
	rows    chan liveRow
	ctx     context.Context
	cancel  context.CancelFunc
	wake    atomic.Pointer[func()]
	ended   bool
}

type liveRow struct {
	values []topology.Value
	err    error
}

func newLive(o Options) *Live {
	l := &Live{options: o, rows: make(chan liveRow, 1024)}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	return l
}

// Stream reads source, such as standard input, to its end.
func Stream(name string, source io.Reader, o Options) *Live {
	l := newLive(o)
	guard.Go(func() {
		l.pump(&reader{name: name}, source, fileStyles{}, Share{Of: 1})
		l.send(liveRow{err: io.EOF})
	})
	return l
}

// StreamColumns waits for the start of source, and returns the columns that it has.
func StreamColumns(name string, source io.Reader, o Options) ([]string, error) {
	return (&reader{name: name, Options: o, live: true}).begin(source)
}

// Pipe reads a named pipe or a device to its end.
func Pipe(path string, o Options) *Live {
	l := newLive(o)
	guard.Go(func() {
		// Opening a pipe waits for a writer, so closing plays one.
		stop := context.AfterFunc(l.ctx, func() {
			if w, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
				_ = w.Close() // nothing was written
			}
		})
		f, err := os.Open(path)
		stop()
		if err != nil {
			l.send(liveRow{err: err})
		} else {
			context.AfterFunc(l.ctx, func() { _ = f.Close() })
			l.pump(&reader{name: filepath.Base(path)}, f, fileStyles{}, Share{Of: 1})
		}
		l.send(liveRow{err: io.EOF})
	})
	return l
}

// Share is the part of the rows that one task takes: every Of-th, from Index.
type Share struct{ Index, Of int }

// Follow reads the files that match patterns, now or later, as they grow. One
// that is truncated or replaced is read again from its start.
func Follow(patterns []string, o Options, share Share) *Live {
	l := newLive(o)
	guard.Go(func() {
		// Files are known by identity, so that one renamed by rotation is not read twice.
		var known []os.FileInfo
		for ok := true; ok; ok = l.rest(4 * pollPeriod) {
			paths, _ := MatchAll(patterns) // none yet is no fault
			known = l.adopt(paths, known, share)
		}
	})
	return l
}

// adopt starts reading the paths that are new, and returns all that are being read.
func (l *Live) adopt(paths []string, known []os.FileInfo, share Share) (now []os.FileInfo) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		now = append(now, info)
		if slices.ContainsFunc(known, func(old os.FileInfo) bool { return os.SameFile(old, info) }) {
			continue
		}
		f, err := os.Open(path)
		if err != nil {
			l.send(liveRow{err: err})
			continue
		}
		guard.Go(func() { l.tail(f, share) })
	}
	return now
}

func (l *Live) tail(f *os.File, share Share) {
	defer f.Close()
	name := filepath.Base(f.Name())
	var styles Styles
	if l.options.Format == CSV {
		styles, _ = findStyles([]string{f.Name()}, l.options, limits.ReadAheadBytes, true) // the reader says what is missing
	}
	if strings.HasSuffix(name, ".gz") {
		l.pump(&reader{name: name, sparse: true}, f, styles.files[f.Name()], share)
		return
	}
	for {
		g := &growing{file: f, live: l}
		l.pump(&reader{name: name, sparse: true}, g, styles.files[f.Name()], share)
		styles = Styles{}
		if _, err := f.Seek(0, io.SeekStart); err != nil || !g.truncated {
			return
		}
	}
}

// growing is a file whose end is only where its writer has got to.
type growing struct {
	file      *os.File
	live      *Live
	offset    int64
	truncated bool
	orphaned  time.Duration
}

func (g *growing) Read(p []byte) (int, error) {
	// The writer of a rotated file needs a moment to move to the new one.
	const grace = 5 * time.Second
	for !g.truncated && g.orphaned < grace {
		n, err := g.file.Read(p)
		if g.offset += int64(n); n > 0 || !errors.Is(err, io.EOF) {
			g.orphaned = 0
			return n, err
		}
		if !g.live.rest(pollPeriod) {
			return 0, os.ErrClosed
		}
		info, err := g.file.Stat()
		if err != nil {
			return 0, err
		}
		g.truncated = info.Size() < g.offset
		if named, err := os.Stat(g.file.Name()); err != nil || !os.SameFile(info, named) {
			g.orphaned += pollPeriod
		}
	}
	return 0, io.EOF
}

func (l *Live) rest(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-l.ctx.Done():
		return false
	}
}

func (l *Live) pump(r *reader, source io.Reader, styles fileStyles, share Share) {
	r.Options, r.live = l.options, true
	if _, err := r.begin(source); err != nil {
		l.send(liveRow{err: err})
		return
	}
	r.useStyles(styles)
	width := len(l.options.Columns)
	var block []topology.Value
	for turn := -1; ; {
		if len(block) < width {
			block = make([]topology.Value, 256*width)
		}
		row := liveRow{values: block[:width]}
		block = block[width:]
		row.err = r.read(row.values)
		goesOn := row.err == nil || isNotice(row.err) || isBadRow(row.err)
		// Each task may have seen a different start, and so have other notices.
		if !isNotice(row.err) {
			turn++
		}
		if goesOn && max(turn, 0)%share.Of != share.Index {
			continue
		}
		if errors.Is(row.err, io.EOF) || !l.send(row) || !goesOn {
			return
		}
	}
}

func (l *Live) send(row liveRow) bool {
	select {
	case l.rows <- row:
	case <-l.ctx.Done():
		return false
	}
	if wake := l.wake.Swap(nil); wake != nil {
		(*wake)()
	}
	return true
}

// Next is as that of Files, but returns ErrWait rather than wait. It then calls
// wake once, from any goroutine, when there is more.
func (l *Live) Next(dst []topology.Value, wake *func()) error {
	if l.ended {
		return io.EOF
	}
	if len(l.rows) == 0 {
		if l.wake.Store(wake); len(l.rows) == 0 {
			return ErrWait
		}
	}
	return l.deliver(dst, <-l.rows)
}

// Await is Next for a caller that can afford to wait a moment, and then asks again.
func (l *Live) Await(dst []topology.Value) error {
	if l.ended || len(l.rows) > 0 {
		return l.Next(dst, nil)
	}
	select {
	case row := <-l.rows:
		return l.deliver(dst, row)
	case <-time.After(4 * pollPeriod):
		return ErrWait
	}
}

func (l *Live) deliver(dst []topology.Value, row liveRow) error {
	copy(dst, row.values)
	l.ended = errors.Is(row.err, io.EOF)
	return row.err
}

// Close stops the reading. A goroutine that waits on standard input ends with its next line.
func (l *Live) Close() error {
	l.cancel()
	return nil
}
