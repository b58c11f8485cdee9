package worker

import (
	"sync"
	"sync/atomic"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/runtime/meter"
)

const (
	ackerQueue = 32768
	// queueBytes fills a queue however few its tuples are.
	queueBytes = 8 << 20
	// A bolt in a loop takes few tuples from outside it, to leave room for those
	// that come round. Those never wait, so past loopOverflow they are dropped.
	loopQueue    = 256
	loopOverflow = 1 << 18
)

type boxState uint8

const (
	// boxWaiting keeps what comes until its executor starts.
	boxWaiting boxState = iota
	boxOpen
	// boxDead loses what comes. It still counts it, so that senders stop after a
	// queue's worth instead of pouring all their input away.
	boxDead
)

// mailbox is an executor's queue, and all that others may know of the executor.
// It outlives workers.
//
// A post always succeeds. One that overfills the queue makes its sender take no
// more input until there is room, which is Storm's back pressure.
type mailbox struct {
	executor cluster.Executor
	activity *activity
	memory   *memory
	forAcker bool
	// limit is 0 for a spout, whose messages are bounded by what it has pending.
	limit atomic.Int64
	// These say what the end of input has still to do here, or is doing.
	unflushed, flushing, uncommitted atomic.Bool
	// following is set while the owner wants a turn whenever its sources make progress.
	following atomic.Bool

	// starts counts its owners, and belongs to the loop.
	starts int

	mu         sync.Mutex
	state      boxState
	owner      *executor
	head, tail *batch
	// queued includes the batch in hand, of which purge has written off purged.
	queued, purged int
	// bytes is that of the batches that wait.
	bytes int
	// verdicts are from ackers, about the owner's trees.
	verdicts, lastVerdict *batch
	calls                 []call
	waiters               []*executor
	// awake is set while it counts as activity, and hungry while the owner waits for a post.
	awake, hungry bool
	// poked is set when a turn has been asked for since the last began.
	poked       bool
	pressureOff bool
	status      status
	load        meter.Load
}

// call is a function to run on an executor's turn, for one of its tasks or none.
type call struct {
	task *task
	f    func(*executor)
}

func (m *mailbox) setAwake(awake bool) {
	if m.awake == awake {
		return
	}
	m.awake = awake
	if awake {
		m.activity.rise()
	} else {
		m.activity.fall()
	}
}

func (m *mailbox) resize(limit int) {
	m.limit.Store(int64(limit))
	m.mu.Lock()
	defer m.mu.Unlock()
	m.admit()
}

// post takes b, and reports false if it came round a loop that has overflowed.
// A sender that must now wait has its blockers raised.
func (m *mailbox) post(b *batch, sender *executor) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if b.carries == noticeCargo && !m.forAcker {
		m.postVerdicts(b)
		return true
	}
	if b.back && m.state != boxDead && m.queued > loopOverflow {
		return false
	}
	m.queued += b.size
	if m.state != boxDead {
		m.addBytes(b.bytes)
	}
	if sender != nil && b.carries == tupleCargo {
		sender.widest = max(b.bytes/max(b.size, 1), sender.widest-sender.widest/8)
	}
	if m.filled(8) && sender != nil && !b.back && !b.sideways {
		m.waiters = append(m.waiters, sender)
		sender.blockers.Add(1)
		sender.blockedBy, sender.yield = m, true
	}
	switch {
	case m.state == boxDead:
		b.recycle()
		return true
	case m.tail == nil:
		m.head, m.tail = b, b
	case b.size < smallBatch && m.tail.size < batchSize-smallBatch:
		m.tail.absorb(b)
	default:
		m.tail.next, m.tail = b, b
	}
	m.setAwake(true)
	if m.hungry {
		m.hungry = false
		m.owner.driver.wake()
	}
	return true
}

// filled reports whether the queue holds that many eighths of its limit.
func (m *mailbox) filled(eighths int) bool {
	limit := int(m.limit.Load())
	return limit > 0 && !m.pressureOff && (m.queued >= limit-limit*(8-eighths)/8 || m.bytes >= queueBytes/8*eighths)
}

func (m *mailbox) addBytes(n int) {
	if n != 0 {
		m.bytes += n
		m.memory.used.Add(int64(n))
	}
}

func (m *mailbox) postVerdicts(b *batch) {
	switch {
	case m.owner == nil: // the trees went with their owner
		b.recycle()
		return
	case m.verdicts == nil:
		m.verdicts, m.lastVerdict = b, b
		m.owner.driver.wake()
	default:
		m.lastVerdict.next, m.lastVerdict = b, b
	}
	m.setAwake(true)
}

