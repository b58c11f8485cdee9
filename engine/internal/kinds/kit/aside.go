package kit

import (
	"context"
	"errors"
	"fmt"

	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// OnError is the setting by which the runtime decides whether rejected and late rows fail a run.
var OnError = component.Setting{
	Name: "on_error", Type: component.Choice, Choices: []string{"fail", "skip"}, Default: topology.String("fail"),
	Help: "whether rejected and late rows fail the run at its end",
}

// RejectedStream carries the rows that a component could not use, and why.
var RejectedStream = topology.Stream{ID: component.Rejected, Fields: []string{"row", "error"}}

// LateStream makes b a bolt that may call Late, and returns the stream for its Plan's SideStreams.
func (b *Bolt) LateStream(r *component.Reader, name string) topology.Stream {
	b.lateStream = name
	return topology.Stream{ID: name, Fields: allFields(r.Inputs)}
}

// allFields returns the fields that any input has.
func allFields(inputs []component.Input) []string {
	fields := []string{}
	for _, in := range inputs {
		fields = Union(fields, in.StreamFields)
	}
	return fields
}

// Reject counts, shows and acks a tuple that no replay would fix, and sends it on the rejected stream.
func (b *Bolt) Reject(t *component.Tuple, cause error) error {
	if errors.Is(cause, context.Canceled) {
		return nil // its worker is stopping, so the tuple will be replayed
	}
	b.Ctx.Reject(fmt.Errorf("%w, in %s", cause, Describe(t.Source.Fields, t.Values)))
	b.emitRejected(t, topology.Object(entriesOf(t.Source.Fields, t.Values)), cause)
	b.Out.Ack(t)
	return nil
}

// RejectResult is Reject for a row that the bolt has worked out itself, and so has no tuple.
func (b *Bolt) RejectResult(row topology.Value, cause error) {
	b.Ctx.Reject(cause)
	b.emitRejected(nil, row, cause)
}

func (b *Bolt) emitRejected(anchor *component.Tuple, row topology.Value, cause error) {
	if b.rejected != nil {
		b.emitOn(b.rejected, b.anchors(anchor), []topology.Value{row, topology.String(cause.Error())})
	}
}

// Late counts and shows a tuple that has missed its window, and sends it on the late stream. It does not ack it.
func (b *Bolt) Late(t *component.Tuple, cause error) {
	b.Ctx.Late(cause)
	if b.late != nil {
		b.emitOn(b.late, b.anchors(t), b.lateFields.Pick(t))
	}
}

// Describe returns the start of a tuple, fit to be shown.
func Describe(fields []string, values []topology.Value) string {
	return fmt.Sprintf("%.200s", topology.Object(entriesOf(fields, values).Masked()))
}

func entriesOf(fields []string, values []topology.Value) topology.Map {
	entries := make(topology.Map, len(values))
	for i, v := range values {
		entries[i] = topology.Entry{Key: fields[i], Value: v}
	}
	return entries
}
