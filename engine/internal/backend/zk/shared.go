// Package zk is a cluster in a real ZooKeeper. Every process runs the
// pipeline itself; this package adds what sharing takes: a check of the root,
// the election of one host, and that host's trust in what others submit.
package zk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/embedded"
	"stormtui/engine/internal/clock"
	"stormtui/engine/internal/guard"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/store"
	"stormtui/engine/internal/target"
)

// Options are a process's own choices.
type Options struct {
	// TrustSubmitters lets anyone's topology run programs and touch files while this process is host.
	TrustSubmitters bool
	// KeyDir is the user's config folder, which holds the key that tells their own topologies.
	KeyDir string
	// Visit and Patience are as in store.Options.
	Visit    bool
	Patience time.Duration
}

// Cluster is a cluster.Cluster, Lab, Hostable and Watchable.
type Cluster struct {
	*embedded.Cluster
	loop     *clock.Loop
	store    *store.ZooKeeper
	election *election
	stop     func()
	stopped  chan struct{}
	closing  sync.Once
	// registering is the goroutine that keeps this process among the watchers.
	registering sync.WaitGroup
}

// Connect joins the cluster at t, and creates it if its root is missing or
// empty. On a Visit it returns store.ErrNoRoot instead.
func Connect(ctx context.Context, t target.Target, config embedded.Config, o Options) (*Cluster, error) {
	way, err := storeOptions(t, o)
	if err != nil {
		return nil, err
	}
	c := &Cluster{loop: clock.NewReal(), stopped: make(chan struct{})}
	c.store, err = store.Dial(ctx, c.loop, way)
	if err != nil {
		c.loop.Close()
		if errors.Is(err, ErrRealCluster) {
			return nil, err
		}
		return nil, unreachable(t, err)
	}
	trust := newTrust(c.store, config.Kinds, t.Root, o)
	config.User = cmp.Or(t.Owner, config.User)
	c.Cluster, err = embedded.Open(c.loop, c.store, config,
		embedded.Shared{
			Address: t.String(), Sign: trust.sign, Vet: trust.vet, Admit: trust.admit,
			Identity: trust.identity, HostKey: trust.hostKey,
		})
	if err != nil {
		c.store.Close()
		c.loop.Close()
		return nil, unreachable(t, err)
	}
	c.election = newElection(c.Cluster, c.store, trust)
	c.Publish() // so that the first snapshot names the host
	ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	guard.Go(func() {
		defer close(c.stopped)
		c.election.run(ctx)
	})
	return c, nil
}

func storeOptions(t target.Target, o Options) (store.Options, error) {
	password, passwordErr := t.Password()
	tls, tlsErr := t.TLSConfig()
	return store.Options{
		Hosts: t.Hosts, Root: t.Root, Visit: o.Visit, User: t.User, Password: password, TLS: tls,
		SessionTimeout: t.SessionTimeout, Patience: o.Patience,
		Inspect: inspectRoot, InspectAbove: inspectAbove, OpenDir: string(records.Watchers),
		Bulky: []string{string(records.Resources), string(records.Checkpoints)},
		Busy: []string{
			string(records.Metrics), string(records.TaskBeats), string(records.Checkpoints), string(records.TaskErrors), records.EventsPath,
		},
	}, errors.Join(passwordErr, tlsErr)
}

func unreachable(t target.Target, err error) error {
	if errors.Is(err, store.ErrNoRoot) {
		return err
	}
	if errors.Is(err, store.ErrNoAuth) && t.User == "" {
		err = fmt.Errorf("%w; %s", err, target.CredentialsHint)
	}
	return cluster.Errorf(cluster.Unavailable, "%s: %v", t, err)
}

// Host implements cluster.Hostable. It returns once this process is host or stands by.
func (c *Cluster) Host(ctx context.Context) error {
	if err := c.ask(ctx, true); err != nil {
		return cluster.AsError(err, cluster.Unavailable)
	}
	return nil
}

// Refresh implements cluster.Cluster, with Snapshot.Host as current as the rest.
func (c *Cluster) Refresh(ctx context.Context) (*cluster.Snapshot, error) {
	if _, err := c.Cluster.Refresh(ctx); err != nil {
		return nil, err
	}
	c.election.announce()
	return c.Cluster.Refresh(ctx)
}

func (c *Cluster) ask(ctx context.Context, stand bool) error {
	outcome := make(chan error, 1)
	select {
	case c.election.requests <- request{stand, outcome}:
	case <-c.stopped:
		return errors.New("the cluster is closed")
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-outcome:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close implements cluster.Cluster. The topologies stay in ZooKeeper, and a
// process that stands by takes them over at once.
func (c *Cluster) Close(ctx context.Context) (err error) {
	c.closing.Do(func() {
		// No new term may begin, but one that is lost during the drain must still end.
		_ = c.ask(context.WithoutCancel(ctx), false)
		err = c.Cluster.Close(ctx)
		c.stop()
		<-c.stopped
		err = errors.Join(err, c.store.Close())
		c.registering.Wait()
		c.loop.Close()
	})
	return err
}
