//go:build !race

// The race detector makes pools drop what they are given.

package worker

import (
	"runtime"
	"testing"
)

func TestTuplesAllocateNothing(t *testing.T) {
	const passes = 10
	run := setup{virtual: true}.countPasses(t, 1, passes)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	m := run()
	runtime.ReadMemStats(&after)
	equal(t, "words", m.Component("count").Executed, passes*wordsPerPass)
	// Starting, new keys and watching do allocate. One for each line would be 0.1.
	within(t, "allocations for each word", float64(after.Mallocs-before.Mallocs)/(passes*wordsPerPass), 0, 0.03)
}
