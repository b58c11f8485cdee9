package child

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"runtime/debug"
	"strconv"
	"sync"
	"time"

	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/multilang"
	"stormtui/engine/internal/runtime/progress"
	"stormtui/engine/topology"
)

// Output waits for the end of a burst of input, but no longer than this.
const (
	flushBytes = 32 << 10
	flushDelay = 5 * time.Millisecond
)

var errFinished = errors.New("the task has ended")

// task is the component's Context, Host and Sink.
type task struct {
	graph      *topology.Topology
	component  *topology.Component
	isBolt     bool
	dir        string
	conf       topology.Map
	id         int
	components []string // of task i+1
	random     *rand.Rand
	log        *slog.Logger
	ended      chan error
	// writes is the file that the component writes, if any.
	writes string

	// mu is held for each turn, so the component sees one goroutine at a time.
	mu       sync.Mutex
	resume   *sync.Cond
	full     bool
	finished bool
	failure  error
	shared   map[string]io.Closer
	rejected int
	owed     time.Duration // work not yet slept off
	// senders is the watermark of a bolt that goes by event time.
	senders *progress.Senders
	outlet
	parts

	postMu sync.Mutex
	posted []func()
	wake   chan struct{}
}

func newTask(graph *topology.Topology, dir string, hello *multilang.Message, out io.Writer) (*task, error) {
	name := hello.Context.Get("componentid").String()
	c, role := graph.Component(name)
	if c == nil {
		return nil, fmt.Errorf("the shipped topology has no component %q", name)
	}
	id, _ := hello.Context.Get("taskid").AsInt()
	t := &task{
		graph: graph, component: c, isBolt: role == topology.Bolt, dir: dir, id: int(id),
		conf:       c.Conf.Merge(hello.Conf),
		components: taskComponents(hello.Context),
		random:     rand.New(rand.NewPCG(rand.Uint64(), uint64(id))),
		shared:     map[string]io.Closer{},
		outlet:     outlet{out: out},
		ended:      make(chan error, 1),
		wake:       make(chan struct{}, 1),
	}
	t.resume = sync.NewCond(&t.mu)
	t.log = newLogger(t)
	return t, nil
}

func taskComponents(context topology.Map) []string {
	var components []string
	entries, _ := context.Get("task->component").AsMap()
	for _, e := range entries {
		id, err := strconv.Atoi(e.Key)
		if err != nil || id < 1 || id > limits.Tasks {
			continue
		}
		if id > len(components) {
			components = append(components, make([]string, id-len(components))...)
		}
		components[id-1] = e.Value.String()
	}
	return components
}

// turn runs f as the component's one goroutine. last says that no more input waits.
func (t *task) turn(f func() error, last bool) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.finished {
		return errFinished
	}
	t.Abort(protect(f))
	if last || len(t.buffer) > flushBytes || time.Since(t.flushed) > flushDelay {
		t.flush()
	}
	return t.failure
}

func (t *task) end(err error) { t.ended <- err }

func protect(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack())
		}
	}()
	return f()
}

func (t *task) flush() {
	if len(t.buffer) == 0 {
		return
	}
	if _, err := t.out.Write(t.buffer); err != nil {
		t.Abort(fmt.Errorf("write to the worker: %w", err))
	}
	t.buffer, t.flushed = t.buffer[:0], time.Now()
}

// runPosted reports whether there was anything to run.
func (t *task) runPosted() bool {
	t.postMu.Lock()
	posted := t.posted
	t.posted = nil
	t.postMu.Unlock()
	for _, f := range posted {
		f()
	}
	return len(posted) > 0
}

// proveLife stands in for the heartbeats that a bolt leaves unread while busy.
func (t *task) proveLife() {
	if t.isBolt {
		t.sync()
	}
	t.flush()
}
