package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"stormtui/engine/internal/clock"
	"stormtui/engine/internal/guard"
)

// Options say how to reach a tree in ZooKeeper.
type Options struct {
	// Hosts are the ensemble's host:port pairs.
	Hosts []string
	// Root is the node that paths start from. It is made if it is missing.
	Root string
	// Visit refuses a missing or empty root with ErrNoRoot, and writes nothing there.
	Visit bool
	// User and Password are the digest credentials, if any.
	User, Password string
	TLS            *tls.Config
	// SessionTimeout is what to ask the server for; 0 means 10 s.
	SessionTimeout time.Duration
	// Patience is how long a call waits on a silent server; 0 means 4 s.
	Patience time.Duration
	// Inspect may refuse a root that exists. It runs in each session, before any write.
	Inspect func(Reader) error
	// InspectAbove may refuse the root for the children of a node above it.
	InspectAbove func(path string, children []string) error
	// Bulky are the subtrees whose larger nodes Tree holds without their Data.
	Bulky []string
	// Busy are the subtrees that change all the time. Tree shows each Multi
	// whole or not at all, except for the part of it that lies in these.
	Busy []string
	// OpenDir is a directory in which even those who may only read can Register.
	OpenDir string
}

// Reader is the part of a Store that only looks.
type Reader interface {
	Get(path string) (Node, error)
	Children(path string) ([]string, error)
}

// ZooKeeper is a Store on a real ensemble. When its session ends, by expiry or
// because the server lost its data, it opens another by itself.
type ZooKeeper struct {
	options    Options
	watchers   watchers
	tree       atomic.Pointer[Tree]
	roundTrips atomic.Int64
	stop       context.CancelFunc
	stopped    chan struct{}

	mu sync.Mutex
	// session is nil between two sessions, and cause then says why.
	session *session
	cause   error
}

// Dial connects, and returns once Tree is filled. Watches are called on loop,
// also whenever the connection comes or goes.
func Dial(ctx context.Context, loop *clock.Loop, o Options) (*ZooKeeper, error) {
	o.SessionTimeout = cmp.Or(o.SessionTimeout, 10*time.Second)
	o.Patience = cmp.Or(o.Patience, 4*time.Second)
	z := &ZooKeeper{options: o, watchers: watchers{loop: loop}, stopped: make(chan struct{})}
	s, err := z.openSession(ctx)
	if err != nil {
		return nil, err
	}
	z.session = s
	ctx, z.stop = context.WithCancel(context.WithoutCancel(ctx))
	guard.Go(func() { z.keep(ctx, s) })
	return z, nil
}

// keep replaces each session that ends, until ctx does.
func (z *ZooKeeper) keep(ctx context.Context, s *session) {
	defer close(z.stopped)
	for s != nil {
		cause := s.serve(ctx)
		z.setSession(nil, cause)
		s.close()
		s = z.reopen(ctx)
	}
	z.setSession(nil, errClosed)
}

func (z *ZooKeeper) reopen(ctx context.Context) *session {
	for ctx.Err() == nil {
		s, err := z.openSession(ctx)
		if err == nil {
			z.setSession(s, nil)
			return s
		}
		if !errors.Is(err, ErrUnavailable) {
			err = unavailable("%v", err)
		}
		z.setSession(nil, err)
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
	return nil
}

func (z *ZooKeeper) setSession(s *session, cause error) {
	z.mu.Lock()
	z.session, z.cause = s, cause
	z.mu.Unlock()
	z.wakeAll()
}

func (z *ZooKeeper) wakeAll() { z.watchers.wake(func(*watcher) bool { return true }) }

func (z *ZooKeeper) current() (*session, error) {
	z.mu.Lock()
	defer z.mu.Unlock()
	return z.session, z.cause
}

// Get implements Store.
func (z *ZooKeeper) Get(path string) (Node, error) {
	s, err := z.current()
	if err != nil {
		return Node{}, err
	}
	return s.Get(path)
}

// Children implements Store.
func (z *ZooKeeper) Children(path string) ([]string, error) {
	s, err := z.current()
	if err != nil {
		return nil, err
	}
	return s.Children(path)
}

// Multi implements Store. When it returns, Tree is at least as new as what the
// ops met. A lost reply is settled on reconnecting, so ErrOutcomeUnknown means
// that the server stayed away.
func (z *ZooKeeper) Multi(ops ...Op) error {
	if err := checkPaths(ops); err != nil {
		return err
	}
	s, err := z.current()
	if err != nil || len(ops) == 0 {
		return err
	}
	return s.multi(slices.Clone(ops))
}

// Register makes an ephemeral node of that name in the OpenDir, if it has none.
func (z *ZooKeeper) Register(name string, data []byte) error {
	s, err := z.current()
	if err != nil {
		return err
	}
	return s.register(Join(z.options.OpenDir, name), data)
}

// Watch implements Store.
func (z *ZooKeeper) Watch(path string, changed func()) (cancel func()) {
	return z.watchers.add(0, path, changed)
}

// Tree implements Store.
func (z *ZooKeeper) Tree() *Tree { return z.tree.Load() }

// Sync implements Store.
func (z *ZooKeeper) Sync() error {
	s, err := z.current()
	if err != nil {
		return err
	}
	return s.sync()
}

// Session implements Store.
func (z *ZooKeeper) Session() (int64, error) {
	s, err := z.current()
	if err == nil {
		err = s.trouble()
	}
	if err != nil {
		return 0, err
	}
	return s.id, nil
}

// Lease returns how much longer the server is sure to keep that session, less a
// margin. Whoever acts on an ephemeral node must stop when it reaches zero, since
// an expiry is heard of only after others have acted on it.
func (z *ZooKeeper) Lease(session int64) time.Duration {
	s, _ := z.current()
	if s == nil || s.id != session || s.life.Err() != nil {
		return 0
	}
	return max(0, s.dialer.sessionTimeout()*2/3-time.Since(s.dialer.lastHeard()))
}

// RoundTrips counts the requests made so far, those that keep Tree current included.
func (z *ZooKeeper) RoundTrips() int64 { return z.roundTrips.Load() }

// Close implements Store.
func (z *ZooKeeper) Close() error {
	z.watchers.drop(func(*watcher) bool { return true })
	z.stop()
	<-z.stopped
	return nil
}

// explained is one of the package's errors in words of its own.
type explained struct {
	kind error
	text string
}

func (e *explained) Error() string { return e.text }

func (e *explained) Unwrap() error { return e.kind }

func unavailable(format string, args ...any) error {
	return &explained{ErrUnavailable, fmt.Sprintf(format, args...)}
}
