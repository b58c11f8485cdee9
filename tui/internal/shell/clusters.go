package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
)

// clusters are those that the session has connected to. They stay open when
// another becomes current, so that what runs locally goes on running.
type clusters struct {
	open map[string]cluster.Cluster
	// attempt counts connections, so that only the latest is taken.
	attempt int
	// checked is what the draft was last checked against.
	checked string
	// ownOnStorm is the id of the last Storm topology seen to be the draft.
	// Storm does not tell a client who it is, so an owner's name proves nothing.
	ownOnStorm string
}

// retryEvery is the pause between attempts on a cluster that is away.
const retryEvery = 2 * time.Second

// Connect makes target the current cluster, connecting unless it is open
// already, and calls done. With a nil done a failure is shown, and a cluster
// that is away is tried again until it answers or another is chosen.
func (s *Session) Connect(target string, done func(error)) {
	target = cmp.Or(target, app.Local)
	s.clusters.attempt++
	if done == nil {
		done = s.persist(target)
	}
	if c, ok := s.clusters.open[target]; ok {
		s.UseCluster(target, c)
		done(nil)
		return
	}
	s.dial(target, done)
}

// persist returns a done that shows each new failure once.
func (s *Session) persist(target string) (done func(error)) {
	attempt, shown := s.clusters.attempt, ""
	done = func(err error) {
		if err == nil {
			if shown != "" {
				s.Say("Connected")
			}
			return
		}
		if err.Error() != shown {
			shown = err.Error()
			s.Fail(err)
		}
		if refusal, ok := errors.AsType[*cluster.Error](err); ok && refusal.Kind == cluster.Unavailable {
			s.Connecting = target
			s.After(retryEvery, func() {
				if attempt == s.clusters.attempt && s.quit.stop == nil {
					s.dial(target, done)
				}
			})
		}
	}
	return done
}

func (s *Session) dial(target string, done func(error)) {
	attempt := s.clusters.attempt
	s.Connecting = target
	s.Go(func(ctx context.Context) func() {
		c, err := s.Dial(ctx, target)
		return func() {
			if attempt != s.clusters.attempt || s.quit.stop != nil {
				if err == nil {
					s.drop(c)
				}
				return
			}
			if s.Connecting = ""; err == nil {
				s.UseCluster(target, c)
			}
			done(err)
		}
	})
}

// UseCluster makes c the current cluster, and the session's to close. Another
// that had the same name is closed now.
func (s *Session) UseCluster(target string, c cluster.Cluster) {
	if old := s.clusters.open[target]; old != c {
		s.drop(old)
		s.follow(target, c)
	}
	s.clusters.attempt++ // any other connection under way is no longer wanted
	s.Cluster, s.Target, s.Connecting = c, target, ""
	s.TakeSnapshot()
}

// Connected returns the names of the open clusters, sorted.
func (s *Session) Connected() []string { return slices.Sorted(maps.Keys(s.clusters.open)) }

// Disconnect closes a cluster other than the local one, which becomes current
// if that cluster was.
func (s *Session) Disconnect(target string) {
	if c, ok := s.clusters.open[target]; ok && target != app.Local {
		delete(s.clusters.open, target)
		s.drop(c)
		if c == s.Cluster {
			s.Connect(app.Local, nil)
		}
	}
}

func (s *Session) drop(c cluster.Cluster) {
	if c == nil {
		return
	}
	s.Go(func(ctx context.Context) func() {
		if err := c.Close(ctx); err != nil {
			return func() { s.Fail(err) }
		}
		return nil
	})
}

func (s *Session) follow(target string, c cluster.Cluster) {
	if s.clusters.open == nil {
		s.clusters.open = map[string]cluster.Cluster{}
	}
	s.clusters.open[target] = c
	s.spawn(func() {
		for range c.Changed() {
			s.Post(func() {
				if c == s.Cluster {
					s.TakeSnapshot()
				}
			})
		}
	})
}

// TakeSnapshot takes the latest view now, for keys typed straight after a change.
func (s *Session) TakeSnapshot() {
	s.Snapshot = s.Cluster.Snapshot()
	if matters := checkedAgainst(s.Snapshot); matters != s.clusters.checked {
		s.clusters.checked = matters
		s.recheck()
	}
	notify(s.onSnapshot)
}

// checkedAgainst is the part of a snapshot that findings depend on. Metrics
// change ten times a second, and are no reason to check a draft again.
func checkedAgainst(snap *cluster.Snapshot) string {
	var b strings.Builder
	fmt.Fprintln(&b, snap.Kind, snap.Address, snap.Stale, snap.Host)
	for _, sup := range snap.Supervisors {
		fmt.Fprintln(&b, sup.Host, len(sup.Ports), len(sup.Free))
	}
	for _, t := range snap.Topologies {
		fmt.Fprintln(&b, t.ID, t.Status, t.Digest, len(t.Plan.Workers))
	}
	return b.String()
}

// claimOnStorm takes a Storm topology that matches the draft as the user's own,
// and reports whether that is new.
func (s *Session) claimOnStorm() bool {
	t := s.Snapshot.Topology(s.Report.Topology.Name)
	if s.Snapshot.Kind != cluster.Storm || t == nil || t.Digest == "" || t.Digest != s.Report.Digest || t.ID == s.clusters.ownOnStorm {
		return false
	}
	s.clusters.ownOnStorm = t.ID
	return true
}

// withoutOwn returns the cluster as it would be without this user's topology of
// that name. A draft will replace its own running copy, so that copy's name and
// slots are no fault of the draft's.
func (s *Session) withoutOwn(name string) *cluster.Snapshot {
	snap := s.Snapshot
	own := snap.Topology(name)
	if own == nil || own.Owner != snap.User && own.ID != s.clusters.ownOnStorm {
		return snap
	}
	without := *snap
	without.Topologies = slices.DeleteFunc(slices.Clone(snap.Topologies), func(t *cluster.Topology) bool { return t == own })
	freed := map[string][]int{}
	for _, w := range own.Plan.Workers {
		freed[w.Host] = append(freed[w.Host], w.Port)
	}
	without.Supervisors = slices.Clone(snap.Supervisors)
	for i, sup := range without.Supervisors {
		without.Supervisors[i].Free = slices.DeleteFunc(slices.Clone(sup.Ports), func(port int) bool {
			return !slices.Contains(sup.Free, port) && !slices.Contains(freed[sup.Host], port)
		})
	}
	return &without
}

// takeClusters returns a function that drains and closes all that are open.
func (s *Session) takeClusters() func(context.Context) error {
	open := slices.Collect(maps.Values(s.clusters.open))
	s.clusters.open = nil
	return func(ctx context.Context) error {
		errs := make([]error, len(open))
		var wg sync.WaitGroup
		for i, c := range open {
			wg.Go(func() {
				defer s.catch()
				errs[i] = c.Close(ctx)
			})
		}
		wg.Wait()
		return errors.Join(errs...)
	}
}
