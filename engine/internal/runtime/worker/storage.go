package worker

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"sync"
)

// Checkpoints keeps what stateful bolts commit. It is called from executors, so
// from several goroutines, and may wait. A key is safe as the name of one node or file.
type Checkpoints interface {
	// Load returns nil if nothing was saved under key.
	Load(key string) ([]byte, error)
	Save(key string, data []byte) error
}

type memoryCheckpoints struct {
	mu    sync.Mutex
	saved map[string][]byte
}

func (m *memoryCheckpoints) Load(key string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.saved[key], nil
}

func (m *memoryCheckpoints) Save(key string, data []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.saved[key] = data
	return nil
}

const checkpointFormat = 1

// header is the first line of a stored checkpoint. The bolt's own bytes follow.
type header struct {
	Format int   `json:"format"`
	TxID   int64 `json:"txid"`
	// Phase is that of the checkpoint spout, which stores nothing else.
	Phase phase `json:"phase,omitempty"`
}

// stateKey is Storm's state namespace.
func (t *task) stateKey() string { return url.PathEscape(t.component) + "-" + strconv.Itoa(int(t.id)) }

func (t *task) saveCheckpoint(h header, state []byte) error {
	h.Format = checkpointFormat
	line, err := json.Marshal(h)
	if err == nil {
		err = t.exec.rt.cfg.Checkpoints.Save(t.stateKey(), append(append(line, '\n'), state...))
	}
	if err != nil {
		return fmt.Errorf("saving checkpoint %d: %w", h.TxID, err)
	}
	return nil
}

// loadCheckpoint returns transaction -1 and no state if none was saved.
func (t *task) loadCheckpoint() (header, []byte, error) {
	h, key := header{TxID: -1, Phase: committed}, t.stateKey()
	data, err := t.exec.rt.cfg.Checkpoints.Load(key)
	if err != nil {
		return h, nil, fmt.Errorf("loading checkpoint %s: %w", key, err)
	}
	if data == nil {
		return h, nil, nil
	}
	line, state, _ := bytes.Cut(data, []byte{'\n'})
	if err := json.Unmarshal(line, &h); err != nil || h.Format < 1 {
		return h, nil, fmt.Errorf("checkpoint %s is damaged: kill the topology and submit it again", key)
	}
	if h.Format > checkpointFormat {
		return h, nil, fmt.Errorf("checkpoint %s has format %d, and this stormtui reads up to %d: upgrade it",
			key, h.Format, checkpointFormat)
	}
	return h, state, nil
}
