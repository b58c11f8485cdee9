package worker

import (
	"bytes"
	"fmt"
	"slices"

	"stormtui/engine/component"
	"stormtui/engine/internal/port"
	"stormtui/engine/internal/runtime/state"
)

// barrierFields are Storm's, and the number of the checkpoint tuple. That tells
// a second try from the first, of which some copies may have come.
var barrierFields = []string{"txid", "action", "round"}

const rolledBack = "its state was rolled back"

// barrier counts the copies of one checkpoint tuple that have come.
type barrier struct {
	round  int64
	copies int
}

// boltState is a stateful task's side of the checkpoint protocol. A tuple is
// acked only once a state that holds its effect has been stored.
type boltState struct {
	// save returns the state, and load goes back to one.
	save func() ([]byte, error)
	load func([]byte) error
	// stored is the last commit, and snapshot what was prepared for txid.
	stored, snapshot []byte
	txid             int64
	prepared         bool
	// dirty is set when the state may differ from the last one prepared, and
	// owing when that is because of tuples or a flush.
	dirty, owing bool
	// withheld are the acks since the last prepare, and staged those before it.
	withheld, staged heldAcks
	// Tuples up to voided were taken before a rollback, which undid their effect.
	voided uint64
}

// heldAcks are the acks of some tuples, merged by tree.
type heldAcks struct {
	tuples int64
	acks   []heldAck
}

type heldAck struct {
	port.Tree
	children uint64
	count    int32
}

// initState starts from the last commit. Storm buffers input until INITSTATE
// comes; here nothing has to wait, since no ack ever leaves before its commit.
func (t *boltTask) initState() error {
	_, stored, err := t.loadCheckpoint()
	bolt, hasBlob := t.bolt.(component.StatefulBolt)
	switch {
	case err != nil || t.kept != nil:
		return err
	case t.own != nil:
		t.state = &boltState{stored: stored, save: func() ([]byte, error) { return state.SaveBlob(t.own) }, load: t.replace}
		return nil
	case hasBlob:
		t.state = &boltState{stored: stored, save: bolt.SaveState, load: bolt.InitState}
		return bolt.InitState(bytes.Clone(stored))
	default:
		return fmt.Errorf("kind %s has no state to checkpoint: remove \"stateful\"", t.exec.node.spec.Kind)
	}
}

// replace goes back to the last commit with a new bolt, since a State cannot be emptied.
func (t *boltTask) replace([]byte) error {
	old := t.bolt
	t.life.Add(1)
	t.bolts.kept -= t.keptTuples
	t.bolt, t.resume, t.keptTuples = nil, nil, 0
	if err := old.Cleanup(); err != nil {
		return err
	}
	return t.prepareBolt()
}

// changedState notes that the run must not end before another commit.
func (t *boltTask) changedState() {
	if t.state != nil && t.exec.node.barriers > 0 {
		t.state.dirty, t.state.owing = true, true
		t.exec.rt.rounds.changed.Store(true)
		t.exec.box.uncommitted.Store(true)
	}
}

// noteStateChanges runs at the end of a turn. What only a tick or a timer
// changed is worth the next checkpoint, but holds up no ending.
func (b *bolts) noteStateChanges() {
	for _, touched := range b.e.touched {
		t := b.tasks[touched.id-b.tasks[0].id]
		if t.state == nil { // the engine has it, and the checkpoint spout only goes through its motions
			b.e.rt.rounds.changed.Store(b.e.rt.rounds.changed.Load() || t.unpublished.executed > 0)
		} else if t.unseen() {
			t.changedState()
		} else if t.disturbed {
			t.state.dirty, t.disturbed = true, false
			b.e.rt.rounds.changed.Store(true)
		}
	}
}

// unseen reports whether the task withholds acks or has taken tuples in this
// turn. Preparing publishes its figures, so earlier ones do not count.
func (t *boltTask) unseen() bool { return t.unpublished.executed > 0 || t.state.withheld.tuples > 0 }

func (t *boltTask) withhold(ref *port.Ref) {
	s := t.state
	if ref.ID <= s.voided {
		t.fail(ref, rolledBack)
		return
	}
	if !t.settle(ref) {
		return
	}
	if r := t.exec.rt; ref.Origin != 0 && ref.Seq <= r.origins.Get(ref.Origin).LastFailed() {
		r.verdict.doubt(t.component, "keeps a blob of its own, which replayed tuples may have changed twice")
	}
	s.withheld.tuples++
	s.withheld.add(ref.Tree, ref.Children)
	for _, tree := range ref.More {
		s.withheld.add(tree, ref.Children)
	}
}

