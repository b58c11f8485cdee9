package zk

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/embedded"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/seal"
	"stormtui/engine/internal/store"
)

// The host holds masterPath, and those who stand by have a node in standbyDir. The
// master's node cannot fence its writes, since a successor's looks just the same.
// So each term as host has a node of its own in termDir, which every write of
// the host checks, and which ends with its session or with the next election.
const (
	masterPath = "/nimbus_master"
	standbyDir = "/nimbus_slave"
	termDir    = "/nimbus_term"
)

// hostRecord is what a host, or one who stands by, publishes.
type hostRecord struct {
	Format int    `json:"format"`
	Name   string `json:"name"`
	Trusts bool   `json:"trust_submitters"`
	KeyID  string `json:"key_id"`
	// PublicKey is what submitters seal to.
	PublicKey seal.Public `json:"public_key"`
}

// readHost reports whether there is a host. One whose record cannot be read still is one.
func readHost(node *store.Tree) (host hostRecord, ok bool) {
	if node == nil {
		return host, false
	}
	if json.Unmarshal(node.Data, &host) != nil || host.Name == "" {
		host = hostRecord{Name: "unknown"}
	}
	return host, true
}

// election follows who is host, and stands for it when asked.
type election struct {
	cluster  *embedded.Cluster
	store    *store.ZooKeeper
	trust    *trust
	requests chan request

	// Only run writes these, under mu.
	mu       sync.Mutex
	standing bool
	// term is the node of the term that this process serves, in session.
	term    string
	session int64
}

// request asks to stand, or to stand no longer, and gets the outcome of the next round.
type request struct {
	stand   bool
	outcome chan<- error
}

func newElection(c *embedded.Cluster, st *store.ZooKeeper, t *trust) *election {
	e := &election{cluster: c, store: st, trust: t, requests: make(chan request)}
	e.announce()
	return e
}

func (e *election) run(ctx context.Context) {
	changed, cancel := changes(e.store, masterPath, termDir, standbyDir, records.ClusterPath, string(records.Topologies))
	defer cancel()
	var outcome chan<- error
	for {
		err := e.round()
		if outcome != nil && err != nil {
			e.update(func() { e.standing = e.term != "" })
			e.withdraw()
		}
		e.announce()
		if outcome != nil {
			outcome <- err
			outcome = nil
		}
		var again <-chan time.Time
		if e.term != "" {
			again = time.After(e.store.Lease(e.session))
		} else if err != nil {
			again = time.After(time.Second)
		}
		select {
		case <-ctx.Done():
			return
		case r := <-e.requests:
			outcome = r.outcome
			e.update(func() { e.standing = r.stand })
		case <-changed:
		case <-again:
		}
	}
}

func (e *election) update(f func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	f()
}

// round brings this process in line with the tree.
func (e *election) round() error {
	tree := e.store.Tree()
	unusable := unusable(tree)
	e.cluster.SetStale(unusable)
	if e.term != "" && (e.deposed(tree) || unusable != "" || e.outranked(tree)) {
		e.cluster.StopHosting()
		e.update(func() { e.term = "" })
	}
	session, err := e.store.Session()
	switch {
	case e.term != "":
		// A host sits out a break for as long as its lease lasts.
		return nil
	case err != nil:
		return err
	case len(tree.Children) == 0:
		// The server lost its data, or someone removed the root.
		return records.Init(e.store)
	case unusable != "":
		e.withdraw()
		return errors.New(unusable)
	case e.standing:
		return e.contend(session)
	}
	return nil
}

// unusable says why the cluster has stopped being one that this release may change.
func unusable(tree *store.Tree) string {
	if err := records.Recognize(tree.Reader()); err != nil {
		return err.Error()
	}
	return ""
}

// deposed reports whether this process can no longer be sure that it is the host.
func (e *election) deposed(tree *store.Tree) bool {
	return e.store.Lease(e.session) == 0 || !e.holds(tree, e.session) || tree.Find(e.term) == nil
}

