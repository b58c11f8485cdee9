package drafts

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"stormtui/engine/userfiles"
)

const maxRecent = 12

// Memory is what the workbench remembers between runs.
type Memory struct {
	Version int `json:"version"`
	// Recent holds absolute paths, the latest first.
	Recent []string `json:"recent,omitempty"`
	// Theme is the one last chosen in the workbench.
	Theme string `json:"theme,omitempty"`
}

// Opened puts a file first among the recent ones.
func (m *Memory) Opened(path string) {
	m.Forget(path)
	m.Recent = append([]string{path}, m.Recent[:min(len(m.Recent), maxRecent-1)]...)
}

// Forget drops a file from the recent ones.
func (m *Memory) Forget(path string) {
	m.Recent = slices.DeleteFunc(m.Recent, func(p string) bool { return p == path })
}

func (k *Keeper) memoryPath() string { return filepath.Join(k.stateDir, "workbench.json") }

// Recall returns the memory, which is empty if it cannot be read.
func (k *Keeper) Recall() Memory {
	var m Memory
	if readVersioned(k.memoryPath(), &m) != nil {
		return Memory{}
	}
	return m
}

// Remember changes the memory. One that a newer release wrote is left alone.
func (k *Keeper) Remember(change func(*Memory)) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	var m Memory
	if err := readVersioned(k.memoryPath(), &m); errors.Is(err, errNewer) {
		return err
	}
	change(&m)
	m.Version = version
	data, err := json.MarshalIndent(m, "", "  ")
	if err == nil {
		err = os.MkdirAll(k.stateDir, 0o700)
	}
	if err != nil {
		return err
	}
	return userfiles.WriteAtomic(k.memoryPath(), data, 0o600)
}
