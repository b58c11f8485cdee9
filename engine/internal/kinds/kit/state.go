package kit

import (
	"encoding/json"
	"fmt"

	"stormtui/engine/topology"
)

// StateFormat is the version of the built-in bolts' checkpoints.
const StateFormat = 1

// SavedState is a checkpoint: a model's count of tuples, or a count's rows.
type SavedState struct {
	Format  int                `json:"format"`
	Handled int64              `json:"handled,omitempty"`
	Rows    [][]topology.Value `json:"rows,omitempty"`
}

func LoadState(saved []byte) (state SavedState, err error) {
	if saved == nil {
		return state, nil
	}
	if err := json.Unmarshal(saved, &state); err != nil {
		return state, fmt.Errorf("cannot read the checkpoint: %w", err)
	}
	if state.Format > StateFormat {
		return state, fmt.Errorf("the checkpoint has format %d, and this release reads up to %d", state.Format, StateFormat)
	}
	return state, nil
}
