package java

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/internal/guard"
	"stormtui/engine/internal/kinds/java/jvm"
	"stormtui/engine/internal/kinds/java/objects"
	"stormtui/engine/topology"
)

// cleanupLimit is how long a task has to stop and clean up, before its JVM counts as hung.
const cleanupLimit = 10 * time.Second

// task is our side of a task in the JVM. Goroutines do its reading and writing, and
// frames are dealt with on the task's turn, so the executor never waits for Java.
type task struct {
	ctx    component.Context
	jvm    *jvm.JVM
	conn   *jvm.Conn
	serial int
	// receive takes a batch of frames. It calls next when it is ready for another.
	receive func(frames []jvm.Frame)

	outputs []output
	// layout is the tasks as the JVM was last told them. While it has resizes to
	// confirm, the targets that it chooses are passed over.
	layout  []string
	resizes int
	ids     []uint64
	values  []topology.Value

	frames          jvm.Writer
	posted, holding bool
	failed          bool
	// turn is taken by the reader for each batch. stopping closes when the task
	// is told to stop, and ended when its connection has.
	turn, wake      chan struct{}
	stopping, ended chan struct{}

	mu     sync.Mutex
	outbox []byte
}

type output struct {
	stream string
	chosen component.Chosen
}

func (t *task) start(ctx component.Context, op string, request topology.Map) error {
	if ctx.Virtual() {
		return errVirtual
	}
	w := ctx.Worker()
	s, err := sessionOf(w)
	if err != nil {
		return err
	}
	s.loggers.Store(ctx.TaskID(), ctx.Log())
	t.ctx, t.layout = ctx, w.TaskComponents
	t.serial = int(s.serials.Add(1))
	t.jvm, t.conn, err = s.dial(ctx.Lifetime(), w, op, request.Merge(topology.Map{
		{Key: "task", Value: number(ctx.TaskID())},
		{Key: "serial", Value: number(t.serial)},
		{Key: "conf", Value: asJSON(ctx.Conf())},
		{Key: "outputs", Value: t.planOutputs()},
	}))
	if err != nil {
		return err
	}
	if _, err := t.conn.Await(ctx.Lifetime()); err != nil {
		t.conn.Close()
		return err
	}
	t.frames = t.conn.Writer()
	t.turn, t.wake = make(chan struct{}, 1), make(chan struct{}, 1)
	t.stopping, t.ended = make(chan struct{}), make(chan struct{})
	t.hold(true)
	guard.Go(t.read)
	guard.Go(t.write)
	return nil
}

// planOutputs tells the JVM whose groupings to apply on each stream.
func (t *task) planOutputs() topology.Value {
	self := t.ctx.Component()
	subscribers := map[string][]string{}
	for _, c := range t.ctx.Topology().Components() {
		for _, in := range c.Inputs {
			if in.From == self.ID && routesInJava(t.ctx.Topology(), c, in) {
				subscribers[in.Stream] = append(subscribers[in.Stream], c.ID)
			}
		}
	}
	var list []topology.Value
	for _, s := range ownOutputs(self) {
		t.outputs = append(t.outputs, output{s.ID, component.Chosen{Subscribers: subscribers[s.ID]}})
		list = append(list, topology.Object(topology.Map{
			{Key: "id", Value: topology.String(s.ID)},
			{Key: "subscribers", Value: topology.Strings(subscribers[s.ID]...)},
		}))
	}
	return topology.List(list...)
}

func isLoaded(with topology.Map) bool {
	_, ok := objects.LoadedIn(with)
	return ok
}

// routesInJava reports whether the JVM applies a grouping for a Java sender. It does between
// Java components, for Java's hashCode and for what emit returns. But all who send keys to
// one bolt must agree on their tasks, so the engine routes those if any sender is not Java.
func routesInJava(t *topology.Topology, subscriber *topology.Component, in topology.Input) bool {
	switch {
	case in.Grouping == topology.Custom:
		return isLoaded(in.With)
	case !isLoaded(subscriber.With) || in.Grouping == topology.LocalFirst:
		return false
	case in.Grouping.Keyed():
		return !slices.ContainsFunc(subscriber.Inputs, func(other topology.Input) bool {
			sender, _ := t.Component(other.From)
			return other.Grouping.Keyed() && sender != nil && !isLoaded(sender.With)
		})
	}
	return true
}

