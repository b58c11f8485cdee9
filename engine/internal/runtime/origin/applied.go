package origin

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"stormtui/engine/internal/port"
)

// Frontier returns the messages of an origin of which every tuple that will
// ever reach some bolt has reached it. The set only grows.
type Frontier func(*Origin) Complete

// Applied is the tuples that one bolt has applied, of the messages still open.
// All its tasks share it, since a replay may go to another task than its first try.
type Applied struct {
	table *Table

	// mu comes before any Log's.
	mu    sync.Mutex
	logs  []*Log
	index map[port.Identity]struct{}
	// indexed holds, by origin, the message up to which no log has anything.
	indexed map[uint32]uint64
	trimAt  int
}

// NewApplied returns an empty set.
func NewApplied(table *Table) *Applied {
	return &Applied{table: table, index: map[port.Identity]struct{}{}, indexed: map[uint32]uint64{}}
}

// Log is one executor's way into an Applied. Between Begin and End, it calls Seen
// for each tuple, and unless that is true, Note once it knows whether it was applied.
type Log struct {
	set      *Applied
	frontier Frontier
	origin   *Origin
	// holding says which lock the executor has.
	holding lock

	mu      sync.Mutex
	entries []port.Identity
	// marks cut the entries from head on into batches, which are mostly forgotten whole.
	head  int
	marks []mark
	// next is the mark of the entries after the last.
	next   mark
	trimAt int
}

// mark says that the entries before end are all of origin, up to message highest. Its origin is 0 if they are of several.
type mark struct {
	end     int
	origin  uint32
	highest uint64
}

type lock uint8

const (
	noLock lock = iota
	logLock
	setLock
)

// leastTrim is how many identities are worth going through.
const leastTrim = 1024

// Join returns a new Log.
func (a *Applied) Join(frontier Frontier) *Log {
	l := &Log{set: a, frontier: frontier}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.logs = append(a.logs, l)
	return l
}

// Leave moves what l holds to the index.
func (l *Log) Leave() {
	a := l.set
	a.mu.Lock()
	defer a.mu.Unlock()
	a.absorb(l, l.frontier)
	a.logs = slices.DeleteFunc(a.logs, func(other *Log) bool { return other == l })
}

func (l *Log) take(want lock) {
	switch l.holding {
	case logLock:
		l.mu.Unlock()
	case setLock:
		l.set.mu.Unlock()
	case noLock:
	}
	switch want {
	case logLock:
		l.mu.Lock()
	case setLock:
		l.set.mu.Lock()
	case noLock:
	}
	l.holding = want
}

// Seen reports whether the tuple has been applied.
//
// The log stays locked from the look at LastFailed until Note. So a task that is
// given the replay, and then indexes this log, finds the first try there.
func (l *Log) Seen(id *port.Identity) bool {
	if l.holding != logLock {
		l.take(logLock)
	}
	if l.origin == nil || l.origin.ID != id.Origin {
		l.origin = l.set.table.Get(id.Origin)
		l.next.origin = 0
	}
	return id.Seq <= l.origin.LastFailed() && l.lookUp(id)
}

func (l *Log) lookUp(id *port.Identity) bool {
	l.take(setLock)
	a, o := l.set, l.origin
	if id.Seq > a.indexed[o.ID] {
		a.indexed[o.ID] = o.LastFailed()
		for _, other := range a.logs {
			a.absorb(other, l.frontier)
		}
	}
	if _, found := a.index[*id]; found {
		return true
	}
	// Only now: the entry may have been trimmed just before it was looked for.
	complete := l.frontier(o)
	return complete.Has(id.Seq) && !o.SentOnce(id.Seq)
}

// Note records that the tuple just passed to Seen has been applied.
func (l *Log) Note(id *port.Identity) {
	if l.holding == logLock {
		l.entries = append(l.entries, *id)
		l.next.highest = max(l.next.highest, id.Seq)
	} else {
		l.set.index[*id] = struct{}{}
	}
}

