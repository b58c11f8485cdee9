package store

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"stormtui/engine/internal/clock"
)

var errClosed = fmt.Errorf("%w: the session is closed", ErrUnavailable)

// Memory is a session on a tree that lives in this process.
type Memory struct {
	*memoryTree
	session int64
	closed  atomic.Bool
	// ephemerals holds the paths that this session made; mu guards it.
	ephemerals map[string]bool
}

// memoryTree is what the sessions of one tree share.
type memoryTree struct {
	root     atomic.Pointer[Tree]
	sessions atomic.Int64
	watchers watchers

	mu     sync.Mutex
	writes int64
}

// NewMemory returns the first session on an empty tree. Watches are called on loop.
func NewMemory(loop *clock.Loop) *Memory {
	tree := &memoryTree{watchers: watchers{loop: loop}}
	tree.root.Store(&Tree{})
	return tree.NewSession()
}

// NewSession returns another session on the same tree.
func (t *memoryTree) NewSession() *Memory {
	return &Memory{memoryTree: t, session: t.sessions.Add(1), ephemerals: map[string]bool{}}
}

// Tree implements Store. It works after Close too.
func (t *memoryTree) Tree() *Tree { return t.root.Load() }

// Session implements Store.
func (m *Memory) Session() (int64, error) {
	if m.closed.Load() {
		return 0, errClosed
	}
	return m.session, nil
}

// Sync implements Store.
func (m *Memory) Sync() error {
	_, err := m.Session()
	return err
}

// Get implements Store.
func (m *Memory) Get(path string) (Node, error) {
	if m.closed.Load() {
		return Node{}, errClosed
	}
	return m.Tree().Reader().Get(path)
}

// Children implements Store.
func (m *Memory) Children(path string) ([]string, error) {
	if m.closed.Load() {
		return nil, errClosed
	}
	return m.Tree().Reader().Children(path)
}

// Watch implements Store.
func (m *Memory) Watch(path string, changed func()) (cancel func()) {
	return m.watchers.add(m.session, path, changed)
}

// Multi implements Store. It keeps the Data of the ops, which must not be changed afterwards.
func (m *Memory) Multi(ops ...Op) error {
	if err := checkPaths(ops); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed.Load() {
		return errClosed
	}
	return m.commit(ops)
}

func (m *Memory) commit(ops []Op) error {
	e := newEdit(m.Tree())
	changed := make([]string, 0, len(ops))
	for i, op := range ops {
		if err := m.apply(e, op); err != nil {
			return &OpError{i, op.Path, err}
		}
		if op.Kind != Check {
			changed = append(changed, op.Path)
		}
	}
	for _, op := range ops {
		switch {
		case op.Kind == Create && op.Ephemeral:
			m.ephemerals[op.Path] = true
		case op.Kind == Delete:
			delete(m.ephemerals, op.Path)
		}
	}
	m.writes++
	m.root.Store(e.root)
	m.watchers.notify(changed)
	return nil
}

func (m *Memory) apply(e *edit, op Op) error {
	t := e.root.Find(op.Path)
	written := Node{Data: op.Data, Size: len(op.Data), Modified: m.writes + 1}
	switch {
	case op.Kind == Create && t != nil:
		return ErrNodeExists
	case op.Kind == Create:
		return m.create(e, op, written)
	case t == nil:
		return ErrNoNode
	case op.Version != AnyVersion && op.Version != t.Version:
		return ErrBadVersion
	case op.Kind == Set:
		written.Version, written.Owner = t.Version+1, t.Owner
		e.put(op.Path, written)
	case op.Kind == Delete && len(t.Children) > 0:
		return ErrNotEmpty
	case op.Kind == Delete:
		e.remove(op.Path)
	}
	return nil
}

func (m *Memory) create(e *edit, op Op, n Node) error {
	dir, _ := split(op.Path)
	switch parent := e.root.Find(dir); {
	case parent == nil:
		return ErrNoNode
	case parent.Owner != 0:
		return ErrEphemeralParent
	case op.Ephemeral:
		n.Owner = m.session
	}
	e.put(op.Path, n)
	return nil
}

// Close implements Store.
func (m *Memory) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed.Swap(true) {
		return nil
	}
	m.watchers.drop(func(w *watcher) bool { return w.session == m.session })
	var ops []Op
	for _, path := range slices.Sorted(maps.Keys(m.ephemerals)) {
		// Another session may have removed it since, or made its own there.
		if t := m.Tree().Find(path); t != nil && t.Owner == m.session {
			ops = append(ops, DeleteOp(path, AnyVersion))
		}
	}
	return m.commit(ops)
}
