package child

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"stormtui/engine/internal/multilang"
	"stormtui/engine/internal/port"
	"stormtui/engine/topology"
)

// longBias makes Storm's parser read a direct emit's task as a Long, which it
// must be cast to. The worker then drops the high half.
const longBias = 1 << 32

// tickID stands for a tick, which the component neither acks nor anchors to.
const tickID = 0

// outlet gathers frames for the worker.
type outlet struct {
	out     io.Writer
	buffer  []byte
	flushed time.Time
	emit    multilang.Message
	// emitted counts all emits, and pending the trees that a spout has open.
	emitted, pending int
}

func (t *task) Emit(e *port.Emit) {
	stream, ok := t.component.Output(e.Stream)
	if !ok {
		t.Abort(fmt.Errorf("it emitted on stream %q, which it does not declare", e.Stream))
		return
	}
	if len(e.Values) != len(stream.Fields) {
		t.Abort(fmt.Errorf("it emitted %d values on stream %q, whose fields are %q", len(e.Values), e.Stream, stream.Fields))
		return
	}
	m := &t.emit
	m.Stream, m.Tuple, m.Task, m.ID, m.Anchors = e.Stream, e.Values, 0, topology.Value{}, m.Anchors[:0]
	if e.Task != port.AnyTask {
		m.Task = int(int64(e.Task) + longBias)
		e.Tasks = append(e.Tasks[:0], e.Task)
	}
	switch {
	case e.Part != nil:
		m.ID = wireID(t.keep(e, slices.IndexFunc(t.component.Outputs, func(s topology.Stream) bool { return s.ID == e.Stream })))
		t.pending++
	case e.Tracked:
		m.ID = wireID(e.MessageID)
		t.pending++
	}
	for _, anchor := range e.Anchors {
		if anchor.ID != tickID {
			m.Anchors = append(m.Anchors, wireID(anchor.ID))
		}
	}
	t.emitted++
	t.buffer = multilang.AppendEmit(t.buffer, m)
}

func (t *task) Ack(r *port.Ref)           { t.settle("ack", r) }
func (t *task) Fail(r *port.Ref)          { t.settle("fail", r) }
func (t *task) Keep(r *port.Ref) port.Ref { return *r }

func (t *task) settle(command string, r *port.Ref) {
	if r.ID != tickID {
		t.buffer = multilang.AppendCommand(t.buffer, command, wireID(r.ID))
	}
}

func (t *task) sync() { t.buffer = multilang.AppendCommand(t.buffer, "sync", topology.Value{}) }

// wireID writes an id as Storm does: a signed number in a string.
func wireID(id uint64) topology.Value { return topology.String(strconv.FormatInt(int64(id), 10)) }

func parseID(v topology.Value) (uint64, error) {
	id, err := strconv.ParseInt(v.String(), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("the worker sent %q as a tuple's id", v.String())
	}
	return uint64(id), nil
}
