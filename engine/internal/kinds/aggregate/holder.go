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

// mostHeld keeps memory flat where no pending cap does.
const mostHeld = 20_000

// held is a tuple whose ack waits until it has left its window.
type held struct {
	// tuple is nil once it is acked.
	tuple *component.Tuple
	// at is its place on the window's axis, and key its key's number there.
	at  int64
	key int
	// aged is set once it has seen the timer fire.
	aged bool
}

// holder withholds acks, so that a dead worker's windows are replayed. Where
// that would stall the spouts or time tuples out, it acks the oldest early;
// their values stay in the window.
type holder struct {
	ctx    component.Context
	out    *component.Collector
	queue  []*held
	live   int
	budget int
	// patience is a quarter of the message timeout, or 0 for no early acks by age.
	patience time.Duration
	armed    bool
}

// newHolder takes byClock for a window that time alone will close.
func newHolder(ctx component.Context, out *component.Collector, byClock bool) holder {
	h := holder{ctx: ctx, out: out, budget: mostHeld}
	if byClock {
		return h
	}
	timeout, ok := coerce.Int(ctx.Conf().Get(messageTimeoutKey))
	if !ok || timeout < 1 {
		timeout = 30
	}
	h.patience = time.Duration(timeout) * time.Second / 4
	// While all holders together have fewer than the cap, no spout waits on them alone.
	holders, caps := 0, []topology.Value{ctx.Conf().Get(maxPendingKey)}
	t := ctx.Topology()
	for _, c := range t.Components() {
		caps = append(caps, c.Conf.Get(maxPendingKey))
		if c.Kind == "window" || c.Kind == "join" {
			holders += len(ctx.Tasks(c.ID))
		}
	}
	for _, v := range append(caps, t.Conf.Get(maxPendingKey)) {
		if pending, ok := coerce.Int(v); ok && pending > 0 {
			h.budget = min(h.budget, max(1, int(pending)/max(1, holders)))
		}
	}
	return h
}

// hold keeps t. Call trim before Execute returns.
func (h *holder) hold(t *component.Tuple, at int64, key int) *held {
	e := &held{tuple: h.out.Keep(t), at: at, key: key}
	h.queue = append(h.queue, e)
	h.live++
	h.arm()
	return e
}

func (h *holder) release(e *held) {
	if e.tuple != nil {
		h.out.Ack(e.tuple)
		e.tuple = nil
		h.live--
	}
}

// releaseBefore acks the tuples that lie before a place on the axis.
func (h *holder) releaseBefore(at int64) {
	for _, e := range h.queue {
		if e.at < at {
			h.release(e)
		}
	}
	h.trim()
}

// trim acks the oldest tuples until fewer than the budget are held.
func (h *holder) trim() {
	for len(h.queue) > 0 && (h.queue[0].tuple == nil || h.live >= h.budget) {
		h.release(h.queue[0])
		h.queue = h.queue[1:]
	}
	if len(h.queue) > 2*h.live+64 {
		h.queue = slices.DeleteFunc(h.queue, func(e *held) bool { return e.tuple == nil })
	}
}

func (h *holder) arm() {
	if h.armed || h.patience == 0 || h.live == 0 {
		return
	}
	h.armed = true
	h.ctx.After(h.patience, func() {
		for _, e := range h.queue {
			if e.aged {
				h.release(e)
			}
			e.aged = true
		}
		h.trim()
		h.armed = false
		h.arm()
	})
}
