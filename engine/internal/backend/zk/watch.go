package zk

import (
	"context"
	"slices"
	"sync"
	"time"

	"stormtui/engine/internal/guard"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/store"
)

// firstReportWait bounds the wait for a host that has died, but whose session has not ended yet.
const firstReportWait = 3 * time.Second

// Watch implements cluster.Watchable.
func (c *Cluster) Watch(ctx context.Context, name string) {
	c.WatchHere()
	served := make(chan struct{})
	c.registering.Go(func() {
		guard.Run(func() { c.stayRegistered(records.Watcher{Topology: name}, sync.OnceFunc(func() { close(served) })) })
	})
	select {
	case <-served:
	case <-ctx.Done():
	case <-time.After(firstReportWait):
	}
}

// stayRegistered keeps a node among the watchers, through new sessions, until
// Close. It calls served when no first report is left to wait for.
func (c *Cluster) stayRegistered(watcher records.Watcher, served func()) {
	changed, cancel := changes(c.store, string(records.Watchers))
	defer cancel()
	for {
		session, err := c.store.Session()
		name, tree := records.SessionName(session), c.store.Tree()
		dir := tree.Find(string(records.Watchers))
		if err == nil && dir != nil && dir.Child(name) == nil {
			err = c.store.Register(name, records.Encode(watcher))
		}
		// Without the directory, the host is of a release that always publishes.
		if err != nil || dir == nil || tree.Find(masterPath) == nil || lists(dir, name) {
			served()
		}
		select {
		case <-changed:
		case <-c.stopped:
			return
		}
	}
}

func lists(dir *store.Tree, watcher string) bool {
	served, err := records.Decode[records.Served](dir.Data)
	return err == nil && slices.Contains(served.Watchers, watcher)
}

// changes signals changes at or under paths, and of the connection.
func changes(st store.Store, paths ...string) (changed <-chan struct{}, cancel func()) {
	signal := make(chan struct{}, 1)
	var cancels []func()
	for _, path := range paths {
		cancels = append(cancels, st.Watch(path, func() {
			select {
			case signal <- struct{}{}:
			default:
			}
		}))
	}
	return signal, func() {
		for _, cancel := range cancels {
			cancel()
		}
	}
}