func (e *election) holds(tree *store.Tree, session int64) bool {
	master := tree.Find(masterPath)
	return master != nil && master.Owner == session
}

func standbyPath(session int64) string {
	return store.Join(standbyDir, records.SessionName(session))
}

// contend becomes the host if there is none, and else stands by.
func (e *election) contend(session int64) error {
	for {
		tree := e.store.Tree()
		var ops []store.Op
		for _, dir := range []string{standbyDir, termDir, string(records.Watchers)} {
			if tree.Find(dir) == nil {
				ops = append(ops, store.CreateOp(dir, nil))
			}
		}
		term := ""
		vacant := tree.Find(masterPath) == nil || e.holds(tree, session)
		if vacant && !e.outranked(tree) {
			term = store.Join(termDir, rand.Text())
			ops = append(ops, e.becomeHost(tree, session, term)...)
		} else {
			ops = append(ops, e.standBy(tree, session)...)
		}
		err := e.store.Multi(ops...)
		if _, lost := errors.AsType[*store.OpError](err); lost && e.store.Tree() != tree {
			continue
		}
		if err != nil || term == "" {
			return err
		}
		return e.serve(session, term)
	}
}

func (e *election) becomeHost(tree *store.Tree, session int64, term string) []store.Op {
	// After a break that outlasted the lease but not the session, the master's node is still ours.
	ops := []store.Op{store.EphemeralOp(masterPath, e.record())}
	if e.holds(tree, session) {
		ops = []store.Op{store.CheckOp(masterPath, store.AnyVersion)}
	}
	for _, name := range tree.Find(termDir).Names() {
		ops = append(ops, store.DeleteOp(store.Join(termDir, name), store.AnyVersion))
	}
	ops = append(ops, tree.DeleteOps(standbyPath(session))...)
	return append(ops, store.EphemeralOp(term, nil))
}

func (e *election) standBy(tree *store.Tree, session int64) (ops []store.Op) {
	if e.holds(tree, session) {
		ops = tree.DeleteOps(masterPath)
	}
	if tree.Find(standbyPath(session)) == nil {
		ops = append(ops, store.EphemeralOp(standbyPath(session), e.record()))
	}
	return ops
}

func (e *election) serve(session int64, term string) error {
	if err := e.cluster.StartHosting(store.CheckOp(term, store.AnyVersion)); err != nil {
		return err
	}
	e.update(func() { e.term, e.session = term, session })
	e.cluster.Announce(e.name() + " was elected host")
	return nil
}

// withdraw gives up what this process holds but does not use, so that another can be host.
func (e *election) withdraw() {
	session, err := e.store.Session()
	if err != nil || e.term != "" {
		return
	}
	tree := e.store.Tree()
	ops := tree.DeleteOps(standbyPath(session))
	if e.holds(tree, session) {
		ops = append(ops, tree.DeleteOps(masterPath)...)
	}
	_ = e.store.Multi(ops...) // If this fails they end with the session.
}

func (e *election) name() string {
	machine, _ := os.Hostname()
	return fmt.Sprintf("%s@%s (pid %d)", e.cluster.Snapshot().User, cmp.Or(machine, "localhost"), os.Getpid())
}

func (e *election) record() []byte {
	data, _ := json.Marshal(hostRecord{1, e.name(), e.trust.everyone, e.trust.keyID(), e.trust.identity.Public()}) // Strings and numbers cannot fail.
	return data
}

// announce puts the state of the election in the snapshots.
func (e *election) announce() {
	e.mu.Lock()
	defer e.mu.Unlock()
	host, _ := readHost(e.store.Tree().Find(masterPath))
	shown := cluster.Host{Name: host.Name, Self: e.term != "", Standby: e.standing && e.term == "", Trusts: host.Trusts}
	if e.standing {
		shown.Warning = e.keyWarning(host)
	}
	e.cluster.SetHost(shown)
}
