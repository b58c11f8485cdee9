package embedded

import (
	"maps"
	"slices"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/store"
)

// moment is all that a snapshot is made from.
type moment struct {
	view  *records.View
	disk  cluster.Node
	clock cluster.Clock
	host  cluster.Host
	stale string
	// metrics are those of what runs here, and fenced is the host's store.
	metrics map[string]*cluster.Metrics
	// measured is set when the metrics were taken now, and not kept from the last moment.
	measured bool
	fenced   store.Store
	events   []cluster.Event
}

func (c *Cluster) look(measure bool) moment {
	m := moment{host: *c.host.Load(), stale: *c.stale.Load()}
	if _, err := c.store.Session(); err != nil && m.stale == "" {
		m.stale = err.Error()
	}
	// While the store is away the loop may be waiting for it, and we must not.
	if m.stale != "" || !c.loop.Call(func() { c.lookOnLoop(&m, measure) }) {
		m.view, m.metrics = c.reader.View(), c.builder.last.metrics
	}
	m.disk = c.disk.Listing()
	return m
}

// lookOnLoop takes the store, the metrics and the time between two events.
func (c *Cluster) lookOnLoop(m *moment, measure bool) {
	m.view, m.events = c.reader.View(), c.timeline.peek()
	if h := c.hosting; h != nil {
		m.fenced = h.store
		m.metrics = c.builder.last.metrics
		m.measured = measure || c.reports.wanted(m.view)
		if m.measured {
			m.metrics = h.pool.Metrics()
		}
	}
	if c.loop.Virtual() {
		m.clock = cluster.Clock{Virtual: true, Elapsed: c.loop.Now().Sub(virtualOrigin)}
		m.clock.Paused, m.clock.Speed = c.loop.Pace()
	}
}

func (m moment) same(o moment) bool {
	return m.view == o.view && m.disk == o.disk && m.clock == o.clock && m.host == o.host && m.stale == o.stale &&
		maps.Equal(m.metrics, o.metrics) && slices.Equal(m.events, o.events)
}

// builder makes snapshots, reusing all of the last one that still holds.
type builder struct {
	last  moment
	shown map[string]*shown
}

// build returns the snapshot of m, or nil if it would be the same as the last.
func (b *builder) build(c *Cluster, m moment) *cluster.Snapshot {
	if c.shared != nil {
		m.events = m.view.Events
	}
	if b.last.same(m) {
		return nil
	}
	s := &cluster.Snapshot{
		Kind: cluster.Local, Address: "local", At: c.loop.Now(), Stale: m.stale, User: c.cfg.User, Host: m.host,
		Scheduler: c.cfg.Scheduler, Clock: m.clock, Supervisors: m.view.Offer, Events: m.events, Store: records.Browse(m.view.Tree), Disk: m.disk,
	}
	if c.shared != nil {
		s.Kind, s.Address = cluster.ZooKeeper, c.shared.Address
	}
	if m.clock.Virtual {
		s.At = virtualOrigin.Add(m.clock.Elapsed)
	}
	offered := make(map[string][]int, len(s.Supervisors))
	for _, sup := range s.Supervisors {
		offered[sup.Host] = sup.Ports
	}
	moved := b.last.view == nil || !slices.Equal(m.view.Supervisors, b.last.view.Supervisors)
	next := make(map[string]*shown, len(m.view.Topologies))
	for _, stored := range m.view.Topologies {
		t := b.shown[stored.ID]
		if t == nil {
			t = &shown{}
		}
		t.update(stored, offered, moved)
		next[stored.ID] = t
		s.Topologies = append(s.Topologies, t.topology(c, m))
	}
	b.last, b.shown = m, next
	return s
}
