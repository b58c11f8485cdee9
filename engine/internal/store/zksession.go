package store

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/go-zookeeper/zk"

	"stormtui/engine/internal/guard"
)

// session is a ZooKeeper store for the life of one session.
type session struct {
	*link
	id      int64
	options Options
	// acl is the root's, which every node gets. It is nil for a user who may only read.
	acl      []zk.ACL
	mirror   *mirror
	receipts receipts
	// uploads holds the data of the large records being written, by token.
	uploads sync.Map
	workers sync.WaitGroup
}

func (z *ZooKeeper) openSession(ctx context.Context) (*session, error) {
	s := &session{link: newLink(z.options, &z.roundTrips, z.wakeAll), options: z.options}
	s.mirror = newMirror(s, func(t *Tree, changed []string) {
		z.tree.Store(t)
		z.watchers.notify(changed)
	})
	defer context.AfterFunc(ctx, func() { s.end(unavailable("gave up connecting to ZooKeeper: %v", ctx.Err())) })()
	err := s.start(func(e zk.Event) {
		switch {
		case e.Type != zk.EventSession:
			s.mirror.heard(e)
		case s.setState(e.State):
			if e.State == zk.StateHasSession {
				// What happened during a break may have raised no event.
				s.mirror.distrust()
			}
			z.wakeAll()
		}
	})
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) start(heard func(zk.Event)) error {
	if err := s.connect(s.options, heard); err != nil {
		return err
	}
	s.id = s.conn.SessionID()
	if err := s.enter(); err != nil {
		return err
	}
	s.spawn(s.mirror.run)
	return s.mirror.settle()
}

func (s *session) spawn(f func()) { s.workers.Go(func() { guard.Run(f) }) }

// serve looks after the session, and says why it ended.
func (s *session) serve(ctx context.Context) error {
	s.spawn(s.tidyPeriodically)
	for check := time.Tick(s.dialer.sessionTimeout() / 8); ; {
		select {
		case <-ctx.Done():
			return errClosed
		case <-s.life.Done():
			return context.Cause(s.life)
		case <-check:
		}
		// A server that lost its data refuses the session for ever, without calling it expired.
		// One that was only away still has it, with our nodes, so that is worth waiting for.
		_, down := s.state()
		if f, _ := s.dialer.diagnosis(); f.sessionOnly && !down.IsZero() && time.Since(down) > s.dialer.sessionTimeout() {
			return s.diagnose()
		}
	}
}

func (s *session) close() {
	s.link.close()
	s.workers.Wait()
}

// absolute returns the server's name for path; the library has no chroot.
func (s *session) absolute(path string) string {
	if path == "/" {
		return s.options.Root
	}
	return s.options.Root + path
}

// Get implements Reader.
func (s *session) Get(path string) (Node, error) {
	if !ValidPath(path) {
		return Node{}, pathError(path, ErrBadPath)
	}
	n, err := s.read(path, false)
	for err == nil {
		m, chunked := parseManifest(n.Data)
		if !chunked {
			return n, nil
		}
		data, joinErr := s.join(m)
		if !errors.Is(joinErr, errDamaged) {
			n.Data, n.Size = data, len(data)
			return n, about(path, joinErr)
		}
		// Its chunks go when a record is replaced, so look again before blaming it.
		before := n.Modified
		n, err = s.read(path, false)
		if err == nil && n.Modified == before {
			err = joinErr
		}
	}
	return Node{}, about(path, err)
}

// Children implements Reader.
func (s *session) Children(path string) ([]string, error) {
	if !ValidPath(path) {
		return nil, pathError(path, ErrBadPath)
	}
	names, err := s.list(path, false)
	return names, about(path, err)
}

// about adds the path to an error that concerns the node and not the connection.
func about(path string, err error) error {
	if err == nil || errors.Is(err, ErrUnavailable) {
		return err
	}
	return pathError(path, err)
}

func nodeOf(data []byte, stat *zk.Stat) Node {
	if stat == nil {
		return Node{}
	}
	if len(data) == 0 {
		data = nil
	}
	return Node{Data: data, Size: int(stat.DataLength), Version: stat.Version, Owner: stat.EphemeralOwner, Modified: stat.Mzxid}
}

// read returns a node as the server has it: a large record is only its manifest.
func (s *session) read(path string, watch bool) (Node, error) {
	return repeatable(s.link, func() (Node, error) {
		if watch {
			data, stat, _, err := s.conn.GetW(s.absolute(path))
			return nodeOf(data, stat), err
		}
		data, stat, err := s.conn.Get(s.absolute(path))
		return nodeOf(data, stat), err
	})
}

// stat returns a node without its data.
func (s *session) stat(path string, watch bool) (Node, error) {
	return repeatable(s.link, func() (Node, error) {
		var exists bool
		var stat *zk.Stat
		var err error
		if watch {
			exists, stat, _, err = s.conn.ExistsW(s.absolute(path))
		} else {
			exists, stat, err = s.conn.Exists(s.absolute(path))
		}
		if err == nil && !exists {
			err = zk.ErrNoNode
		}
		return nodeOf(nil, stat), err
	})
}

func (s *session) list(path string, watch bool) ([]string, error) {
	names, err := repeatable(s.link, func() (names []string, err error) {
		if watch {
			names, _, _, err = s.conn.ChildrenW(s.absolute(path))
		} else {
			names, _, err = s.conn.Children(s.absolute(path))
		}
		return names, err
	})
	if path == "/" {
		names = slices.DeleteFunc(names, func(name string) bool { return name == privateDir[1:] })
	}
	slices.Sort(names)
	return names, err
}

// catchUp brings our server level with the ensemble's leader.
func (s *session) catchUp() error {
	_, err := repeatable(s.link, func() (string, error) { return s.conn.Sync(s.options.Root) })
	return err
}

func (s *session) sync() error {
	if err := s.catchUp(); err != nil {
		return err
	}
	return s.mirror.settle()
}

// together runs f for each index below n, with enough at once to fill the connection.
func together(n int, f func(i int)) {
	const width = 64
	var all sync.WaitGroup
	for first := range min(n, width) {
		all.Go(func() {
			guard.Run(func() {
				for i := first; i < n; i += width {
					f(i)
				}
			})
		})
	}
	all.Wait()
}
