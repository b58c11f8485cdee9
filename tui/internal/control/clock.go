package control

import (
	"context"
	"slices"
	"time"

	"stormtui/engine/cluster"
	"stormtui/tui/internal/shell"
)

// speeds are those that < and > go through; 0 is flat out.
var speeds = []float64{0.001, 0.01, 0.1, 1, 10, 100, 0}

func (c *Control) simulator() (cluster.Simulator, string) {
	simulator, ok := c.s.Cluster.(cluster.Simulator)
	return simulator, shell.Unless(!ok || !c.s.Snapshot.Clock.Virtual, "only in virtual time: press C and choose virtual")
}

// ClockActions pause, step and speed up virtual time.
func (c *Control) ClockActions() []shell.Action {
	simulator, why := c.simulator()
	clock := c.s.Snapshot.Clock
	play := func(speed float64) {
		c.do("", func(context.Context) error { simulator.Play(speed); return nil })
	}
	shift := func(by int) func() {
		return func() { play(speeds[min(max(slices.Index(speeds, clock.Speed)+by, 0), len(speeds)-1)]) }
	}
	step := func(d time.Duration) func() {
		return func() { c.do("", func(ctx context.Context) error { return simulator.Advance(ctx, d) }) }
	}
	toggle := shell.Action{
		Keys: []string{"space"}, Label: "pause", Help: "Hold virtual time, or let it run again.", Footer: shell.Always, Disabled: why,
		Run: func() { c.do("", func(context.Context) error { simulator.Pause(); return nil }) },
	}
	if clock.Paused {
		toggle.Label, toggle.Run = "play", func() { play(clock.Speed) }
	}
	return []shell.Action{
		toggle,
		{Keys: []string{"."}, Label: "step 1 s", Help: "Run one second of virtual time, and pause.", Footer: shell.Often, Disabled: why, Run: step(time.Second)},
		{Keys: []string{","}, Label: "step 10 ms", Help: "Run ten milliseconds of virtual time, and pause.", Disabled: why, Run: step(10 * time.Millisecond)},
		{Keys: []string{">"}, Label: "faster", Help: "Run virtual time ten times as fast, up to flat out.", Footer: shell.Often, Disabled: why, Run: shift(1)},
		{Keys: []string{"<"}, Label: "slower", Help: "Run virtual time at a tenth of the speed.", Footer: shell.IfRoom, Disabled: why, Run: shift(-1)},
	}
}

// ClockKey lets a dialog that shows something live pass the clock's keys on.
func (c *Control) ClockKey(key string) {
	if key == " " {
		key = "space"
	}
	for _, a := range c.ClockActions() {
		if a.Disabled == "" && slices.Contains(a.Keys, key) {
			a.Run()
		}
	}
}
