package origin

import "slices"

// open holds an origin's open messages. The recent ones are in a ring, in order. When
// that is long and mostly complete, the few that hold it back are moved aside, so
// that a tuple which a bolt keeps, or which always fails, costs no more than itself.
type open struct {
	// ring holds the messages from base up to end, each at its number modulo the length.
	ring      []Message
	base, end uint64
	inRing    int
	// stuck are the open messages before base. stuckOrder has their numbers, ascending,
	// and perhaps some that are complete. Readers share it, so it is only appended to or replaced.
	stuck      map[uint64]*Message
	stuckOrder []uint64
}

// longRing is the length from which a ring makes room before it grows, and is given back when empty.
const longRing = 1 << 14

func (o *open) at(seq uint64) *Message { return &o.ring[seq&uint64(len(o.ring)-1)] }

// add returns the slot of the next message, whose owner must then be set.
func (o *open) add(seq uint64) *Message {
	if int(seq-o.base) == len(o.ring) {
		o.makeRoom()
	}
	o.end = seq + 1
	o.inRing++
	return o.at(seq)
}

func (o *open) makeRoom() {
	if len(o.ring) >= longRing && o.inRing < len(o.ring)/2 {
		for range len(o.ring) / 2 {
			if m := o.at(o.base); m.owner != nil {
				o.setAside(o.base, *m)
				*m = Message{}
				o.inRing--
			}
			o.base++
		}
		o.skipComplete()
		return
	}
	old := o.ring
	o.ring = make([]Message, max(2*len(old), 8))
	for seq := o.base; seq < o.end; seq++ {
		*o.at(seq) = old[seq&uint64(len(old)-1)]
	}
}

func (o *open) setAside(seq uint64, m Message) {
	if o.stuck == nil {
		o.stuck = map[uint64]*Message{}
	}
	o.stuck[seq] = &m
	o.stuckOrder = append(o.stuckOrder, seq)
}

func (o *open) skipComplete() {
	for o.base < o.end && o.at(o.base).owner == nil {
		o.base++
	}
}

// find returns nil for a message that is not open.
func (o *open) find(seq uint64) *Message {
	switch {
	case seq < o.base:
		return o.stuck[seq]
	case seq < o.end && o.at(seq).owner != nil:
		return o.at(seq)
	default:
		return nil
	}
}

// remove follows the completion of a message. last is set when no more will be added.
func (o *open) remove(seq uint64, last bool) {
	if seq >= o.base {
		o.inRing--
		o.skipComplete()
		if o.inRing == 0 && (last || len(o.ring) > longRing) {
			o.ring = nil
		}
		return
	}
	delete(o.stuck, seq)
	for len(o.stuckOrder) > 0 && o.stuck[o.stuckOrder[0]] == nil {
		o.stuckOrder = o.stuckOrder[1:]
	}
	if len(o.stuckOrder) > 2*len(o.stuck) {
		o.stuckOrder = slices.DeleteFunc(slices.Clone(o.stuckOrder), func(seq uint64) bool { return o.stuck[seq] == nil })
	}
}

// oldest returns the first open message, or end.
func (o *open) oldest() uint64 {
	if len(o.stuckOrder) > 0 {
		return o.stuckOrder[0]
	}
	return o.base
}

// all yields the open messages, oldest first.
func (o *open) all(yield func(uint64, *Message) bool) {
	for _, seq := range o.stuckOrder {
		if m := o.stuck[seq]; m != nil && !yield(seq, m) {
			return
		}
	}
	for seq := o.base; seq < o.end; seq++ {
		if m := o.at(seq); m.owner != nil && !yield(seq, m) {
			return
		}
	}
}

// Complete is a set of messages: those before Before, but for Except, which is ascending.
type Complete struct {
	Before uint64
	Except []uint64
}

// Has reports whether seq is in the set.
func (c *Complete) Has(seq uint64) bool {
	if seq >= c.Before || len(c.Except) == 0 {
		return seq < c.Before
	}
	_, excepted := slices.BinarySearch(c.Except, seq)
	return !excepted
}
