package kit

import (
	"strings"
	"sync"

	"stormtui/engine/topology"
)

// Detach copies the strings in v, which may be parts of a far larger chunk of input.
func Detach(v topology.Value) topology.Value {
	if s, ok := v.AsString(); ok {
		return topology.String(strings.Clone(s))
	}
	if items, ok := v.AsList(); ok {
		return topology.List(DetachAll(items)...)
	}
	if entries, ok := v.AsMap(); ok {
		copied := make(topology.Map, len(entries))
		for i, e := range entries {
			copied[i] = topology.Entry{Key: strings.Clone(e.Key), Value: Detach(e.Value)}
		}
		return topology.Object(copied)
	}
	return v
}

func DetachAll(values []topology.Value) []topology.Value {
	copied := make([]topology.Value, len(values))
	for i, v := range values {
		copied[i] = Detach(v)
	}
	return copied
}

// Memo remembers what is too slow to work out on every keystroke.
type Memo[K comparable, V any] struct {
	mu      sync.Mutex
	results map[K]result[V]
}

type result[V any] struct {
	value V
	err   error
}

func (m *Memo[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	const most = 4096
	m.mu.Lock()
	r, ok := m.results[key]
	m.mu.Unlock()
	if ok {
		return r.value, r.err
	}
	r.value, r.err = compute()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.results == nil || len(m.results) >= most {
		m.results = map[K]result[V]{}
	}
	m.results[key] = r
	return r.value, r.err
}
