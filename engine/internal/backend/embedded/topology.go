package embedded

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// shown is a topology as screens see it. Each part is worked out again only
// when a record that it comes from has changed.
type shown struct {
	from    records.Topology
	graph   *topology.Topology
	conf    topology.Map
	plan    cluster.Plan
	workers []cluster.WorkerState
	errors  []cluster.TaskError
	// reported are the metrics in the store.
	reported *cluster.Metrics
}

// update takes in new records. offered holds the ports of the live supervisors,
// and moved says that those have changed.
func (s *shown) update(t records.Topology, offered map[string][]int, moved bool) {
	old := s.from
	s.from = t
	if t.Code != old.Code || s.graph == nil {
		s.readCode()
	}
	if t.Assignment == nil {
		s.plan, s.workers = cluster.Plan{}, nil
	} else if t.Assignment != old.Assignment || t.Code != old.Code {
		s.plan = t.Assignment.Plan(s.graph)
		moved = true
	}
	if t.Assignment != nil && (moved || t.Beats != old.Beats) {
		s.readBeats(offered)
	}
	if t.Report == nil {
		s.reported = nil
	} else if t.Report != old.Report {
		s.reported = t.Report.Metrics()
	}
	if t.Errors != old.Errors {
		s.errors = nil
		for i := 0; t.Errors != nil && i < len(t.Errors.Errors); i++ {
			s.errors = append(s.errors, cluster.TaskError(t.Errors.Errors[i]))
		}
	}
}

func (s *shown) readCode() {
	code := s.from.Code
	if code == nil {
		name, _ := records.SplitID(s.from.ID)
		s.graph, s.conf = &topology.Topology{Name: name}, nil
		return
	}
	s.graph, s.conf = code.Topology.Masked(), code.Conf
	if set, err := rules.For(code.Rules); err == nil {
		s.conf = set.Effective(code.Conf)
	}
	s.conf = s.conf.Masked()
}

// readBeats judges the workers by the host's clock alone: one is silent if the
// host's last write of heartbeats had no new one for it.
func (s *shown) readBeats(offered map[string][]int) {
	t := s.from
	s.workers = make([]cluster.WorkerState, len(t.Assignment.Workers))
	for i, beat := range t.Beats.Of(t.Assignment) {
		slot := t.Assignment.Workers[i].Slot
		w := cluster.WorkerState{Phase: cluster.WorkerRunning, Started: beat.Started, LastBeat: beat.Time}
		switch _, live := slices.BinarySearch(offered[slot.Host], slot.Port); {
		case live && beat.Time.IsZero():
			w.Phase = cluster.WorkerStarting
		case !live || beat.Time.Before(t.Beats.Time):
			w.Phase = cluster.WorkerSilent
		}
		if w.Phase == cluster.WorkerRunning && t.Beats.Host != "" {
			w.LastBeat = time.Time{} // a shared cluster's host writes only changes
		}
		if t.Beats != nil && t.Beats.Trouble != "" {
			w.Phase = cluster.WorkerSilent
		}
		s.workers[i] = w
	}
}

func (s *shown) topology(c *Cluster, m moment) *cluster.Topology {
	r := s.from
	t := &cluster.Topology{
		ID: r.ID, Graph: s.graph, Conf: s.conf, Plan: s.plan, Workers: s.workers, Errors: s.errors, Metrics: m.metrics[r.ID],
	}
	t.Name, _ = records.SplitID(r.ID)
	if b := r.Base; b != nil {
		t.Owner, t.Launched, t.Digest = b.Owner, b.Launched, b.Digest
		t.Status = cluster.Status(b.Status.Type)
		if b.Status.Type == records.Killed || b.Status.Resize != nil {
			t.Until = b.Status.Until
		}
	}
	if r.Code != nil {
		t.Rules = r.Code.Rules
	}
	if r.Assignment != nil {
		t.Explainer = c.nimbus.Explainer(r.ID, r.Assignment.Revision)
	}
	if t.Metrics == nil {
		t.Metrics = s.reported
	}
	t.Trouble = s.trouble(t, m, c.shared != nil)
	return t
}

func (s *shown) trouble(t *cluster.Topology, m moment, shared bool) string {
	r := s.from
	switch {
	case r.Err != nil:
		return strings.ReplaceAll(r.Err.Error(), "\n", "; ")
	case r.Code == nil || r.Assignment == nil:
		return "its code or its assignment is missing from the store; kill it and submit it again"
	case r.Base != nil && r.Base.SetAside != "" && shared:
		return fmt.Sprintf("set aside: %s; activate it to resume from its last checkpoint, or kill it", r.Base.SetAside)
	case r.Base != nil && r.Base.SetAside != "":
		return "stopped: " + r.Base.SetAside
	case len(m.view.Supervisors) == 0 && shared:
		return fmt.Sprintf("%s but no workers: the cluster has no host; start one with `stormtui host`", t.Status)
	case r.Beats != nil && r.Beats.Trouble != "":
		return "the host will not run it: " + r.Beats.Trouble
	case len(r.Assignment.Unplaced) > 0:
		return fmt.Sprintf("%s but no workers: it waits for a free slot", t.Status)
	case t.Metrics != nil && t.Metrics.Failure != "":
		return t.Metrics.Failure
	}
	var silent []cluster.Slot
	for i, w := range s.workers {
		if w.Phase == cluster.WorkerSilent {
			silent = append(silent, s.plan.Workers[i].Slot)
		}
	}
	if silent == nil && r.Beats != nil {
		return r.Beats.Warning
	}
	if silent == nil {
		return ""
	}
	text := fmt.Sprintf("%d of %d workers down (%s)", len(silent), len(s.workers), records.Some(silent))
	if len(silent) == len(s.workers) {
		text = fmt.Sprintf("%s but no workers", t.Status)
	}
	if !slices.ContainsFunc(m.view.Offer, func(sup cluster.Supervisor) bool { return len(sup.Free) > 0 }) {
		text += ", and no slot is free"
	}
	return text
}
