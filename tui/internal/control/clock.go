package control

import (
	"context"
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/cluster"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
)

// speeds are those that < and > go through; 0 is full speed.
var speeds = []float64{0.001, 0.01, 0.1, 1, 10, 100, 0}

func simulatorOf(c ui.Connection) (cluster.Simulator, string) {
	simulator, ok := c.Cluster.(cluster.Simulator)
	return simulator, ui.Unless(!ok || !c.Snapshot.Clock.Virtual, "only in virtual time: press C and choose virtual")
}

// ClockActions pause, step and speed up virtual time.
func ClockActions(s ui.State) []ui.Action {
	simulator, why := simulatorOf(s.Connection)
	clock := s.Snapshot.Clock
	set := func(change func()) func() tea.Cmd {
		return widget.Give(do(s, "", func(context.Context) error {
			change()
			return nil
		}))
	}
	shift := func(by int) func() tea.Cmd {
		return set(func() { simulator.Play(speeds[min(max(slices.Index(speeds, clock.Speed)+by, 0), len(speeds)-1)]) })
	}
	step := func(d time.Duration) func() tea.Cmd {
		return widget.Give(do(s, "", func(ctx context.Context) error { return simulator.Advance(ctx, d) }))
	}
	toggle := ui.Action{
		Keys: []string{"space"}, Label: "pause", Help: "Pause virtual time, or let it run again.", Footer: ui.Always, Disabled: why,
		Run: set(func() { simulator.Pause() }),
	}
	if clock.Paused {
		toggle.Label = "play"
		toggle.Run = set(func() { simulator.Play(clock.Speed) })
	}
	return []ui.Action{
		toggle,
		{Keys: []string{"."}, Label: "step 1 s", Help: "Run one second of virtual time, and pause.", Footer: ui.Often, Disabled: why, Run: step(time.Second)},
		{Keys: []string{","}, Label: "step 10 ms", Help: "Run ten milliseconds of virtual time, and pause.", Disabled: why, Run: step(10 * time.Millisecond)},
		{Keys: []string{">"}, Label: "faster", Help: "Run virtual time ten times as fast, up to full speed.", Footer: ui.Often, Disabled: why, Run: shift(1)},
		{Keys: []string{"<"}, Label: "slower", Help: "Run virtual time at a tenth of the speed.", Footer: ui.IfRoom, Disabled: why, Run: shift(-1)},
	}
}

// ClockKey lets a dialog that shows something live pass the clock's keys on.
func ClockKey(s ui.State, k tea.KeyMsg) tea.Cmd {
	for _, a := range ClockActions(s) {
		if a.Disabled == "" && key.Matches(k, a.Binding()) {
			return a.Run()
		}
	}
	return nil
}
