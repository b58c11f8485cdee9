package embedded

import (
	"errors"
	"slices"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/store"
)

const (
	// reportEvery is how often a host publishes metrics to the other watchers.
	reportEvery = time.Second
	// reportedTasks is the most tasks whose own figures are published, and
	// reportedLogs the most log lines.
	reportedTasks = 1000
	reportedLogs  = 50
)

// reports is what the host has published of its metrics.
type reports struct {
	due  time.Time
	sent map[string]*cluster.Metrics
}

// share writes this process's events and metrics to the store, for the other
// watchers, and reports whether something is left to send.
func (c *Cluster) share(m *moment) (left bool) {
	if events := c.timeline.take(); len(events) > 0 {
		// Other failures will not mend, and the timeline is not worth a retry for ever.
		if left = errors.Is(records.RecordEvents(c.store, events...), store.ErrUnavailable); left {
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
			records.Put(m.fenced, id, records.Metrics.Path(id), records.Encode(records.Report{Metrics: brief(metrics)})) == nil {
			sent[id] = metrics
		}
	}
	c.reports = reports{time.Now().Add(reportEvery), sent}
	return left
}

// brief returns m at a size that every watcher can be sent each second. What a
// probe has found stays with the host that asked for it.
func brief(m *cluster.Metrics) *cluster.Metrics {
	out := *m
	out.Samples, out.HotKeys, out.Traces = nil, nil, nil
	out.Logs = m.Logs[max(len(m.Logs)-reportedLogs, 0):]
	tasks := 0
	for _, c := range m.Components {
		tasks += len(c.Tasks)
	}
	if tasks > reportedTasks {
		out.Components = slices.Clone(m.Components)
		for i := range out.Components {
			out.Components[i].Tasks = nil
		}
	}
	return &out
}
