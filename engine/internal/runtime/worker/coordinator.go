package worker

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/internal/port"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

const shortestInterval = 100 * time.Millisecond

// phase is how far the checkpoint spout has come with a transaction.
type phase string

const (
	committed  phase = "committed"
	preparing  phase = "preparing"
	committing phase = "committing"
)

// The actions of a checkpoint tuple.
const (
	initState = "INITSTATE"
	prepare   = "PREPARE"
	commit    = "COMMIT"
	rollBack  = "ROLLBACK"
)

// rounds is what the checkpoint spout shares with the stateful tasks.
type rounds struct {
	// changed is set when some state is worth a checkpoint, so that an idle
	// topology writes none.
	changed atomic.Bool
	// sent numbers the checkpoint tuples, across restarts of the spout.
	sent atomic.Uint64
}

// coordinator is Storm's checkpoint spout. It has one tuple in flight, which
// passes through every bolt, and moves on when that is acked.
type coordinator struct {
	task *spoutTask
	header
	recovering bool
	// inFlight is the number of the tuple in flight, or 0.
	inFlight uint64
	// wanted is set when the next transaction should begin.
	wanted bool
}

func (c *coordinator) Open(component.Context, *component.SpoutCollector) (err error) {
	c.header, _, err = c.task.loadCheckpoint()
	c.recovering = true
	c.arm()
	return err
}

func (c *coordinator) arm() {
	e := c.task.exec
	interval := time.Duration(e.rt.cfg.Rules.Int(e.lay.conf, rules.CheckpointInterval)) * time.Millisecond
	// What is withheld until the next commit must not time out, however sparing the store is.
	interval = max(interval, min(e.rt.blobs.spacing(), cmp.Or(e.lay.timeout, usualTimeout)/3))
	c.task.After(max(interval, shortestInterval), func() {
		c.wanted = c.wanted || e.rt.rounds.changed.Load()
		c.arm()
	})
}

func (c *coordinator) NextTuple() error {
	if c.inFlight != 0 || c.Phase == committed && !c.recovering && !c.wanted {
		return component.ErrAsleep
	}
	if c.Phase == committed && !c.recovering {
		c.wanted = false
		c.task.exec.rt.rounds.changed.Store(false)
		if err := c.moveTo(c.TxID+1, preparing); err != nil {
			return err
		}
	}
	c.inFlight = c.task.exec.rt.rounds.sent.Add(1)
	if out := c.task.barrierOutput(); out != nil {
		values := []topology.Value{topology.Long(c.TxID), topology.String(c.action()), topology.Long(int64(c.inFlight))}
		c.task.launch(out, &port.Emit{Values: values, Tracked: true, MessageID: c.inFlight})
	}
	return nil
}

func (c *coordinator) action() string {
	switch {
	case c.Phase == committing:
		return commit
	case c.Phase == committed:
		return initState
	case c.recovering:
		return rollBack
	default:
		return prepare
	}
}

func (c *coordinator) Ack(id uint64) error {
	if id != c.inFlight {
		return nil
	}
	c.inFlight = 0
	switch c.action() {
	case prepare:
		return c.moveTo(c.TxID, committing)
	case commit:
		return c.moveTo(c.TxID, committed)
	case rollBack:
		return c.moveTo(c.TxID-1, committed)
	default:
		c.recovering = false
		return nil
	}
}

func (c *coordinator) Fail(id uint64) error {
	if id == c.inFlight {
		c.recover()
	}
	return nil
}

func (c *coordinator) Close() error { return nil }

// recover gives up on the tuple in flight, without waiting for it to time out.
func (c *coordinator) recover() {
	c.inFlight, c.recovering = 0, true
	c.task.exec.trees.pending.sweep(func(uint64, *pendingTree) bool {
		c.task.unpublished.pending--
		return true
	})
}

// hurry begins a transaction now. It is called while nothing moves, so a tuple
// in flight is a lost one.
func (c *coordinator) hurry() {
	c.wanted = true
	if c.inFlight != 0 {
		c.recover()
	}
}

func (c *coordinator) moveTo(txid int64, p phase) error {
	c.TxID, c.Phase = txid, p
	return c.task.saveCheckpoint(c.header, nil)
}

// barrierOutput returns the task's $checkpoint stream, or nil.
func (t *task) barrierOutput() *output {
	if i := slices.IndexFunc(t.outputs, func(out output) bool { return out.stream.control }); i >= 0 {
		return &t.outputs[i]
	}
	return nil
}

// tellCoordinator calls f on the checkpoint spout's turn, if there is one.
func (r *Runtime) tellCoordinator(f func(*coordinator)) {
	box := r.layout.Load().coordinator
	if box == nil {
		return
	}
	tell(box, func(s *spouts) {
		if c, ok := s.tasks[0].spout.(*coordinator); ok {
			s.e.call(call{c.task.task, func(*executor) { f(c) }})
		}
	})
}
