package origin

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func pathOf(emits []uint64) uint64 {
	path := uint64(Root)
	for _, n := range emits {
		path = Extend(path, n)
	}
	return path
}

func TestPathsDifferAndSortAsTheirEmits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		depth := rapid.IntRange(1, 3).Draw(t, "depth")
		emits := rapid.SliceOfN(rapid.Uint64Range(1, 1000), depth, depth)
		a, b := emits.Draw(t, "a"), emits.Draw(t, "b")
		if slices.Compare(a, b) < 0 != (PathOrder(pathOf(a)) < PathOrder(pathOf(b))) {
			t.Errorf("%v is %b and %v is %b", a, pathOf(a), b, pathOf(b))
		}
	})
}

func TestPathsTooLongToWriteOutStillDiffer(t *testing.T) {
	seen := map[uint64]bool{}
	path := uint64(Root)
	for range 200 { // as round a loop
		for n := range uint64(100) {
			child := Extend(path, n+1)
			if seen[child] {
				t.Fatalf("emit %d of %b has the path of another tuple", n+1, path)
			}
			seen[child] = true
		}
		path = Extend(path, 7)
	}
}
