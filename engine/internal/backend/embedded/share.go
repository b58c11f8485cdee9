package embedded

import (
	"errors"
	"maps"
	"slices"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/store"
)

// ZooKeeper logs every write, so a host publishes metrics only while someone
// watches, and then at a bounded rate.
const (
	// Rounds of reports are reportEvery apart, or more if they are large.
	reportEvery          = time.Second
	reportBytesPerSecond = 100_000
	// reportsPerWrite keeps one topology's removal from failing the whole round.
	reportsPerWrite     = 25
	eventBytesPerSecond = 1000
)

// reports is what this process has published for others to see.
type reports struct {
	due  time.Time
	sent map[string]*cluster.Metrics
	// served are the watchers that have had a round, sorted.
	served []string
	// last is set for the round before closing, which is for whoever looks later.
	last   bool
	events *store.Allowance
}

// wanted reports whether it is time for a round. A new watcher does not wait.
func (r *reports) wanted(v *records.View) bool {
	for name := range v.Watchers {
		if _, served := slices.BinarySearch(r.served, name); !served {
			return true
		}
	}
	return r.last || !time.Now().Before(r.due)
}

// share writes this process's events and metrics to the store, for the other
// watchers, and reports whether something is left to send.
func (c *Cluster) share(m *moment) (left bool) {
	left = c.shareEvents()
	m.view = c.reader.View()
	if m.measured && c.reports.wanted(m.view) {
		c.shareMetrics(m)
	}
	return left
}

func (c *Cluster) shareEvents() (left bool) {
	if len(c.timeline.peek()) == 0 {
		return false
	}
	if !c.reports.last && !c.reports.events.Rewrite(c.store.Tree().Find(records.EventsPath), time.Now()) {
		return true
	}
	events := c.timeline.take()
	// Other failures will not go away, and the timeline is not worth a retry for ever.
	left = errors.Is(records.RecordEvents(c.store, events...), store.ErrUnavailable)
	if left {
		c.timeline.putBack(events)
	}
	return left
}

func (c *Cluster) shareMetrics(m *moment) {
	r := &c.reports
	watched := c.watchedTopologies(m.view)
	sent := make(map[string]*cluster.Metrics, len(m.metrics))
	var due []string
	for _, t := range m.view.Topologies {
		metrics := m.metrics[t.ID]
		name, _ := records.SplitID(t.ID)
		sent[t.ID] = r.sent[t.ID]
		if metrics != nil && metrics != sent[t.ID] && (r.last || watched[""] || watched[name] || t.Report.Outdated(metrics)) {
			due = append(due, t.ID)
		}
	}
	bytes := 0
	for ids := range slices.Chunk(due, reportsPerWrite) {
		var ops []store.Op
		for _, id := range ids {
			op := records.Set(records.Metrics.Path(id), records.ReportOf(m.metrics[id]), store.AnyVersion)
			if m.view.Tree.Find(op.Path) == nil {
				op.Kind = store.Create
			}
			ops = append(ops, records.Exists(records.Topologies.Path(id)), op)
			bytes += len(op.Data)
		}
		if m.fenced.Multi(ops...) != nil {
			continue // the next round tries again
		}
		for _, id := range ids {
			sent[id] = m.metrics[id]
		}
	}
	r.sent = sent
	r.due = time.Now().Add(max(reportEvery, time.Duration(bytes)*time.Second/reportBytesPerSecond))
	c.markServed(m)
}

// watchedTopologies returns the names that other processes watch, with "" for all.
func (c *Cluster) watchedTopologies(v *records.View) map[string]bool {
	session, _ := c.store.Session()
	watched := map[string]bool{}
	for name, watcher := range v.Watchers {
		if name != records.SessionName(session) {
			watched[watcher.Topology] = true
		}
	}
	return watched
}

// markServed tells new watchers that what the store holds is current.
func (c *Cluster) markServed(m *moment) {
	all := slices.Sorted(maps.Keys(m.view.Watchers))
	if slices.ContainsFunc(all, func(name string) bool { return !slices.Contains(c.reports.served, name) }) {
		// If this fails, they give up waiting and read what is there.
		_ = m.fenced.Multi(records.Set(string(records.Watchers), records.Served{Watchers: all}, store.AnyVersion))
	}
	c.reports.served = all
}
