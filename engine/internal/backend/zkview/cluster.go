// Package zkview shows the ZooKeeper tree of a real Apache Storm or JStorm as a
// cluster that can only be looked at. The tree gives status, placement, liveness
// and errors; the graph, the conf and the code are on Nimbus's disk.
package zkview

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/guard"
	"stormtui/engine/internal/store"
	"stormtui/engine/topology"
)

// engine is what differs between Storm's tree and JStorm's.
type engine struct {
	name string
	// signs are children of the root that tell it from the other.
	signs []string
	// fetched are the children of the root that may be read. All others, among
	// them credentials and secretkeys, are never asked for more than their Stat.
	fetched []string
	// quiet are those whose changes are left out of the timeline.
	quiet []string
	read  func(root *node, s *cluster.Snapshot)
}

var engines = []*engine{&stormEngine, &jstormEngine}

func engineOf(children []string) *engine {
	has := func(name string) bool { return slices.Contains(children, name) }
	for _, e := range engines {
		if slices.ContainsFunc(e.signs, has) && (has("assignments") || has("supervisors")) && !has("claims") {
			return e
		}
	}
	return nil
}

// Owner returns "Apache Storm" or "JStorm" for a root with those children, or "".
func Owner(children []string) string {
	if e := engineOf(children); e != nil {
		return e.name
	}
	return ""
}

// source is the part of store.ReadOnly that a look needs.
type source interface {
	Stat(path string) (store.Stat, error)
	Data(path string) ([]byte, error)
	Children(path string) ([]string, error)
	Close()
}

// Cluster implements cluster.Cluster, and refuses every change.
type Cluster struct {
	dial     func(context.Context) (source, error)
	snapshot atomic.Pointer[cluster.Snapshot]
	changed  chan struct{}
	stop     context.CancelFunc
	stopped  chan struct{}

	// looking is held during a look, and guards the rest.
	looking sync.Mutex
	source  source
	root    *node
	closed  bool
}

// Connect takes a first look at the tree, and keeps looking.
func Connect(ctx context.Context, address string, o store.Options) (cluster.Cluster, error) {
	return connect(ctx, address, func(ctx context.Context) (source, error) { return store.DialReadOnly(ctx, o) })
}

func connect(ctx context.Context, address string, dial func(context.Context) (source, error)) (cluster.Cluster, error) {
	c := &Cluster{dial: dial, changed: make(chan struct{}, 1), stopped: make(chan struct{})}
	c.snapshot.Store(&cluster.Snapshot{Kind: cluster.Observed, Address: address})
	if _, err := c.Refresh(ctx); err != nil {
		return nil, err
	}
	ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	guard.Go(func() { c.poll(ctx) })
	return c, nil
}

// poll waits longer after a slow look, so as not to burden a large cluster.
func (c *Cluster) poll(life context.Context) {
	const shortest = 500 * time.Millisecond
	for pause := shortest; life.Err() == nil; {
		select {
		case <-life.Done():
		case <-time.After(pause):
			start := time.Now()
			_, _ = c.Refresh(life) // a failure shows as a stale snapshot
			pause = max(shortest, 4*time.Since(start))
		}
	}
	c.looking.Lock()
	defer c.looking.Unlock()
	c.closed = true
	c.hangUp()
	close(c.changed)
	close(c.stopped)
}

func (c *Cluster) hangUp() {
	if c.source != nil {
		c.source.Close()
		c.source = nil
	}
}

// Refresh implements cluster.Cluster.
func (c *Cluster) Refresh(ctx context.Context) (*cluster.Snapshot, error) {
	c.looking.Lock()
	defer c.looking.Unlock()
	last := c.Snapshot()
	if c.closed {
		return nil, cluster.Errorf(cluster.Unavailable, "the connection to %s is closed", last.Address)
	}
	next, err := c.look(ctx, last)
	if err != nil {
		c.hangUp()
		stale := *last
		stale.Stale = err.Error()
		c.publish(&stale, last.Stale != stale.Stale)
		return nil, cluster.AsError(err, cluster.Unavailable)
	}
	c.publish(next, next.Store != last.Store || next.Stale != last.Stale || !sameTrouble(last, next))
	return next, nil
}

