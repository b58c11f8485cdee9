package aggregate

import (
	"errors"
	"fmt"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/times"
	"stormtui/engine/topology"
)

// entryFormat is the first byte of every entry that these kinds save. Packed values follow it.
const entryFormat = 1

var errDamaged = errors.New("the saved state is damaged, or is that of a bolt with other settings")

// putter is the argument of State.Save.
type putter = func(key []topology.Value, data []byte)

// saver writes one entry, of any values.
type saver func(key []topology.Value, body ...topology.Value)

// newSaver starts every entry with head.
func newSaver(put putter, head ...topology.Value) saver {
	data := appendPacked([]byte{entryFormat}, head)
	headBytes := len(data)
	return func(key []topology.Value, body ...topology.Value) {
		if key == nil {
			key = []topology.Value{} // the one key of a bolt with no key fields
		}
		data = appendPacked(data[:headBytes], body)
		put(key, data)
	}
}

// entry reads back the values of an entry, or of a list in one. A value that is
// missing or of the wrong type is read as a zero, and reported by end.
type entry struct {
	values []topology.Value
	err    error
}

func openEntry(data []byte) *entry {
	switch {
	case len(data) == 0:
		return &entry{err: errDamaged}
	case data[0] > entryFormat:
		return &entry{err: fmt.Errorf("the saved state has format %d, and this release reads up to %d", data[0], entryFormat)}
	}
	return &entry{values: appendUnpacked(nil, string(data[1:]))}
}

func (e *entry) expect(holds bool) {
	if !holds && e.err == nil {
		e.err = errDamaged
	}
}

func (e *entry) more() bool { return len(e.values) > 0 && e.err == nil }

func (e *entry) value() topology.Value {
	e.expect(len(e.values) > 0)
	if e.err != nil {
		return topology.Value{}
	}
	v := e.values[0]
	e.values = e.values[1:]
	return v
}

func (e *entry) int() int64 {
	n, ok := e.value().AsInt()
	e.expect(ok)
	return n
}

func (e *entry) bool() bool {
	b, ok := e.value().AsBool()
	e.expect(ok)
	return b
}

func (e *entry) text() string {
	s, ok := e.value().AsString()
	e.expect(ok)
	return s
}

// each calls read until the list that comes next is used up.
func (e *entry) each(read func(items *entry)) {
	values, ok := e.value().AsList()
	items := entry{values: values}
	for items.more() {
		read(&items)
	}
	e.expect(ok && items.err == nil)
}

func (e *entry) end() error {
	e.expect(len(e.values) == 0)
	return e.err
}

// progress is what a task knows apart from its keys. Every entry starts with it,
// since a resize may take any key to a task that has seen nothing.
type progress struct {
	// seen counts the tuples, and fresh is set when some are in no emitted window.
	seen  int64
	fresh bool
	// advanced is the clock's time up to which results are final. Event time is the engine's to
	// keep: tasks get to different watermarks, and a resize must go on from the lowest.
	advanced int64
	// times has a reader for each side of a join, and otherwise one.
	times [2]times.Reader
}

func newProgress(events *eventTime) progress {
	p := progress{advanced: component.BeforeAll}
	if events != nil {
		p.times = [2]times.Reader{events.format, events.format}
	}
	return p
}

// save writes the entry that stays with the task, and returns a saver for the rest.
func (p *progress) save(put putter) saver {
	head := []topology.Value{topology.Int(p.seen), topology.Bool(p.fresh), topology.Int(p.advanced), p.times[0].Save(), p.times[1].Save()}
	put(nil, appendPacked([]byte{entryFormat}, head))
	return newSaver(put, head...)
}

// load merges the start of an entry, and returns the rest.
func (p *progress) load(data []byte) *entry {
	e := openEntry(data)
	p.seen = max(p.seen, e.int())
	p.fresh = e.bool() || p.fresh
	p.advanced = max(p.advanced, e.int())
	p.times[0].Load(e.value())
	p.times[1].Load(e.value())
	return e
}
