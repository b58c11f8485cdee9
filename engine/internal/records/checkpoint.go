package records

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"stormtui/engine/internal/seal"
)

// Checkpoint is one write of a topology's state, which is a set of named parts.
type Checkpoint struct {
	// Whole is set when it holds every part. Otherwise it holds those that
	// changed since the Checkpoint before it.
	Whole bool `json:"whole,omitempty"`
	// Sealed is the parts, compressed with DEFLATE and then sealed. Each is a
	// name and its data, both after their length as a varint. The length -1
	// removes a part.
	Sealed []byte `json:"sealed"`
}

// NewCheckpoint packs parts for the node at path. A nil part is a removal.
func NewCheckpoint(path string, key *seal.Key, whole bool, parts map[string][]byte) Checkpoint {
	// Neither a valid level nor a write to a buffer can fail.
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, flate.BestSpeed)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		data := parts[name]
		length := int64(len(data))
		if data == nil {
			length = -1
		}
		head := append(binary.AppendVarint(nil, int64(len(name))), name...)
		_, _ = w.Write(binary.AppendVarint(head, length))
		_, _ = w.Write(data)
	}
	_ = w.Close()
	return Checkpoint{Whole: whole, Sealed: key.Seal(checkpointLabel(path, whole), packed.Bytes())}
}

func checkpointLabel(path string, whole bool) string { return fmt.Sprint(path, " whole=", whole) }

// ErrTooMuchState refuses a checkpoint that unpacks to more than there is memory for.
var ErrTooMuchState = errors.New("the checkpoint holds more state than there is memory for")

// ApplyTo makes the changes of c, read from path, to parts. It unpacks that many bytes at most.
func (c *Checkpoint) ApplyTo(parts map[string][]byte, path string, key *seal.Key, most int64) error {
	packed, err := key.Open(checkpointLabel(path, c.Whole), c.Sealed)
	if err != nil {
		return err
	}
	rest, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), most+1))
	if int64(len(rest)) > most {
		return ErrTooMuchState
	}
	if err != nil {
		return fmt.Errorf("%s: %w: %w", path, ErrDamaged, err)
	}
	next := func() (field []byte, present bool) {
		length, n := binary.Varint(rest)
		if n <= 0 || length > int64(len(rest)-n) {
			err = fmt.Errorf("%s: %w: a part is cut short", path, ErrDamaged)
			return nil, false
		}
		end := n + int(max(length, 0))
		field, rest = rest[n:end:end], rest[end:]
		return field, length >= 0
	}
	for len(rest) > 0 && err == nil {
		name, _ := next()
		data, present := next()
		if present {
			parts[string(name)] = data
		} else {
			delete(parts, string(name))
		}
	}
	return err
}
