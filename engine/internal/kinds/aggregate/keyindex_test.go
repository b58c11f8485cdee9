package aggregate

import (
	"strings"
	"testing"

	"stormtui/engine/topology"
)

// The keys differ in one byte, at every place of every length on both sides of longestShort.
func TestKeyIndexTellsAllTextsApart(t *testing.T) {
	keys := []string{""}
	for n := longestShort + 2; n > 0; n-- {
		keys = append(keys, strings.Repeat("\x00", n))
		for at := range n {
			keys = append(keys, strings.Repeat("\x00", at)+"x"+strings.Repeat("\x00", n-at-1))
		}
	}
	var index keyIndex
	for range 2 {
		for want, key := range keys {
			if got := index.find([]topology.Value{topology.String(key)}); got != want || index.key(got)[0].String() != key {
				t.Fatalf("%q has number %d, want %d", key, got, want)
			}
		}
	}
}
