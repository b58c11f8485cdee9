package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stormtui/internal/peertest"
)

func TestOurWordCountAndThePlainLoopPassTheSameCheck(t *testing.T) {
	binary, err := peertest.Binary()
	peertest.Check(t, err)
	s := &session{binary: binary, dir: t.TempDir()}
	c, err := writeCorpus(s.dir)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := s.countOurs(t.Context(), c, true, 1); err != nil {
		t.Error(err)
	}
	t.Chdir(s.dir)
	if err := plainLoop([]string{"2"}); err != nil {
		t.Fatal(err)
	}
	if err := c.check(s.dir, 1); err == nil {
		t.Error("two passes passed for one")
	}
	if err := c.check(s.dir, 2); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(filepath.Join(s.dir, countsFile)); err == nil {
		t.Error("the counts are left for the next run to be credited with")
	}
}

func TestRatiosAreTakenRunByRun(t *testing.T) {
	var out strings.Builder
	err := printRows(&out, []row{
		{what: "rate", unit: "M/s", ours: []float64{8, 12, 9}, peer: "them", theirs: []float64{2, 1, 1.5}, reach: 5},
		{what: "start", unit: "ms", ours: []float64{100}, peer: "them", theirs: []float64{7400}, lessIsBetter: true, reach: 100},
		{what: "absent", unit: "s", ours: []float64{1}, peer: "them", reach: 2},
		{what: "alone", unit: "s", ours: []float64{0.12345}, lessIsBetter: true, reach: 2},
	})
	if err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"rate M/s 9 (8-12) them 1.5 (1-2) 6 (4-12) 5x, met",
		"start ms 100 them 7400 74 100x, MISSED",
		"absent s 1 them - - -",
		"alone s 0.123 - - 2, met",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}

func TestTheJobsOnFilesPassTheirChecks(t *testing.T) {
	binary, err := peertest.Binary()
	peertest.Check(t, err)
	s := &session{binary: binary, dir: t.TempDir()}
	views, adsErr := writeAds(s.dir, "ads.jsonl", 20_000)
	requests, logErr := writeAccessLog(s.dir, 20_000)
	if err := errors.Join(adsErr, logErr); err != nil {
		t.Fatal(err)
	}
	if _, err := s.runChecked(t.Context(), fmt.Sprintf(adsTopology, "ads.jsonl"), views); err != nil {
		t.Error(err)
	}
	if _, err := s.runChecked(t.Context(), logTopology, requests); err != nil {
		t.Error(err)
	}
	if _, err := s.runChecked(t.Context(), logTopology, views); err == nil {
		t.Error("one job's results passed for the other's")
	}
}
