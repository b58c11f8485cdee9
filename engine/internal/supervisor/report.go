package supervisor

import (
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/state"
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
	now := state.Stamp(r.Loop.Now())
	beats := state.Beats{Master: r.master, Workers: make([]state.Beat, 0, len(r.workers)), Trouble: r.trouble}
	if r.trouble == "" || r.resumed {
		beats.Time = now
	}
	for _, w := range r.workers {
		if w.up {
			w.beat = now
		}
		if !w.beat.IsZero() {
			beats.Workers = append(beats.Workers, state.Beat{Slot: w.Slot, Revision: w.Revision, Started: w.started, Time: w.beat})
		}
	}
	return state.Put(r.Store, r.id, state.TaskBeats.Path(r.id), state.Encode(beats))
}

// record stores an error at once. In a flood the rest wait for the next beat.
func (r *run) record(e cluster.TaskError) {
	r.errors = r.errors.With(state.TaskError(e))
	if _, away := r.Store.Session(); away == nil && !r.ended && !r.Loop.Now().Before(r.quietUntil) {
		r.flushErrors()
	}
}

func (r *run) flushErrors() {
	if len(r.errors.Errors) == 0 {
		return
	}
	r.quietUntil = r.Loop.Now().Add(100 * time.Millisecond)
	if state.RecordErrors(r.Store, r.id, r.errors.Errors...) == nil {
		r.errors = state.Errors{}
	}
}

// FlushErrors records the errors that still wait for a heartbeat.
func (p *Pool) FlushErrors() {
	for _, r := range p.sorted() {
		r.flushErrors()
	}
}
