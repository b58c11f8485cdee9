package rules

import (
	"fmt"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
)

// The streams of acking.
const (
	ackInit = "__ack_init"
	ackAck  = "__ack_ack"
	ackFail = "__ack_fail"
)

var purposes = map[string]string{
	AckerKind:       "tracks each tuple tree by XOR, and tells its spout when it is complete",
	MasterKind:      "gathers the tasks' heartbeats and passes them to nimbus",
	SystemKind:      "is the sender of ticks inside every worker",
	EventLoggerKind: "logs sampled tuples while debugging is on",
	MetricsKind:     "receives the metrics of every task",
}

// SystemTopology returns a copy of t with the components and streams that
// nimbus adds. local is JStorm's local mode, which has no topology master.
func (s *Set) SystemTopology(t *topology.Topology, conf topology.Map, local bool) (*topology.Topology, []cluster.Fact) {
	system := t.Clone()
	added := s.systemBolts(s, conf, local)
	system.Bolts = append(system.Bolts, added...)
	s.wire(system, len(t.Bolts))
	facts := make([]cluster.Fact, len(added))
	for i, c := range added {
		facts[i] = cluster.Fact{Label: "+ " + c.ID, Text: fmt.Sprintf("hint %d; it %s", c.Parallelism, purposes[c.Kind])}
	}
	return system, facts
}

func systemBolt(id, kind string, parallelism int) topology.Component {
	return topology.Component{ID: id, Kind: kind, Parallelism: parallelism}
}

func stream(id string, fields ...string) topology.Stream {
	return topology.Stream{ID: id, Fields: fields}
}

func direct(s topology.Stream) topology.Stream {
	s.Direct = true
	return s
}

func declare(c *topology.Component, streams ...topology.Stream) {
	c.Outputs = append(c.Outputs, streams...)
}

// subscribe has c read streams of from. A fields grouping keys on their first field.
func subscribe(c, from *topology.Component, g topology.Grouping, streams ...topology.Stream) {
	for _, s := range streams {
		in := topology.Input{From: from.ID, Stream: s.ID, Grouping: g}
		if g == topology.Fields {
			in.Fields = s.Fields[:1:1]
		}
		c.Inputs = append(c.Inputs, in)
	}
}

// wireAcking connects acker to spouts and bolts. replies are what it sends to
// spouts, and reports what bolts send to it.
func wireAcking(acker *topology.Component, spouts, bolts []topology.Component, replies, reports []topology.Stream) {
	declare(acker, replies...)
	init := stream(ackInit, "id", "init-val", "spout-task")
	for i := range spouts {
		declare(&spouts[i], init)
		subscribe(acker, &spouts[i], topology.Fields, init)
		subscribe(&spouts[i], acker, topology.Direct, replies...)
	}
	for i := range bolts {
		declare(&bolts[i], reports...)
		subscribe(acker, &bolts[i], topology.Fields, reports...)
	}
}

func declareEverywhere(t *topology.Topology, s topology.Stream) {
	for _, c := range t.Components() {
		declare(c, s)
	}
}
