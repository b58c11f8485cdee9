package storm

import (
	"errors"
	"io"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm/wire"
	"stormtui/engine/internal/target"
	"stormtui/internal/peertest"
)

func TestConnectSaysWhatIsThere(t *testing.T) {
	answering := func(reply string) string {
		return server(t, func(conn net.Conn) {
			_, _ = io.WriteString(conn, reply)
			_, _ = io.Copy(io.Discard, conn)
		})
	}
	leaderless := newFaultyNimbus(t, nil)
	leaderless.summary.Store(&wire.Summary{Masters: []*wire.Master{{Host: "a"}, {Host: "b"}}})
	closed, err := peertest.FreePorts(1)
	peertest.Check(t, err)
	tunnelled := newFaultyNimbus(t, nil)
	tunnelled.summary.Store(&wire.Summary{Masters: []*wire.Master{{Host: "127.0.0.1", Port: int32(closed[0]), Leads: true}, {Host: "b"}}})

	for want, address := range map[string]string{
		"is down":            peertest.Loopback(closed[0]),
		"is frozen":          answering(""),
		"a web server":       answering("HTTP/1.1 400 Bad Request\r\n\r\n"),
		`answered "SSH-2.0`:  answering("SSH-2.0-OpenSSH\r\n"),
		"hung up":            server(t, func(net.Conn) {}),
		"knows of no leader": leaderless.address,
		"use --no-discovery": tunnelled.address,
	} {
		p := testPatience
		if want == "is frozen" {
			p.greeting = time.Second
		}
		_, err := connect(t.Context(), target.Target{Hosts: []string{address}}, Options{}, p)
		if e, _ := errors.AsType[*cluster.Error](err); e == nil || e.Kind != cluster.Unavailable || !strings.Contains(e.Message, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	c, err := connect(t.Context(), target.Target{Hosts: []string{tunnelled.address}, Access: target.Access{NoDiscovery: true}}, Options{}, testPatience)
	peertest.Check(t, err)
	peertest.Check(t, c.Close(t.Context()))
}

func awaitSnapshot(t *testing.T, c *Cluster, holds func(*cluster.Snapshot) bool) {
	t.Helper()
	for deadline := time.After(time.Minute); !holds(c.Snapshot()); {
		select {
		case <-c.Changed():
		case <-deadline:
			t.Fatalf("it stays at %+v", c.Snapshot())
		}
	}
}

func TestTheViewGoesStaleAndRecovers(t *testing.T) {
	before := goleak.IgnoreCurrent()
	t.Cleanup(func() { goleak.VerifyNone(t, before) })
	n := newFaultyNimbus(t, &wire.Denied{Message: "not yours"})
	n.summary.Store(&wire.Summary{Masters: n.summary.Load().Masters, Topologies: []*wire.Listing{{ID: "t-1-1", Name: "t", Status: "ACTIVE"}}})
	c := open(t, n.address, Options{})
	if trouble := c.Snapshot().Topology("t").Trouble; !strings.Contains(trouble, "not yours") {
		t.Errorf("a topology that we may not see has the trouble %q", trouble)
	}
	n.down.Store(true)
	awaitSnapshot(t, c, func(s *cluster.Snapshot) bool { return s.Stale != "" && s.Topology("t") != nil })
	n.summary.Store(&wire.Summary{Masters: n.summary.Load().Masters})
	n.down.Store(false)
	awaitSnapshot(t, c, func(s *cluster.Snapshot) bool { return s.Stale == "" && len(s.Topologies) == 0 })
	if events := c.Snapshot().Events; len(events) != 1 || events[0].Text != "t was removed" {
		t.Errorf("the timeline is %+v", events)
	}
}

func TestTheWatcherFollowsANewLeader(t *testing.T) {
	first, second := newFaultyNimbus(t, nil), newFaultyNimbus(t, nil)
	c := open(t, first.address, Options{})
	_, port, _ := net.SplitHostPort(second.address)
	number, _ := strconv.Atoi(port)
	masters := []*wire.Master{{Host: "only"}, {Host: "127.0.0.1", Port: int32(number), Leads: true}}
	second.summary.Store(&wire.Summary{Masters: masters, Supervisors: []*wire.Supervisor{{Host: "known-to-the-leader", Slots: 2}}})
	first.summary.Store(&wire.Summary{Masters: masters})
	awaitSnapshot(t, c, func(s *cluster.Snapshot) bool { return len(s.Supervisors) == 1 })
}

func TestAFailedUploadSaysWhyAndEndsTheSubmission(t *testing.T) {
	for want, fault := range map[string]error{"Authorization: Nimbus does not allow it: no": &wire.Denied{Message: "no"}, "nimbus.log": errors.New("disk full")} {
		p := submit(t, newFaultyNimbus(t, fault), Options{}, `spouts: [{id: a, kind: shell, with: {command: [cat]}}]`)
		if p.Err == nil || !strings.Contains(p.Err.Error(), want) || p.Steps[p.Next].Name != cluster.StepUpload || p.Size == 0 || p.Sent != 0 {
			t.Errorf("stopped at %s with %v after %d of %d bytes, want %q", p.Steps[p.Next].Name, p.Err, p.Sent, p.Size, want)
		}
	}
}
