package progress

import (
	"testing"

	"pgregory.net/rapid"

	"stormtui/engine/component"
)

func TestAStaircaseGivesTheHighestEarlierTimeInAnyOrderOfArrival(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var stairs Staircase
		var all []Step
		for range rapid.IntRange(0, 30).Draw(t, "tuples") {
			step := Step{Seq: rapid.Uint64Range(1, 20).Draw(t, "seq"), At: rapid.Int64Range(0, 20).Draw(t, "at")}
			stairs.Add(step)
			all = append(all, step)
		}
		from := rapid.Uint64Range(1, 21).Draw(t, "from")
		stairs.Trim(from)
		for seq := from; seq <= 21; seq++ {
			want := int64(component.BeforeAll)
			for _, step := range all {
				if step.Seq < seq {
					want = max(want, step.At)
				}
			}
			if got := stairs.Before(seq).At; got != want {
				t.Fatalf("before %d: got %d, want %d", seq, got, want)
			}
		}
	})
}
