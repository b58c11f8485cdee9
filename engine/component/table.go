package component

import (
	"encoding/json"
	"errors"
	"iter"

	"stormtui/engine/topology"
)

// Table is a State with one V for each key. V is saved as JSON. The zero Table is empty.
//
//	totals, err := component.StateOf(ctx, &component.Table[int64]{})
//	...
//	*totals.At(t.Field("city")) += 1
type Table[V any] struct {
	// Merge adds from to into. It is needed only if two tasks may share a key, as under shuffle.
	Merge func(into *V, from V)

	byKey map[string]*tableRow[V]
	// rows are in the order in which their keys came, and may hold deleted ones.
	rows  []*tableRow[V]
	text  []byte
	bytes int64
}

type tableRow[V any] struct {
	key     []topology.Value
	value   V
	deleted bool
}

// rowBytes is a guess at a row's size beyond its key.
const rowBytes = 160

func (t *Table[V]) find(key []topology.Value) *tableRow[V] {
	t.text = topology.List(key...).AppendJSON(t.text[:0])
	return t.byKey[string(t.text)]
}

// At returns the value of a key, which starts as V's zero.
func (t *Table[V]) At(key ...topology.Value) *V {
	row := t.find(key)
	if row == nil {
		row = &tableRow[V]{key: append([]topology.Value{}, key...)}
		if t.byKey == nil {
			t.byKey = map[string]*tableRow[V]{}
		}
		t.byKey[string(t.text)] = row
		t.rows = append(t.rows, row)
		t.bytes += rowBytes + 2*int64(len(t.text))
	}
	return &row.value
}

// Has reports whether a key has a value.
func (t *Table[V]) Has(key ...topology.Value) bool { return t.find(key) != nil }

// Delete forgets a key. It may be called while ranging over All.
func (t *Table[V]) Delete(key ...topology.Value) {
	row := t.find(key)
	if row == nil {
		return
	}
	row.deleted = true
	delete(t.byKey, string(t.text))
	t.bytes -= rowBytes + 2*int64(len(t.text))
	if len(t.rows) <= 2*len(t.byKey) {
		return
	}
	live := make([]*tableRow[V], 0, len(t.byKey)) // a new slice, since All may be on the old one
	for _, row := range t.rows {
		if !row.deleted {
			live = append(live, row)
		}
	}
	t.rows = live
}

// All yields the keys and their values, oldest key first.
func (t *Table[V]) All() iter.Seq2[[]topology.Value, *V] {
	return func(yield func([]topology.Value, *V) bool) {
		for _, row := range t.rows {
			if !row.deleted && !yield(row.key, &row.value) {
				return
			}
		}
	}
}

// Save implements State.
func (t *Table[V]) Save(put func(key []topology.Value, data []byte)) error {
	for key, value := range t.All() {
		data, err := json.Marshal(value)
		if err != nil {
			return err
		}
		put(key, data)
	}
	return nil
}

// Load implements State.
func (t *Table[V]) Load(key []topology.Value, data []byte) error {
	var value V
	if err := json.Unmarshal(data, &value); err != nil {
		return err
	}
	switch {
	case !t.Has(key...):
		*t.At(key...) = value
	case t.Merge != nil:
		t.Merge(t.At(key...), value)
	default:
		return errors.New("two tasks had the same key: group the input by that key, or give the Table a Merge")
	}
	return nil
}

// Size implements State. It does not see what a V points to.
func (t *Table[V]) Size() int64 { return t.bytes }
