package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-zookeeper/zk"
)

// mirror keeps a copy of the tree, with one watch on each node's data and one
// on its children. The server sends a watch's event before any reply that shows
// the change. So when a batch of reads ends with no event outstanding, the copy
// is the tree as it was at one moment, and only then is it published.
type mirror struct {
	s       *session
	publish func(t *Tree, changed []string)
	wake    chan struct{}

	// Only run uses these.
	draft   *edit
	changed []string

	mu    sync.Mutex
	dirty map[aspect]bool
	armed map[aspect]bool
	// distrusted asks for everything to be read again.
	distrusted bool
	// waiting are closed once all that is dirty now has been published.
	waiting []chan struct{}
	// tokens holds the chunks that each large record refers to, by path.
	tokens map[string]string
}

// aspect is what one watch covers.
type aspect struct {
	path     string
	children bool
}

func newMirror(s *session, publish func(*Tree, []string)) *mirror {
	return &mirror{
		s: s, publish: publish, wake: make(chan struct{}, 1), draft: newEdit(&Tree{}), changed: []string{"/"},
		dirty: map[aspect]bool{}, armed: map[aspect]bool{}, tokens: map[string]string{},
	}
}

// change runs f under the lock, and has run look at the result.
func (m *mirror) change(f func()) {
	m.mu.Lock()
	f()
	m.mu.Unlock()
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

func (m *mirror) heard(e zk.Event) {
	path := "/" + strings.TrimPrefix(strings.TrimPrefix(e.Path, m.s.options.Root), "/")
	m.change(func() {
		if e.Type != zk.EventNodeChildrenChanged {
			m.fired(aspect{path, false})
		}
		if e.Type != zk.EventNodeDataChanged {
			m.fired(aspect{path, true})
		}
	})
}

func (m *mirror) fired(a aspect) {
	delete(m.armed, a)
	m.dirty[a] = true
}

func (m *mirror) distrust() { m.change(func() { m.distrusted = true }) }

// settle waits until every event heard so far shows in the published tree.
func (m *mirror) settle() error {
	// Past this the server answers, but others write faster than we can read.
	giveUp := time.Now().Add(8 * m.s.patience)
	done := make(chan struct{})
	m.change(func() { m.waiting = append(m.waiting, done) })
	for check := time.Tick(m.s.patience / 16); time.Now().Before(giveUp); {
		select {
		case <-done:
			return nil
		case <-m.s.life.Done():
			return context.Cause(m.s.life)
		case <-check:
		}
		if err := m.s.await(); err != nil {
			return err
		}
	}
	return unavailable("ZooKeeper is too slow to keep up with the changes under %s", m.s.options.Root)
}

func (m *mirror) chunked(path string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.tokens[path] != ""
}

func (m *mirror) refersTo(token string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Contains(slices.Collect(maps.Values(m.tokens)), token)
}

func (m *mirror) run() {
	for {
		select {
		case <-m.wake:
		case <-m.s.life.Done():
			return
		}
		m.mu.Lock()
		waiting := m.waiting
		m.waiting = nil
		m.mu.Unlock()
		if !m.catchUp() {
			return
		}
		if len(m.changed) > 0 {
			m.publish(m.draft.root, m.changed)
			m.draft = newEdit(m.draft.root)
			m.changed = nil
		}
		for _, done := range waiting {
			close(done)
		}
	}
}

// catchUp reads until the draft is whole. It reports false if the session ended first.
func (m *mirror) catchUp() bool {
	for readings := m.take(nil, true); len(readings) > 0 && m.s.life.Err() == nil; {
		together(len(readings), func(i int) { m.fetch(&readings[i]) })
		more, failed := m.apply(readings)
		if failed {
			m.awaitLink()
		}
		readings = m.take(more, false)
	}
	return m.s.life.Err() == nil
}

func (m *mirror) awaitLink() {
	// The pause is for a read that itself breaks the link.
	time.Sleep(50 * time.Millisecond)
	up, _ := m.s.state()
	select {
	case <-up:
	case <-m.s.life.Done():
	}
}

// take returns what to read next, parents first: more, and what is dirty. After
// the first batch it leaves the busy subtrees for the next round.
func (m *mirror) take(more []aspect, first bool) []reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.distrusted {
		m.distrusted = false
		more = appendAspects(more, m.draft.root, "/")
	}
	wanted := map[aspect]bool{}
	for _, a := range more {
		wanted[a] = true
	}
	for a := range m.dirty {
		if first || !under(a.path, m.s.options.Busy) {
			wanted[a] = true
		}
	}
	readings := make([]reading, 0, len(wanted))
	for a := range wanted {
		readings = append(readings, reading{aspect: a, watch: !m.armed[a]})
		m.armed[a] = true
		delete(m.dirty, a)
	}
	slices.SortFunc(readings, func(a, b reading) int { return strings.Compare(a.path, b.path) })
	return readings
}

