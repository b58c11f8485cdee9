package worker

import (
	"time"

	"stormtui/engine/cluster"
)

// ackers keep one XOR value for each open tree. Every edge of a tree is XORed
// in twice, when it is made and when it is acked, so zero means complete.
type ackers struct {
	e        *executor
	trees    table[ledger]
	rotation rotation
}

type ledger struct {
	xor   uint64
	since time.Duration
	// spout is 0 until the spout's message has come, which may be after acks.
	spout int32
	// A failed tree is kept until its XOR is zero, or the acks that follow the
	// fail would open it again and be kept for two timeouts.
	failed, told bool
}

// rotation is the clock of Storm's rotating buckets. It turns once a timeout,
// and what has seen two turns expires.
type rotation struct{ period, next time.Duration }

func (r *rotation) set(now, period time.Duration) {
	if r.period != period {
		r.period, r.next = period, now+period
	}
}

// turn reports whether a turn is due, and if so the time before which entries have expired.
func (r *rotation) turn(now time.Duration) (cutoff time.Duration, due bool) {
	if r.period == 0 || now < r.next {
		return 0, false
	}
	last := now - (now-r.next)%r.period
	r.next = last + r.period
	return last - r.period, true
}

// due returns when a table of that size next needs a turn.
func (r *rotation) due(size int) time.Duration {
	if r.period == 0 || size == 0 {
		return never
	}
	return r.next
}

func newAckers(e *executor) *ackers { return &ackers{e: e} }

func (a *ackers) open()  {}
func (a *ackers) close() {}

func (a *ackers) configure() { a.rotation.set(a.e.now, a.e.lay.timeout) }

func (a *ackers) step() {
	e := a.e
	for e.going() {
		b := e.box.take(e)
		if b == nil {
			break
		}
		for i := range b.notices {
			a.hear(&b.notices[i])
		}
		e.steps, e.taken = e.steps+b.size, e.taken+b.size
		b.recycle()
	}
	if cutoff, due := a.rotation.turn(e.now); due && time.Duration(e.rt.overdueUntil.Load()) <= e.now {
		// One more period, so that the spout always gives up first.
		a.trees.sweep(func(_ uint64, l *ledger) bool { return l.since < cutoff-a.rotation.period })
	}
}

func (a *ackers) hear(n *notice) {
	e := a.e
	t := e.tasks[0]
	if len(e.tasks) > 1 && len(e.lay.ackers) > 0 {
		t = e.tasks[min(max(int(e.lay.acker(n.root).task-t.id), 0), len(e.tasks)-1)]
	}
	e.enter(t)
	t.unpublished.executed += int64(n.count)
	t.unpublished.acked += int64(n.count)

	l, made := a.trees.put(n.root)
	if made {
		l.since = e.now
	}
	if traced(n.root) && !l.told {
		a.trace(n, l.xor)
	}
	l.xor ^= n.value
	switch n.kind {
	case initNotice:
		l.spout = n.from
	case failNotice:
		l.failed = true
	}
	if l.spout == 0 || l.xor != 0 && !l.failed {
		return
	}
	if !l.told {
		l.told = true
		t.unpublished.emitted++
		a.tell(n.root, l)
	}
	if l.xor == 0 {
		a.trees.take(n.root)
	}
}

func (a *ackers) tell(root uint64, l *ledger) {
	result := notice{root: root, count: 1, sender: sender{kind: ackNotice}}
	if l.failed {
		result.kind = failNotice
	}
	if to := a.e.lay.target(l.spout); to != nil {
		a.e.notify(to, result)
	}
}

// trace shows a message as Storm has it, where a fail carries no value.
func (a *ackers) trace(n *notice, before uint64) {
	if tracer := a.e.tracerOf(n.root); tracer != nil {
		from := a.e.lay.place(n.from)
		m := cluster.AckerMessage{At: a.e.clock(), Component: from.Component, Task: from.Task, Kind: n.kind.String(), XOR: before}
		if n.kind != failNotice {
			m.Value, m.XOR = n.value, before^n.value
		}
		tracer.Heard(n.root, m)
	}
}

func (a *ackers) outlook(t *turnEnd) time.Duration {
	t.wantsInput = true
	return a.rotation.due(a.trees.size)
}
