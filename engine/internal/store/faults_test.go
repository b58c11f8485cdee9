// The client library races with itself when it reconnects with watches set.

//go:build !race

package store

import (
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"stormtui/internal/peertest"
)

func once(fate peertest.Fate) func() peertest.Fate {
	var used atomic.Bool
	return func() peertest.Fate {
		if used.Swap(true) {
			return peertest.Deliver
		}
		return fate
	}
}

func sessionOf(t *testing.T, s Store) (id int64) {
	t.Helper()
	eventually(t, "a session", func() bool {
		id, _ = s.Session()
		return id != 0
	})
	return id
}

func TestALostRequestOrReplyIsAppliedOnce(t *testing.T) {
	t.Parallel()
	o, proxy := proxied(t, newRoot(t))
	s := dial(t, o)
	proxy.OnWrite(once(peertest.LoseReply))
	must(t, s.Multi(CreateOp("/n", nil)))
	for i, fate := range []peertest.Fate{peertest.LoseReply, peertest.LoseRequest} {
		proxy.OnWrite(once(fate))
		must(t, s.Multi(SetOp("/n", nil, AnyVersion)))
		wantNode(t, s, "/n", nil, int32(i+1))
	}
	proxy.OnWrite(once(peertest.LoseReply))
	wantErr(t, s.Multi(CreateOp("/n", nil)), ErrNodeExists)
}

func TestAFrozenServerFailsCallsAndIsRecoveredFrom(t *testing.T) {
	t.Parallel()
	direct := newRoot(t)
	o, proxy := proxied(t, direct)
	o.Patience = 2 * time.Second
	s := dial(t, o)
	id := sessionOf(t, s)
	must(t, s.Multi(CreateOp("/old", nil)))

	proxy.Freeze()
	wantErr(t, s.Multi(CreateOp("/maybe", nil)), ErrOutcomeUnknown)
	wantErr(t, s.Multi(CreateOp("/never", nil)), ErrUnavailable)
	if _, err := s.Session(); err == nil || !strings.Contains(err.Error(), "frozen") {
		t.Errorf("Session says %v", err)
	}
	must(t, dial(t, direct).Multi(DeleteOp("/old", 0), CreateOp("/new", nil)))

	proxy.Heal()
	eventually(t, "the missed changes", func() bool { return s.Tree().Child("new") != nil })
	if s.Tree().Child("old") != nil || s.Tree().Child("never") != nil || sessionOf(t, s) != id {
		t.Errorf("after the break the tree has %q, in session %d of %d", s.Tree().Names(), sessionOf(t, s), id)
	}
}

func TestExpiryEndsTheLeaseFirstAndOpensANewSession(t *testing.T) {
	t.Parallel()
	direct := newRoot(t)
	o, proxy := proxied(t, direct)
	o.SessionTimeout = 3 * time.Second
	s, other := dial(t, o), dial(t, direct)
	id := sessionOf(t, s)
	must(t, s.Multi(EphemeralOp("/mine", nil)))
	must(t, other.Sync())
	if s.Lease(id) == 0 {
		t.Error("no lease while connected")
	}

	proxy.Freeze()
	eventually(t, "expiry", func() bool { return other.Tree().Child("mine") == nil })
	if lease := s.Lease(id); lease != 0 {
		t.Errorf("%s of lease are left after expiry", lease)
	}
	proxy.Heal()
	if sessionOf(t, s) == id || s.Lease(id) != 0 {
		t.Error("the expired session lives on")
	}
	must(t, other.Multi(CreateOp("/later", nil)))
	eventually(t, "watches in the new session", func() bool { return s.Tree().Child("later") != nil })
	wantChildren(t, s, "/", "later")
}

func TestTheChunksOfAWriterThatDiedAreRemoved(t *testing.T) {
	t.Parallel()
	direct := newRoot(t)
	direct.SessionTimeout = 2 * time.Second
	o, proxy := proxied(t, direct)
	o.Patience = 2 * time.Second
	s, conn := dial(t, o), plain(t, direct)
	var writes atomic.Int32
	proxy.OnWrite(func() peertest.Fate {
		if writes.Add(1) == 2 {
			proxy.Cut()
		}
		return peertest.Deliver
	})
	wantErr(t, s.Multi(CreateOp("/large", noise(2_000_000))), ErrUnavailable)
	if n := chunkSets(t, conn, o); n != 1 {
		t.Fatalf("%d sets of chunks", n)
	}
	other := dial(t, direct)
	eventually(t, "the chunks to go", func() bool { return chunkSets(t, conn, o) == 0 })
	wantChildren(t, other, "/")
}

func TestARestartKeepsTheSessionAndAWipeReplacesIt(t *testing.T) {
	t.Parallel()
	z, err := peertest.StartZooKeeper()
	peertest.Check(t, err)
	t.Cleanup(z.Close)
	o := Options{Hosts: []string{z.Address}, Root: "/r", User: "u", Password: "p", SessionTimeout: time.Minute, Patience: 30 * time.Second}
	s := dial(t, o)
	id := sessionOf(t, s)
	must(t, s.Multi(EphemeralOp("/mine", nil)))
	must(t, z.Restart())
	eventually(t, "the server", func() bool { return s.Sync() == nil })
	must(t, s.Multi(CreateOp("/after", nil)))
	wantChildren(t, s, "/", "after", "mine")
	if sessionOf(t, s) != id {
		t.Error("the session changed")
	}

	o.SessionTimeout = 2 * time.Second
	s = dial(t, o)
	must(t, z.Wipe())
	eventually(t, "the empty tree", func() bool { return len(s.Tree().Children) == 0 })
	eventually(t, "a write", func() bool { return s.Multi(CreateOp("/anew", nil)) == nil })
}

func TestAnEnsembleLosesItsLeader(t *testing.T) {
	t.Parallel()
	members, err := peertest.StartEnsemble(3)
	peertest.Check(t, err)
	o := Options{Root: "/r", SessionTimeout: time.Minute, Patience: 30 * time.Second}
	var leader *peertest.ZooKeeper
	for _, z := range members {
		t.Cleanup(z.Close)
		o.Hosts = append(o.Hosts, z.Address)
		if z.Mode() == "leader" {
			leader = z
		}
	}
	s := dial(t, o)
	id := sessionOf(t, s)
	must(t, s.Multi(EphemeralOp("/n", nil)))
	for i := range int32(20) {
		if i == 10 {
			leader.Kill()
		}
		must(t, s.Multi(SetOp("/n", []byte(strconv.Itoa(int(i))), i)))
	}
	if wantNode(t, dial(t, o), "/n", []byte("19"), 20).Owner != id {
		t.Error("the session changed")
	}
}
