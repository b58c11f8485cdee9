package supervisor

import (
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/rules"
)

// beat writes the heartbeats of the workers that are up, and the errors that
// have waited. A write that fails is made good by the next beat.
func (r *run) beat() {
	period := time.Second
	if r.rules != nil {
		period = max(r.rules.Seconds(r.code.Conf, rules.TaskBeatFreq), period)
	}
	if _, away := r.Store.Session(); away == nil && r.writeBeats() == nil {
		r.flushErrors()
		if r.trouble != "" && len(r.errors.Errors) == 0 {
			r.heartbeat.Stop()
			return
		}
	}
	r.heartbeat.Reset(period)
}

func (r *run) writeBeats() error {
	now := records.Stamp(r.Loop.Now())
	beats := records.Beats{Master: r.master, Workers: make([]records.Beat, 0, len(r.workers)), Trouble: r.trouble}
	if r.trouble == "" || r.resumed {
		beats.Time = now
	}
	for _, w := range r.workers {
		if w.up {
			w.beat = now
		}
		if !w.beat.IsZero() {
			beats.Workers = append(beats.Workers, records.Beat{Slot: w.Slot, Revision: w.Revision, Started: w.started, Time: w.beat})
		}
	}
	return records.Put(r.Store, r.id, records.TaskBeats.Path(r.id), records.Encode(beats))
}

// record stores an error at once. In a flood the rest wait for the next beat.
func (r *run) record(e cluster.TaskError) {
	r.errors = r.errors.With(records.TaskError(e))
	if _, away := r.Store.Session(); away == nil && !r.ended && !r.Loop.Now().Before(r.quietUntil) {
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
