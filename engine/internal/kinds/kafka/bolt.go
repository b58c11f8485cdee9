package kafka

import (
	"fmt"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/topology"
)

// Bolt describes the kafka bolt.
func Bolt() component.Kind {
	return component.Kind{
		Name: name, Role: topology.Bolt, Help: "writes tuples to a Kafka topic", Emits: "none",
		Takes: kit.BoltSettings(withConnection(
			component.Setting{Name: "topic", Type: component.Text, Required: true, Help: "made if it is missing and the broker allows", Example: "totals", Offer: offerTopics},
			component.Setting{Name: "key", Type: component.Field, Help: "the field that is the record's key, and so chooses its partition", Example: "city"},
			component.Setting{Name: "value", Aliases: []string{"message"}, Type: component.Field, Help: "the field that is the record's value; the tuple as JSON if absent", Example: "line"},
			component.Setting{Name: "max_bytes", Type: component.Integer, Default: topology.Int(1_000_000), Help: "the largest record that the topic takes; a larger one is rejected", Example: "5000000"},
		)...),
		Touches: component.Network | component.Files, Plan: readBolt,
	}
}

func readBolt(r *component.Reader) component.Plan {
	b := &bolt{Bolt: kit.ReadBolt(r)}
	b.to = destination{connection: readConnection(r), topic: r.Text("topic"), maxBytes: int(r.Int("max_bytes", 1024, 1024))}
	checkTopic(r, "topic", b.to.topic)
	if b.to.maxBytes > mostRecordBytes {
		r.Invalid("max_bytes", fmt.Sprintf("at most %d", mostRecordBytes))
	}
	if key := r.Field("key"); key != "" {
		b.key = &kit.Picker{Names: []string{key}}
	}
	if value := r.Field("value"); value != "" {
		b.value = &kit.Picker{Names: []string{value}}
	}
	return component.Plan{
		SideStreams: []topology.Stream{kit.RejectedStream},
		Keeps:       component.KeepsOutput,
		Storm:       component.Deployment{Warning: b.to.warningOnStorm(r.Subject())},
		NewBolt:     func() component.Bolt { return b },
	}
}

// bolt hands its rows to the component's one producer.
type bolt struct {
	kit.Bolt
	to destination
	// key and value are nil where no field is named.
	key, value *kit.Picker

	producer *producer
	// waiting are the tuples that the broker does not have yet, oldest first.
	waiting []waitingTuple
	holding bool
	trouble trouble
}

type waitingTuple struct {
	*component.Tuple
	row int64
}

func (b *bolt) Prepare(ctx component.Context, out *component.Collector) error {
	if err := b.Init(ctx, out, nil); err != nil {
		return err
	}
	output, err := ctx.Output("kafka "+ctx.Component().ID, func(o component.Opening) (component.Output, error) {
		return openProducer(ctx, b.to, o)
	})
	if err != nil {
		return fmt.Errorf("%w: %w", component.ErrOutput, err)
	}
	b.producer = output.(*producer)
	b.producer.listen(b, func() { ctx.Post(b.catchUp) })
	b.catchUp() // an earlier life of this task may have left rows
	return nil
}

func (b *bolt) Execute(t *component.Tuple) error {
	if !b.Begin(t) {
		return nil
	}
	r := b.encode(t)
	if r.size() > b.to.maxBytes {
		return b.Reject(t, fmt.Errorf("the record has %d bytes, and max_bytes is %d", r.size(), b.to.maxBytes))
	}
	number, full := b.producer.add(r)
	if b.producer.checkpointed {
		b.Out.Ack(t) // the row is part of the next checkpoint, as the spouts' positions are
	} else {
		b.waiting = append(b.waiting, waitingTuple{b.Out.Keep(t), number})
	}
	b.hold(true)
	if full {
		b.Ctx.SetFull(true)
	}
	return nil
}

func (b *bolt) encode(t *component.Tuple) (r row) {
	if b.key != nil {
		r.key = bytesOf(b.key.Pick(t)[0])
	}
	if b.value != nil {
		r.value = bytesOf(b.value.Pick(t)[0])
		return r
	}
	r.value = kit.Object(t.Source.Fields, t.Values).AppendJSON(nil)
	return r
}

// bytesOf gives text as it is, null as no bytes at all, and anything else as JSON.
func bytesOf(v topology.Value) []byte {
	if v.IsNull() {
		return nil
	}
	return append([]byte{}, v.String()...)
}

// catchUp acks what the broker has taken.
func (b *bolt) catchUp() {
	now := b.producer.progress()
	done := 0
	for done < len(b.waiting) && b.waiting[done].row < now.written {
		b.Out.Ack(b.waiting[done].Tuple)
		done++
	}
	clear(b.waiting[:done])
	b.waiting = b.waiting[done:]
	b.hold(now.unwritten > 0)
	b.Ctx.SetFull(now.full)
	if isRefusal(now.err) {
		b.Ctx.Abort(fmt.Errorf("%w: topic %s: %w", component.ErrOutput, b.to.topic, now.err))
	} else if b.Ctx.TaskIndex() == 0 {
		b.trouble.note(b.Ctx, b.to.connection, now.err)
	}
}

// hold keeps a run from ending before its rows are written.
func (b *bolt) hold(busy bool) {
	if busy && !b.holding {
		b.Ctx.Hold(1)
	} else if !busy && b.holding {
		b.Ctx.Hold(-1)
	}
	b.holding = busy
}

func (b *bolt) Cleanup() error {
	b.producer.listen(b, nil)
	return nil
}
