package storm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm/wire"
	"stormtui/engine/topology"
)

// watcher makes snapshots, and keeps what need not be asked for each one.
type watcher struct {
	*dialer
	until *sync.Map

	link *link
	// shownConf is nimbusConf with its secrets masked.
	nimbusConf, shownConf topology.Map
	followed              map[string]*followed // by topology id
}

func (w *watcher) hangUp() {
	if w.link != nil {
		w.link.close()
		w.link = nil
	}
}

// summary keeps its connection for as long as that works and the leader stays.
func (w *watcher) summary(ctx context.Context) (*wire.Summary, error) {
	if w.link != nil {
		summary, err := w.link.GetClusterInfo(ctx)
		if err == nil && sameLeader(summary, w.link.summary) {
			return summary, nil
		}
		w.hangUp()
		if errors.Is(err, errFrozen) {
			return nil, err
		}
	}
	l, err := w.dial(ctx)
	if err != nil {
		return nil, err
	}
	w.link = l
	w.nimbusConf = parseConf(l.GetNimbusConf(ctx))
	w.shownConf = w.nimbusConf.Masked()
	return l.summary, nil
}

func sameLeader(a, b *wire.Summary) bool {
	x, y := leaderOf(a), leaderOf(b)
	return x != nil && y != nil && x.Host == y.Host && x.Port == y.Port
}

func (w *watcher) look(ctx context.Context, last *cluster.Snapshot, thorough bool) (*cluster.Snapshot, error) {
	summary, err := w.summary(ctx)
	if err != nil {
		return nil, err
	}
	leader := leaderOf(summary)
	next := &cluster.Snapshot{
		Kind: cluster.Storm, Address: last.Address, At: time.Now(), Host: cluster.Host{Name: leader.Host},
		Version: leader.Version, Scheduler: schedulerOf(w.nimbusConf), Conf: w.shownConf,
	}
	alive := make(map[string]*followed, len(summary.Topologies))
	used := map[string][]int{}
	for _, listing := range summary.Topologies {
		f := cmp.Or(w.followed[listing.ID], &followed{})
		err := f.update(ctx, w, summary, listing, thorough)
		if _, gone := errors.AsType[*wire.NotAlive](err); gone {
			continue
		}
		if err != nil {
			w.hangUp()
			return nil, err
		}
		alive[listing.ID] = f
		for _, worker := range f.plan.Workers {
			used[worker.Host] = append(used[worker.Host], worker.Port)
		}
	}
	w.followed = alive
	next.Supervisors = supervisors(summary, used, last.Supervisors, next.At)
	for _, listing := range summary.Topologies {
		if f := alive[listing.ID]; f != nil {
			next.Topologies = append(next.Topologies, f.view(next, summary, listing, w.until))
		}
	}
	slices.SortFunc(next.Topologies, func(a, b *cluster.Topology) int {
		return cmp.Or(a.Launched.Compare(b.Launched), cmp.Compare(a.ID, b.ID))
	})
	next.Events = timeline(last, next)
	return next, nil
}

// differs counts sampled metrics as a change, since their age is shown.
func differs(last, next *cluster.Snapshot) bool {
	return last.Stale != next.Stale || last.Host != next.Host ||
		!slices.Equal(last.Topologies, next.Topologies) || !reflect.DeepEqual(last.Supervisors, next.Supervisors) ||
		slices.ContainsFunc(next.Topologies, func(t *cluster.Topology) bool { return t.Metrics != nil })
}

// steady keeps a start time that is worked out anew from each coarse uptime.
func steady(old, now time.Time) time.Time {
	if now.Sub(old).Abs() < 30*time.Second {
		return old
	}
	return now.Truncate(time.Second)
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }

// timeline adds what changed between two looks to the events so far.
func timeline(last, next *cluster.Snapshot) []cluster.Event {
	const keep = 200
	events := slices.Clip(last.Events)
	add := func(kind cluster.EventKind, name, format string, args ...any) {
		if !last.At.IsZero() {
			events = append(events, cluster.Event{At: next.At, Kind: kind, Topology: name, Text: fmt.Sprintf(format, args...)})
		}
	}
	for _, host := range hostsOnlyIn(next, last) {
		add(cluster.EventSupervisor, "", "supervisor %s joined", host)
	}
	for _, host := range hostsOnlyIn(last, next) {
		add(cluster.EventSupervisor, "", "supervisor %s is gone", host)
	}
	for _, t := range last.Topologies {
		if now := next.Topology(t.Name); now == nil || now.ID != t.ID {
			add(cluster.EventStatus, t.Name, "%s was removed", t.Name)
		}
	}
	for _, t := range next.Topologies {
		before := last.Topology(t.Name)
		if before == nil || before.ID != t.ID {
			before = &cluster.Topology{}
		}
		if before.Status != t.Status {
			add(cluster.EventStatus, t.Name, "%s is %s", t.Name, t.Status)
		}
		if before != t && !reflect.DeepEqual(before.Plan.Workers, t.Plan.Workers) {
			add(cluster.EventAssignment, t.Name, "%s has %s", t.Name, placed(t.Plan))
			continue
		}
		for i, was := range before.Workers {
			if t.Workers[i].Restarted.After(was.Restarted) {
				add(cluster.EventWorker, t.Name, "the worker on %s was restarted", t.Plan.Workers[i].Slot)
			}
		}
	}
	return events[max(0, len(events)-keep):]
}

func hostsOnlyIn(a, b *cluster.Snapshot) []string {
	inB := make(map[string]bool, len(b.Supervisors))
	for _, s := range b.Supervisors {
		inB[s.Host] = true
	}
	var hosts []string
	for _, s := range a.Supervisors {
		if !inB[s.Host] {
			hosts = append(hosts, s.Host)
		}
	}
	return hosts
}
