package rows

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"stormtui/engine/internal/guard"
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
	from    *Followed
}

type liveRow struct {
	values []topology.Value
	err    error
	// text is how the row starts as it is written, whatever types its columns have been given since.
	text string
	from *Followed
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
		l.pump(&reader{name: name}, source, fileStyles{}, l.send)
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
			l.pump(&reader{name: filepath.Base(path)}, f, fileStyles{}, l.send)
		}
		l.send(liveRow{err: io.EOF})
	})
	return l
}

// pump reads source to its end, or until pass reports false.
func (l *Live) pump(r *reader, source io.Reader, styles fileStyles, pass func(liveRow) bool) {
	r.Options, r.live = l.options, true
	if _, err := r.begin(source); err != nil {
		l.send(liveRow{err: err})
		return
	}
	r.useStyles(styles)
	width := len(l.options.Columns)
	var block []topology.Value
	for {
		if len(block) < width {
			block = make([]topology.Value, 256*width)
		}
		row := liveRow{values: block[:width]}
		block = block[width:]
		row.err = r.read(row.values)
		row.text = r.text
		goesOn := row.err == nil || isNotice(row.err) || isBadRow(row.err)
		if errors.Is(row.err, io.EOF) || !pass(row) || !goesOn {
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

// Next is as that of a File, but returns ErrWait rather than wait. It then calls
// wake once, from any goroutine, when there is more.
func (l *Live) Next(dst []topology.Value, wake *func()) error {
	if l.ended {
		return io.EOF
	}
	if len(l.rows) == 0 {
		l.wake.Store(wake)
		if len(l.rows) == 0 {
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
	l.from = row.from
	l.ended = errors.Is(row.err, io.EOF)
	return row.err
}

// From returns the followed file that the last result of Next was about, or nil.
func (l *Live) From() *Followed { return l.from }

// Close stops the reading. A goroutine that waits on standard input ends with its next line.
func (l *Live) Close() error {
	l.cancel()
	return nil
}
