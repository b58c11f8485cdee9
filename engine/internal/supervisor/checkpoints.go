package supervisor

import (
	"errors"
	"fmt"

	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/store"
	"stormtui/engine/internal/textio"
)

// taskCheckpoints keeps the state of a topology's tasks in the store, where it
// outlives their workers and their host. It implements worker.Checkpoints.
type taskCheckpoints struct {
	store  store.Store
	id     string
	shared bool
}

func (c taskCheckpoints) path(key string) string {
	return store.Join(records.Checkpoints.Path(c.id), store.Escape(key))
}

func (c taskCheckpoints) Load(key string) ([]byte, error) {
	node, err := c.store.Get(c.path(key))
	if errors.Is(err, store.ErrNoNode) {
		return nil, nil
	}
	return node.Data, err
}

func (c taskCheckpoints) Save(key string, data []byte) error {
	if c.shared && len(data) > limits.SharedStateBytes {
		return fmt.Errorf("the checkpoint %s takes %s, and a shared cluster holds at most %s for a task; raise the bolt's parallelism",
			key, textio.Size(len(data)), textio.Size(limits.SharedStateBytes))
	}
	if parent := records.Checkpoints.Path(c.id); c.store.Tree().Find(parent) == nil {
		// Another task may make it first.
		if err := records.Put(c.store, c.id, parent, nil); err != nil && !errors.Is(err, store.ErrNodeExists) {
			return err
		}
	}
	return records.Put(c.store, c.id, c.path(key), data)
}
