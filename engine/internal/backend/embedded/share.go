package embedded

import (
	"errors"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/store"
)

// reportEvery is how often a host publishes metrics to the other watchers.
const reportEvery = time.Second

// reports is what the host has published of its metrics.
type reports struct {
	due  time.Time
	sent map[string]*cluster.Metrics
}

// share writes this process's events and metrics to the store, for the other
// watchers, and reports whether something is left to send.
func (c *Cluster) share(m *moment) (left bool) {
	if events := c.timeline.take(); len(events) > 0 {
		// Other failures will not go away, and the timeline is not worth a retry for ever.
		left = errors.Is(records.RecordEvents(c.store, events...), store.ErrUnavailable)
		if left {
			c.timeline.putBack(events)
		}
		m.view = c.reader.View()
	}
	if len(m.metrics) == 0 || time.Now().Before(c.reports.due) {
		return left
	}
	sent := make(map[string]*cluster.Metrics, len(m.metrics))
	for id, metrics := range m.metrics {
		if c.reports.sent[id] == metrics ||
			records.Put(m.fenced, id, records.Metrics.Path(id), records.Encode(records.ReportOf(metrics))) == nil {
			sent[id] = metrics
		}
	}
	c.reports = reports{time.Now().Add(reportEvery), sent}
	return left
}
