package control_test

import (
	"testing"

	"stormtui/engine/app"
	"stormtui/internal/peertest"
	"stormtui/tui"
	"stormtui/tui/internal/tuitest"
)

func TestTwoWorkbenchesShareARealZooKeeper(t *testing.T) {
	t.Parallel()
	server, err := peertest.StartZooKeeper()
	peertest.Check(t, err)
	t.Cleanup(server.Close)
	open := func() *tuitest.Driver {
		e, err := app.New(app.Settings{})
		if err != nil {
			t.Fatal(err)
		}
		return tuitest.Start(t, tuitest.Config{
			Options: tui.Options{File: "demo.yaml", Cluster: "zk://" + server.Address, Engine: e, Dial: e.Connect, Width: 140, Height: 40},
			Files:   map[string]string{"demo.yaml": demo},
		})
	}
	host := open().See("Host this cluster?").Press("y", "3").See("(this workbench)")

	guest := open().See("12 of 12 slots free")
	if guest.Shows("Host this cluster?") {
		t.Fatalf("it offers to host a cluster that has a host:\n%s", guest.Screen())
	}
	guest.Press("s").See("Everyone on this cluster").Press("y").See("✓ start")
	host.See("demo", "● running")
	guest.Press("4").See("source", "/s")

	server.Kill()
	guest.See("Stale, and trying again").Press("1", "+").See("model ×2")
	if err := server.Restart(); err != nil {
		t.Fatal(err)
	}
	guest.Gone("stale").See("differs from running")
	host.Gone("stale").Press("X").See("Kill demo").Press("y").See("killed")
	guest.Press("3").See("killed")
}
