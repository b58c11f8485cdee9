package store

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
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

// failure is why a server gave no session. A passing one may clear in a moment.
type failure struct {
	text    string
	passing bool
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
	d.next, d.tried, d.connectedAt = d.next+1, d.tried+1, time.Time{}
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

// handshakeTime leaves time to try another server, if there is one.
func (d *dialer) handshakeTime() time.Duration {
	if len(d.hosts) > 1 {
		return d.patience / 2
	}
	return d.patience * 3 / 4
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

type tlsError struct{ error }

func dialFailure(host string, err error) failure {
	if handshake, ok := errors.AsType[tlsError](err); ok {
		if errors.Is(handshake.error, context.DeadlineExceeded) {
			return frozen(host)
		}
		return failure{text: fmt.Sprintf("TLS with %s failed: %v; check the port and the TLS settings", host, handshake.error)}
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return failure{text: fmt.Sprintf("the host name of %s cannot be resolved", host)}
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return failure{text: fmt.Sprintf("ZooKeeper at %s is down or unreachable (%v)", host, err)}
}

func frozen(host string) failure {
	return failure{text: fmt.Sprintf("ZooKeeper at %s is frozen: it takes connections but does not answer", host)}
}

func stranger(host string, answer []byte) failure {
	switch {
	case bytes.HasPrefix(answer, []byte("\x15\x03")):
		return failure{text: host + " speaks TLS; give the cluster TLS settings"}
	case bytes.HasPrefix(answer, []byte("HTTP")):
		return failure{text: host + " is not a ZooKeeper: it is a web server"}
	}
	return failure{text: fmt.Sprintf("%s is not a ZooKeeper: it answered %q", host, answer)}
}

func (d *dialer) fail(host string, f failure) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.life.Err() == nil {
		d.failures[host] = f
	}
}

// diagnosis says what is known against the servers, whether all have failed,
// and whether one of them may be about to recover.
func (d *dialer) diagnosis() (text string, all, passing bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var texts []string
	for _, host := range d.hosts {
		if f, ok := d.failures[host]; ok {
			texts, passing = append(texts, f.text), passing || f.passing
		}
	}
	if len(texts) == 0 {
		return "the connection to ZooKeeper was lost", false, false
	}
	return strings.Join(texts, "; "), len(texts) == len(d.hosts), passing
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

// guardedConn vets the server's first reply before the library sees it.
type guardedConn struct {
	net.Conn
	dialer   *dialer
	host     string
	greeting *bytes.Reader
}

func (c *guardedConn) Read(p []byte) (int, error) {
	if c.greeting == nil {
		if err := c.greet(); err != nil {
			return 0, err
		}
	}
	if c.greeting.Len() > 0 {
		return c.greeting.Read(p)
	}
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.dialer.hear()
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		c.dialer.fail(c.host, frozen(c.host))
	}
	return n, err
}

// greet reads the reply to the handshake: its length, the protocol's version,
// the timeout, the session, its password and perhaps a read-only flag.
func (c *guardedConn) greet() error {
	const shortest, longest = 20, 64
	if err := c.SetReadDeadline(time.Now().Add(c.dialer.handshakeTime())); err != nil {
		return err
	}
	reply := make([]byte, 4+longest)
	n, err := io.ReadAtLeast(c.Conn, reply[:4+shortest], 4)
	length := binary.BigEndian.Uint32(reply)
	if n > 0 && (length < shortest || length > longest) {
		c.dialer.fail(c.host, stranger(c.host, reply[:n]))
		return io.ErrUnexpectedEOF
	}
	if err == nil {
		_, err = io.ReadFull(c.Conn, reply[n:4+length])
	}
	if err != nil {
		c.dialer.fail(c.host, c.dialer.probe(c.host, err))
		return err
	}
	if millis := binary.BigEndian.Uint32(reply[8:]); millis > 0 {
		c.dialer.timeout.Store(int64(time.Duration(millis) * time.Millisecond))
		c.dialer.hear()
	}
	c.greeting = bytes.NewReader(reply[:4+length])
	return nil
}

// probe finds out why a handshake got no reply. The srvr command, ended as a
// line, draws an answer from a ZooKeeper and from most servers that await text.
func (d *dialer) probe(host string, cause error) failure {
	if op, ok := errors.AsType[*net.OpError](cause); ok && op.Op == "remote error" {
		return failure{text: fmt.Sprintf("%s refused our TLS certificate (%v); check the cert and key", host, op.Err)}
	}
	answer := make([]byte, 24)
	n := 0
	if socket, err := d.open(host, d.patience/8); err == nil {
		defer socket.Close()
		if socket.SetDeadline(time.Now().Add(d.patience/8)) == nil {
			_, _ = io.WriteString(socket, "srvr\r\n\r\n") // A failure shows as no answer.
			n, _ = socket.Read(answer)
		}
	}
	answer = answer[:n]
	switch lower := bytes.ToLower(answer); {
	case bytes.HasPrefix(lower, []byte("this zookeeper")):
		return failure{fmt.Sprintf("ZooKeeper at %s is not serving: it is starting, or has no quorum", host), true}
	case bytes.HasPrefix(lower, []byte("zookeeper")), bytes.HasPrefix(lower, []byte("srvr is not")):
		return failure{fmt.Sprintf("ZooKeeper at %s is up but gives no session: it is overloaded, or has lost data", host), true}
	case n > 0:
		return stranger(host, answer)
	case errors.Is(cause, os.ErrDeadlineExceeded):
		return frozen(host)
	}
	return failure{host + " hung up without a word: it is not a ZooKeeper, wants TLS or a client certificate, " +
		"or has too many connections from this address (maxClientCnxns)", true}
}
