// Package state turns a component.State into bytes and back, for a checkpoint or a resize.
package state

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// Entries is what a State gave out: each key as a list, or null for none, then
// the length of its data and the data. It is a stored format.
type Entries []byte

var errDamaged = errors.New("an entry is cut short")

// Save returns the entries of s.
func Save(s component.State) (Entries, error) {
	var all Entries
	err := s.Save(func(key []topology.Value, data []byte) { all = all.With(key, data) })
	return all, err
}

// With appends an entry.
func (e Entries) With(key []topology.Value, data []byte) Entries {
	var list topology.Value
	if key != nil {
		list = topology.List(key...)
	}
	e = list.AppendPacked(e)
	return append(binary.AppendUvarint(e, uint64(len(data))), data...)
}

// Each calls f for every entry, until it fails.
func (e Entries) Each(f func(key []topology.Value, data []byte) error) error {
	for text := string(e); text != ""; {
		_, rest, ok := topology.Unpack(text)
		at := len(e) - len(rest)
		length, size := binary.Uvarint(e[at:])
		if !ok || size <= 0 || length > uint64(len(rest)-size) {
			return errDamaged
		}
		// Unpacked again from a copy, so that a key which is kept does not pin all the entries.
		list, _, _ := topology.Unpack(strings.Clone(text[:len(text)-len(rest)]))
		key, keyed := list.AsList()
		if keyed && key == nil {
			key = []topology.Value{}
		}
		if err := f(key, bytes.Clone(e[at+size:][:length])); err != nil {
			return err
		}
		text = rest[size+int(length):]
	}
	return nil
}

// blobMark starts a blob that holds Entries. What a kind stored as a StatefulBolt has none.
const blobMark = "\x00entries\n"

// SaveBlob returns s as a StatefulBolt's blob.
func SaveBlob(s component.State) ([]byte, error) {
	entries, err := Save(s)
	return append([]byte(blobMark), entries...), err
}

// LoadBlob adds to s what SaveBlob returned, or what its kind stored as a StatefulBolt.
func LoadBlob(s component.State, blob []byte) error {
	if entries, ours := bytes.CutPrefix(blob, []byte(blobMark)); ours || len(blob) == 0 {
		return Entries(entries).Each(s.Load)
	}
	loader, ok := s.(component.BlobLoader)
	if !ok {
		return fmt.Errorf("its checkpoint is a StatefulBolt's, which a %T cannot load", s)
	}
	return loader.LoadBlob(blob)
}
