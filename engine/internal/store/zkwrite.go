package store

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/go-zookeeper/zk"
)

var errReadOnly = &explained{ErrNoAuth, "this ZooKeeper user may only read the cluster: writing takes the rights cdrwa on its root"}

// receipt is an ephemeral node that each write steps on by one version. A write
// whose reply was lost is simply sent again: if the first copy was applied, the
// second fails on the receipt, and nothing is done twice.
type receipt struct {
	path string
	uses int32
}

func (r receipt) op() Op {
	if r.uses == 0 {
		return EphemeralOp(r.path, nil)
	}
	return SetOp(r.path, nil, r.uses-1)
}

// receipts holds a session's receipts that no write is using.
type receipts struct {
	mu   sync.Mutex
	idle []receipt
	made int
}

func (rs *receipts) take(session int64) receipt {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if len(rs.idle) == 0 {
		rs.made++
		return receipt{path: fmt.Sprintf("%s/%x-%d", receiptDir, uint64(session), rs.made)}
	}
	r := rs.idle[0]
	rs.idle = rs.idle[1:]
	return r
}

func (rs *receipts) giveBack(r receipt) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	rs.idle = append(rs.idle, r)
}

// multi applies ops, which it may change, and lets the mirror catch up.
func (s *session) multi(ops []Op) error {
	if s.acl == nil {
		return errReadOnly
	}
	replacesChunks := slices.ContainsFunc(ops, func(op Op) bool { return op.Kind != Check && s.mirror.chunked(op.Path) })
	given := len(ops)
	ops, tokens, err := s.spill(ops)
	if err == nil {
		err = s.commit(ops)
	}
	if blamed, ok := errors.AsType[*OpError](err); ok && blamed.Index >= given {
		err = unavailable("the chunks of a large record were removed while it was written")
	}
	if !errors.Is(err, ErrUnavailable) && !errors.Is(err, ErrOutcomeUnknown) {
		// The events of a write come before its reply. If the link breaks now, the write still stands.
		_ = s.mirror.settle()
	}
	for _, token := range tokens {
		s.uploads.Delete(token)
	}
	if replacesChunks || err != nil && len(tokens) > 0 {
		s.tidy()
	}
	return err
}

// commit applies ops, which fit one request, exactly once.
func (s *session) commit(ops []Op) error {
	r := s.receipts.take(s.id)
	all := append([]Op{r.op()}, ops...)
	blamed, err := s.send(all)
	lost := errors.Is(err, errLost)
	for try := 1; try < lostTries && errors.Is(err, errLost); try++ {
		blamed, err = s.send(all)
	}
	switch {
	case err == nil, lost && blamed == 0 && (errors.Is(err, ErrBadVersion) || errors.Is(err, ErrNodeExists)):
		r.uses++
		s.receipts.giveBack(r)
		return nil
	case blamed > 0:
		s.receipts.giveBack(r)
		return &OpError{blamed - 1, ops[blamed-1].Path, err}
	case errors.Is(err, errLost):
		return fmt.Errorf("%w: %s", ErrOutcomeUnknown, s.diagnose().Error())
	case lost:
		return fmt.Errorf("%w: %s", ErrOutcomeUnknown, err.Error())
	case blamed == 0 && errors.Is(err, ErrNoAuth):
		return errReadOnly
	case blamed == 0:
		s.end(unavailable("nodes under %s were removed from outside", s.options.Root))
		return s.trouble()
	}
	s.receipts.giveBack(r)
	return err
}

// send makes one Multi request, and returns the index of the op to blame, or -1.
func (s *session) send(ops []Op) (blamed int, err error) {
	requests := make([]any, len(ops))
	for i, op := range ops {
		requests[i] = s.request(op)
	}
	results, err := call(s.link, s.requestSize(ops...), func() ([]zk.MultiResponse, error) { return s.conn.Multi(requests...) })
	if err == nil || errors.Is(err, errLost) {
		return -1, err
	}
	// The ops before the one that failed show no error, and those after it a made-up one.
	return slices.IndexFunc(results, func(r zk.MultiResponse) bool { return r.Error != nil }), err
}

func (s *session) request(op Op) any {
	path, data := s.absolute(op.Path), op.Data
	if data == nil {
		data = []byte{}
	}
	switch op.Kind {
	case Create:
		create := &zk.CreateRequest{Path: path, Data: data, Acl: s.acl}
		if op.Path == s.options.OpenDir {
			create.Acl = withRight(s.acl, zk.PermCreate)
		}
		if op.Ephemeral {
			create.Flags = zk.FlagEphemeral
		}
		return create
	case Set:
		return &zk.SetDataRequest{Path: path, Data: data, Version: op.Version}
	case Delete:
		return &zk.DeleteRequest{Path: path, Version: op.Version}
	default:
		return &zk.CheckVersionRequest{Path: path, Version: op.Version}
	}
}

func withRight(acl []zk.ACL, right int32) []zk.ACL {
	acl = slices.Clone(acl)
	for i := range acl {
		acl[i].Perms |= right
	}
	return acl
}

// register makes an ephemeral node with no receipt, which a user who may only
// read could not write. Making it twice does no harm.
func (s *session) register(path string, data []byte) error {
	acl := s.acl
	if acl == nil {
		acl = zk.WorldACL(zk.PermRead)
	}
	_, err := repeatable(s.link, func() (string, error) { return s.conn.Create(s.absolute(path), data, zk.FlagEphemeral, acl) })
	if errors.Is(err, ErrNodeExists) {
		return nil
	}
	return about(path, err)
}

// requestSize is an upper bound on what ops take on the wire and in the server's log.
func (s *session) requestSize(ops ...Op) int {
	const perOp, perACL = 48, 12
	size := 0
	for _, op := range ops {
		size += perOp + len(s.options.Root) + len(op.Path) + len(op.Data)
		if op.Kind == Create {
			for _, a := range s.acl {
				size += perACL + len(a.Scheme) + len(a.ID)
			}
		}
	}
	return size
}
