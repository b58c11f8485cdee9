package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"stormtui/engine/component"
	"stormtui/engine/internal/near"
)

var topicName = regexp.MustCompile(`^[\w.-]{1,249}$`)

func checkTopic(r *component.Reader, setting, topic string) {
	if topic != "" && (!topicName.MatchString(topic) || topic == "." || topic == "..") {
		r.Refuse(setting, nil, "%.60q cannot be a topic's name, which has up to 249 of a-z, A-Z, 0-9, dot, dash and underscore", topic)
	}
}

// partitionID names a partition.
type partitionID struct {
	topic  string
	number int32
}

func (id partitionID) String() string { return fmt.Sprintf("%s/%d", id.topic, id.number) }

// bounds is what the broker says of a partition.
type bounds struct {
	partitionID
	topicID kadm.TopicID
	leader  int32
	// start and end are its first offset and one past its last.
	start, end int64
	// commit is the group's, or -1, and committer the metadata that came with it.
	commit    int64
	committer string
}

// survey is what the broker says of some topics and a group.
type survey struct {
	// partitions are by topic and then by number, the order in which KafkaSpout deals them out.
	partitions []bounds
	missing    []string
}

func takeSurvey(ctx context.Context, admin *kadm.Client, topics []string, group string) (s survey, err error) {
	details, err := admin.ListTopics(ctx, topics...)
	if err != nil {
		return s, err
	}
	var found []string
	for _, d := range details.Sorted() {
		switch {
		case errors.Is(d.Err, kerr.UnknownTopicOrPartition):
			s.missing = append(s.missing, d.Topic)
		case d.Err != nil:
			return s, fmt.Errorf("topic %s: %w", d.Topic, d.Err)
		default:
			found = append(found, d.Topic)
			for _, p := range d.Partitions.Sorted() {
				s.partitions = append(s.partitions, bounds{partitionID: partitionID{d.Topic, p.Partition}, topicID: d.ID, leader: p.Leader, commit: -1})
			}
		}
	}
	if len(found) == 0 {
		return s, nil // an empty list would mean every topic
	}
	if err := s.readOffsets(ctx, admin, found); err != nil {
		return s, err
	}
	if group == "" {
		return s, nil
	}
	return s, s.readCommits(ctx, admin, group)
}

func (s survey) readOffsets(ctx context.Context, admin *kadm.Client, topics []string) error {
	starts, err := admin.ListStartOffsets(ctx, topics...)
	if err != nil {
		return err
	}
	ends, err := admin.ListEndOffsets(ctx, topics...)
	if err := cmp.Or(err, starts.Error(), ends.Error()); err != nil {
		return err
	}
	for i := range s.partitions {
		b := &s.partitions[i]
		start, hasStart := starts.Lookup(b.topic, b.number)
		end, hasEnd := ends.Lookup(b.topic, b.number)
		if !hasStart || !hasEnd {
			return fmt.Errorf("%s: %w", b, kerr.OffsetNotAvailable)
		}
		b.start, b.end = start.Offset, end.Offset
	}
	return nil
}

func (s survey) readCommits(ctx context.Context, admin *kadm.Client, group string) error {
	commits, err := fetchCommits(ctx, admin, group)
	for i := range s.partitions {
		b := &s.partitions[i]
		if c, ok := commits.Lookup(b.topic, b.number); ok {
			b.commit, b.committer = c.At, c.Metadata
		}
	}
	return err
}

// fetchCommits gives none for a group that is new.
func fetchCommits(ctx context.Context, admin *kadm.Client, group string) (kadm.OffsetResponses, error) {
	commits, err := admin.FetchOffsets(ctx, group)
	if errors.Is(err, kerr.GroupIDNotFound) {
		return nil, nil
	}
	return commits, cmp.Or(err, commits.Error())
}

// describeMissing says that topics do not exist, and which may have been meant.
func describeMissing(ctx context.Context, admin *kadm.Client, missing []string) string {
	text := "there is no topic " + strings.Join(missing, " or ")
	all, _ := admin.ListTopics(ctx) // only for the hint
	if nearest, ok := near.Nearest(missing[0], all.Names()); ok {
		text += fmt.Sprintf(" (did you mean %q?)", nearest)
	}
	return text
}

// refuseLiveGroup keeps us from moving the offsets under a running consumer.
func refuseLiveGroup(ctx context.Context, admin *kadm.Client, group string) error {
	classic, err := admin.DescribeGroups(ctx, group)
	if err == nil && !errors.Is(classic.Error(), kerr.GroupIDNotFound) {
		err = classic.Error()
	}
	if err != nil {
		return err
	}
	members := len(classic[group].Members)
	// A broker before 4.0 has no groups of the newer protocol, and cannot answer.
	if newer, err := admin.DescribeConsumerGroups(ctx, group); err == nil {
		members = max(members, len(newer[group].Members))
	}
	if members > 0 {
		return liveGroup(group)
	}
	return nil
}

func liveGroup(group string) error {
	return refuse("the group %q is in use by running consumers, and a commit would move their offsets; "+
		"stop them, name another group, or remove group to read without committing", group)
}

// holeAt returns the offset up to which a partition has no record to read, from
// an offset on. Compaction and aborted transactions leave such holes. A consumer
// passes them in silence, so one at the end would look like records still to come.
func holeAt(ctx context.Context, client *kgo.Client, b bounds, from int64) (int64, error) {
	wanted := kmsg.NewFetchRequestTopicPartition()
	wanted.Partition, wanted.FetchOffset, wanted.PartitionMaxBytes = b.number, from, 1<<20
	request := kmsg.NewPtrFetchRequest()
	request.IsolationLevel = 1 // read_committed
	request.Topics = []kmsg.FetchRequestTopic{{Topic: b.topic, TopicID: b.topicID, Partitions: []kmsg.FetchRequestTopicPartition{wanted}}}
	response, err := request.RequestWith(ctx, client.Broker(int(b.leader)))
	if err != nil || len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0 {
		return from, err
	}
	got := &response.Topics[0].Partitions[0]
	options := kgo.ProcessFetchPartitionOpts{Offset: from, IsolationLevel: kgo.ReadCommitted(), Topic: b.topic, Partition: b.number}
	read, next := kgo.ProcessFetchPartition(options, got, kgo.DefaultDecompressor(), nil)
	switch {
	case read.Err != nil:
		return from, read.Err
	case len(read.Records) > 0:
		return read.Records[0].Offset, nil
	}
	return max(from, next), nil
}
