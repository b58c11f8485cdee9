package topology_test

import (
	"fmt"
	"log"

	"stormtui/engine/topology"
)

func ExampleBuilder() {
	b := topology.NewBuilder("wordcount")
	b.SetConf("topology.workers", topology.Int(2))
	b.SetSpout("lines", "file").With("path", topology.String("book.txt"))
	b.SetBolt("split", "split").Parallelism(4).ShuffleGrouping("lines")
	b.SetBolt("count", "count").Parallelism(2).
		With("by", topology.Strings("word")).
		FieldsGrouping("split", "word")

	t, err := b.CreateTopology()
	if err != nil {
		log.Fatal(err)
	}
	for role, c := range t.Components() {
		fmt.Println(role, c.ID, c.Parallelism)
	}
	// Output:
	// spout lines 1
	// bolt split 4
	// bolt count 2
}

func ExampleBuilder_CreateTopology_refused() {
	b := topology.NewBuilder("clash")
	b.SetSpout("words", "model")
	b.SetBolt("words", "model")

	_, err := b.CreateTopology()
	fmt.Println(err)
	// Output: bolt "words": a spout already has that id; rename one of them
}

func ExampleDeclarer_Subscribe() {
	b := topology.NewBuilder("orders")
	b.SetSpout("orders", "model").
		Declare("id", "cents").
		DeclareStream(topology.Stream{ID: "refunds", Fields: []string{"id"}})
	b.SetBolt("ledger", "model").
		ShuffleGrouping("orders").
		Subscribe(topology.Input{From: "orders", Stream: "refunds", Grouping: topology.All}).
		FieldsGrouping("orders", "id") // replaces the shuffle

	t, err := b.CreateTopology()
	if err != nil {
		log.Fatal(err)
	}
	for _, in := range t.Bolts[0].Inputs {
		fmt.Println(in.Stream, in.Grouping, in.Fields)
	}
	// Output:
	// default fields [id]
	// refunds all []
}

func ExampleTopology_Build() {
	b := topology.NewBuilder("totals")
	b.SetSpout("lines", "file")
	b.SetBolt("split", "split").ShuffleGrouping("lines")
	b.SetBolt("count", "count").Stateful().FieldsGrouping("split", "word")
	t, err := b.CreateTopology()
	if err != nil {
		log.Fatal(err)
	}

	built, err := t.Build()
	if err != nil {
		log.Fatal(err)
	}
	for _, bolt := range built.Bolts {
		for _, in := range bolt.Inputs {
			fmt.Println(bolt.ID, "reads", in.Stream, "of", in.From)
		}
	}
	// Output:
	// split reads default of lines
	// split reads $checkpoint of $checkpointspout
	// count reads default of split
	// count reads $checkpoint of split
}

func ExampleLayers_Lookup() {
	workers := func(n int64) topology.Map { return topology.Map{{Key: "topology.workers", Value: topology.Int(n)}} }
	layers := topology.Layers{
		{Name: topology.LayerDefaults, Conf: workers(1)},
		{Name: topology.LayerSubmit, Conf: workers(2)},
		{Name: topology.LayerFlag, Conf: workers(4)},
	}

	won, _ := layers.Lookup("topology.workers")
	fmt.Println(won.Value, "from", won.Layer)
	for _, hidden := range won.Hidden {
		fmt.Println("hides", hidden.Value, "from", hidden.Layer)
	}
	// Output:
	// 4 from -c
	// hides 2 from submit map
	// hides 1 from default
}
