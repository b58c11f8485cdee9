package origin

import (
	"errors"
	"slices"

	"stormtui/engine/internal/port"
	"stormtui/engine/topology"
)

// Saved is an Origin in a checkpoint. Its field names are a stored format.
type Saved struct {
	Component, Name, After string
	Tries                  int64
	Once, Ended            bool
	Position               int64
	Next                   uint64
	Open                   []SavedMessage
}

// SavedMessage is an open Message in a checkpoint.
type SavedMessage struct {
	Seq                   uint64
	Values                []topology.Value
	Output, Direct, Tries int32
	DirectTo              string
	Start                 int64
	Stands                SavedIdentity
}

// SavedIdentity is a tuple's identity in a checkpoint. Origin counts the saved origins from 1.
type SavedIdentity struct {
	Origin    uint32
	Seq, Path uint64
}

// Save returns every origin, in the order of their IDs.
func (t *Table) Save() []Saved {
	var all []Saved
	for _, o := range t.All() {
		s := Saved{
			Component: o.Component, Name: o.Name, After: o.After, Tries: o.Tries, Once: o.Once,
			Ended: o.Ended(), Position: o.Position(), Next: o.Next(),
		}
		o.Each(func(seq uint64, m *Message) {
			s.Open = append(s.Open, SavedMessage{
				Seq: seq, Values: slices.Clone(m.Values), Output: m.Output, Direct: m.Direct, DirectTo: m.DirectTo,
				Tries: m.Tries, Start: m.Start, Stands: SavedIdentity(m.Stands),
			})
		})
		all = append(all, s)
	}
	return all
}

var errDamaged = errors.New("its messages are out of order")

// Restore fills an empty table. The open messages wait to be adopted.
func (t *Table) Restore(all []Saved) error {
	gone := &Owner{}
	gone.Gone.Store(true)
	for _, s := range all {
		o := t.Open(s.Component, port.PartSpec{Name: s.Name, After: s.After, Tries: s.Tries, Once: s.Once})
		if s.Next == 0 {
			return errDamaged
		}
		var last uint64
		for _, m := range s.Open {
			if m.Seq <= last || m.Seq >= s.Next || int(m.Stands.Origin) > len(all) {
				return errDamaged
			}
			last = m.Seq
			bytes := messageBytes + topology.SizeOf(m.Values)
			o.setAside(m.Seq, Message{
				Values: m.Values, Output: m.Output, Direct: m.Direct, DirectTo: m.DirectTo, Tries: m.Tries,
				Start: m.Start, Stands: port.Identity(m.Stands), owner: gone, bytes: int32(bytes),
			})
			o.bytes.Add(int64(bytes))
		}
		o.base, o.end = s.Next, s.Next
		o.floor.Store(o.oldest())
		o.next.Store(s.Next)
		o.lastFailed.Store(s.Next - 1)
		o.position.Store(s.Position)
		o.ended.Store(s.Ended)
	}
	return nil
}
