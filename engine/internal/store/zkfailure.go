package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"
)

// failure is why a server gave no session.
type failure struct {
	text string
	// temporary is set if it may clear in a moment, and sessionOnly if the server
	// might give a new session where it refuses the old one.
	temporary, sessionOnly bool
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

func notZooKeeper(host string, answer []byte) failure {
	switch {
	case bytes.HasPrefix(answer, []byte("\x15\x03")):
		return failure{text: host + " speaks TLS; give the cluster TLS settings"}
	case bytes.HasPrefix(answer, []byte("HTTP")):
		return failure{text: host + " is not a ZooKeeper: it is a web server"}
	}
	return failure{text: fmt.Sprintf("%s is not a ZooKeeper: it answered %q", host, answer)}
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
		c.dialer.fail(c.host, notZooKeeper(c.host, reply[:n]))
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
		return failure{fmt.Sprintf("ZooKeeper at %s is not serving: it is starting, or has no quorum", host), true, false}
	case bytes.HasPrefix(lower, []byte("zookeeper")), bytes.HasPrefix(lower, []byte("srvr is not")):
		return failure{fmt.Sprintf("ZooKeeper at %s is up but gives no session: it is overloaded, or has lost data", host), true, true}
	case n > 0:
		return notZooKeeper(host, answer)
	case errors.Is(cause, os.ErrDeadlineExceeded):
		return frozen(host)
	}
	return failure{host + " hung up without a word: it is not a ZooKeeper, wants TLS or a client certificate, " +
		"or has too many connections from this address (maxClientCnxns)", true, true}
}
