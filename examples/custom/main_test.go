package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"testing"

	"stormtui/engine"
	"stormtui/engine/topology"
	"stormtui/internal/peertest"
)

// The same kinds, with no file and no command line.
func Example() {
	b := topology.NewBuilder("collatz")
	b.SetSpout("numbers", "numbers").With("below", topology.Int(10_000)).Parallelism(2)
	b.SetBolt("heats", "longest").Parallelism(4).CustomGrouping("numbers", "blocks")
	b.SetBolt("final", "longest").GlobalGrouping("heats")
	b.SetBolt("show", "write").With("path", topology.String("-")).ShuffleGrouping("final")
	t, err := b.CreateTopology()
	if err != nil {
		log.Fatal(err)
	}
	summary, err := engine.Run(context.Background(), t, engine.Options{Registry: registry()})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Components[0].Acked, "numbers acked")
	// Output:
	// {"n":6171,"steps":261}
	// 9999 numbers acked
}

// testdata/released is this example as the first release had it. Never change it:
// it stands for the programs that users wrote against that release.
func TestTheReleasedProgramRunsFromAnotherModule(t *testing.T) {
	module := t.TempDir()
	peertest.Check(t, os.CopyFS(module, os.DirFS("testdata/released")))
	binary := peertest.BuildAsAnotherModule(t, module)
	run := exec.CommandContext(t.Context(), binary, "run", "collatz.yaml")
	run.Dir = module
	run.Env = append(os.Environ(), "STORMTUI_CONFIG_DIR="+t.TempDir(), "STORMTUI_STATE_DIR="+t.TempDir())
	out, err := run.Output()
	if want := `{"n":837799,"steps":524}` + "\n"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}
