package kafka

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"

	"stormtui/engine/topology"
)

// KafkaSpout says what it reads in its component's conf, under these keys. Our
// spout does the same, so the lag of either can be had from a running topology.
const (
	brokersKey   = "config.bootstrap.servers"
	topicsKey    = "config.topics"
	groupKey     = "config.group.id"
	protocolKey  = "config.security.protocol"
	mechanismKey = "config.sasl.mechanism"
)

// The variables that hold the login for asking about a Consumer. One that the
// topology names is never used: whoever submitted it also chose the brokers.
const (
	userVariable     = "STORMTUI_KAFKA_USER"
	passwordVariable = "STORMTUI_KAFKA_PASSWORD"
)

func (s source) conf() (conf topology.Map) {
	if s.group == "" {
		return nil
	}
	protocol := "PLAINTEXT"
	if s.tls {
		protocol = "SSL"
	}
	if s.sasl != "" {
		protocol = "SASL_" + protocol
		conf = conf.With(mechanismKey, topology.String(strings.ToUpper(s.sasl)))
	}
	return conf.Merge(topology.Map{
		{Key: brokersKey, Value: topology.String(strings.Join(s.brokers, ","))},
		{Key: topicsKey, Value: topology.String(strings.Join(s.topics, ","))},
		{Key: groupKey, Value: topology.String(s.group)},
		{Key: protocolKey, Value: topology.String(protocol)},
	})
}

// Consumer is a spout that runs elsewhere and commits to a group.
type Consumer struct{ source }

// ConsumerOf returns the consumer that a component's conf describes, if any. It does no I/O.
func ConsumerOf(conf topology.Map) (c Consumer, ok bool) {
	setting := func(key string) string {
		text, _ := conf.Get(key).AsString()
		return text
	}
	c.brokers = splitCommas(setting(brokersKey))
	for i, broker := range c.brokers {
		if _, address, found := strings.Cut(broker, "://"); found {
			c.brokers[i] = address // Java's client allows a listener's name there
		}
	}
	c.topics = splitCommas(setting(topicsKey))
	c.group = setting(groupKey)
	protocol := strings.ToUpper(setting(protocolKey))
	c.tls = strings.HasSuffix(protocol, "SSL")
	if strings.HasPrefix(protocol, "SASL") {
		c.sasl = strings.ToLower(cmp.Or(setting(mechanismKey), "GSSAPI"))
		c.passwordEnv = passwordVariable
	}
	return c, len(c.brokers) > 0 && len(c.topics) > 0 && c.group != ""
}

// Brokers are those that Lag contacts first.
func (c Consumer) Brokers() []string { return c.brokers }

// Offsets is how far a group has got in a partition. Commit is -1 if it has none.
type Offsets struct {
	Partition          string
	Start, End, Commit int64
}

// Lag asks the brokers how far the consumer has got. It changes nothing there.
func (c Consumer) Lag(ctx context.Context) (all []Offsets, err error) {
	c.user = os.Getenv(userVariable)
	switch {
	case c.sasl == "":
	case c.sasl != saslPlain && c.sasl != saslScram256 && c.sasl != saslScram512:
		return nil, fmt.Errorf("the broker at %s is logged in to by %s, and stormtui has only plain and SCRAM", c.connection, c.sasl)
	case c.user == "":
		return nil, fmt.Errorf("the broker at %s needs a login; set %s and %s", c.connection, userVariable, passwordVariable)
	}
	err = c.ask(ctx, nil, func(ctx context.Context, admin *kadm.Client) error {
		if err := c.expandPattern(ctx, admin); err != nil {
			return err
		}
		s, err := takeSurvey(ctx, admin, c.topics, c.group)
		if err == nil && len(s.partitions) == 0 {
			return refuse("%s at %s", describeMissing(ctx, admin, s.missing), c.connection)
		}
		for _, b := range s.partitions {
			all = append(all, Offsets{b.String(), b.start, b.end, b.commit})
		}
		return err
	})
	return all, err
}

// expandPattern replaces a subscription by pattern with the topics that match it.
func (c *Consumer) expandPattern(ctx context.Context, admin *kadm.Client) error {
	if !slices.ContainsFunc(c.topics, func(topic string) bool { return !topicName.MatchString(topic) }) {
		return nil
	}
	written := strings.Join(c.topics, ",")
	pattern, err := regexp.Compile("^(?:" + written + ")$")
	if err != nil {
		return refuse("the topics %q are neither names nor a pattern that stormtui can read", written)
	}
	all, err := admin.ListTopics(ctx)
	c.topics = slices.DeleteFunc(all.Names(), func(topic string) bool { return !pattern.MatchString(topic) })
	if err == nil && len(c.topics) == 0 {
		return refuse("no topic at %s matches %s", c.connection, written)
	}
	return err
}
