package multilang

import (
	"math"
	"strconv"

	"stormtui/engine/topology"
)

const frameEnd = "\nend\n"

// AppendValue appends any JSON as a frame, for the handshake and its answer.
func AppendValue(dst []byte, v topology.Value) []byte { return append(v.AppendJSON(dst), frameEnd...) }

// AppendCommand appends a command with an id, or without if that is null: sync,
// ack and fail from a child; activate, deactivate, next, ack and fail to a spout.
func AppendCommand(dst []byte, command string, id topology.Value) []byte {
	dst = appendKey(dst, `{"command":`, topology.String(command))
	if !id.IsNull() {
		dst = appendKey(dst, `,"id":`, id)
	}
	return append(dst, "}"+frameEnd...)
}

// AppendTuple appends a bolt's input. An empty comp is sent as null, as in a heartbeat.
func AppendTuple(dst []byte, id uint64, comp, stream string, task int, values []topology.Value) []byte {
	dst = append(strconv.AppendUint(append(dst, `{"id":"`...), id, 10), '"')
	var from topology.Value
	if comp != "" {
		from = topology.String(comp)
	}
	dst = appendKey(dst, `,"comp":`, from)
	dst = appendKey(dst, `,"stream":`, topology.String(stream))
	dst = appendKey(dst, `,"task":`, topology.Int(int64(task)))
	dst = appendKey(dst, `,"tuple":`, topology.List(values...))
	return append(dst, "}"+frameEnd...)
}

// AppendTaskIDs appends the answer to an emit.
func AppendTaskIDs(dst []byte, tasks []int) []byte {
	dst = append(dst, '[')
	for i, task := range tasks {
		dst = strconv.AppendInt(appendComma(dst, i), int64(task), 10)
	}
	return append(dst, "]"+frameEnd...)
}

// AppendEmit appends an emit of m's Tuple, with its ID, Stream, Task, Anchors
// and NeedTaskIDs.
func AppendEmit(dst []byte, m *Message) []byte {
	dst = appendKey(dst, `{"command":"emit","tuple":`, topology.List(m.Tuple...))
	if !m.ID.IsNull() {
		dst = appendKey(dst, `,"id":`, m.ID)
	}
	if m.Stream != "" && m.Stream != topology.DefaultStream {
		dst = appendKey(dst, `,"stream":`, topology.String(m.Stream))
	}
	if m.Task != 0 {
		dst = appendKey(dst, `,"task":`, topology.Int(int64(m.Task)))
	}
	if len(m.Anchors) > 0 {
		dst = appendKey(dst, `,"anchors":`, topology.List(m.Anchors...))
	}
	if !m.NeedTaskIDs {
		dst = append(dst, `,"need_task_ids":false`...)
	}
	return append(dst, "}"+frameEnd...)
}

// AppendLog appends a line for the host's log; level runs from 0 for trace to 4 for error.
func AppendLog(dst []byte, level int, msg string) []byte {
	dst = appendKey(dst, `{"command":"log","msg":`, topology.String(msg))
	return append(appendKey(dst, `,"level":`, topology.Int(int64(level))), "}"+frameEnd...)
}

// AppendError appends an error that the host records and the child survives.
func AppendError(dst []byte, msg string) []byte {
	return append(appendKey(dst, `{"command":"error","msg":`, topology.String(msg)), "}"+frameEnd...)
}

func appendKey(dst []byte, key string, v topology.Value) []byte {
	return appendValue(append(dst, key...), v)
}

// appendValue is AppendJSON, except that NaN is written as that word, as Storm writes it.
func appendValue(dst []byte, v topology.Value) []byte {
	switch v.Type() {
	case topology.FloatType:
		if f, _ := v.AsFloat(); math.IsNaN(f) {
			return append(dst, "NaN"...)
		}
	case topology.ListType:
		items, _ := v.AsList()
		dst = append(dst, '[')
		for i, item := range items {
			dst = appendValue(appendComma(dst, i), item)
		}
		return append(dst, ']')
	case topology.MapType:
		entries, _ := v.AsMap()
		dst = append(dst, '{')
		for i, e := range entries {
			dst = topology.String(e.Key).AppendJSON(appendComma(dst, i))
			dst = appendKey(dst, ":", e.Value)
		}
		return append(dst, '}')
	default:
	}
	return v.AppendJSON(dst)
}

// appendComma goes before the i-th item of a list.
func appendComma(dst []byte, i int) []byte {
	if i > 0 {
		return append(dst, ',')
	}
	return dst
}