// takeVerdicts returns the first of the batches from ackers, which lead on to the rest.
func (m *mailbox) takeVerdicts(e *executor) *batch {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.owner != e {
		return nil
	}
	first := m.verdicts
	m.verdicts, m.lastVerdict = nil, nil
	return first
}

// run gives the owner a turn, and in it calls f unless that is nil. A call for
// a task whose worker has ended is dropped.
func (m *mailbox) run(t *task, f func(*executor)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.owner == nil || t != nil && t.exec != m.owner {
		return
	}
	if f != nil {
		m.calls = append(m.calls, call{t, f})
	}
	m.hungry, m.poked = false, true
	m.setAwake(true)
	m.owner.driver.wake()
}

// begin starts a turn of e, and trades an empty list for the calls that wait.
func (m *mailbox) begin(e *executor, empty []call) []call {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.owner != e {
		return empty
	}
	calls := m.calls
	m.calls, m.hungry, m.poked = empty, false, false
	m.setAwake(true)
	return calls
}

// take returns the oldest batch, or nil. Its tuples count as queued until they
// are dealt with, and those that e has dealt with so far make room now.
func (m *mailbox) take(e *executor) *batch {
	m.mu.Lock()
	defer m.mu.Unlock()
	b := m.head
	if m.owner != e || b == nil {
		return nil
	}
	m.queued, e.taken = m.queued-e.taken, 0
	m.addBytes(-b.bytes)
	m.admit()
	m.head = b.next
	if m.head == nil {
		m.tail = nil
	}
	return b
}

// turnEnd is how a turn went.
type turnEnd struct {
	taken     int
	end, busy time.Duration
	status    status
	// occupied is set when work is still in hand, and wantsInput when more would be taken.
	occupied, wantsInput bool
}

// finish ends a turn of e. It reports whether there is work for another at
// once, and whether what screens show of the executor has changed.
func (m *mailbox) finish(e *executor, t *turnEnd) (more, changed bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.owner != e {
		return false, false
	}
	changed, m.status = m.status != t.status, t.status
	if t.busy > 0 {
		m.load.Add(t.end, t.busy)
	}
	m.queued, m.purged = m.queued-t.taken, 0
	m.admit()
	if e.trees == nil { // a resize may have given it the task id of one that had some
		m.verdicts, m.lastVerdict = nil, nil
	}
	if len(m.calls) > 0 || m.poked || m.verdicts != nil || t.wantsInput && m.head != nil {
		return true, changed
	}
	m.hungry = t.wantsInput
	m.setAwake(t.occupied || m.head != nil)
	return false, changed
}

// admit lets the waiting senders go on once there is room for more than a few tuples.
func (m *mailbox) admit() {
	if len(m.waiters) == 0 || m.filled(7) {
		return
	}
	for _, sender := range m.waiters {
		if sender.blockers.Add(-1) == 0 {
			sender.driver.wake()
		}
	}
	clear(m.waiters)
	m.waiters = m.waiters[:0]
}

// claim makes e the owner. It counts as activity until e's first turn has ended.
func (m *mailbox) claim(e *executor) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.state == boxDead {
		m.queued = 0
	}
	m.state, m.owner, m.pressureOff = boxOpen, e, false
	m.setAwake(true)
	m.admit()
}

// release parts the mailbox from its owner, and from the batch that it was on.
func (m *mailbox) release(state boxState) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.state, m.owner, m.calls, m.hungry, m.status = state, nil, nil, false, status{}
	m.verdicts, m.lastVerdict = nil, nil
	if state == boxDead {
		m.head, m.tail = nil, nil
		m.addBytes(-m.bytes)
	}
	m.queued, m.purged = 0, 0
	for b := m.head; b != nil; b = b.next {
		m.queued += b.size
	}
	m.unflushed.Store(false)
	m.flushing.Store(false)
	m.uncommitted.Store(false)
	m.admit()
	m.setAwake(m.head != nil)
}

// liftPressure stops a dead mailbox from holding up its senders.
func (m *mailbox) liftPressure() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.pressureOff = m.state == boxDead
	m.admit()
}

// purge drops the batches that wait. It returns how many tuples were queued,
// counting those left in the batch that the owner is on.
func (m *mailbox) purge() (queued int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	queued = m.queued - m.purged
	for b := m.head; b != nil; b = b.next {
		m.queued -= b.size
	}
	m.head, m.tail, m.purged = nil, nil, m.queued
	m.addBytes(-m.bytes)
	m.admit()
	if m.owner == nil {
		m.setAwake(false)
	}
	return queued
}

// reading is a mailbox as seen from outside.
type reading struct {
	state         boxState
	status        status
	queued, limit int
	load          meter.Load
	awake         bool
}

func (m *mailbox) read() reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	limit := int(m.limit.Load())
	return reading{m.state, m.status, min(m.queued, limit), limit, m.load, m.awake}
}
