package storm

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"stormtui/engine/internal/backend/storm/wire"
)

// replyLimit is under the frame size that a SASL refusal reads as.
const replyLimit = 48 << 20

// patience is how long Nimbus may take.
type patience struct {
	// greeting bounds connecting and the first call, call any later one, and
	// submit the call that waits for the jar to be replicated.
	greeting, call, submit time.Duration
	// poll is the time between two looks, and assign bounds the wait for the
	// scheduler, beyond its own period.
	poll, assign time.Duration
}

var usualPatience = patience{
	greeting: 6 * time.Second, call: 15 * time.Second, submit: 3 * time.Minute,
	poll: 2 * time.Second, assign: 10 * time.Second,
}

// link is one connection to a Nimbus, for one goroutine. After an error that is
// not Nimbus's own refusal it is out of step, and must be closed.
type link struct {
	*wire.NimbusClient
	address  string
	secure   bool
	conn     *peekConn
	client   thrift.TClient
	patience patience
	// summary is its answer to the greeting.
	summary *wire.Summary
	// doubt says why this Nimbus may not be the leader, if it may not be.
	doubt string
}

// greet connects to one address and asks what it knows of the cluster.
func (d *dialer) greet(ctx context.Context, address string) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, d.patience.greeting)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, dialFailure(address, err)
	}
	l := &link{address: address, secure: d.security != nil, patience: d.patience}
	if l.secure {
		conn, err = handshake(ctx, conn, address, d.security)
		if err != nil {
			return nil, err
		}
	}
	if d.login != nil {
		if err := d.login.on(ctx, conn, address); err != nil {
			conn.Close()
			return nil, err
		}
	}
	l.speakOn(conn)
	l.summary, err = l.GetClusterInfo(ctx)
	if err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func handshake(ctx context.Context, conn net.Conn, address string, security *tls.Config) (net.Conn, error) {
	security = security.Clone()
	if security.ServerName == "" {
		security.ServerName, _, _ = net.SplitHostPort(address)
	}
	security.MaxVersion = tls.VersionTLS12 // Nimbus has no later one
	secured := tls.Client(conn, security)
	if err := secured.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, handshakeFailure(address, err, len(security.Certificates) > 0)
	}
	return secured, nil
}

func (l *link) speakOn(conn net.Conn) {
	l.conn = &peekConn{Conn: conn}
	limits := &thrift.TConfiguration{MaxMessageSize: replyLimit, MaxFrameSize: replyLimit, TBinaryStrictRead: new(true)}
	var transport thrift.TTransport = thrift.NewStreamTransportRW(l.conn)
	if !l.secure { // Nimbus's TLS port is not framed
		transport = thrift.NewTFramedTransportConf(transport, limits)
	}
	protocol := thrift.NewTBinaryProtocolConf(transport, limits)
	l.client = thrift.NewTStandardClient(protocol, protocol)
	l.NimbusClient = wire.NewNimbusClient(l)
}

// Call implements thrift.TClient: it gives each call a deadline, and puts each
// failure that is not a declared exception into words.
func (l *link) Call(ctx context.Context, method string, args, result thrift.TStruct) (thrift.ResponseMeta, error) {
	wait := l.patience.call
	if method == "submitTopologyWithOpts" {
		wait = l.patience.submit
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	defer context.AfterFunc(ctx, l.close)()
	meta, err := l.client.Call(ctx, method, args, result)
	if err != nil {
		err = l.failure(method, errors.Join(ctx.Err(), err))
	}
	return meta, err
}

func (l *link) close() { l.conn.Close() }

// peekConn keeps the first bytes that arrive, which tell what the peer is.
type peekConn struct {
	net.Conn
	first []byte
}

func (c *peekConn) Read(p []byte) (int, error) {
	const keep = 16
	n, err := c.Conn.Read(p)
	c.first = append(c.first, p[:min(n, keep-len(c.first))]...)
	return n, err
}
