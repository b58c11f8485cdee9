package worker

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"sync"
	"time"

	"stormtui/engine/internal/store"
	"stormtui/engine/topology"
)

// Checkpoints keeps a topology's checkpoint, as parts with names. Its methods may
// wait, and are called one at a time.
type Checkpoints interface {
	// Load returns every part that is stored.
	Load() (map[string][]byte, error)
	// Save stores all the changes or none. A nil part is removed.
	Save(changed map[string][]byte) error
	// Spacing is how long to wait after the last Save before the next one that can wait.
	Spacing() time.Duration
}

// blobs holds what StatefulBolts and the checkpoint spout have committed.
type blobs struct {
	mu    sync.Mutex
	parts map[string][]byte
	// store takes each commit at once. Where it is nil, unsaved waits for a checkpoint of all.
	store   Checkpoints
	shared  bool
	unsaved map[string][]byte
}

func (b *blobs) get(key string) []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.parts[key]
}

func (b *blobs) put(key string, data []byte) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unsaved[key] = data
	if b.store != nil {
		switch err := b.store.Save(b.unsaved); {
		case err == nil:
			b.unsaved = map[string][]byte{}
		case !errors.Is(err, store.ErrTooLarge): // then the last that fitted stays, and the store says so
			delete(b.unsaved, key)
			return err
		}
	}
	b.parts[key] = data
	return nil
}

// spacing is how long a shared store wants between commits.
func (b *blobs) spacing() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.store == nil || !b.shared {
		return 0
	}
	return b.store.Spacing()
}

// remove takes effect in the store with the next save.
func (b *blobs) remove(key string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.parts[key] != nil {
		delete(b.parts, key)
		b.unsaved[key] = nil
	}
}

func (b *blobs) takeUnsaved(into map[string][]byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.Copy(into, b.unsaved)
	clear(b.unsaved)
}

// blobKey names a task's blob by its index, since a rebalance of any component may change its id.
func blobKey(component string, index int) string {
	return url.PathEscape(component) + "#" + strconv.Itoa(index)
}

func (t *task) stateKey() string { return blobKey(t.component, t.TaskIndex()) }

// restore takes the stored blobs. Format 1 named them by task id.
func (b *blobs) restore(lay *layout, stored map[string][]byte) {
	for _, n := range lay.nodes {
		if !n.spec.Stateful && n.spec.ID != topology.CheckpointSpout {
			continue
		}
		for index, task := range n.tasks {
			key, byID := blobKey(n.spec.ID, index), url.PathEscape(n.spec.ID)+"-"+strconv.Itoa(task)
			if data := stored[key]; data != nil {
				b.parts[key] = data
			} else if data := stored[byID]; data != nil {
				b.parts[key], b.unsaved[key], b.unsaved[byID] = data, data, nil
			}
		}
	}
}

const blobFormat = 1

// header is the first line of a stored blob. The bolt's own bytes follow.
type header struct {
	Format int   `json:"format"`
	TxID   int64 `json:"txid"`
	// Phase is that of the checkpoint spout, which stores nothing else.
	Phase phase `json:"phase,omitempty"`
}

func (t *task) saveCheckpoint(h header, state []byte) error {
	h.Format = blobFormat
	line, err := json.Marshal(h)
	if err == nil {
		err = t.exec.rt.blobs.put(t.stateKey(), append(append(line, '\n'), state...))
	}
	if err != nil {
		return fmt.Errorf("saving checkpoint %d: %w", h.TxID, err)
	}
	t.exec.rt.changeState()
	return nil
}

// loadCheckpoint returns transaction -1 and no state if none was saved.
func (t *task) loadCheckpoint() (header, []byte, error) {
	h, key := header{TxID: -1, Phase: committed}, t.stateKey()
	data := t.exec.rt.blobs.get(key)
	if data == nil {
		return h, nil, nil
	}
	line, state, _ := bytes.Cut(data, []byte{'\n'})
	if err := json.Unmarshal(line, &h); err != nil || h.Format < 1 {
		return h, nil, fmt.Errorf("checkpoint %s is damaged: kill the topology and submit it again", key)
	}
	if h.Format > blobFormat {
		return h, nil, fmt.Errorf("checkpoint %s has format %d, and this stormtui reads up to %d: upgrade it", key, h.Format, blobFormat)
	}
	return h, state, nil
}
