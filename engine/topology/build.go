package topology

import (
	"fmt"
	"slices"
)

// The names that Build gives to checkpointing.
const (
	CheckpointSpout  = "$checkpointspout"
	CheckpointStream = "$checkpoint"
	CheckpointKind   = "__checkpoint"
)

const kryoRegister = "topology.kryo.register"

// Build returns t as Storm's TopologyBuilder would make it, and leaves t as it
// is. It refuses a reused id, a parallelism below 1, a repeated stream or field,
// an unknown grouping, and Kryo registrations on a component. Of two inputs
// from one stream it keeps the last. If any bolt is stateful, it adds the
// checkpoint spout and passes its stream through every bolt.
//
// Submitting a topology builds it. Building the result again changes nothing.
func (t *Topology) Build() (*Topology, error) {
	out := t.Clone()
	out.unwireCheckpoints()
	for _, c := range out.Components() {
		c.Inputs = lastPerStream(c.Inputs)
	}
	if slices.ContainsFunc(out.Bolts, func(c Component) bool { return c.Stateful }) {
		out.wireCheckpoints()
	}
	roles := map[string]Role{}
	for role, c := range out.Components() {
		if first, taken := roles[c.ID]; taken {
			return nil, fmt.Errorf("%s %q: a %s already has that id; rename one of them", role, c.ID, first)
		}
		roles[c.ID] = role
		if err := c.refusal(); err != nil {
			return nil, fmt.Errorf("%s %q: %w", role, c.ID, err)
		}
	}
	return out, nil
}

func (c *Component) refusal() error {
	if c.Parallelism < 1 {
		return fmt.Errorf("parallelism is %d, and must be 1 or more", c.Parallelism)
	}
	if _, set := c.Conf.Lookup(kryoRegister); set {
		return fmt.Errorf("%s belongs in the topology's conf, not a component's", kryoRegister)
	}
	streams := make([]string, len(c.Outputs))
	for i, s := range c.Outputs {
		streams[i] = s.ID
		if field, ok := repeated(s.Fields); ok {
			return fmt.Errorf("stream %q has the field %q twice", s.ID, field)
		}
	}
	if stream, ok := repeated(streams); ok {
		return fmt.Errorf("stream %q is declared twice", stream)
	}
	for _, in := range c.Inputs {
		if !slices.Contains(groupings, in.Grouping) {
			return fmt.Errorf("the input from %q has the unknown grouping %q", in.From, in.Grouping)
		}
		if field, ok := repeated(in.Fields); ok {
			return fmt.Errorf("the key of the input from %q has the field %q twice", in.From, field)
		}
	}
	return nil
}

var groupings = []Grouping{Shuffle, Fields, All, Global, None, Direct, LocalOrShuffle, LocalFirst, PartialKey, Custom}

func repeated(names []string) (string, bool) {
	seen := map[string]bool{}
	for _, name := range names {
		if seen[name] {
			return name, true
		}
		seen[name] = true
	}
	return "", false
}

// lastPerStream keeps a stream's last input, in the place of its first.
func lastPerStream(inputs []Input) []Input {
	at := map[[2]string]int{}
	kept := inputs[:0]
	for _, in := range inputs {
		stream := [2]string{in.From, in.Stream}
		if i, ok := at[stream]; ok {
			kept[i] = in
			continue
		}
		at[stream] = len(kept)
		kept = append(kept, in)
	}
	return kept
}

func (t *Topology) wireCheckpoints() {
	stream := Stream{ID: CheckpointStream, Fields: []string{"txid", "action"}}
	// Checkpoints reach a bolt from each bolt it reads, or else from the spout.
	via := map[string]string{}
	for role, c := range t.Components() {
		via[c.ID] = CheckpointSpout
		if role == Bolt {
			via[c.ID] = c.ID
		}
	}
	for i := range t.Bolts {
		bolt := &t.Bolts[i]
		bolt.Outputs = append(bolt.Outputs, stream)
		for _, in := range bolt.Inputs {
			if from, ok := via[in.From]; ok {
				bolt.Inputs = append(bolt.Inputs, Input{From: from, Stream: CheckpointStream, Grouping: All})
			}
		}
		bolt.Inputs = lastPerStream(bolt.Inputs)
	}
	t.Spouts = append(t.Spouts, Component{ID: CheckpointSpout, Kind: CheckpointKind, Parallelism: 1, Outputs: []Stream{stream}})
}

// unwireCheckpoints takes back what an earlier Build added.
func (t *Topology) unwireCheckpoints() {
	i := slices.IndexFunc(t.Spouts, func(c Component) bool { return c.ID == CheckpointSpout && c.Kind == CheckpointKind })
	if i < 0 {
		return
	}
	t.Spouts = slices.Delete(t.Spouts, i, i+1)
	for i := range t.Bolts {
		bolt := &t.Bolts[i]
		bolt.Inputs = slices.DeleteFunc(bolt.Inputs, func(in Input) bool { return in.Stream == CheckpointStream })
		bolt.Outputs = slices.DeleteFunc(bolt.Outputs, func(s Stream) bool { return s.ID == CheckpointStream })
	}
}
