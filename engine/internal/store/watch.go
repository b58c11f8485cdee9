package store

import (
	"slices"
	"sync"
	"sync/atomic"

	"stormtui/engine/internal/clock"
)

// watchers tells of changes on a loop, in the order in which they asked.
type watchers struct {
	loop *clock.Loop
	mu   sync.Mutex
	all  []*watcher
}

type watcher struct {
	path      string
	session   int64
	timer     *clock.Timer
	pending   atomic.Bool
	cancelled atomic.Bool
}

func (ws *watchers) add(session int64, path string, changed func()) (cancel func()) {
	w := &watcher{path: path, session: session}
	w.timer = ws.loop.NewTimer(func() {
		w.pending.Store(false)
		if !w.cancelled.Load() {
			changed()
		}
	})
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.all = append(ws.all, w)
	return func() { ws.drop(func(other *watcher) bool { return other == w }) }
}

func (ws *watchers) drop(match func(*watcher) bool) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.all = slices.DeleteFunc(ws.all, func(w *watcher) bool {
		if match(w) {
			w.cancelled.Store(true)
		}
		return w.cancelled.Load()
	})
}

// notify wakes those who watch one of paths, or a node above one.
func (ws *watchers) notify(paths []string) {
	ws.wake(func(w *watcher) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return within(path, w.path) })
	})
}

func (ws *watchers) wake(match func(*watcher) bool) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, w := range ws.all {
		if match(w) && !w.pending.Swap(true) {
			w.timer.Reset(0)
		}
	}
}
