package aggregate

import (
	"slices"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/internal/coerce"
	"stormtui/engine/topology"
)

const (
	messageTimeoutKey = "topology.message.timeout.secs"
	maxPendingKey     = "topology.max.spout.pending"
)

// mostHeld keeps memory flat where no pending limit does.
const mostHeld = 20_000

// held is a tuple whose ack waits until it has left its window.
type held struct {
	// tuple is nil once it is acked.
	tuple *component.Tuple
	// aged is set once it has seen the timer fire.
	aged bool
}

// anchor is nil if h is.
func (h *held) anchor() *component.Tuple {
	if h == nil {
		return nil
	}
	return h.tuple
}

func stillHeld(list []*held) []*held {
	return slices.DeleteFunc(list, func(h *held) bool { return h.tuple == nil })
}

// holder withholds acks as Storm's windows do, so that a dead worker's windows are
// replayed. Where that would stall the spouts or time tuples out, it acks the
// oldest early; their values stay in the window.
//
// It is nil, and holds nothing, where the engine keeps the state safe.
type holder struct {
	ctx    component.Context
	out    *component.Collector
	queue  []*held
	live   int
	budget int
	// patience is half of the longest hold, or 0 for no early acks by age.
	patience time.Duration
	alarm    alarm
}

// newHolder takes byClock for a window that time alone will close.
func newHolder(ctx component.Context, out *component.Collector, byClock bool) *holder {
	if ctx.Exact() || ctx.Component().Stateful {
		return nil
	}
	h := &holder{ctx: ctx, out: out, budget: mostHeld}
	if byClock {
		return h
	}
	t := ctx.Topology()
	bolts, tasks := 0, 0
	limits := []topology.Value{ctx.Conf().Get(maxPendingKey), t.Conf.Get(maxPendingKey)}
	for _, c := range t.Components() {
		limits = append(limits, c.Conf.Get(maxPendingKey))
		if c.Kind == windowKind || c.Kind == joinKind || c.ID == ctx.Component().ID {
			bolts++
			tasks += len(ctx.Tasks(c.ID))
		}
	}
	// While all holders together have fewer than the limit, no spout waits on them alone.
	for _, v := range limits {
		if pending, ok := coerce.Int(v); ok && pending > 0 {
			h.budget = min(h.budget, max(1, int(pending)/max(1, tasks)))
		}
	}
	// And a tree that passes through them all is held for half the timeout at most.
	timeout, ok := coerce.Int(ctx.Conf().Get(messageTimeoutKey))
	if !ok || timeout < 1 {
		timeout = 30
	}
	h.patience = time.Duration(timeout) * time.Second / time.Duration(4*max(1, bolts))
	return h
}

// hold keeps t, or returns nil if h is. Execute ends with settle.
func (h *holder) hold(t *component.Tuple) *held {
	if h == nil {
		return nil
	}
	e := &held{tuple: h.out.Keep(t)}
	h.queue = append(h.queue, e)
	h.live++
	h.arm()
	return e
}

// settle acks t unless it is held.
func (h *holder) settle(out *component.Collector, t *component.Tuple) {
	if h == nil {
		out.Ack(t)
		return
	}
	h.trim()
}

func (h *holder) release(e *held) {
	if e.anchor() != nil {
		h.out.Ack(e.tuple)
		e.tuple = nil
		h.live--
	}
}

// trim acks the oldest tuples until fewer than the budget are held.
func (h *holder) trim() {
	for len(h.queue) > 0 && (h.queue[0].tuple == nil || h.live >= h.budget) {
		h.release(h.queue[0])
		h.queue = h.queue[1:]
	}
	if len(h.queue) > 2*h.live+64 {
		h.queue = stillHeld(h.queue)
	}
}

func (h *holder) arm() {
	if h.alarm.set || h.patience == 0 || h.live == 0 {
		return
	}
	h.alarm.after(h.ctx, h.patience, func() {
		for _, e := range h.queue {
			if e.aged {
				h.release(e)
			}
			e.aged = true
		}
		h.trim()
		h.arm()
	})
}
