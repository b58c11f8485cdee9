package cmd

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/views"
	"stormtui/views/live"
)

// partitionsOf returns each spout's partitions. It contacts brokers only if ask is set.
func partitionsOf(ctx context.Context, t *cluster.Topology, ask bool) (map[string][]cluster.Partition, error) {
	bySpout := map[string][]cluster.Partition{}
	if t.Metrics != nil {
		for _, m := range t.Metrics.Components {
			if len(m.Partitions) > 0 {
				bySpout[m.ID] = m.Partitions
			}
		}
	}
	if !ask {
		return bySpout, nil
	}
	for _, c := range app.KafkaConsumers(t) {
		partitions, err := c.Lag(ctx)
		if err != nil {
			return nil, err
		}
		bySpout[c.Component] = partitions
	}
	return bySpout, nil
}

func (a *program) printPartitions(t *cluster.Topology, bySpout map[string][]cluster.Partition) {
	offset := func(n int64) string {
		if n == cluster.NoOffset {
			return "-"
		}
		return strconv.FormatInt(n, 10)
	}
	rows := [][]string{{"SPOUT", "PARTITION", "END", "POSITION", "COMMIT", "LAG", "BLOCKED BY"}}
	for _, id := range slices.Sorted(maps.Keys(bySpout)) {
		for _, p := range bySpout[id] {
			rows = append(rows, []string{id, p.Name, offset(p.End), offset(p.Position), offset(p.Commit), views.Count(p.Lag), live.Blocker(p)})
		}
	}
	a.printSection("llrrrrl", rows)
	for _, c := range app.KafkaConsumers(t) {
		if bySpout[c.Component] == nil {
			a.say("\n%s", views.Clean(c.Component+" reads Kafka; --lag asks "+strings.Join(c.Brokers, ", ")+" how far behind it is"))
		}
	}
}
