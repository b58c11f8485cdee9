package storm

import (
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm/wire"
)

// sampler dates what workers report. Nimbus gives a worker's figures with its
// uptime when it sent them, but not with the time.
//
// Take workers that report every 10 s, and a topology assigned 5 minutes ago. A
// worker whose uptime reads 20 s at our first look started 20 to 30 s ago, long
// after it was assigned, so it was restarted. From then on a restart shows as an
// uptime that falls, unless a rebalance or new conf accounts for that.
type sampler struct {
	// period is the time between a worker's reports.
	period time.Duration
	// assigned is when Nimbus last moved an executor, if it tells.
	assigned time.Time
	workers  map[cluster.Slot]*reporter
	metrics  *cluster.Metrics
	restarts int
}

type reporter struct {
	cluster.WorkerState
	uptime int32
	// heard is when it last reported, or else was assigned.
	heard time.Time
	// fresh is set while its last report is in no Metrics.
	fresh bool
	// excusedUntil ends the time in which its next restart was asked for.
	excusedUntil time.Time
	// late is the least time from its assignment to its start, where that start
	// came before our first look.
	late time.Duration
	// confirmed is set once it has reported while we watched.
	confirmed bool
	// undated is set when it had not reported by our first look, and may have
	// been silent for long.
	undated bool
}

// silence is how long a worker may go without a report; a JVM can be slow to start.
func silence(period time.Duration) time.Duration { return 2*period + time.Minute }

// excuse expects the workers to restart, after a rebalance or a conf update.
func (s *sampler) excuse(now time.Time) {
	for _, r := range s.workers {
		r.excusedUntil = now.Add(silence(s.period))
	}
}

func uptimesOf(executors []*wire.Executor) map[cluster.Slot]int32 {
	uptimes := map[cluster.Slot]int32{}
	for _, e := range executors {
		if e.Stats != nil {
			uptimes[slotOf(e)] = max(uptimes[slotOf(e)], e.Uptime)
		}
	}
	return uptimes
}

// seesRestart reports whether a worker's uptime has fallen since the last sample.
func (s *sampler) seesRestart(executors []*wire.Executor) bool {
	for slot, uptime := range uptimesOf(executors) {
		if r := s.workers[slot]; r != nil && uptime < r.uptime {
			return true
		}
	}
	return false
}

// sample renews the metrics only once every worker has reported again, so that
// the difference between two is a rate.
func (s *sampler) sample(t *cluster.Topology, executors []*wire.Executor, now time.Time) ([]cluster.WorkerState, *cluster.Metrics) {
	uptimes := uptimesOf(executors)
	states := make([]cluster.WorkerState, len(t.Plan.Workers))
	workers := make(map[cluster.Slot]*reporter, len(states))
	fresh := 0
	for i, w := range t.Plan.Workers {
		r := s.reporter(w.Slot, t.Launched, now)
		if uptime, reported := uptimes[w.Slot]; reported {
			s.hear(r, uptime, t.Launched, now)
		}
		if now.Sub(r.heard) > silence(s.period) {
			r.Phase = cluster.WorkerSilent
		}
		workers[w.Slot] = r
		states[i] = r.WorkerState
		if r.fresh {
			fresh++
		}
	}
	s.workers = workers
	if fresh > 0 && (fresh == len(uptimes) || s.metrics == nil || now.Sub(s.metrics.At) > 2*s.period+time.Second) {
		s.metrics = measure(t, executors)
		s.metrics.Restarts = s.restarts
		for _, r := range workers {
			r.fresh = false
			if r.LastBeat.After(s.metrics.At) {
				s.metrics.At = r.LastBeat
			}
		}
	}
	return states, s.metrics
}

func (s *sampler) firstLook() bool { return s.workers == nil }

func (s *sampler) reporter(slot cluster.Slot, launched, now time.Time) *reporter {
	if r := s.workers[slot]; r != nil {
		return r
	}
	r := &reporter{WorkerState: cluster.WorkerState{Phase: cluster.WorkerStarting}, heard: now}
	switch {
	case !s.firstLook():
	case s.assigned.IsZero():
		r.undated = now.Sub(launched) > silence(s.period)
	default:
		r.heard = s.assigned
	}
	return r
}

func (s *sampler) hear(r *reporter, uptime int32, launched, now time.Time) {
	if uptime == r.uptime && !r.LastBeat.IsZero() {
		return
	}
	r.heard = now
	if s.firstLook() { // the report is no older than the period, nor than its uptime allows
		r.heard = now.Add(-min(s.period, max(0, now.Sub(launched)-seconds(uptime))))
	}
	if uptime < r.uptime { // a new process
		if now.After(r.excusedUntil) {
			r.Restarted = now.Add(-seconds(uptime)).Truncate(time.Second)
			s.restarts++
		}
		r.Started, r.excusedUntil, r.late = time.Time{}, time.Time{}, 0
	}
	r.Phase = cluster.WorkerRunning
	r.LastBeat = r.heard
	r.Started = steady(r.Started, r.heard.Add(-seconds(uptime)))
	if s.firstLook() && !s.assigned.IsZero() {
		r.late = r.Started.Sub(s.assigned)
	}
	r.uptime = uptime
	r.fresh = true
	r.undated = false
	r.confirmed = !s.firstLook()
}
