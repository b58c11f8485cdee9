package topology

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func asJSON(t *testing.T, v any) string {
	t.Helper()
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestBuilderRefuses(t *testing.T) {
	for want, declare := range map[string]func(*Builder){
		"a spout already has":    func(b *Builder) { b.SetStateSpout("in", "model") },
		"parallelism is 0":       func(b *Builder) { b.SetBolt("b", "model").Parallelism(0) },
		"parallelism is -2":      func(b *Builder) { b.SetSpout("s", "model").Parallelism(-2) },
		`field "x" twice`:        func(b *Builder) { b.SetBolt("b", "model").Declare("x", "y", "x") },
		`field "k" twice`:        func(b *Builder) { b.SetBolt("b", "model").FieldsGrouping("in", "k", "k") },
		"is declared twice":      func(b *Builder) { b.SetBolt("b", "model").Declare("x").Declare("y") },
		"unknown grouping":       func(b *Builder) { b.SetBolt("b", "model").Subscribe(Input{From: "in", Grouping: "shufle"}) },
		"topology.kryo.register": func(b *Builder) { b.SetBolt("b", "model").Conf(kryoRegister, Strings("a.B")) },
		`"$checkpointspout"`:     func(b *Builder) { b.SetBolt(CheckpointSpout, "model").Stateful() },
	} {
		b := NewBuilder("t")
		b.SetSpout("in", "model")
		declare(b)
		if _, err := b.CreateTopology(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
}

func TestEveryGroupingAndTheLastWins(t *testing.T) {
	b := NewBuilder("t")
	d := b.SetBolt("b", "model")
	for i, subscribe := range []func(string) *Declarer{
		d.ShuffleGrouping, func(from string) *Declarer { return d.FieldsGrouping(from, "k") },
		d.AllGrouping, d.GlobalGrouping, d.NoneGrouping, d.DirectGrouping, d.LocalOrShuffleGrouping, d.LocalFirstGrouping,
		func(from string) *Declarer { return d.PartialKeyGrouping(from, "k") },
		func(from string) *Declarer { return d.CustomGrouping(from, "mine") },
	} {
		subscribe("in")
		made, err := b.CreateTopology()
		if err != nil {
			t.Fatal(err)
		}
		inputs := made.Bolts[0].Inputs
		if len(inputs) != 1 || inputs[0].Grouping != groupings[i] || inputs[0].Grouping.Keyed() != (len(inputs[0].Fields) == 1) {
			t.Errorf("after %s: inputs %+v", groupings[i], inputs)
		}
	}
}

func TestCreatedTopologyIsApartFromItsBuilder(t *testing.T) {
	b := NewBuilder("t")
	b.AddWorkerHook(Hook{Kind: "log"})
	d := b.SetSpout("in", "model").Conf("a", Int(1)).Conf("a", Int(2))
	made, err := b.CreateTopology()
	if err != nil {
		t.Fatal(err)
	}
	d.Conf("a", Int(3)).Declare("x")
	b.AddWorkerHook(Hook{Kind: "exec"})
	b.SetConf("b", Int(1))
	want := `{"name":"t","spouts":[{"id":"in","kind":"model","parallelism":1,"conf":{"a":2}}],"hooks":[{"kind":"log"}]}`
	if got := asJSON(t, made); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestCheckpointWiring(t *testing.T) {
	b := NewBuilder("t")
	b.SetSpout("s", "model")
	b.SetStateSpout("u", "model")
	b.SetBolt("left", "model").ShuffleGrouping("s").ShuffleGrouping("u")
	b.SetBolt("both", "model").Stateful().ShuffleGrouping("left").Subscribe(Input{From: "left", Stream: "side"}).ShuffleGrouping("s")
	b.SetBolt("clock", "model").Subscribe(Input{From: "__system", Stream: "__tick"})
	written, err := b.CreateTopology()
	if err != nil {
		t.Fatal(err)
	}
	before := asJSON(t, written)
	built, err := written.Build()
	if err != nil {
		t.Fatal(err)
	}

	var wires []string
	for _, bolt := range built.Bolts {
		if s, _ := bolt.Output(CheckpointStream); !slices.Equal(s.Fields, []string{"txid", "action"}) {
			t.Errorf("%s has checkpoint fields %v", bolt.ID, s.Fields)
		}
		for _, in := range bolt.Inputs {
			if in.Stream == CheckpointStream {
				wires = append(wires, fmt.Sprint(in.From, ">", bolt.ID, " ", in.Grouping))
			}
		}
	}
	if want := []string{"$checkpointspout>left all", "left>both all", "$checkpointspout>both all"}; !slices.Equal(wires, want) {
		t.Errorf("wires %q, want %q", wires, want)
	}
	if c, role := built.Component(CheckpointSpout); role != Spout || c.Kind != CheckpointKind || c.Parallelism != 1 {
		t.Errorf("checkpoint spout: %+v", c)
	}
	if again, err := built.Build(); err != nil || asJSON(t, again) != asJSON(t, built) {
		t.Errorf("a second Build changed it: %v", err)
	}
	if asJSON(t, written) != before {
		t.Error("Build changed its receiver")
	}

	written.Bolts[1].Stateful = false
	if plain, _ := written.Build(); asJSON(t, plain) != asJSON(t, written) {
		t.Error("a topology with no stateful bolt got checkpoint wiring")
	}
}
