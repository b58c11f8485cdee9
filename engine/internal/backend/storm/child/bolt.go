package child

import (
	"fmt"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/internal/multilang"
	"stormtui/engine/internal/port"
	"stormtui/engine/internal/runtime/progress"
	"stormtui/engine/topology"
)

type sourceKey struct{ component, stream string }

// bolt takes tuples as they come, and speaks whenever it has something to say.
type bolt struct {
	*task
	kinds   Kinds
	code    component.Bolt
	timer   component.EventTimer
	sources map[sourceKey]*component.Source
	tuple   component.Tuple
}

func newBolt(t *task, kinds Kinds) *bolt {
	b := &bolt{task: t, kinds: kinds, sources: map[sourceKey]*component.Source{}}
	b.addSource("__system", multilang.TickStream, []string{"rate_secs"})
	for _, in := range t.component.Inputs {
		if from, _ := t.graph.Component(in.From); from != nil {
			stream, _ := from.Output(in.Stream)
			b.addSource(in.From, in.Stream, stream.Fields)
		}
	}
	return b
}

func (b *bolt) addSource(from, stream string, fields []string) {
	b.sources[sourceKey{from, stream}] = &component.Source{Component: from, Stream: stream, Fields: fields}
}

func (b *bolt) prepare() error {
	b.writes = b.kinds.Plan(b.component, topology.Bolt).Effect.Writes
	code, err := b.kinds.NewBolt(b.component)
	if err != nil {
		return err
	}
	if err := code.Prepare(b.task, component.NewCollector(b.task)); err != nil {
		return err
	}
	b.code = code
	plan := b.kinds.Plan(b.component, topology.Bolt)
	if timer, ok := code.(component.EventTimer); ok && plan.EventTime {
		b.timer = timer
		b.senders = progress.NewSenders(b.task, plan.Lag, func(watermark int64) { b.Abort(timer.Advance(watermark)) })
	}
	return nil
}

func (b *bolt) handle(m *multilang.Message) error {
	if m.Stream == multilang.HeartbeatStream {
		b.sync()
		return nil
	}
	source := b.sources[sourceKey{m.Comp, m.Stream}]
	if source == nil {
		return fmt.Errorf("it got a tuple of %s's stream %q, to which it does not subscribe", m.Comp, m.Stream)
	}
	// Storm's workers do not count a tuple's values, so a Java source can get it wrong.
	if len(m.Tuple) < len(source.Fields) {
		return fmt.Errorf("%s sent %d values on stream %q, whose declared fields are %q", m.Comp, len(m.Tuple), m.Stream, source.Fields)
	}
	id, err := parseID(m.ID)
	if err != nil || !b.awaitRoom() {
		return err
	}
	b.tuple = component.Tuple{Values: m.Tuple[:len(source.Fields)], Source: source, Task: m.Task, Ref: port.Ref{ID: id}}
	if b.tuple.IsTick() {
		b.Ack(&b.tuple.Ref) // the worker keeps every tuple that it sent until it is acked
		b.tuple.Ref.ID = tickID
	}
	if b.timer == nil || b.tuple.IsTick() {
		return b.code.Execute(&b.tuple)
	}
	at, timed := b.timer.TimeOf(&b.tuple)
	err = b.code.Execute(&b.tuple)
	if timed && err == nil {
		b.senders.Observe(m.Task, at)
	}
	return err
}

// awaitRoom holds input back while the bolt is full. It reports false if the
// task ended meanwhile.
func (b *bolt) awaitRoom() bool {
	for b.full && !b.finished {
		b.proveLife()
		timer := time.AfterFunc(time.Second, b.resume.Broadcast)
		b.resume.Wait()
		timer.Stop()
	}
	return !b.finished
}

func (b *bolt) close() error {
	if b.code == nil {
		return nil
	}
	return b.code.Cleanup()
}
