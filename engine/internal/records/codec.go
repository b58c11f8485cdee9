package records

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"stormtui/engine/internal/store"
)

// format is the version of the records that this release writes, but for
// sealedFormat. Raise it only for a change that older releases would misread;
// new keys need none.
const format = 1

// The ways in which a tree or a record is unusable.
var (
	ErrForeign = errors.New("not a stormtui cluster")
	ErrNewer   = errors.New("written by a newer stormtui")
	ErrDamaged = errors.New("damaged record")
)

// Record is the content of a node.
type Record interface {
	marker | Counter | Slots | Events | Claim | Base | Code | Tasks | Beats |
		Assignment | Backup | Errors | Report | Supervisor | Watcher | Served | Checkpoint
}

var formatKey = fmt.Appendf(nil, `{"format":%d,`, format)

// Encode returns a record as one line of JSON, with the format first.
func Encode[R Record](r R) []byte {
	var out bytes.Buffer
	out.Write(formatKey[:len(formatKey)-1])
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(r); err != nil {
		// Only a time past the year 9999 or a NaN gets here; Decode calls it damaged.
		return fmt.Appendf(nil, "%q", err)
	}
	data := out.Bytes()
	data[len(formatKey)-1] = ',' // was the record's own opening brace
	if code, ok := any(r).(Code); ok && code.IsMasked() {
		data[len(formatKey)-2] = '0' + sealedFormat
	}
	return data[:len(data)-1]
}

// Decode reads a record. It refuses a newer format, and content that would
// mislead its readers: anyone who can reach a shared store can write to it.
func Decode[R Record](data []byte) (*R, error) {
	if !bytes.HasPrefix(data, formatKey) {
		var head struct{ Format int }
		if err := json.Unmarshal(data, &head); err != nil || head.Format < 1 {
			return nil, fmt.Errorf("%w: it is not JSON with a format", ErrDamaged)
		}
		newest := format
		if _, isCode := any(new(R)).(*Code); isCode {
			newest = sealedFormat
		}
		if head.Format > newest {
			return nil, fmt.Errorf("%w: it has format %d and this release reads format %d; upgrade stormtui",
				ErrNewer, head.Format, newest)
		}
	}
	r := new(R)
	err := json.Unmarshal(data, r)
	if v, ok := any(r).(interface{ validate() error }); ok && err == nil {
		err = v.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return r, nil
}

// Stamp returns t as records hold it: to the millisecond, which reads better.
func Stamp(t time.Time) time.Time { return t.Truncate(time.Millisecond) }

// Get reads the record at path, and its node's version.
func Get[R Record](st store.Reader, path string) (*R, int32, error) {
	node, err := st.Get(path)
	if err != nil {
		return nil, 0, err
	}
	r, err := Decode[R](node.Data)
	if err != nil {
		return nil, node.Version, fmt.Errorf("%s: %w", path, err)
	}
	return r, node.Version, nil
}

// Create returns the op that makes a persistent node.
func Create[R Record](path string, r R) store.Op {
	return store.CreateOp(path, Encode(r))
}

// Ephemeral returns the op that makes a node that ends with the session.
func Ephemeral[R Record](path string, r R) store.Op {
	return store.EphemeralOp(path, Encode(r))
}

// Set returns the op that replaces a record of that version.
func Set[R Record](path string, r R, version int32) store.Op {
	return store.SetOp(path, Encode(r), version)
}

// Delete returns the op that removes a node, whatever its version.
func Delete(path string) store.Op {
	return store.DeleteOp(path, store.AnyVersion)
}

// Exists returns the op that fails a Multi unless path is there.
func Exists(path string) store.Op {
	return store.CheckOp(path, store.AnyVersion)
}

// Put writes a node that belongs to the topology id, making it if need be. Once
// that topology is removed it fails with store.ErrNoNode, so that a late write
// leaves nothing behind.
func Put(st store.Store, id, path string, data []byte) error {
	alive := Exists(Topologies.Path(id))
	err := st.Multi(alive, store.SetOp(path, data, store.AnyVersion))
	if errors.Is(err, store.ErrNoNode) {
		err = st.Multi(alive, store.CreateOp(path, data))
	}
	return err
}
