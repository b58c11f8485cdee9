package jvm

import (
	"encoding/binary"
	"math"

	"stormtui/engine/topology"
)

// Type says what a frame holds. A frame is its length, its type and its content,
// with all numbers big-endian. Link.java has the same list.
type Type byte

// The frames. An int has 4 bytes and a long 8, and a list starts with an int.
const (
	// Reply is a value: a request, or its answer. Failed is a text, and the last frame.
	Reply Type = iota + 1
	Failed
	// beat is whether memory is short, and log a list of task, level and text.
	beat
	logLine
	// release is a list of longs, and stop a task's serial number.
	release
	stop
	// Tuple is the input's index, the sending task, the tree's root and the values.
	Tuple
	// Emit is the output's index, a direct target or 0, a list of longs that are a
	// bolt's anchors or a spout's message, a list of chosen tasks, and the values.
	Emit
	// Ack and Fail are a tuple's number.
	Ack
	Fail
	// Done is how many tuples or switches were dealt with, and the nanoseconds that took.
	Done
	// Error is a text that the task reports and survives.
	Error
	// Credit is how many more tuples a spout may emit, and Active 1 or 0.
	Credit
	Active
	// Layout is the tasks after a resize. It comes back once they are in use.
	Layout
)

// The tags of values, as in Codec.java.
const (
	tagNull = iota
	tagFalse
	tagTrue
	tagInt
	tagLong
	tagDouble
	tagString
	tagList
	tagMap
	tagHandle
	tagBigInt
)

// Writer gathers frames for a JVM.
type Writer struct {
	Bytes []byte
	jvm   *JVM
	start int
	// stale is set when the frame holds an object of a JVM that has died.
	stale bool
}

// Begin starts a frame.
func (w *Writer) Begin(t Type) *Writer {
	w.start, w.stale = len(w.Bytes), false
	w.Bytes = append(w.Bytes, 0, 0, 0, 0, byte(t))
	return w
}

// End finishes the frame. It drops one that holds an object of a JVM that has died, and returns false.
func (w *Writer) End() bool {
	if w.stale {
		w.Bytes = w.Bytes[:w.start]
		return false
	}
	binary.BigEndian.PutUint32(w.Bytes[w.start:], uint32(len(w.Bytes)-w.start-4))
	return true
}

// Int adds 4 bytes.
func (w *Writer) Int(n int) *Writer {
	w.Bytes = binary.BigEndian.AppendUint32(w.Bytes, uint32(n))
	return w
}

// Long adds 8 bytes.
func (w *Writer) Long(n uint64) *Writer {
	w.Bytes = binary.BigEndian.AppendUint64(w.Bytes, n)
	return w
}

func (w *Writer) tag(tag byte) *Writer {
	w.Bytes = append(w.Bytes, tag)
	return w
}

func (w *Writer) text(s string) {
	w.Int(len(s))
	w.Bytes = append(w.Bytes, s...)
}

// Values adds each value. The view of a Java object goes back as that object.
func (w *Writer) Values(values ...topology.Value) *Writer {
	for _, v := range values {
		if h, ok := w.jvm.handles.find(v); ok {
			w.stale = w.stale || h.owner != w.jvm
			w.tag(tagHandle).Long(h.id)
		} else {
			w.value(v)
		}
	}
	return w
}

func (w *Writer) value(v topology.Value) {
	switch v.Type() {
	case topology.BoolType:
		if b, _ := v.AsBool(); b {
			w.tag(tagTrue)
		} else {
			w.tag(tagFalse)
		}
	case topology.IntType:
		if n, _ := v.AsInt(); v.IsLong() {
			w.tag(tagLong).Long(uint64(n))
		} else {
			w.tag(tagInt).Int(int(n))
		}
	case topology.FloatType:
		f, _ := v.AsFloat()
		w.tag(tagDouble).Long(math.Float64bits(f))
	case topology.ListType:
		items, _ := v.AsList()
		w.tag(tagList).Int(len(items)).Values(items...)
	case topology.MapType:
		entries, _ := v.AsMap()
		w.tag(tagMap).Int(len(entries))
		for _, e := range entries {
			w.text(e.Key)
			w.Values(e.Value)
		}
	case topology.BigIntType:
		w.tag(tagBigInt).text(v.String())
	case topology.NullType:
		w.tag(tagNull)
	default:
		w.tag(tagString).text(v.String())
	}
}

// Frame is a frame from a JVM, read from its start on.
type Frame struct {
	Type Type
	rest []byte
	jvm  *JVM
}

func (f *Frame) take(n int) []byte {
	taken := f.rest[:n]
	f.rest = f.rest[n:]
	return taken
}

// Int reads 4 bytes.
func (f *Frame) Int() int { return int(int32(binary.BigEndian.Uint32(f.take(4)))) }

// Long reads 8 bytes.
func (f *Frame) Long() uint64 { return binary.BigEndian.Uint64(f.take(8)) }

// More reports whether anything is left to read.
func (f *Frame) More() bool { return len(f.rest) > 0 }

func (f *Frame) text() string { return string(f.take(f.Int())) }

// Value reads a value. For a Java object it returns a view, which stands for the object from then on.
func (f *Frame) Value() topology.Value {
	switch tag := f.take(1)[0]; tag {
	case tagFalse, tagTrue:
		return topology.Bool(tag == tagTrue)
	case tagInt:
		return topology.Int(int64(f.Int()))
	case tagLong:
		return topology.Long(int64(f.Long()))
	case tagDouble:
		return topology.Float(math.Float64frombits(f.Long()))
	case tagString:
		return topology.String(f.text())
	case tagBigInt:
		n, _ := topology.ParseInt(f.text()) // Java wrote its digits
		return n
	case tagList:
		items := make([]topology.Value, f.Int())
		for i := range items {
			items[i] = f.Value()
		}
		return topology.List(items...)
	case tagMap:
		entries := make(topology.Map, f.Int())
		for i := range entries {
			entries[i].Key = f.text()
			entries[i].Value = f.Value()
		}
		return topology.Object(entries)
	case tagHandle:
		id := f.Long()
		return f.jvm.handles.add(f.jvm, id, f.Value())
	default:
		return topology.Value{}
	}
}
