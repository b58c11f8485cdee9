package child

import (
	"fmt"

	"stormtui/engine/component"
	"stormtui/engine/internal/port"
	"stormtui/engine/internal/runtime/origin"
)

// A message of a part goes to Storm with an id that has the top bit set, then its origin, then its number.
const (
	partBit = 1 << 63
	seqBits = 43
)

// parts keeps what a spout emits on its parts, and replays it, for as long as the task lives.
type parts struct {
	origins origin.Table
	owner   origin.Owner
	failed  []uint64
}

type part struct{ *origin.Origin }

func (p part) Idle() {}

func (p part) Show(_, _ int64) {}

func (p part) Settled() int64 {
	position, _ := p.Oldest()
	return position
}

func (t *task) Part(spec port.PartSpec) port.Part {
	return part{t.origins.Open(t.component.ID, spec)}
}

// keep returns the id of an emit on a part.
func (t *task) keep(e *port.Emit, output int) uint64 {
	o := e.Part.(part).Origin
	seq := o.Add(&t.owner, &origin.Message{Values: e.Values, Output: int32(output), Direct: int32(e.Task)}, e.Next)
	return partBit | uint64(o.ID)<<seqBits | seq
}

// message returns nil for an id that is not one of a part's.
func (t *task) message(id uint64) (*origin.Origin, uint64) {
	number := id &^ partBit >> seqBits
	if id&partBit == 0 || number == 0 || number > uint64(len(t.origins.All())) {
		return nil, 0
	}
	return t.origins.Get(uint32(number)), id & (1<<seqBits - 1)
}

func (s *spout) failMessage(id uint64) error {
	o, seq := s.message(id)
	var m origin.Message
	tries := o.Fail(&s.owner, seq)
	if o.Tries == 0 || tries < o.Tries || !o.Read(&s.owner, seq, &m) {
		s.failed = append(s.failed, id)
		return nil
	}
	defer o.Complete(&s.owner, seq)
	if spout, ok := s.code.(component.GiveUpper); ok {
		return spout.GiveUp(o.Name, m.Start, s.component.Outputs[m.Output].ID, m.Values)
	}
	s.log.Warn(fmt.Sprintf("gave up on a tuple after %d retries", tries-1))
	return nil
}

// replay emits the oldest failed message again, if the spout's pace allows it.
func (s *spout) replay() error {
	if pacer, ok := s.code.(component.Pacer); ok && !pacer.MayReplay() {
		return component.ErrAsleep
	}
	id := s.failed[0]
	s.failed = s.failed[1:]
	o, seq := s.message(id)
	var m origin.Message
	if o.Read(&s.owner, seq, &m) {
		s.Emit(&port.Emit{Stream: s.component.Outputs[m.Output].ID, Task: int(m.Direct), Values: m.Values, Tracked: true, MessageID: id})
	}
	return nil
}
