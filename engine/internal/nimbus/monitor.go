package nimbus

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/scheduler"
)

// watch is what the monitor remembers of a topology between two passes.
type watch struct {
	workers map[records.Slot]liveness
	// stuck is why the last reassignment failed, so that it is said once.
	stuck string
}

// liveness is what the monitor has made of a worker since its last heartbeat.
type liveness struct {
	revision int
	// since is that heartbeat or, before the first, when the monitor met the worker.
	since        time.Time
	missed, dead bool
}

// inspect is one pass of the monitor over one topology.
func (m *Master) inspect(d *tracked) {
	v := m.Reader.View()
	at := slices.IndexFunc(v.Topologies, func(t records.Topology) bool { return t.ID == d.id })
	if at < 0 || !v.Topologies[at].Whole() {
		d.monitor.Reset(retryWait)
		return
	}
	t := &v.Topologies[at]
	set, err := rules.For(t.Code.Rules)
	if err != nil {
		return // its supervisor says so
	}
	d.monitor.Reset(max(set.Seconds(t.Code.Conf, rules.MonitorFreq), time.Second))
	if status := t.Base.Status.Type; status != records.Active && status != records.Inactive || t.Beats == nil || t.Beats.Trouble != "" {
		return
	}
	dead := m.judge(d, t, set)
	if len(dead) == 0 && len(t.Assignment.Unplaced) == 0 {
		d.stuck = ""
		return
	}
	err = m.briefly(func() error {
		return m.queued(func() error { return m.reassign(d.id, t.Assignment.Revision, dead) })
	})
	if refused, ok := errors.AsType[*cluster.Error](err); ok && refused.Message != d.stuck {
		d.stuck = refused.Message
		m.eventf(cluster.EventAssignment, d.id, "cannot reassign yet: %s", d.stuck)
	}
}

// judge returns the workers whose tasks are dead, and reports new silences.
// Its time is that of the last round of heartbeats, so a host that has stalled
// or lost its store for a while takes nobody for dead.
func (m *Master) judge(d *tracked, t *records.Topology, set *rules.Set) map[records.Slot]bool {
	now := t.Beats.Time
	late := 2 * set.Seconds(t.Code.Conf, rules.TaskBeatFreq)
	seen, dead := make(map[records.Slot]liveness, len(d.workers)), map[records.Slot]bool{}
	var missed, died []records.Worker
	for i, beat := range t.Beats.Of(t.Assignment) {
		w := t.Assignment.Workers[i]
		since, timeout := beat.Time, seconds(t.Assignment.TaskTimeoutSecs)
		s, known := d.workers[w.Slot]
		if since.IsZero() {
			since, timeout = m.Loop.Now(), set.Seconds(t.Code.Conf, rules.TaskLaunch)
		}
		if !known || s.revision != w.Revision || !beat.Time.IsZero() && !beat.Time.Equal(s.since) {
			s = liveness{revision: w.Revision, since: since}
		}
		silence := now.Sub(s.since)
		if silence >= late && !s.missed {
			s.missed = true
			missed = append(missed, w)
		}
		if silence > 0 && silence >= timeout {
			dead[w.Slot] = true
			if !s.dead {
				s.dead = true
				died = append(died, w)
			}
		}
		seen[w.Slot] = s
	}
	d.workers = seen
	if len(missed) > 0 {
		m.eventf(cluster.EventHeartbeat, d.id, "missed heartbeats from %s", records.Some(slotsOf(missed)))
	}
	if len(died) > 0 {
		m.recordDeaths(d, died, now.Sub(seen[died[0].Slot].since))
	}
	return dead
}

func (m *Master) recordDeaths(d *tracked, died []records.Worker, silence time.Duration) {
	now := m.Loop.Now()
	var all []records.Executor
	var errs []records.TaskError
	for _, w := range died {
		all = append(all, w.Executors...)
		errs = append(errs, records.TaskError{
			At: now, Task: w.Executors[0].First, Component: w.Executors[0].Component,
			Message: fmt.Sprintf("no heartbeat from the tasks on %s within the timeout", w.Slot),
		})
	}
	m.eventf(cluster.EventMonitor, d.id, "no heartbeat from %s for %s, so its tasks are dead: %s",
		records.Some(slotsOf(died)), silence.Round(time.Second), records.Some(all))
	_ = records.RecordErrors(m.Store, d.id, errs...) // the timeline has it, and the reassignment matters more
}

// reassign moves the tasks of the dead workers. The rest stay where they are.
func (n *Nimbus) reassign(id string, revision int, dead map[records.Slot]bool) error {
	t, err := n.readRunning(id)
	if err != nil || t.assignment.Revision != revision {
		return err
	}
	l, machines, err := n.offer(id)
	if err != nil {
		return err
	}
	in, plan := t.input(scheduler.Monitor, machines)
	for _, w := range in.Old {
		if dead[records.Slot(w.Slot)] {
			in.Dead = append(in.Dead, w.Tasks()...)
		}
	}
	slices.Sort(in.Dead)
	result, err := t.scheduler.Assign(in)
	if err != nil || unplaced(plan, result.Placed()) != nil {
		// With no other slot free, a dead worker's own is better than none.
		l.Taken[id] = slices.DeleteFunc(l.Taken[id], func(slot records.Slot) bool { return dead[slot] })
		in.Machines = scheduler.MachinesOf(l.Offer(n.Reader.View().Supervisors))
		result, err = t.scheduler.Assign(in)
		if err != nil {
			return err
		}
	}
	a := n.place(*t.assignment, plan, result.Placed(), dead)
	if len(a.Unplaced) > 0 {
		return cluster.Errorf(cluster.TopologyAssign, "no slot is free for %s", records.Some(a.Unplaced))
	}
	a.Type = records.Assign
	err = n.Store.Multi(l.take(id, a.Workers, result.Reserved), records.Set(records.Assignments.Path(id), a, t.assignmentVersion), n.backUp(id, a.Workers))
	if err != nil {
		return err
	}
	n.explain(id, a.Revision, result.Explainer)
	moved := slices.DeleteFunc(slices.Clone(a.Workers), func(w records.Worker) bool { return w.Revision != a.Revision })
	n.eventf(cluster.EventAssignment, id, "reassigned %s to %s; %s stayed put",
		rules.Plural(len(in.Dead)+tasksIn(t.assignment.Unplaced), "task"), records.Some(slotsOf(moved)), rules.Plural(len(a.Workers)-len(moved), "worker"))
	return nil
}

func tasksIn(executors []records.Executor) (tasks int) {
	for _, e := range executors {
		tasks += e.Last - e.First + 1
	}
	return tasks
}
