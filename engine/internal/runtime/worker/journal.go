package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/clock"
	"stormtui/engine/internal/runtime/inspect"
	"stormtui/engine/topology"
)

const (
	keptLines   = 500
	lineBytes   = 4096
	stackFrames = 8
)

// journal holds the latest log lines, and the first loss of output.
type journal struct {
	mu      sync.Mutex
	ring    []cluster.LogLine
	oldest  int
	failure string
	// ordered is what read last returned, or nil once a line has been added.
	ordered []cluster.LogLine
}

func (j *journal) add(line cluster.LogLine) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.ordered = nil
	if len(j.ring) < keptLines {
		j.ring = append(j.ring, line)
		return
	}
	j.ring[j.oldest], j.oldest = line, (j.oldest+1)%keptLines
}

func (j *journal) read() (lines []cluster.LogLine, failure string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.ordered == nil {
		j.ordered = slices.Concat(j.ring[j.oldest:], j.ring[:j.oldest])
	}
	return j.ordered, j.failure
}

// shown makes text fit to keep: short, and without the passwords of its URLs.
func shown(text string) string {
	if len(text) > lineBytes {
		text = strings.ToValidUTF8(text[:lineBytes], "") + "…"
	}
	return topology.Mask("", topology.String(text)).String()
}

func (r *Runtime) log(at inspect.Place, level slog.Level, text string) {
	r.journal.add(cluster.LogLine{
		At: r.cfg.Loop.Now(), Level: strings.ToLower(level.String()), Component: at.Component, Task: at.Task, Text: shown(text),
	})
	r.touch()
}

// report records an error, on the loop.
func (r *Runtime) report(at inspect.Place, err error) {
	r.log(at, slog.LevelError, err.Error())
	if p, ok := errors.AsType[*panicked](err); ok {
		for _, frame := range p.stack {
			r.log(at, slog.LevelError, "  at "+frame)
		}
	}
	if r.cfg.OnError != nil && r.closed == nil {
		r.cfg.OnError(cluster.TaskError{At: r.cfg.Loop.Now(), Task: at.Task, Component: at.Component, Message: shown(err.Error())})
	}
}

// lostOutput sets Metrics.Failure, from any goroutine.
func (r *Runtime) lostOutput(at inspect.Place, err error) {
	r.journal.fail(shown(describe(at, err).Error()))
	r.touch()
}

// fail keeps the first reason why the run has failed.
func (j *journal) fail(reason string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.failure = cmp.Or(j.failure, reason)
}

func isOutputError(err error) bool { return errors.Is(err, component.ErrOutput) }

func describe(at inspect.Place, err error) error {
	if at.Task == 0 {
		return err
	}
	return fmt.Errorf("%s: %w", at, err)
}

// panicked is a panic in a component, as an error.
type panicked struct {
	cause string
	stack []string
}

func (p *panicked) Error() string { return "panic: " + p.cause }

// panicError must be called by the deferred function that recovered cause.
func panicError(cause any) error {
	p := &panicked{cause: fmt.Sprint(cause)}
	callers := make([]uintptr, 4*stackFrames)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for more := true; more && len(p.stack) < stackFrames; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !strings.HasPrefix(frame.Function, "runtime.") {
			p.stack = append(p.stack, fmt.Sprintf("%s (%s:%d)", frame.Function, frame.File, frame.Line))
		}
	}
	return p
}

// protect runs a component's code outside a turn.
func protect(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicError(cause)
		}
	}()
	return f()
}

// logHandler sends a task's or a hook's log to the journal.
type logHandler struct {
	rt    *Runtime
	at    inspect.Place
	debug bool
	// attrs are already text, and group is the prefix of further keys.
	attrs, group string
}

func (h logHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo || h.debug
}

func (h logHandler) Handle(_ context.Context, record slog.Record) error {
	record.Attrs(func(a slog.Attr) bool {
		h.attrs += h.format(a)
		return true
	})
	h.rt.log(h.at, record.Level, record.Message+h.attrs)
	return nil
}

func (h logHandler) format(a slog.Attr) string {
	return " " + h.group + a.Key + "=" + topology.Mask(a.Key, topology.String(a.Value.Resolve().String())).String()
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	for _, a := range attrs {
		h.attrs += h.format(a)
	}
	return h
}

func (h logHandler) WithGroup(name string) slog.Handler {
	h.group += name + "."
	return h
}

// logWriter stands in for standard output where a screen has it.
type logWriter struct{ log *slog.Logger }

func (w logWriter) Write(text []byte) (int, error) {
	for line := range strings.Lines(string(text)) {
		w.log.Info(strings.TrimRight(line, "\r\n"))
	}
	return len(text), nil
}

// timeoutNews gathers the timeouts of a spout's executors into one line of the timeline.
type timeoutNews struct {
	bySpout map[string]int
	timer   *clock.Timer
}

func (r *Runtime) noteTimeouts(spout string, trees int) {
	news := &r.timeouts
	if r.cfg.OnEvent == nil || r.closed != nil {
		return
	}
	if news.bySpout == nil {
		news.bySpout = map[string]int{}
		news.timer = r.cfg.Loop.After(10*time.Millisecond, func() {
			for _, id := range slices.Sorted(maps.Keys(news.bySpout)) {
				r.cfg.OnEvent(cluster.EventReplay, fmt.Sprintf("%s: %d of its tuples timed out and go back to it for replay", id, news.bySpout[id]))
			}
			news.bySpout = nil
		})
	}
	news.bySpout[spout] += trees
}
