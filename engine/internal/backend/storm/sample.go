package storm

import (
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm/wire"
)

// sampler dates what workers report. Nimbus gives a worker's figures with its
// uptime when it sent them, but not with the time.
type sampler struct {
	// period is the time between a worker's reports.
	period  time.Duration
	workers map[cluster.Slot]*reporter
	metrics *cluster.Metrics
}

type reporter struct {
	cluster.WorkerState
	uptime int32
	// heard is when it last reported, or else was assigned.
	heard time.Time
	// fresh is set while its last report is in no Metrics.
	fresh bool
}

// silence is how long a worker may go without a report; a JVM can be slow to start.
func silence(period time.Duration) time.Duration { return 2*period + time.Minute }

// sample renews the metrics only once every worker has reported again, so that
// the difference between two is a rate.
func (s *sampler) sample(t *cluster.Topology, executors []*wire.Executor, now time.Time) ([]cluster.WorkerState, *cluster.Metrics) {
	uptimes := map[cluster.Slot]int32{}
	for _, e := range executors {
		if e.Stats != nil {
			uptimes[slotOf(e)] = max(uptimes[slotOf(e)], e.Uptime)
		}
	}
	states := make([]cluster.WorkerState, len(t.Plan.Workers))
	workers := make(map[cluster.Slot]*reporter, len(states))
	fresh := 0
	for i, w := range t.Plan.Workers {
		r := s.hear(w.Slot, uptimes, t.Launched, now)
		workers[w.Slot], states[i] = r, r.WorkerState
		if r.fresh {
			fresh++
		}
	}
	s.workers = workers
	if fresh > 0 && (fresh == len(uptimes) || s.metrics == nil || now.Sub(s.metrics.At) > 2*s.period+time.Second) {
		s.metrics = measure(t, executors)
		for _, r := range workers {
			if r.fresh = false; r.LastBeat.After(s.metrics.At) {
				s.metrics.At = r.LastBeat
			}
		}
	}
	return states, s.metrics
}

func (s *sampler) hear(slot cluster.Slot, uptimes map[cluster.Slot]int32, launched, now time.Time) *reporter {
	firstLook := s.workers == nil
	r := s.workers[slot]
	if r == nil {
		r = &reporter{WorkerState: cluster.WorkerState{Phase: cluster.WorkerStarting}, heard: now}
		if firstLook {
			r.heard = launched
		}
	}
	if uptime, reported := uptimes[slot]; reported && (uptime != r.uptime || r.LastBeat.IsZero()) {
		r.heard = now
		if firstLook { // the report is no older than the period, nor than its uptime allows
			r.heard = now.Add(-min(s.period, max(0, now.Sub(launched)-seconds(uptime))))
		}
		if uptime < r.uptime { // a new process
			r.Started = time.Time{}
		}
		r.Phase, r.LastBeat, r.Started = cluster.WorkerRunning, r.heard, steady(r.Started, r.heard.Add(-seconds(uptime)))
		r.uptime, r.fresh = uptime, true
	}
	if now.Sub(r.heard) > silence(s.period) {
		r.Phase = cluster.WorkerSilent
	}
	return r
}
