package storm

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm/wire"
	"stormtui/engine/internal/target"
)

// server is a loopback listener whose connections end with the test.
func server(t *testing.T, serve func(net.Conn)) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	t.Cleanup(func() {
		l.Close()
		serving.Wait()
	})
	serving.Go(func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			serving.Go(func() {
				defer conn.Close()
				defer context.AfterFunc(t.Context(), func() { conn.Close() })()
				serve(conn)
			})
		}
	})
	return l.Addr().String()
}

// faultyNimbus answers just enough to go wrong in the ways that a real one
// cannot be made to on demand.
type faultyNimbus struct {
	wire.Nimbus
	address string
	down    atomic.Bool
	// summary replaces that of an empty cluster which it leads.
	summary atomic.Pointer[wire.Summary]
	// fault is returned by uploads and by looks at a topology.
	fault   error
	uploads atomic.Int32
}

func newFaultyNimbus(t *testing.T, fault error) *faultyNimbus {
	n := &faultyNimbus{fault: fault}
	n.summary.Store(&wire.Summary{Masters: []*wire.Master{{Host: "only", Leads: true}}})
	n.address = server(t, func(conn net.Conn) {
		protocol := thrift.NewTBinaryProtocolConf(thrift.NewTFramedTransportConf(thrift.NewStreamTransportRW(conn), nil), nil)
		for processor, ok := wire.NewNimbusProcessor(n), true; ok && !n.down.Load(); {
			ok, _ = processor.Process(context.Background(), protocol, protocol)
		}
	})
	return n
}

func (n *faultyNimbus) GetClusterInfo(context.Context) (*wire.Summary, error) {
	return n.summary.Load(), nil
}

func (n *faultyNimbus) GetNimbusConf(context.Context) (string, error) { return "{}", nil }

func (n *faultyNimbus) GetUserTopology(context.Context, string) (*wire.Topology, error) {
	return nil, n.fault
}

func (n *faultyNimbus) BeginFileUpload(context.Context) (string, error) {
	n.uploads.Add(1)
	return "inbox/x.jar", nil
}

func (n *faultyNimbus) UploadChunk(context.Context, string, []byte) error { return n.fault }

var testPatience = patience{greeting: time.Minute, call: time.Minute, submit: time.Minute, poll: 5 * time.Millisecond}

func open(t *testing.T, address string, o Options) *Cluster {
	c, err := connect(t.Context(), target.Target{Kind: cluster.Storm, Hosts: []string{address}}, o, testPatience)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close(context.Background()) })
	return c
}
