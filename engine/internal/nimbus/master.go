package nimbus

import (
	"context"
	"errors"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/clock"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/store"
)

// Master is the part of nimbus that only the host runs: delayed transitions,
// the monitor and the sweep. It learns of its work from the store, so a new
// host carries on where the last one stopped. Call it only on the loop.
type Master struct {
	*Nimbus
	tracked map[string]*tracked
	sweeper *clock.Timer
	// sweepAt is when sweeper is due, or zero.
	sweepAt time.Time
}

// tracked is what the Master keeps of one topology.
type tracked struct {
	id string
	// base is the record that transition was armed for.
	base       *records.Base
	transition *clock.Timer
	monitor    *clock.Timer
	watch
}

// retryWait is the wait before the Master repeats what the store would not take.
const retryWait = time.Second

// Lead returns a Master that writes through st, which may be fenced.
func (n *Nimbus) Lead(st store.Store) *Master {
	fenced := *n
	fenced.Store = st
	m := &Master{Nimbus: &fenced, tracked: map[string]*tracked{}}
	m.sweeper = n.Loop.NewTimer(m.sweepNow)
	return m
}

// Stop disarms every timer.
func (m *Master) Stop() {
	m.sweeper.Stop()
	m.Follow(&records.View{})
}

// Follow arms the timers that v calls for, and no others.
func (m *Master) Follow(v *records.View) {
	alive := make(map[string]bool, len(v.Topologies))
	for i := range v.Topologies {
		t := &v.Topologies[i]
		alive[t.ID] = true
		d := m.tracked[t.ID]
		if d == nil {
			d = &tracked{id: t.ID}
			d.transition = m.Loop.NewTimer(func() { m.transit(d) })
			d.monitor = m.Loop.NewTimer(func() { m.inspect(d) })
			d.monitor.Reset(0)
			m.tracked[t.ID] = d
		}
		m.armTransition(d, t)
	}
	for id, d := range m.tracked {
		if !alive[id] {
			d.transition.Stop()
			d.monitor.Stop()
			delete(m.tracked, id)
		}
	}
	m.armSweep(v)
}

func (m *Master) armTransition(d *tracked, t *records.Topology) {
	if t.Base == nil {
		return
	}
	status, known := t.Base.Status, d.base
	d.base = t.Base
	switch {
	case status.Type != records.Killed && status.Type != records.Rebalancing:
		d.transition.Stop()
	case status.Type == records.Rebalancing && status.Resize == nil && allStarted(t):
		d.transition.Reset(0)
	case known == nil || !sameWait(known.Status, status):
		// The asker's clock may be ahead of ours, but the wait has a length too.
		d.transition.Reset(min(status.Until.Sub(m.Loop.Now()), seconds(status.DelaySecs)))
	}
}

func sameWait(a, b records.Status) bool {
	return a.Type == b.Type && a.Until.Equal(b.Until) && (a.Resize == nil) == (b.Resize == nil)
}

func seconds(s float64) time.Duration { return time.Duration(min(s, 1e9) * float64(time.Second)) }

// allStarted reports whether every worker has had a heartbeat since it was assigned.
func allStarted(t *records.Topology) bool {
	if !t.Whole() {
		return false
	}
	for _, beat := range t.Beats.Of(t.Assignment) {
		if beat.Time.IsZero() {
			return false
		}
	}
	return true
}

// briefly runs attempt, giving up soon: the loop has other work waiting.
func (m *Master) briefly(attempt func() error) error {
	if _, err := m.Store.Session(); err != nil {
		return errors.Join(store.ErrUnavailable, err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), retryWait)
	defer cancel()
	return persist(ctx, attempt)
}

// queued runs attempt in its turn in the assignment queue.
func (m *Master) queued(attempt func() error) error {
	done, err := m.enqueue(context.Background())
	if err != nil {
		return err
	}
	defer done()
	return attempt()
}

// transit carries out the transition whose wait has ended.
func (m *Master) transit(d *tracked) {
	err := m.briefly(func() error {
		f, err := m.readBase(d.id)
		switch {
		case errors.Is(err, store.ErrNoNode):
			return nil
		case err != nil || !sameWait(f.Status, d.base.Status):
			return err // a newer status arms the timer for itself
		case f.Status.Type == records.Killed:
			return m.remove(f, "removed")
		case f.Status.Resize == nil:
			return m.endRebalance(f, cluster.EventStatus, "rebalance done")
		}
		err = m.queued(func() error { return m.doRebalance(f) })
		if refused, ok := errors.AsType[*cluster.Error](err); ok {
			return m.endRebalance(f, cluster.EventAssignment, "the rebalance failed and changed nothing ("+refused.Message+")")
		}
		return err
	})
	if err != nil {
		d.transition.Reset(retryWait)
	}
}

func (m *Master) endRebalance(f versionedBase, kind cluster.EventKind, text string) error {
	if err := m.Store.Multi(f.withStatus(records.Status{Type: f.Status.Old})); err != nil {
		return err
	}
	m.eventf(kind, f.id, "%s: %s again", text, f.Status.Old)
	return nil
}

func (m *Master) armSweep(v *records.View) {
	var due time.Time
	if len(v.Orphans) > 0 {
		due = m.Loop.Now()
	}
	for _, claim := range v.Claims {
		if due.IsZero() || claim.Expires().Before(due) {
			due = claim.Expires()
		}
	}
	switch {
	case due.IsZero():
		m.sweeper.Stop()
	case !due.Equal(m.sweepAt):
		m.sweeper.Reset(due.Sub(m.Loop.Now()))
	}
	m.sweepAt = due
}

// sweepNow ends the claims that have expired, and removes what has no claim.
func (m *Master) sweepNow() {
	m.sweepAt = time.Time{}
	err := m.briefly(func() error {
		for _, claim := range m.Reader.View().Claims {
			if m.Loop.Now().Before(claim.Expires()) {
				continue
			}
			if err := m.Store.Multi(unclaim(claim.ID)...); err != nil {
				return err
			}
			m.eventf(cluster.EventMonitor, claim.ID, "%s was pending for 30 minutes and lost the name", claim.ID)
		}
		for _, id := range m.Reader.View().Orphans {
			if err := m.sweep(id); err != nil {
				return err
			}
		}
		return nil
	})
	if v := m.Reader.View(); err != nil || len(v.Orphans) > 0 {
		m.sweeper.Reset(retryWait)
	} else {
		m.armSweep(v)
	}
}
