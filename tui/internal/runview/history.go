package runview

import (
	"time"

	"stormtui/engine/cluster"
	"stormtui/views/live"
)

const (
	// keptRates is as many as the widest sparkline shows.
	keptRates = 60
	// keptReadings is how many seconds advice looks back over.
	keptReadings = 5
	// quietAfter is how long counts may stand still before their rates read zero.
	quietAfter = 2500 * time.Millisecond
)

// history turns a topology's growing counts into rates, one a second.
type history struct {
	// last is the metrics of the latest reading, and heard when that was by the wall clock.
	last  *cluster.Metrics
	at    time.Time
	heard time.Time
	// components hold the recent rates of work, oldest first; edges only the latest.
	components map[string][]float64
	edges      map[cluster.Edge]float64
	// recent are the last few readings, oldest first.
	recent []*cluster.Metrics
	// moving is set while some rate is not zero.
	moving bool
}

func newHistory() *history {
	return &history{components: map[string][]float64{}, edges: map[cluster.Edge]float64{}}
}

// hear takes a reading if one is due. now is the cluster's time.
func (h *history) hear(m *cluster.Metrics, now time.Time, virtual bool) {
	at, gap := m.At, time.Second
	switch {
	case h.last == nil:
		h.last, h.at, h.heard = m, at, time.Now()
		return
	case virtual:
		at = now
	case m == h.last && !m.Sampled && h.moving && time.Since(h.heard) > quietAfter:
		at = h.at.Add(time.Since(h.heard))
	}
	if len(h.components) == 0 {
		gap /= 4 // the first rates should not be long in coming
	}
	if span := at.Sub(h.at); span >= gap {
		h.record(m, span.Seconds())
		h.last, h.at, h.heard = m, at, time.Now()
	}
}

func (h *history) record(m *cluster.Metrics, seconds float64) {
	work := make(map[string]int64, len(h.last.Components))
	for _, c := range h.last.Components {
		work[c.ID] = live.Work(c.Type, c.Counts)
	}
	h.moving, h.recent = false, append(h.recent[max(len(h.recent)-keptReadings+1, 0):], h.last)
	for _, c := range m.Components {
		rate, rates := max(float64(live.Work(c.Type, c.Counts)-work[c.ID])/seconds, 0), h.components[c.ID]
		h.components[c.ID] = append(rates[max(len(rates)-keptRates+1, 0):], rate)
		h.moving = h.moving || rate > 0
	}
	sent := make(map[cluster.Edge]int64, len(h.last.Edges))
	for _, e := range h.last.Edges {
		sent[e.Edge] = e.Transferred
	}
	for _, e := range m.Edges {
		h.edges[e.Edge] = max(float64(e.Transferred-sent[e.Edge])/seconds, 0)
	}
}

func (h *history) rate(component string) float64 {
	if rates := h.components[component]; len(rates) > 0 {
		return rates[len(rates)-1]
	}
	return 0
}

// earlier returns a reading from a few seconds ago, or nil.
func (h *history) earlier() *cluster.Metrics {
	if len(h.recent) == 0 || !h.moving {
		return nil
	}
	return h.recent[0]
}