// sameTrouble is false when mere time has made a worker silent.
func sameTrouble(a, b *cluster.Snapshot) bool {
	return slices.EqualFunc(a.Topologies, b.Topologies, func(x, y *cluster.Topology) bool { return x.Trouble == y.Trouble })
}

func (c *Cluster) publish(s *cluster.Snapshot, differs bool) {
	c.snapshot.Store(s)
	if !differs {
		return
	}
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

func (c *Cluster) look(ctx context.Context, last *cluster.Snapshot) (*cluster.Snapshot, error) {
	if c.source == nil {
		dialled, err := c.dial(ctx)
		if err != nil {
			return nil, err
		}
		c.source = dialled
	}
	root, e, err := readTree(ctx, c.source, c.root)
	if err != nil {
		return nil, err
	}
	next := &cluster.Snapshot{
		Kind: cluster.Observed, Address: last.Address, At: time.Now(), Store: root, Events: last.Events,
		ReadOnly: fmt.Sprintf("%s is the tree of a real %s, which is only looked at", last.Address, e.name),
	}
	e.read(root, next)
	finish(next)
	for _, dir := range root.children {
		if dir.denied && !slices.Contains(e.quiet, dir.name) {
			next.Stale = fmt.Sprintf("ZooKeeper does not let this user read %s, so the view is not whole", dir.path)
		}
	}
	if c.root != nil {
		next.Events = timeline(last.Events, c.root, root, e, next.At)
	}
	c.root = root
	return next, nil
}

// Snapshot implements cluster.Cluster.
func (c *Cluster) Snapshot() *cluster.Snapshot { return c.snapshot.Load() }

// Changed implements cluster.Cluster.
func (c *Cluster) Changed() <-chan struct{} { return c.changed }

// Close implements cluster.Cluster.
func (c *Cluster) Close(ctx context.Context) error {
	c.stop()
	select {
	case <-c.stopped:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *Cluster) refusal() *cluster.Error {
	return cluster.Errorf(cluster.Authorization, "%s", c.Snapshot().ReadOnly)
}

// Submit implements cluster.Cluster.
func (c *Cluster) Submit(cluster.Request) cluster.Submission { return refused{c.refusal()} }

// Activate implements cluster.Cluster.
func (c *Cluster) Activate(context.Context, cluster.Target) error { return c.refusal() }

// Deactivate implements cluster.Cluster.
func (c *Cluster) Deactivate(context.Context, cluster.Target) error { return c.refusal() }

// Kill implements cluster.Cluster.
func (c *Cluster) Kill(context.Context, cluster.Target, *time.Duration) error { return c.refusal() }

// Rebalance implements cluster.Cluster.
func (c *Cluster) Rebalance(context.Context, cluster.Target, cluster.Rebalance) error {
	return c.refusal()
}

// PreviewRebalance implements cluster.Cluster.
func (c *Cluster) PreviewRebalance(context.Context, cluster.Target, cluster.Rebalance) (cluster.Preview, error) {
	return cluster.Preview{}, c.refusal()
}

// UpdateConf implements cluster.Cluster.
func (c *Cluster) UpdateConf(context.Context, cluster.Target, topology.Map) error { return c.refusal() }

// refused is a submission that has failed at its first step.
type refused struct{ why *cluster.Error }

func (r refused) Step(context.Context) cluster.Progress   { return r.Progress() }
func (r refused) Cancel(context.Context) cluster.Progress { return r.Progress() }
func (refused) FailAt(string)                             {}

func (r refused) Progress() cluster.Progress {
	return cluster.Progress{Steps: []cluster.Step{{Name: cluster.StepBuild, State: cluster.StepFailed}}, Done: true, Err: r.why}
}
