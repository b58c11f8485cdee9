package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"

	"stormtui/internal/peertest"
)

const (
	// consumerCommand makes this program a plain Kafka consumer.
	consumerCommand = "-consume"
	kafkaRecords    = 6_000_000
	kafkaValueBytes = 100
	kafkaTopic      = "bench"
)

const kafkaTopology = `name: bench
spouts:
  - {id: records, kind: kafka, with: {brokers: %q, topics: %s, until: end}}
bolts:
  - {id: count, kind: count, with: {by: [], emit: final}, inputs: [{from: records}]}
  - {id: show, kind: write, with: {path: "-", format: lines}, inputs: [{from: count}]}
`

func kafkaWork(ctx context.Context, s *session) ([]row, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	broker, err := peertest.StartKafka()
	if s.without("Kafka", err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer broker.Close()
	records := s.scale(kafkaRecords)
	if err := fillTopic(ctx, broker.Address, records); err != nil {
		return nil, err
	}
	const what, peer = "reading Kafka, exact", "plain franz-go consumer"
	rate := row{what: what, unit: "M records/s", peer: peer, reach: 0.5}
	thrift := row{what: what, unit: "M records/CPU s", peer: peer}
	millions := float64(records) / 1e6
	for range s.runs {
		ours, err := s.runTopology(ctx, fmt.Sprintf(kafkaTopology, broker.Address, kafkaTopic))
		if err != nil {
			return nil, err
		}
		theirs, err := s.execute(ctx, self, consumerCommand, broker.Address, strconv.Itoa(records))
		if err != nil {
			return nil, err
		}
		for _, u := range []outcome{ours, theirs} {
			if len(u.lines) != 1 || u.lines[0].text != strconv.Itoa(records) {
				return nil, fmt.Errorf("%d records were counted as %v", records, u.lines)
			}
		}
		rate.ours = append(rate.ours, millions/ours.wall.Seconds())
		rate.theirs = append(rate.theirs, millions/theirs.wall.Seconds())
		thrift.ours = append(thrift.ours, millions/ours.cpu.Seconds())
		thrift.theirs = append(thrift.theirs, millions/theirs.cpu.Seconds())
	}
	return []row{rate, thrift}, nil
}

// fillTopic writes keyed records of words, compressed as the client does by default.
func fillTopic(ctx context.Context, broker string, records int) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(broker), kgo.AllowAutoTopicCreation(), kgo.DefaultProduceTopic(kafkaTopic), kgo.UnknownTopicRetries(-1))
	if err != nil {
		return err
	}
	defer client.Close()
	random := rand.New(rand.NewPCG(1, 1))
	first := kgo.AbortingFirstErrPromise(client)
	for i := range records {
		value := make([]byte, 0, kafkaValueBytes+10)
		for len(value) < kafkaValueBytes {
			value = strconv.AppendInt(append(value, " word"...), random.Int64N(10_000), 10)
		}
		client.Produce(ctx, &kgo.Record{Key: strconv.AppendInt(nil, int64(i), 10), Value: value[:kafkaValueBytes]}, first.Promise())
	}
	return errors.Join(client.Flush(ctx), first.Err())
}

// plainConsumer takes a broker and a number of records, and counts until it has that many.
func plainConsumer(args []string) error {
	if len(args) != 2 {
		return errors.New("want a broker and a number of records")
	}
	records, err := strconv.Atoi(args[1])
	if err != nil {
		return err
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(args[0]), kgo.ConsumeTopics(kafkaTopic), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	if err != nil {
		return err
	}
	defer client.Close()
	count := 0
	for count < records {
		fetches := client.PollFetches(context.Background())
		if err := fetches.Err(); err != nil {
			return err
		}
		fetches.EachRecord(func(*kgo.Record) { count++ })
	}
	fmt.Println(count)
	return nil
}
