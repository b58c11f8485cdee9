package store

import (
	"crypto/rand"
	"errors"
	"flag"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/go-zookeeper/zk"

	"stormtui/engine/internal/clock"
	"stormtui/internal/peertest"
)

// One server serves the package, and each test has a root of its own.
var (
	started *peertest.ZooKeeper
	server  = sync.OnceValues(func() (z *peertest.ZooKeeper, err error) {
		started, err = peertest.StartZooKeeper()
		return started, err
	})
)

func TestMain(m *testing.M) {
	// The tests mostly wait for sessions to expire, so more can run than there are cores.
	_ = flag.Set("test.parallel", "6")
	code := m.Run()
	if started != nil {
		started.Close()
	}
	os.Exit(code)
}

func newLoop(t *testing.T) *clock.Loop {
	loop := clock.NewReal()
	t.Cleanup(loop.Close)
	return loop
}

// newRoot is patient, so that a busy machine is not taken for a fault.
func newRoot(t *testing.T) Options {
	z, err := server()
	peertest.Check(t, err)
	return Options{Hosts: []string{z.Address}, Root: "/tests/" + rand.Text(), SessionTimeout: time.Minute, Patience: 30 * time.Second}
}

func dial(t *testing.T, o Options) *ZooKeeper {
	t.Helper()
	z, err := Dial(t.Context(), newLoop(t), o)
	must(t, err)
	t.Cleanup(func() { z.Close() })
	return z
}

// proxied returns o with a proxy in the way.
func proxied(t *testing.T, o Options) (Options, *peertest.Proxy) {
	proxy, err := peertest.StartProxy(o.Hosts[0])
	must(t, err)
	t.Cleanup(proxy.Close)
	o.Hosts = []string{proxy.Address}
	return o, proxy
}

// plain is a client with none of our layers.
func plain(t *testing.T, o Options) *zk.Conn {
	conn, _, err := zk.Connect(o.Hosts, time.Minute, zk.WithLogger(silentLogger{}))
	must(t, err)
	t.Cleanup(conn.Close)
	return conn
}

func chunkSets(t *testing.T, conn *zk.Conn, o Options) int {
	t.Helper()
	tokens, _, err := conn.Children(o.Root + chunkDir)
	must(t, err)
	return len(tokens)
}

func noise(n int) []byte {
	data := make([]byte, n)
	rand.Read(data)
	return data
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantErr(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}
