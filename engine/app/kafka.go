package app

import (
	"context"
	"fmt"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/kinds/kafka"
)

// KafkaConsumer is a spout whose lag only its brokers know, as with any on Apache Storm.
type KafkaConsumer struct {
	Component string
	// Brokers come from the topology's conf, so ask the user before contacting them.
	Brokers  []string
	consumer kafka.Consumer
}

// KafkaConsumers returns the spouts of t, ours or Storm's KafkaSpout, that commit to a
// group and do not report their own partitions. It does no I/O.
func KafkaConsumers(t *cluster.Topology) (all []KafkaConsumer) {
	if t.Graph == nil {
		return nil
	}
	for _, spout := range t.Graph.Spouts {
		if t.Metrics != nil {
			if m := t.Metrics.Component(spout.ID); m != nil && len(m.Partitions) > 0 {
				continue
			}
		}
		if consumer, ok := kafka.ConsumerOf(spout.Conf); ok {
			all = append(all, KafkaConsumer{spout.ID, consumer.Brokers(), consumer})
		}
	}
	return all
}

// Lag asks the brokers, and changes nothing there. They do not know a position, or what blocks a commit.
func (c KafkaConsumer) Lag(ctx context.Context) ([]cluster.Partition, error) {
	offsets, err := c.consumer.Lag(ctx)
	if err != nil {
		return nil, fmt.Errorf("the lag of %s: %w", c.Component, err)
	}
	partitions := make([]cluster.Partition, len(offsets))
	for i, o := range offsets {
		partitions[i] = cluster.Partition{
			Name: o.Partition, End: o.End, Commit: o.Commit, Lag: max(0, o.End-max(o.Commit, o.Start)),
			Position: cluster.NoOffset, Blocking: cluster.NoOffset,
		}
	}
	return partitions, nil
}
