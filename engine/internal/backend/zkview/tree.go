package zkview

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/guard"
	"stormtui/engine/internal/store"
)

// The bounds on one look.
const (
	maxNodes = 200_000
	maxBytes = 256 << 20
	maxDepth = 8
	// inFlight is how many requests may wait for their replies.
	inFlight = 32
)

// node is a node at one moment. One that has not changed, with all below it, is
// the same pointer as at the look before. Its methods take nil for a missing one.
type node struct {
	name, path string
	stat       store.Stat
	data       []byte
	children   []*node
	// withheld is set when we never ask for it, and denied when ZooKeeper refuses.
	withheld, denied bool
	// record decodes data on first use.
	record func() record
}

func (n *node) child(name string) *node {
	i, found := slices.BinarySearchFunc(n.list(), name, func(c *node, name string) int { return strings.Compare(c.name, name) })
	if !found {
		return nil
	}
	return n.children[i]
}

func (n *node) list() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

func (n *node) decoded() record {
	if n == nil || n.record == nil {
		return record{}
	}
	return n.record()
}

// Name implements cluster.Node.
func (n *node) Name() string { return n.name }

// Children implements cluster.Node.
func (n *node) Children() []cluster.Node {
	children := make([]cluster.Node, len(n.children))
	for i, c := range n.children {
		children[i] = c
	}
	return children
}

// Stat implements cluster.Node.
func (n *node) Stat() cluster.NodeStat {
	return cluster.NodeStat{Size: n.stat.Size, Children: len(n.children), Version: n.stat.Version, Ephemeral: n.stat.Ephemeral, Modified: n.stat.Modified}
}

// walk is one look at a tree.
type walk struct {
	source
	ctx          context.Context
	engine       *engine
	turns        chan struct{}
	nodes, bytes atomic.Int64
}

// readTree reads the tree, fetching only what has changed since old.
func readTree(ctx context.Context, from source, old *node) (*node, *engine, error) {
	names, err := from.Children("")
	if err != nil {
		return nil, nil, err
	}
	w := &walk{source: from, ctx: ctx, engine: engineOf(names), turns: make(chan struct{}, inFlight)}
	if w.engine == nil {
		return nil, nil, errors.New("the root no longer holds a Storm or JStorm cluster")
	}
	root, err := w.read("", old)
	if root == nil && err == nil {
		err = store.ErrNoNode
	}
	return root, w.engine, err
}

// read returns nil for a node that has just gone.
func (w *walk) read(path string, old *node) (*node, error) {
	n := &node{name: path[strings.LastIndexByte(path, '/')+1:], path: path}
	err := w.fill(n, old)
	switch {
	case errors.Is(err, store.ErrNoNode):
		return nil, nil
	case errors.Is(err, store.ErrNoAuth):
		n.denied = true
	case err != nil:
		return nil, err
	}
	if old != nil && old.stat == n.stat && old.denied == n.denied && slices.Equal(old.children, n.children) {
		return old, nil
	}
	return n, nil
}

func (w *walk) fill(n, old *node) (err error) {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	n.stat, err = w.Stat(n.path)
	depth := strings.Count(n.path, "/")
	n.withheld = depth == 1 && !slices.Contains(w.engine.fetched, n.name) || depth > maxDepth
	if err != nil || n.withheld {
		return err
	}
	if w.nodes.Add(int64(n.stat.Children)) > maxNodes || w.bytes.Add(int64(n.stat.Size)) > maxBytes {
		return fmt.Errorf("the tree has over %d nodes or %d MiB, which is more than can be shown", maxNodes, maxBytes>>20)
	}
	known := old != nil && !old.denied
	switch {
	case known && old.stat.Modified == n.stat.Modified:
		n.data, n.record = old.data, old.record
	case n.stat.Size > 0:
		data, err := w.Data(n.path)
		if err != nil {
			return err
		}
		n.data = data
		n.record = sync.OnceValue(func() record { return decode(data) })
	}
	var names []string
	switch {
	case known && old.stat.Listed == n.stat.Listed:
		for _, c := range old.children {
			names = append(names, c.name)
		}
	case n.stat.Children > 0:
		names, err = w.Children(n.path)
		slices.Sort(names)
	}
	if err == nil {
		n.children, err = w.readAll(n.path, names, old)
	}
	return err
}

// readAll reads children side by side while there are turns free, and else itself.
func (w *walk) readAll(path string, names []string, old *node) ([]*node, error) {
	children, errs := make([]*node, len(names)), make([]error, len(names))
	var reading sync.WaitGroup
	for i, name := range names {
		read := func() { children[i], errs[i] = w.read(path+"/"+name, old.child(name)) }
		select {
		case w.turns <- struct{}{}:
			reading.Go(func() {
				defer func() { <-w.turns }()
				guard.Run(read)
			})
		default:
			read()
		}
	}
	reading.Wait()
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return nil, errs[i]
	}
	return slices.DeleteFunc(children, func(c *node) bool { return c == nil }), nil
}

// timeline adds the nodes that came, changed and went between two looks, in the
// order that ZooKeeper wrote them.
func timeline(events []cluster.Event, old, now *node, e *engine, at time.Time) []cluster.Event {
	const keep = 200
	type change struct {
		order int64
		cluster.Event
	}
	var changes []change
	note := func(order int64, dir, n *node, verb string) {
		event := cluster.Event{At: at, Kind: cluster.EventStatus, Text: verb + " " + n.path}
		switch dir.name {
		case "supervisors":
			event.Kind = cluster.EventSupervisor
		case "assignments":
			event.Kind = cluster.EventAssignment
		}
		changes = append(changes, change{order, event})
	}
	for _, dir := range now.children {
		before := old.child(dir.name)
		if before == dir || slices.Contains(e.quiet, dir.name) {
			continue
		}
		for _, n := range dir.children {
			switch was := before.child(n.name); {
			case was == nil:
				note(n.stat.Modified, dir, n, "created")
			case was.stat.Modified != n.stat.Modified && !n.stat.Ephemeral && dir.name != "taskbeats":
				note(n.stat.Modified, dir, n, "changed")
			}
		}
		for _, n := range before.list() {
			if dir.child(n.name) == nil {
				note(dir.stat.Listed, dir, n, "removed")
			}
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return int(a.order - b.order) })
	events = slices.Clip(events)
	for _, c := range changes {
		events = append(events, c.Event)
	}
	return events[max(len(events)-keep, 0):]
}
