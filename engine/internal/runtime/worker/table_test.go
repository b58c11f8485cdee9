package worker

import (
	"maps"
	"math/rand/v2"
	"testing"
)

// The roots are few and close together, so that runs collide and wrap round.
func TestTableBehavesAsAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var trees table[int]
	model := map[uint64]int{}
	for step := range 100_000 {
		root := 1 + random.Uint64N(40) + random.Uint64N(3)<<40 + 220
		want, had := model[root]
		switch op := random.IntN(200); {
		case op == 0:
			trees.sweep(func(_ uint64, v *int) bool { return *v%2 == 0 })
			maps.DeleteFunc(model, func(_ uint64, v int) bool { return v%2 == 0 })
		case op%2 == 0:
			value, made := trees.put(root)
			if made == had || *value != want {
				t.Fatalf("step %d: put gave %d, %t", step, *value, made)
			}
			*value, model[root] = step, step
		default:
			if got, found := trees.take(root); found != had || got != want {
				t.Fatalf("step %d: take gave %d, %t", step, got, found)
			}
			delete(model, root)
		}
	}
	equal(t, "size", trees.size, len(model))
}
