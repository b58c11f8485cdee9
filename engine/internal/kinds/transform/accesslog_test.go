package transform

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
)

func TestTheLogScannerAgreesWithThePattern(t *testing.T) {
	pattern := regexp.MustCompile(typedGroup.ReplaceAllString(combinedLog, "(?P<$1>"))
	const usual = `::1 - bo [14/Mar/2025:10:00:00 +0100] "GET /a?b HTTP/1.1" 304 12 "http://a/" "Mozilla/5.0 (é)"`
	var s logScanner
	if s.scan(usual) == nil {
		t.Fatal("the usual line was left to the pattern")
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		line := usual
		for range 1 + random.IntN(3) {
			at := random.IntN(len(line) + 1)
			piece := []string{"", "", " ", `"`, "?", "-", "]", "[", `\`, "\t", "7", "x"}[random.IntN(12)]
			line = line[:at] + piece + line[min(len(line), at+random.IntN(4)*random.IntN(4)):]
		}
		got, want := s.scan(line), pattern.FindStringSubmatchIndex(line)
		if got != nil && (want == nil || !slices.Equal(got[2:], want[2:])) {
			t.Fatalf("%q: the scanner found %v, and the pattern %v", line, got, want)
		}
	}
}
