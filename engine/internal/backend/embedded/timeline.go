package embedded

import (
	"sync"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
)

// timeline holds this process's events: all recent ones on the local cluster,
// and on a shared one those that are not in the store yet.
type timeline struct {
	mu     sync.Mutex
	events []cluster.Event
}

func (t *timeline) add(e cluster.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.events = records.Timeline(t.events, []cluster.Event{e})
}

func (t *timeline) peek() []cluster.Event {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.events
}

func (t *timeline) take() []cluster.Event {
	t.mu.Lock()
	defer t.mu.Unlock()
	taken := t.events
	t.events = nil
	return taken
}

// putBack returns what take gave, ahead of what has happened since.
func (t *timeline) putBack(taken []cluster.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.events = records.Timeline(taken, t.events)
}

// event adds a line to the timeline. Any goroutine may call it.
func (c *Cluster) event(kind cluster.EventKind, name, text string) {
	c.timeline.add(cluster.Event{At: records.Stamp(c.loop.Now()), Kind: kind, Topology: name, Text: text})
	c.poke()
}

// Announce adds a line about the cluster's host to the timeline.
func (c *Cluster) Announce(text string) { c.event(cluster.EventHost, "", text) }