// End lets other tasks look, and forgets what is complete once there is enough of it.
func (l *Log) End() {
	if l.holding == setLock {
		l.set.trim(l.frontier)
		l.take(logLock)
	}
	if l.holding == logLock {
		l.trim()
	}
	l.take(noLock)
}

// leastMark is how many entries are worth a mark.
const leastMark = 128

func (l *Log) trim() {
	marked := l.head
	if len(l.marks) > 0 {
		marked = l.marks[len(l.marks)-1].end
	}
	if len(l.entries)-marked < leastMark {
		return
	}
	l.next.end = len(l.entries)
	l.marks = append(l.marks, l.next)
	l.next = mark{origin: l.origin.ID}
	complete, done := l.frontier(l.origin), 0
	for _, m := range l.marks {
		if m.origin != l.origin.ID || m.highest >= complete.Before || len(complete.Except) > 0 {
			break
		}
		l.head = m.end
		done++
	}
	l.marks = slices.Delete(l.marks, 0, done)
	switch left := len(l.entries) - l.head; {
	case done == 0 && left >= l.trimAt:
		l.entries = append(l.entries[:0], l.set.open(l.entries[l.head:], l.frontier)...)
		l.head, l.marks, l.trimAt = 0, l.marks[:0], 2*len(l.entries)+leastTrim
		l.markAll()
	case l.head > 2*left:
		l.entries = append(l.entries[:0], l.entries[l.head:]...)
		for i := range l.marks {
			l.marks[i].end -= l.head
		}
		l.head = 0
	}
}

// markAll gives all the entries one mark.
func (l *Log) markAll() {
	all := mark{end: len(l.entries), origin: l.origin.ID}
	for i := range l.entries {
		all.highest = max(all.highest, l.entries[i].Seq)
		if l.entries[i].Origin != all.origin {
			all.origin = 0
		}
	}
	l.marks = append(l.marks, all)
}

// open drops the identities of complete messages, in place.
func (a *Applied) open(entries []port.Identity, frontier Frontier) []port.Identity {
	var origin uint32
	var complete Complete
	frontiers := map[uint32]Complete{}
	kept := entries[:0]
	for i := range entries {
		id := &entries[i]
		if id.Origin != origin {
			origin = id.Origin
			if frontiers[origin].Before == 0 {
				frontiers[origin] = frontier(a.table.Get(origin))
			}
			complete = frontiers[origin]
		}
		if !complete.Has(id.Seq) {
			kept = append(kept, *id)
		}
	}
	return kept
}

func (a *Applied) absorb(l *Log, frontier Frontier) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, id := range a.open(l.entries[l.head:], frontier) {
		a.index[id] = struct{}{}
	}
	l.entries, l.head, l.marks = l.entries[:0], 0, l.marks[:0]
}

func (a *Applied) trim(frontier Frontier) {
	if len(a.index) < a.trimAt {
		return
	}
	kept := a.open(slices.Collect(maps.Keys(a.index)), frontier)
	a.index = make(map[port.Identity]struct{}, len(kept))
	for _, id := range kept {
		a.index[id] = struct{}{}
	}
	a.trimAt = 2*len(kept) + leastTrim
}

// Save returns the identities of the open messages, in order. No task may be running.
func (a *Applied) Save(frontier Frontier) []SavedIdentity {
	a.mu.Lock()
	defer a.mu.Unlock()
	all := slices.Collect(maps.Keys(a.index))
	for _, l := range a.logs {
		all = append(all, l.entries[l.head:]...)
	}
	var saved []SavedIdentity
	for _, id := range a.open(all, frontier) {
		saved = append(saved, SavedIdentity(id))
	}
	slices.SortFunc(saved, func(a, b SavedIdentity) int {
		return cmp.Or(cmp.Compare(a.Origin, b.Origin), cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.Path, b.Path))
	})
	return saved
}

// Restore adds what Save returned.
func (a *Applied) Restore(saved []SavedIdentity) error {
	for _, id := range saved {
		if id.Origin == 0 || int(id.Origin) > len(a.table.All()) {
			return errDamaged
		}
		a.index[port.Identity(id)] = struct{}{}
	}
	return nil
}
