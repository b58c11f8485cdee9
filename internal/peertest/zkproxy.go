package peertest

import (
	"encoding/binary"
	"io"
	"net"
	"sync"
	"sync/atomic"
)

// Proxy stands between ZooKeeper clients and a server, and makes the network fail.
type Proxy struct {
	// Address is where clients connect.
	Address string

	server     string
	listener   net.Listener
	relays     sync.WaitGroup
	downloaded atomic.Int64

	mu      sync.Mutex
	thawed  *sync.Cond
	frozen  bool
	blocked bool
	conns   map[net.Conn]bool
	onWrite func() Fate
}

// Fate is what becomes of a write.
type Fate int

// The fates. Losing a request or a reply cuts the connection.
const (
	Deliver Fate = iota
	LoseRequest
	LoseReply
)

// StartProxy relays to the server at that address.
func StartProxy(server string) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{Address: listener.Addr().String(), server: server, listener: listener, conns: map[net.Conn]bool{}}
	p.thawed = sync.NewCond(&p.mu)
	p.relays.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			p.relays.Go(func() { p.relay(client) })
		}
	})
	return p, nil
}

// Freeze holds back all traffic, with the connections open, until Heal.
func (p *Proxy) Freeze() { p.set(true, false) }

// Cut closes every connection, and each new one, until Heal.
func (p *Proxy) Cut() { p.set(false, true) }

// Heal lets traffic through again.
func (p *Proxy) Heal() { p.set(false, false) }

func (p *Proxy) set(frozen, blocked bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.frozen, p.blocked = frozen, blocked
	if blocked {
		for conn := range p.conns {
			conn.Close()
		}
	}
	p.thawed.Broadcast()
}

// OnWrite has decide called for each Multi request, before the server sees it. It may be nil.
func (p *Proxy) OnWrite(decide func() Fate) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.onWrite = decide
}

// Downloaded counts the bytes that the server has sent.
func (p *Proxy) Downloaded() int64 { return p.downloaded.Load() }

// Close ends the proxy and its connections.
func (p *Proxy) Close() {
	p.listener.Close()
	p.Cut()
	p.relays.Wait()
}

// track notes an open connection. It reports false if the proxy is cut.
func (p *Proxy) track(conn net.Conn, open bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if delete(p.conns, conn); open {
		p.conns[conn] = true
	}
	return !p.blocked
}

func (p *Proxy) relay(client net.Conn) {
	defer client.Close()
	defer p.track(client, false)
	if !p.track(client, true) {
		return
	}
	server, err := net.Dial("tcp", p.server)
	if err != nil {
		return
	}
	// Requests and replies begin with a length and an xid; a request's opcode follows.
	const multi = 14
	var doomed atomic.Int64
	p.relays.Go(func() {
		p.pump(server, client, func(reply []byte) bool {
			p.downloaded.Add(int64(len(reply)))
			return doomed.Load() == 0 || doomed.Load() != int64(binary.BigEndian.Uint32(reply[4:]))
		})
	})
	p.pump(client, server, func(request []byte) bool {
		p.mu.Lock()
		decide := p.onWrite
		p.mu.Unlock()
		xid := binary.BigEndian.Uint32(request[4:])
		if decide == nil || xid == 0 || binary.BigEndian.Uint32(request[8:]) != multi {
			return true
		}
		fate := decide()
		if fate == LoseReply {
			doomed.Store(int64(xid))
		}
		return fate != LoseRequest
	})
}

// pump copies frames until one may not pass, and then closes both ends.
func (p *Proxy) pump(from, to net.Conn, pass func(frame []byte) bool) {
	defer from.Close()
	defer to.Close()
	for {
		frame, err := readFrame(from)
		p.mu.Lock()
		for p.frozen {
			p.thawed.Wait()
		}
		p.mu.Unlock()
		if err != nil || !pass(frame) {
			return
		}
		if _, err := to.Write(frame); err != nil {
			return
		}
	}
}

func readFrame(r io.Reader) ([]byte, error) {
	head := make([]byte, 4)
	if _, err := io.ReadFull(r, head); err != nil {
		return nil, err
	}
	length := binary.BigEndian.Uint32(head)
	if length < 8 || length > 64<<20 {
		return nil, io.ErrUnexpectedEOF
	}
	frame := append(head, make([]byte, length)...)
	_, err := io.ReadFull(r, frame[4:])
	return frame, err
}
