package store

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"
)

// ReadOnly is one session on another program's tree. It has no way to write.
type ReadOnly struct {
	link *link
	root string
}

// Stat is what ReadOnly tells of a node without fetching it.
type Stat struct {
	Size, Children, Version int
	Ephemeral               bool
	// Modified grows with each change of the data, and Listed with each change of the children.
	Modified, Listed int64
	Time             time.Time
}

// DialReadOnly connects. Of o, it uses only the way in and Root.
func DialReadOnly(ctx context.Context, o Options) (*ReadOnly, error) {
	o.SessionTimeout = cmp.Or(o.SessionTimeout, 10*time.Second)
	o.Patience = cmp.Or(o.Patience, 4*time.Second)
	l := newLink(o, new(atomic.Int64), func() {})
	defer context.AfterFunc(ctx, func() { l.end(unavailable("gave up connecting to ZooKeeper: %v", ctx.Err())) })()
	err := l.connect(o, func(e zk.Event) {
		if e.Type == zk.EventSession {
			l.setState(e.State)
		}
	})
	if err == nil && o.User != "" {
		_, err = repeatable(l, func() (bool, error) { return true, l.conn.AddAuth("digest", []byte(o.User+":"+o.Password)) })
	}
	if err != nil {
		l.close()
		return nil, err
	}
	return &ReadOnly{l, o.Root}, nil
}

// Stat describes the node at path, which is empty for the root or starts with "/".
func (r *ReadOnly) Stat(path string) (Stat, error) {
	return repeatable(r.link, func() (Stat, error) {
		exists, s, err := r.link.conn.Exists(r.root + path)
		if err != nil || !exists {
			return Stat{}, cmp.Or(err, zk.ErrNoNode)
		}
		return Stat{
			Size: int(s.DataLength), Children: int(s.NumChildren), Version: int(s.Version), Ephemeral: s.EphemeralOwner != 0,
			Modified: s.Mzxid, Listed: s.Pzxid, Time: time.UnixMilli(s.Mtime),
		}, nil
	})
}

// Data fetches a node's data.
func (r *ReadOnly) Data(path string) ([]byte, error) {
	return repeatable(r.link, func() ([]byte, error) {
		data, _, err := r.link.conn.Get(r.root + path)
		return data, err
	})
}

// Children lists a node's children, in no order.
func (r *ReadOnly) Children(path string) ([]string, error) {
	return repeatable(r.link, func() ([]string, error) {
		names, _, err := r.link.conn.Children(r.root + path)
		return names, err
	})
}

// Close ends the session.
func (r *ReadOnly) Close() { r.link.close() }