// followLayout tells the JVM of a resize.
func (t *task) followLayout() {
	now := t.ctx.TaskComponents()
	if &now[0] == &t.layout[0] && len(now) == len(t.layout) {
		return
	}
	if !slices.Equal(now, t.layout) {
		t.resizes++
		t.frames.Begin(jvm.Layout).Values(topology.Object(topology.Map{{Key: "tasks", Value: topology.Strings(now...)}})).End()
		t.sendSoon()
	}
	t.layout = now
}

// readEmit returns the route of an emit, and leaves its ids and values in t until the next.
func (t *task) readEmit(f *jvm.Frame) component.Route {
	out := &t.outputs[f.Int()]
	route := component.Route{Stream: out.stream, Task: f.Int()}
	t.ids, t.values, out.chosen.Tasks = t.ids[:0], t.values[:0], out.chosen.Tasks[:0]
	for range f.Int() {
		t.ids = append(t.ids, f.Long())
	}
	for range f.Int() {
		out.chosen.Tasks = append(out.chosen.Tasks, f.Int())
	}
	for f.More() {
		t.values = append(t.values, f.Value())
	}
	if t.resizes == 0 {
		route.Chosen = &out.chosen
	}
	return route
}

// other deals with the frames that spouts and bolts share.
func (t *task) other(f *jvm.Frame) {
	switch f.Type {
	case jvm.Layout:
		t.resizes--
	case jvm.Error:
		t.ctx.ReportError(errors.New(f.Value().String()))
	default:
		t.abort(errors.New(f.Value().String()))
	}
}

func (t *task) abort(err error) {
	if !t.failed {
		t.failed = true
		t.ctx.Abort(err)
	}
}

// hold keeps the topology from counting as idle while the JVM has work.
func (t *task) hold(busy bool) {
	if busy && !t.holding {
		t.ctx.Hold(1)
	} else if !busy && t.holding {
		t.ctx.Hold(-1)
	}
	t.holding = busy
}

// sendSoon sends the frames of this turn together, once it is over.
func (t *task) sendSoon() {
	if !t.posted {
		t.posted = true
		t.ctx.Post(t.send)
	}
}

func (t *task) send() {
	t.posted = false
	t.mu.Lock()
	t.outbox = append(t.outbox, t.frames.Bytes...)
	t.mu.Unlock()
	t.frames.Bytes = t.frames.Bytes[:0]
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

func (t *task) write() {
	var frames []byte
	for {
		select {
		case <-t.wake:
		case <-t.ended:
			return
		}
		t.mu.Lock()
		frames, t.outbox = t.outbox, frames[:0]
		t.mu.Unlock()
		if t.conn.Write(frames) != nil {
			return // the reader will say why
		}
	}
}

// read hands over one batch at a time, so a task that floods us has to wait.
func (t *task) read() {
	defer close(t.ended)
	var batches [2][]jvm.Frame
	for i, toldWhy := 0, false; ; i = 1 - i {
		frames, err := t.conn.Read(batches[i][:0])
		if err != nil {
			t.reportEnd(err, toldWhy)
			return
		}
		batches[i] = frames
		toldWhy = toldWhy || slices.ContainsFunc(frames, func(f jvm.Frame) bool { return f.Type == jvm.Failed })
		select {
		case <-t.stopping:
			t.discard(frames)
		case t.turn <- struct{}{}:
			t.ctx.Post(func() {
				t.followLayout()
				t.receive(frames)
			})
		}
	}
}

// next lets the reader hand over another batch.
func (t *task) next() { <-t.turn }

func (t *task) reportEnd(broken error, toldWhy bool) {
	select {
	case <-t.stopping:
	default:
		if !toldWhy {
			err := t.jvm.Explain(broken)
			t.ctx.Post(func() { t.abort(err) })
		}
	}
}

// discard drops what a task sends as it cleans up, but for its errors.
func (t *task) discard(frames []jvm.Frame) {
	for _, f := range frames {
		if f.Type == jvm.Failed || f.Type == jvm.Error {
			t.ctx.Log().Warn("cleaning up: " + f.Value().String())
		}
	}
}

// stop has the JVM interrupt the task and call its cleanup.
func (t *task) stop() {
	t.hold(false)
	close(t.stopping)
	t.jvm.StopTask(t.serial)
	select {
	case <-t.ended:
	case <-time.After(cleanupLimit):
		t.jvm.Kill(fmt.Errorf("the JVM hangs: task %d of %s did not stop within %s", t.ctx.TaskID(), t.ctx.Component().ID, cleanupLimit))
	}
	t.conn.Close()
}
