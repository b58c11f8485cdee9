package supervisor

import (
	"slices"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/rules"
)

// errorBytesPerSecond is what errors may add to a shared store, over time.
const errorBytesPerSecond = 1000

// beat writes the heartbeats of the workers that are up, and the errors that
// have waited. A write that fails is made good by the next beat.
func (r *run) beat() {
	period := time.Second
	if r.rules != nil {
		period = max(r.rules.Seconds(r.code.Conf, rules.TaskBeatFreq), period)
	}
	r.forgiveIfSteady()
	_, away := r.Store.Session()
	if away == nil && r.recordSetAside() == nil && r.writeBeats() == nil {
		r.flushErrorsIfAllowed()
		if r.trouble != "" && len(r.errors.Errors) == 0 {
			r.heartbeat.Stop()
			return
		}
	}
	r.heartbeat.Reset(period)
}

// writeBeats says which workers are up. On a shared cluster it does not repeat
// that all are, since the host's session already shows that it lives.
func (r *run) writeBeats() error {
	now := records.Stamp(r.Loop.Now())
	beats := records.Beats{Master: r.master, Workers: make([]records.Beat, 0, len(r.workers)), Trouble: r.trouble}
	if r.trouble == "" || r.resumed {
		beats.Time = now
	}
	beats.Deaths, beats.Warning = r.deaths, r.checkpoints.warning()
	if r.hosted {
		beats.Host = r.Process
	}
	allUp := true
	for _, w := range r.workers {
		allUp = allUp && w.up
		if w.up {
			w.beat = now
		}
		if !w.beat.IsZero() {
			beats.Workers = append(beats.Workers, records.Beat{Slot: w.Slot, Revision: w.Revision, Started: w.started, Time: w.beat})
		}
	}
	if r.Shared && allUp && r.written != nil && repeats(*r.written, beats) {
		return nil
	}
	r.written = nil
	err := records.Put(r.Store, r.id, records.TaskBeats.Path(r.id), records.Encode(beats))
	if err == nil && allUp {
		r.written = &beats
	}
	return err
}

// repeats reports whether two rounds of heartbeats differ only in their time.
func repeats(a, b records.Beats) bool {
	sameWorker := func(a, b records.Beat) bool {
		return a.Slot == b.Slot && a.Revision == b.Revision && a.Started.Equal(b.Started)
	}
	return a.Trouble == b.Trouble && a.Warning == b.Warning && a.Host == b.Host && a.Deaths == b.Deaths && slices.EqualFunc(a.Workers, b.Workers, sameWorker)
}

// metrics returns the runtime's, with the code's secrets masked in its logs.
func (r *run) metrics() *cluster.Metrics {
	now, before := r.runtime.Metrics(), r.measured
	if now == before {
		return r.masked
	}
	masked := *now
	masked.Failure = r.mask(now.Failure)
	masked.Dropped = r.mask(now.Dropped)
	if before != nil && slices.Equal(now.Logs, before.Logs) {
		masked.Logs = r.masked.Logs
	} else {
		masked.Logs = slices.Clone(now.Logs)
		for i, line := range now.Logs {
			masked.Logs[i].Text = r.mask(line.Text)
		}
	}
	r.measured, r.masked = now, &masked
	return r.masked
}

// record stores an error at once. In a flood the rest wait for the next beat.
func (r *run) record(e cluster.TaskError) {
	e.Message = r.mask(e.Message)
	r.errors = r.errors.With(records.TaskError(e))
	if _, away := r.Store.Session(); away == nil && !r.ended && !r.Loop.Now().Before(r.quietUntil) {
		r.flushErrorsIfAllowed()
	}
}

func (r *run) flushErrorsIfAllowed() {
	if len(r.errors.Errors) == 0 {
		return
	}
	if !r.Shared || r.errorWrites.Rewrite(r.Store.Tree().Find(records.TaskErrors.Path(r.id)), r.Loop.Now()) {
		r.flushErrors()
	}
}

func (r *run) flushErrors() {
	if len(r.errors.Errors) == 0 {
		return
	}
	r.quietUntil = r.Loop.Now().Add(100 * time.Millisecond)
	if records.RecordErrors(r.Store, r.id, r.errors.Errors...) == nil {
		r.errors = records.Errors{}
	}
}

// FlushErrors records the errors that still wait for a heartbeat.
func (p *Pool) FlushErrors() {
	for _, r := range p.sorted() {
		r.flushErrors()
	}
}
