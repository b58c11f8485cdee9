package near

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestNearest(t *testing.T) {
	candidates := []string{"word", "words", "parallelism", "id", "拓扑图"}
	for word, want := range map[string]string{
		"wrd": "word", "wrod": "word", "WORDS": "words", "paralelsim": "parallelism", "di": "id", "拓扑": "拓扑图",
		"count": "", "xy": "", "": "",
	} {
		if got, ok := Nearest(word, candidates); got != want || ok != (want != "") {
			t.Errorf("Nearest(%q) = %q, %t; want %q", word, got, ok, want)
		}
	}
}

func TestWithinTakesTheFirstOfTheClosest(t *testing.T) {
	if got, _ := Within("cat", []string{"cuts", "bat", "hat"}, 2); got != "bat" {
		t.Errorf("got %q", got)
	}
}

// plainDistance is the definition, with no early exit and no reuse.
func plainDistance(a, b string) int {
	if a == "" || b == "" {
		return len(a) + len(b)
	}
	if a[0] == b[0] {
		return plainDistance(a[1:], b[1:])
	}
	d := min(plainDistance(a[1:], b), plainDistance(a, b[1:]), plainDistance(a[1:], b[1:]))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		d = min(d, plainDistance(a[2:], b[2:]))
	}
	return d + 1
}

func TestWithinFollowsTheDefinition(t *testing.T) {
	word := rapid.StringMatching(`[abc]{0,6}`)
	rapid.Check(t, func(t *rapid.T) {
		a, b, edits := word.Draw(t, "a"), word.Draw(t, "b"), rapid.IntRange(0, 3).Draw(t, "edits")
		if _, got := Within(a, []string{b}, edits); got != (plainDistance(a, b) <= edits) {
			t.Fatalf("within %d: %t, but the distance is %d", edits, got, plainDistance(a, b))
		}
	})
}