func appendAspects(all []aspect, t *Tree, path string) []aspect {
	all = append(all, aspect{path, false}, aspect{path, true})
	for _, child := range t.Children {
		all = appendAspects(all, child, Join(path, child.Name))
	}
	return all
}

func under(path string, tops []string) bool {
	return slices.ContainsFunc(tops, func(top string) bool { return within(path, top) })
}

// reading is one read of a batch, and its result.
type reading struct {
	aspect
	watch bool
	node  Node
	token string
	names []string
	err   error
}

func (m *mirror) fetch(r *reading) {
	if r.children {
		r.names, r.err = m.s.list(r.path, r.watch)
		return
	}
	// Under this size a node may be a manifest, and is cheap to fetch anyway.
	const small = 1024
	bulky := under(r.path, m.s.options.Bulky)
	if !bulky {
		r.node, r.err = m.s.read(r.path, r.watch)
	} else {
		r.node, r.err = m.s.stat(r.path, r.watch)
		if r.err == nil && 0 < r.node.Size && r.node.Size < small {
			r.node, r.err = m.s.read(r.path, false)
		}
	}
	manifest, chunked := parseManifest(r.node.Data)
	if !chunked {
		return
	}
	r.token, r.node.Data, r.node.Size = manifest.Token, nil, manifest.Bytes
	if known := m.draft.root.Find(r.path); bulky || known != nil && known.Modified == r.node.Modified {
		return
	}
	// If the record was replaced meanwhile, an event is already here.
	r.node.Data, r.err = m.s.join(manifest)
	if errors.Is(r.err, errDamaged) {
		r.err = nil
	}
}

// apply puts a batch in the draft, and returns what else must be read. Listings
// come last, so that a node found missing and then listed is read again.
func (m *mirror) apply(readings []reading) (more []aspect, failed bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range readings {
		if r.err != nil && r.watch {
			delete(m.armed, r.aspect)
		}
		switch {
		case errors.Is(r.err, ErrUnavailable):
			more = append(more, r.aspect)
			failed = true
		case errors.Is(r.err, ErrNoNode):
			m.remove(r.path)
		case !r.children:
			// A node that we may not read shows as an empty one.
			m.put(r)
		}
	}
	for _, r := range readings {
		if r.children && r.err == nil {
			more = m.relist(r, more)
		}
	}
	return more, failed
}

func (m *mirror) put(r reading) {
	parent, _ := split(r.path)
	if known := m.draft.root.Find(r.path); m.draft.root.Find(parent) == nil || known != nil && known.Modified == r.node.Modified {
		return
	}
	m.draft.put(r.path, r.node)
	m.changed = append(m.changed, r.path)
	delete(m.tokens, r.path)
	if r.token != "" {
		m.tokens[r.path] = r.token
	}
}

func (m *mirror) remove(path string) {
	if path == "/" {
		m.s.end(unavailable("%s was removed from ZooKeeper", m.s.options.Root))
		return
	}
	ops := m.draft.root.DeleteOps(path)
	for _, op := range ops {
		m.changed = append(m.changed, op.Path)
		delete(m.tokens, op.Path)
	}
	if len(ops) > 0 {
		m.draft.remove(path)
	}
}

func (m *mirror) relist(r reading, more []aspect) []aspect {
	t := m.draft.root.Find(r.path)
	if t == nil {
		return more
	}
	for _, name := range r.names {
		if path := Join(r.path, name); t.Child(name) == nil {
			more = append(more, aspect{path, false}, aspect{path, true})
		}
	}
	for _, name := range t.Names() {
		if _, listed := slices.BinarySearch(r.names, name); !listed {
			m.remove(Join(r.path, name))
		}
	}
	return more
}
