package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// dialer chooses servers and opens sockets for the client library, which by
// itself resolves names only once, waits minutes on a frozen server and
// allocates whatever length a stranger's first four bytes spell.
type dialer struct {
	life     context.Context
	tls      *tls.Config
	patience time.Duration
	heard    atomic.Pointer[time.Time]
	timeout  atomic.Int64

	mu    sync.Mutex
	hosts []string
	next  int
	// tried counts the attempts since a connection that lasted.
	tried       int
	connectedAt time.Time
	socket      net.Conn
	failures    map[string]failure
}

// Init implements zk.HostProvider.
func (d *dialer) Init(hosts []string) error {
	d.hosts, d.failures = hosts, map[string]failure{}
	d.hear()
	return nil
}

// Len implements zk.HostProvider.
func (d *dialer) Len() int { return len(d.hosts) }

// Next implements zk.HostProvider. The library pauses, and notices that it was
// closed, only when told that a round begins.
func (d *dialer) Next() (host string, newRound bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.connectedAt.IsZero() && time.Since(d.connectedAt) > time.Second {
		d.tried = 0
	}
	// Each server gets two chances before the first pause.
	newRound = d.tried > len(d.hosts) && d.tried%len(d.hosts) == 0 || d.life.Err() != nil
	host = d.hosts[d.next%len(d.hosts)]
	d.next++
	d.tried++
	d.connectedAt = time.Time{}
	return host, newRound
}

// Connected implements zk.HostProvider.
func (d *dialer) Connected() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.connectedAt = time.Now()
	clear(d.failures)
}

func (d *dialer) hear() { d.heard.Store(new(time.Now())) }

func (d *dialer) lastHeard() time.Time { return *d.heard.Load() }

// sessionTimeout is the one that the server granted.
func (d *dialer) sessionTimeout() time.Duration { return time.Duration(d.timeout.Load()) }

// handshakeTime leaves time to try another server, if there is one. It is short
// however patient we are: a handshake begun as a server starts is never answered.
func (d *dialer) handshakeTime() time.Duration {
	const longest = 8 * time.Second
	if len(d.hosts) > 1 {
		return min(d.patience/2, longest)
	}
	return min(d.patience*3/4, longest)
}

func (d *dialer) dial(_, host string, _ time.Duration) (net.Conn, error) {
	socket, err := d.open(host, d.handshakeTime())
	if err != nil {
		d.fail(host, dialFailure(host, err))
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.life.Err(); err != nil {
		socket.Close()
		return nil, err
	}
	d.socket = socket
	return &guardedConn{Conn: socket, dialer: d, host: host}, nil
}

func (d *dialer) open(host string, within time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(d.life, within)
	defer cancel()
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", host)
	if err != nil || d.tls == nil {
		return socket, err
	}
	config := d.tls.Clone()
	if config.ServerName == "" {
		config.ServerName, _, _ = net.SplitHostPort(host)
	}
	secure := tls.Client(socket, config)
	if err := secure.HandshakeContext(ctx); err != nil {
		socket.Close()
		return nil, tlsError{err}
	}
	return secure, nil
}

func (d *dialer) fail(host string, f failure) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.life.Err() == nil {
		d.failures[host] = f
	}
}

// diagnosis sums up what is known against the servers, and says whether all have failed.
func (d *dialer) diagnosis() (sum failure, all bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var texts []string
	for _, host := range d.hosts {
		if f, ok := d.failures[host]; ok {
			texts = append(texts, f.text)
			sum.temporary = sum.temporary || f.temporary
			sum.sessionOnly = sum.sessionOnly || f.sessionOnly
		}
	}
	sum.text = cmp.Or(strings.Join(texts, "; "), "the connection to ZooKeeper was lost")
	return sum, len(texts) == len(d.hosts)
}

// cut closes the socket, which fails every call that waits on it.
func (d *dialer) cut() {
	d.mu.Lock()
	socket := d.socket
	d.mu.Unlock()
	if secure, ok := socket.(*tls.Conn); ok {
		socket = secure.NetConn()
	}
	if socket != nil {
		socket.Close()
	}
}
