package worker

import (
	"sync"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/runtime/inspect"
	"stormtui/engine/topology"
)

// keptRows holds the rows of every edge. They are taken from batches as those
// leave, so that sending a tuple costs nothing more.
type keptRows struct {
	mu    sync.RWMutex
	edges map[cluster.Edge]*inspect.Rows
}

// Rows implements cluster.RowKeeper.
func (k *keptRows) Rows(id cluster.Edge) *cluster.EdgeRows {
	if rows := k.find(id); rows != nil {
		return rows.Read()
	}
	return nil
}

func (k *keptRows) find(id cluster.Edge) *inspect.Rows {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.edges[id]
}

// of returns the keeper of what a stream brings a component, or with no component of what it brings nobody.
func (k *keptRows) of(s *stream, to string) *inspect.Rows {
	id := cluster.Edge{From: s.source.Component, Stream: s.source.Stream, To: to}
	if rows := k.find(id); rows != nil {
		return rows
	}
	var key []int
	tasksPerKey := 1
	for _, e := range s.edges {
		if e.id != id || e.checkKey(s) != nil {
			continue
		}
		key = e.key
		if e.input.Grouping == topology.PartialKey {
			tasksPerKey = 2
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.edges == nil {
		k.edges = map[cluster.Edge]*inspect.Rows{}
	}
	if k.edges[id] == nil {
		k.edges[id] = inspect.NewRows(s.source.Fields, key, tasksPerKey)
	}
	return k.edges[id]
}

// keepRows shows the keepers a batch, one run of a stream's tuples at a time.
func (e *executor) keepRows(b *batch) {
	kept := e.rt.probe.rows.Load()
	if kept == nil || b.sideways {
		return
	}
	at := e.rt.started.Add(max(e.now, e.readyAt))
	for tuples, values := b.tuples, b.values; len(tuples) > 0; {
		s, n := tuples[0].stream, 1
		for n < len(tuples) && tuples[n].stream == s {
			n++
		}
		width := len(s.source.Fields)
		if !s.control {
			kept.of(s, b.to.executor.Component).See(at, n, func(i int) (from, to int, row []topology.Value) {
				return int(tuples[i].from), int(tuples[i].to), values[i*width:][:width]
			})
		}
		tuples, values = tuples[n:], values[n*width:]
	}
}

// keepUnread keeps a tuple that nothing subscribes to, and so is in no batch.
func (t *task) keepUnread(s *stream, values []topology.Value) {
	e := t.exec
	if kept := e.rt.probe.rows.Load(); kept != nil && !s.control {
		kept.of(s, "").See(e.rt.started.Add(max(e.now, e.readyAt)), 1, func(int) (from, to int, row []topology.Value) { return int(t.id), 0, values })
	}
}
