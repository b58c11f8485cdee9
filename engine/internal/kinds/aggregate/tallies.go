package aggregate

import (
	"fmt"

	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/internal/kinds/number"
	"stormtui/engine/topology"
)

// tallies is the state of a count: a total for each key, since the start, or
// under delta since it was last emitted.
type tallies struct {
	keys keyIndex
	// sums take the place of counts if summing is set.
	counts paged[int64]
	sums   paged[number.Sum]
	// The rest of its settings are as in countBolt.
	summing, gathers, delta bool

	// changed lists the keys that are yet to be emitted, and isChanged marks them.
	changed   []int32
	isChanged []bool
	sorted    bool
}

// add returns the number of the key. amount is 1 unless it is summing.
func (t *tallies) add(key []topology.Value, amount topology.Value) int32 {
	n, added := t.keys.find(key)
	if added {
		t.start(n)
	}
	if t.summing {
		t.sums.at(n).Add(amount)
	} else {
		*t.counts.at(n)++
	}
	return n
}

func (t *tallies) start(n int32) {
	*at(&t.isChanged, n) = false
	if t.summing {
		*t.sums.reach(n) = number.Sum{}
	} else {
		*t.counts.reach(n) = 0
	}
}

func (t *tallies) total(n int32) topology.Value {
	if t.summing {
		return t.sums.at(n).Value()
	}
	return topology.Int(*t.counts.at(n))
}

func (t *tallies) mark(n int32) {
	if !t.isChanged[n] {
		t.isChanged[n], t.sorted = true, false
		t.changed = append(t.changed, n)
	}
}

func (t *tallies) sortChanged() {
	if !t.sorted {
		t.keys.sort(t.changed)
		t.sorted = true
	}
}

// takeChanged returns the first changed key and its total, which now count as emitted.
func (t *tallies) takeChanged() (n int32, total topology.Value) {
	n, t.changed = t.changed[0], t.changed[1:]
	total = t.total(n)
	t.isChanged[n] = false
	if t.delta {
		t.start(n)
	}
	return n, total
}

func (t *tallies) Save(put putter) error {
	save := newSaver(put)
	var key []topology.Value
	for n := range t.keys.all {
		total := t.total(n)
		if t.summing {
			total = t.sums.at(n).Save()
		}
		key = t.keys.appendKey(key[:0], n)
		save(key, total, topology.Bool(t.isChanged[n]))
	}
	return nil
}

func (t *tallies) Load(key []topology.Value, data []byte) error {
	return t.load(key, openEntry(data))
}

func (t *tallies) load(key []topology.Value, e *entry) error {
	e.expect(len(key) == t.keys.width)
	if e.err != nil {
		return e.err
	}
	n, added := t.keys.find(key)
	if added {
		t.start(n)
	}
	if t.summing {
		t.sums.at(n).Merge(e.sum())
	} else {
		*t.counts.at(n) += e.int()
	}
	if e.bool() && t.gathers {
		t.mark(n)
	}
	return e.end()
}

// LoadBlob reads the first release's checkpoint, which has a row for each key:
// its values, its total, and whether that is yet to be emitted.
func (t *tallies) LoadBlob(saved []byte) error {
	state, err := kit.LoadState(saved)
	if err != nil {
		return err
	}
	width := t.keys.width
	for _, row := range state.Rows {
		if len(row) != width+2 {
			return fmt.Errorf("the checkpoint is of a count whose key has %d fields, and this one's has %d", len(row)-2, width)
		}
		// That release emitted every total again, since later ones may have been rolled back.
		if !t.delta {
			row[width+1] = topology.Bool(true)
		}
		if err := t.load(row[:width], &entry{values: row[width:]}); err != nil {
			return err
		}
	}
	return nil
}

func (t *tallies) Size() int64 {
	return t.keys.size() + t.counts.size() + t.sums.size() + bytesOf(t.changed) + bytesOf(t.isChanged)
}