func (h *heldAcks) add(tree port.Tree, children uint64) {
	if i := len(h.acks) - 1; i >= 0 && h.acks[i].Root == tree.Root && !traced(tree.Root) {
		h.acks[i].children ^= tree.Edge ^ children
		h.acks[i].count++
		return
	}
	h.acks = append(h.acks, heldAck{tree, children, 1})
}

func (h *heldAcks) reset() { h.tuples, h.acks = 0, h.acks[:0] }

// checkpoint takes one copy of a checkpoint tuple. When the last has come, it
// acts on it and passes it on.
func (t *boltTask) checkpoint(tuple *component.Tuple) error {
	txid, _ := tuple.Values[0].AsInt()
	action, _ := tuple.Values[1].AsString()
	round, _ := tuple.Values[2].AsInt()
	if t.lastCopy(round) {
		if err := t.act(action, txid); err != nil {
			return err
		}
		if out := t.barrierOutput(); out != nil {
			t.emit(out, &port.Emit{Values: tuple.Values}, []*port.Ref{&tuple.Ref})
			t.unpublished.emitted-- // it is not the bolt's work
		}
	}
	if ref := &tuple.Ref; ref.Root != 0 {
		t.ackTree(ref.Tree, ref.Children)
	}
	return nil
}

func (t *boltTask) lastCopy(round int64) bool {
	i := slices.IndexFunc(t.barriers, func(b barrier) bool { return b.round == round })
	if i < 0 {
		i, t.barriers = len(t.barriers), append(t.barriers, barrier{round: round})
	}
	t.barriers[i].copies++
	if t.barriers[i].copies < t.exec.node.barriers {
		return false
	}
	t.barriers = slices.DeleteFunc(t.barriers, func(b barrier) bool { return b.round <= round })
	return true
}

func (t *boltTask) act(action string, txid int64) error {
	switch s := t.state; {
	case s == nil:
		return nil
	case action == prepare:
		return t.prepare(txid)
	case action == commit && s.prepared && s.txid == txid:
		return t.commit()
	case action == rollBack && len(t.exec.lay.ackers) > 0: // without ackers nothing would replay
		return t.rollBack()
	default:
		return nil
	}
}

func (t *boltTask) prepare(txid int64) error {
	s := t.state
	if s.dirty || t.disturbed || t.unseen() {
		snapshot, err := s.save()
		if err != nil {
			return fmt.Errorf("saving its state: %w", err)
		}
		s.snapshot = bytes.Clone(snapshot)
	} else if !s.prepared {
		s.snapshot = s.stored
	}
	s.txid, s.prepared, s.dirty, s.owing = txid, true, false, false
	s.staged.tuples += s.withheld.tuples
	s.staged.acks = append(s.staged.acks, s.withheld.acks...)
	s.withheld.reset()
	t.exec.box.uncommitted.Store(true)
	t.publish()
	return nil
}

func (t *boltTask) commit() error {
	s, e := t.state, t.exec
	if !bytes.Equal(s.snapshot, s.stored) {
		if e.stopped.Load() {
			return nil // its successor may have loaded the state by now
		}
		if err := t.saveCheckpoint(header{TxID: s.txid}, s.snapshot); err != nil {
			return err
		}
	}
	s.stored, s.prepared = s.snapshot, false
	for _, a := range s.staged.acks {
		if tracer := e.tracerOf(a.Root); tracer != nil {
			tracer.Acked(a.Root, a.Edge)
		}
		e.tellAcker(notice{root: a.Root, value: a.Edge ^ a.children, count: a.count, sender: sender{t.id, ackNotice}})
	}
	t.unpublished.acked += s.staged.tuples
	s.staged.reset()
	t.bolts.noteCommit()
	return nil
}

func (t *boltTask) rollBack() error {
	s := t.state
	for _, held := range []*heldAcks{&s.staged, &s.withheld} {
		for _, a := range held.acks {
			t.failTree(a.Tree, a.children, rolledBack)
		}
		t.unpublished.failed += held.tuples
		held.reset()
	}
	s.prepared, s.dirty, s.owing, s.voided = false, false, false, t.bolts.serial
	t.publish()
	t.bolts.noteCommit()
	return s.load(bytes.Clone(s.stored))
}

// noteCommit clears the executor's debt once none of its tasks has one. Tuples
// taken in this turn raise it again at the turn's end.
func (b *bolts) noteCommit() {
	if !slices.ContainsFunc(b.tasks, func(t *boltTask) bool { return t.state.prepared || t.state.owing }) {
		b.e.box.uncommitted.Store(false)
	}
}
