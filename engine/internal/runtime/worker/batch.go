package worker

import (
	"sync"
	"time"

	"stormtui/engine/internal/port"
	"stormtui/engine/topology"
)

const (
	// batchSize is how many tuples a sender gathers before it hands them over.
	batchSize = 512
	// Batches under smallBatch are copied into the one before them, so that a
	// trickle into a long queue does not hold a whole batch for each tuple.
	smallBatch = batchSize / 4
)

// batch is what one executor hands another at once: tuples for bolts, or
// notices for ackers and spouts. Batches are reused.
type batch struct {
	to      *mailbox
	next    *batch
	carries cargo

	tuples []envelope
	// values and trees hold those of each tuple in turn.
	values  []topology.Value
	trees   []port.Tree
	notices []notice

	// size counts tuples and messages, and room is how many it may take.
	size, room int
	// back is set on tuples going round a loop, whose sender must never wait.
	// sideways is set on those for another task of the sender's bolt, and it must not wait either.
	back, sideways bool
	// bytes is roughly the memory of its values, once it has left.
	bytes int
	// leaves is when it departs, if its sender was at work when it made it.
	leaves time.Duration
	_      gap
}

// envelope is a tuple in a batch.
type envelope struct {
	stream *stream
	tree   port.Tree
	// seq, path and origin are its identity, laid out to leave no padding.
	seq, path uint64
	origin    uint32
	from, to  int32
	// more counts the trees beyond the first.
	more int32
}

type noticeKind uint8

const (
	initNotice noticeKind = iota
	ackNotice
	failNotice
)

func (k noticeKind) String() string { return [...]string{"init", "ack", "fail"}[k] }

// notice is a message about a tree, to its acker or from there to its spout.
// With no more than four fields, Go keeps one in registers.
type notice struct {
	root, value uint64
	// count is how many messages were merged into it.
	count int32
	sender
}

type sender struct {
	from int32
	kind noticeKind
}

// traced reports whether a tree is followed. Keeping that in the root's lowest
// bit is what makes tracing free for all other trees.
func traced(root uint64) bool { return root&1 != 0 }

// cargo is what a batch carries. A bolt with state gets both, and hears of its trees even while it takes no tuples.
type cargo uint8

const (
	tupleCargo cargo = iota
	noticeCargo
)

// Batches of tuples and of notices grow different slices, so each has its pool.
var batchPools [2]sync.Pool

func newBatch(to *mailbox, carries cargo) *batch {
	b, ok := batchPools[carries].Get().(*batch)
	if !ok {
		b = &batch{}
	}
	b.to, b.room, b.carries = to, min(batchSize, int(to.limit.Load())), carries
	return b
}

func (b *batch) recycle() {
	pool := &batchPools[b.carries]
	clear(b.values) // they may pin large buffers
	*b = batch{tuples: b.tuples[:0], values: b.values[:0], trees: b.trees[:0], notices: b.notices[:0]}
	pool.Put(b)
}

func (b *batch) absorb(other *batch) {
	b.tuples = append(b.tuples, other.tuples...)
	b.values = append(b.values, other.values...)
	b.trees = append(b.trees, other.trees...)
	b.notices = append(b.notices, other.notices...)
	b.size += other.size
	b.bytes += other.bytes
	other.recycle()
}
