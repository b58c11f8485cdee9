//go:build !race

package storm_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	"github.com/go-zookeeper/zk"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/internal/peertest"
)

// peers is what the tests on a real Storm share: one cluster, started on first use.
type peers struct {
	*peertest.Storm
	tlsAddress   string
	certificates peertest.Certificates
	// jar holds the classes of testdata/java.
	jar, classpath string
}

var (
	scratch string
	started *peertest.Storm
	// noPeers is why there will be no cluster, if that is known from the start.
	noPeers error
)

func TestMain(m *testing.M) {
	if _, noPeers = peertest.FluxClasspath(); noPeers == nil {
		noPeers = peertest.Isolate()
	}
	var err error
	if scratch, err = os.MkdirTemp("", "storm-test"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	os.Setenv("STORMTUI_CONFIG_DIR", filepath.Join(scratch, "config"))
	os.Setenv("STORMTUI_STATE_DIR", filepath.Join(scratch, "state"))
	m.Run()
	if started != nil {
		started.Stop()
	}
}

var startPeers = sync.OnceValues(func() (*peers, error) {
	if noPeers != nil {
		return nil, noPeers
	}
	p := &peers{jar: filepath.Join(scratch, "peer.jar")}
	ports, err := peertest.FreePorts(1)
	if err == nil {
		err = p.compile()
	}
	if err == nil {
		p.certificates, err = peertest.WriteCertificates(scratch)
	}
	if err == nil {
		err = p.java("keystores", p.certificates.CA, p.certificates.Server, scratch)
	}
	if err != nil {
		return nil, err
	}
	p.tlsAddress = peertest.Loopback(ports[0])
	p.Storm, err = peertest.StartStorm(map[string]any{
		"nimbus.thrift.tls.port":                       ports[0],
		"nimbus.thrift.tls.server.keystore.path":       filepath.Join(scratch, "keys.jks"),
		"nimbus.thrift.tls.server.keystore.password":   "keystore-secret",
		"nimbus.thrift.tls.server.truststore.path":     filepath.Join(scratch, "trust.jks"),
		"nimbus.thrift.tls.server.truststore.password": "keystore-secret",
		"nimbus.thrift.tls.transport":                  "MendedTls",
	}, p.jar)
	started = p.Storm
	return p, err
})

func (p *peers) compile() error {
	storm, err := peertest.FluxClasspath()
	if err != nil {
		return err
	}
	sources := map[string]string{}
	for _, name := range []string{"Peer.java", "Foreign.java", "Relay.java", "MendedTls.java"} {
		text, err := os.ReadFile(filepath.Join("testdata", "java", name))
		if err != nil {
			return err
		}
		sources[name] = string(text)
	}
	classes, err := peertest.CompileJava(storm, sources)
	if err != nil {
		return err
	}
	p.classpath = peertest.JoinPath(storm, classes)
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	if err := archive.AddFS(os.DirFS(classes)); err != nil {
		return err
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return os.WriteFile(p.jar, packed.Bytes(), 0o644)
}

func (p *peers) java(args ...string) error {
	out, err := exec.Command("java", slices.Concat(peertest.QuickJVM, []string{"-cp", p.classpath, "Peer"}, args)...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("Peer %s: %w\n%s", args[0], err, out)
	}
	return nil
}

func (p *peers) url() string { return "storm://" + p.Nimbus }

// realStorm returns the cluster, which the test leaves empty when it ends.
func realStorm(t *testing.T) (*peers, cluster.Cluster) {
	t.Helper()
	p, err := startPeers()
	peertest.Check(t, err)
	var c cluster.Cluster
	await(t, "a leader", func() bool {
		c, err = newEngine(t, app.Settings{}).Connect(t.Context(), p.url())
		return err == nil
	})
	t.Cleanup(func() {
		defer c.Close(context.Background())
		if t.Failed() {
			t.Log(p.Logs())
		}
		for _, live := range refresh(t, c).Topologies {
			_ = c.Kill(context.Background(), cluster.Target{Name: live.Name}, new(time.Duration)) // it may just have gone
		}
		await(t, "an empty cluster", func() bool { return len(refresh(t, c).Topologies) == 0 })
	})
	return p, c
}

func newEngine(t *testing.T, s app.Settings) *app.Engine {
	t.Helper()
	e, err := app.New(s)
	must(t, err)
	return e
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refresh(t *testing.T, c cluster.Cluster) *cluster.Snapshot {
	t.Helper()
	s, err := c.Refresh(context.Background())
	must(t, err)
	return s
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

const supervisorsNode = "/storm/supervisors"

// zooKeeper opens a session, and removes every supervisor's node when the test ends.
func (p *peers) zooKeeper(t *testing.T) *zk.Conn {
	conn, _, err := zk.Connect([]string{p.ZooKeeper}, time.Minute, zk.WithLogger(log.New(io.Discard, "", 0)))
	must(t, err)
	t.Cleanup(func() {
		defer conn.Close()
		names, _, _ := conn.Children(supervisorsNode)
		for _, name := range names {
			must(t, conn.Delete(supervisorsNode+"/"+name, -1))
		}
	})
	return conn
}

// offerSlots announces a supervisor that has no process, so that the real
// scheduler places topologies and no worker JVM starts.
func offerSlots(t *testing.T, conn *zk.Conn, host string, slots int) {
	offerSlotsUnder(t, conn, supervisorsNode, host, slots)
}

func offerSlotsUnder(t *testing.T, conn *zk.Conn, folder, host string, slots int) {
	ctx, info := t.Context(), thrift.NewTMemoryBuffer()
	out := thrift.NewTBinaryProtocolConf(info, nil)
	field := func(id int16, kind thrift.TType) { must(t, out.WriteFieldBegin(ctx, "", kind, id)) }
	field(1, thrift.I64) // the time of its heartbeat
	must(t, out.WriteI64(ctx, time.Now().Unix()))
	field(2, thrift.STRING)
	must(t, out.WriteString(ctx, host))
	for _, list := range []struct{ id, length int }{{4, 0}, {5, slots}} { // the used ports, then all
		field(int16(list.id), thrift.LIST)
		must(t, out.WriteListBegin(ctx, thrift.I64, list.length))
		for i := range list.length {
			must(t, out.WriteI64(ctx, int64(6700+i)))
		}
	}
	field(9, thrift.MAP) // its resources
	must(t, out.WriteMapBegin(ctx, thrift.STRING, thrift.DOUBLE, 2))
	for name, amount := range map[string]float64{"cpu.pcore.percent": 400, "memory.mb": 4096} {
		must(t, out.WriteString(ctx, name))
		must(t, out.WriteDouble(ctx, amount))
	}
	must(t, out.WriteFieldStop(ctx))
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, err := zipper.Write(info.Bytes())
	must(t, err)
	must(t, zipper.Close())
	_, err = conn.Create(folder+"/"+host, packed.Bytes(), zk.FlagEphemeral, zk.WorldACL(zk.PermAll))
	must(t, err)
}

// stormtui runs the program, and returns all that it printed and its exit status.
func stormtui(t *testing.T, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	binary, err := peertest.Binary()
	must(t, err)
	var out, errs bytes.Buffer
	cmd := exec.Command(binary, args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func succeed(t *testing.T, args ...string) (stdout, stderr string) {
	t.Helper()
	stdout, stderr, status := stormtui(t, args...)
	if status != 0 {
		t.Fatalf("stormtui %q: exit status %d\n%s%s", args, status, stdout, stderr)
	}
	return stdout, stderr
}
