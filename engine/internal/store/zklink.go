package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"

	"stormtui/engine/internal/guard"
)

// errLost is a call whose connection broke after it may have been sent.
var errLost = errors.New("no reply")

// link is one session's connection, with a deadline on every call. It ends with
// the session: left alone, the library would open the next one unannounced and
// send the old one's requests in it.
type link struct {
	conn       *zk.Conn
	dialer     *dialer
	patience   time.Duration
	roundTrips *atomic.Int64
	life       context.Context
	end        context.CancelCauseFunc
	// changed is told when the link is given up, of which the library has not heard.
	changed func()

	mu sync.Mutex
	// up is closed while there is a connection; downSince is zero then.
	up        chan struct{}
	downSince time.Time
}

type silentLogger struct{}

func (silentLogger) Printf(string, ...any) {}

func newLink(o Options, roundTrips *atomic.Int64, changed func()) *link {
	l := &link{patience: o.Patience, roundTrips: roundTrips, changed: changed, up: make(chan struct{}), downSince: time.Now()}
	l.life, l.end = context.WithCancelCause(context.Background())
	l.dialer = &dialer{life: l.life, tls: o.TLS, patience: o.Patience}
	return l
}

// connect waits for a session, or for every server to have failed. The library
// calls heard from its own goroutine, so heard must not block.
func (l *link) connect(o Options, heard func(zk.Event)) error {
	// A list of 200,000 children is a reply of some megabytes.
	const largestReply = 64 << 20
	up, began := l.up, time.Now()
	conn, _, err := zk.Connect(o.Hosts, o.SessionTimeout,
		zk.WithDialer(l.dialer.dial), zk.WithHostProvider(l.dialer), zk.WithLogger(silentLogger{}),
		zk.WithMaxBufferSize(largestReply), zk.WithEventCallback(heard))
	if err != nil {
		return unavailable("%v", err)
	}
	l.conn = conn
	for poll := time.Tick(10 * time.Millisecond); ; {
		select {
		case <-up:
			return nil
		case <-l.life.Done():
			return context.Cause(l.life)
		case <-poll:
		}
		if f, all := l.dialer.diagnosis(); all && (!f.temporary || time.Since(began) > l.patience*3/4) {
			return unavailable("%s", f.text)
		}
	}
}

// setState follows the library's state, and reports whether the link came or went.
func (l *link) setState(state zk.State) bool {
	if state == zk.StateExpired {
		l.end(unavailable("the ZooKeeper session expired"))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch wasUp := l.downSince.IsZero(); {
	case state == zk.StateHasSession && !wasUp:
		l.downSince = time.Time{}
		close(l.up)
	case state == zk.StateDisconnected && wasUp:
		l.downSince, l.up = time.Now(), make(chan struct{})
	default:
		return false
	}
	return true
}

func (l *link) state() (up <-chan struct{}, downSince time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.up, l.downSince
}

// trouble says why there is no connection now.
func (l *link) trouble() error {
	if l.life.Err() != nil {
		return context.Cause(l.life)
	}
	if _, downSince := l.state(); downSince.IsZero() {
		return nil
	}
	return l.diagnose()
}

func (l *link) diagnose() error {
	f, _ := l.dialer.diagnosis()
	return unavailable("%s", f.text)
}

// await rides out a short break. Once a break is older than that, it fails at
// once, so that an outage holds a caller up only one time.
func (l *link) await() error {
	if up, downSince := l.state(); !downSince.IsZero() {
		select {
		case <-up:
		case <-l.life.Done():
		case <-time.After(l.patience - time.Since(downSince)):
		}
	}
	return l.trouble()
}

// giveUp drops a connection that has fallen silent.
func (l *link) giveUp() {
	host := l.conn.Server()
	l.dialer.fail(host, frozen(host))
	l.setState(zk.StateDisconnected)
	if l.dialer.Len() == 1 {
		// There is no other server to wait for.
		l.mu.Lock()
		if !l.downSince.IsZero() {
			l.downSince = time.Now().Add(-l.patience)
		}
		l.mu.Unlock()
	}
	l.dialer.cut()
	l.changed()
}

// call sends one request of about that many bytes, and waits for as long as the
// server keeps talking.
func call[T any](l *link, size int, request func() (T, error)) (T, error) {
	// The slowest uplink that is not taken for a frozen server, in bytes a second.
	const slowest = 256 << 10
	type reply struct {
		value T
		err   error
	}
	var none T
	if err := l.await(); err != nil {
		return none, err
	}
	l.roundTrips.Add(1)
	up, _ := l.state()
	replies := make(chan reply, 1)
	guard.Go(func() {
		value, err := request()
		replies <- reply{value, err}
	})
	patience := l.patience + time.Duration(size)*time.Second/slowest
	timer := time.NewTimer(patience)
	defer timer.Stop()
	for {
		select {
		case r := <-replies:
			return r.value, translate(r.err)
		case <-l.life.Done():
			return none, errLost
		case <-timer.C:
		}
		if now, _ := l.state(); now != up {
			return none, errLost
		}
		left := patience - time.Since(l.dialer.lastHeard())
		if left <= 0 {
			l.giveUp()
			return none, errLost
		}
		timer.Reset(left)
	}
}

// lostTries bounds the attempts at a request that itself breaks the connection.
const lostTries = 4

// repeatable is call for a request that may be sent twice.
func repeatable[T any](l *link, request func() (T, error)) (value T, err error) {
	for range lostTries {
		value, err = call(l, 0, request)
		if !errors.Is(err, errLost) {
			return value, err
		}
	}
	return value, l.diagnose()
}

var translations = map[error]error{
	zk.ErrNoNode: ErrNoNode, zk.ErrNodeExists: ErrNodeExists, zk.ErrBadVersion: ErrBadVersion,
	zk.ErrNotEmpty: ErrNotEmpty, zk.ErrNoChildrenForEphemerals: ErrEphemeralParent,
	zk.ErrInvalidPath: ErrBadPath, zk.ErrBadArguments: ErrBadPath,
	zk.ErrNoAuth: ErrNoAuth, zk.ErrAuthFailed: ErrNoAuth, zk.ErrInvalidACL: ErrNoAuth,
	zk.ErrConnectionClosed: errLost, zk.ErrNoServer: errLost, zk.ErrClosing: errLost,
	zk.ErrSessionExpired: errLost, zk.ErrSessionMoved: errLost,
}

func translate(err error) error {
	if ours, ok := translations[err]; ok || err == nil {
		return ours
	}
	if _, ok := errors.AsType[interface {
		error
		Timeout() bool
	}](err); ok {
		return errLost
	}
	return fmt.Errorf("ZooKeeper: %w", err)
}

// close ends the session at once if the server can be told, and else leaves it to expire.
func (l *link) close() {
	_, downSince := l.state()
	l.end(errClosed)
	if l.conn != nil && downSince.IsZero() {
		l.conn.Close()
	} else if l.conn != nil {
		guard.Go(l.conn.Close)
	}
	l.dialer.cut()
}
