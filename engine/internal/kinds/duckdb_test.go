package kinds_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"stormtui/internal/peertest"
)

var marketEvents = flag.Int("events", 2000, "the events of Nexmark, and of Yahoo's job, to compare with DuckDB")

// market makes up the tables of Nexmark and of Yahoo's job. Each has an event
// every 100 ms or so, and none is more than a second out of order.
func market(events int) map[string]string {
	random := rand.New(rand.NewPCG(1, 1))
	var persons, auctions, bids, ads, views strings.Builder
	persons.WriteString("id,name,city,state,time\n")
	auctions.WriteString("id,seller,category,time,expires\n")
	bids.WriteString("auction,bidder,price,tip,channel,time\n")
	ads.WriteString("ad_id,campaign_id\n")
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	// Most of what happens concerns the newest, and some of it what is yet to come.
	recent := func(count int) int { return max(count+1-int(random.ExpFloat64()*5), 0) }
	uuid := func(n int) string { return fmt.Sprintf("%08x-7c1e-4b52-9d03-5f6a1e2b8c47", uint32(n)*2654435761) }
	for ad := range 95 {
		fmt.Fprintf(&ads, "%s,%s\n", uuid(ad), uuid(1000+ad/10))
	}
	people, lots := 0, 0
	for i := range events {
		at := 1_717_200_000_000 + int64(100*i-50*random.IntN(20))
		switch {
		case i%50 == 0:
			fmt.Fprintf(&persons, "%d,%s %d,%s,%s,%d\n", people, pick("Ana", "Bo", "Chen"), people, pick("Bend", "Boise", "Kent"), pick("OR", "ID", "CA", "WA", "AZ"), at)
			people++
		case i%50 <= 5:
			fmt.Fprintf(&auctions, "%d,%d,%d,%d,%d\n", lots, recent(people)*random.IntN(4)/3, 10+random.IntN(4), at, at+1000*random.Int64N(30))
			lots++
		default:
			fmt.Fprintf(&bids, "%d,%d,%d,%s,%s,%d\n", recent(lots), recent(people), 5*random.IntN(200), pick("", "0.1", "0.25", "2.5"), pick("app", "web", "phone"), at)
		}
		fmt.Fprintf(&views, `{"user_id":%q,"ad_id":%q,"ad_type":%q,"event_type":%q,"event_time":%d}`+"\n",
			uuid(2000+random.IntN(50)), uuid(random.IntN(100)), pick("banner", "modal", "mail"), pick("view", "click", "purchase"), at)
	}
	return map[string]string{
		"persons.csv": persons.String(), "auctions.csv": auctions.String(), "bids.csv": bids.String(), "ads.csv": ads.String(), "events.jsonl": views.String(),
	}
}

type record = map[string]any

func askDuckDB(t *testing.T, dir string, queries map[string]string) (answers map[string][]record) {
	packages, err := peertest.PythonPath("duckdb==2.0.1")
	peertest.Check(t, err)
	script, err := filepath.Abs("testdata/duckdb_answers.py")
	must(t, err)
	input, err := json.Marshal(queries)
	must(t, err)
	python := exec.CommandContext(t.Context(), "python3", script)
	python.Dir, python.Stdin, python.Stderr = dir, bytes.NewReader(input), t.Output()
	python.Env = append(os.Environ(), "PYTHONPATH="+packages)
	output, err := python.Output()
	must(t, err)
	must(t, json.Unmarshal(output, &answers))
	return answers
}

// project shows numbers to 13 digits: enough for a time, and too few for the errors in DuckDB's sums of floats.
func project(records []record, columns []string) (lines []string) {
	for _, r := range records {
		line := ""
		for _, column := range columns {
			line += fmt.Sprintf("%s=%.13v ", column, r[column])
			if text, ok := r[column].(string); ok {
				line += text
			}
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

func TestNexmarkAndYahooAgreeWithDuckDB(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/benchmarks.txtar")
	must(t, err)
	jobs, queries := map[string]string{}, map[string]string{}
	for _, f := range archive.Files {
		name, extension, _ := strings.Cut(f.Name, ".")
		map[string]map[string]string{"yaml": jobs, "sql": queries}[extension][name] = string(f.Data)
	}
	tables := market(*marketEvents)
	dir := folder(t, tables)
	answers := askDuckDB(t, dir, queries)
	for name, bolts := range jobs {
		if len(answers[name]) < 4 {
			t.Fatalf("%s has only %d rows, which proves little", name, len(answers[name]))
		}
		columns := slices.Sorted(maps.Keys(answers[name][0]))
		// A throttled run takes minutes of virtual time, and its tables end far apart.
		for _, mode := range []struct{ tasks, rate, lag string }{{"1", "null", "null"}, {"4", "null", "1s"}, {"1", "20", "1s"}, {"4", "20", "null"}} {
			t.Run(fmt.Sprintf("%s/tasks=%s,rate=%s,lag=%s", name, mode.tasks, mode.rate, mode.lag), func(t *testing.T) {
				yaml := "spouts:\n"
				for _, file := range slices.Sorted(maps.Keys(tables)) {
					id, _, _ := strings.Cut(file, ".")
					if regexp.MustCompile(`inputs: \[.*\b` + id + `\b`).MatchString(bolts) {
						yaml += fmt.Sprintf("  - {id: %s, kind: file, with: {path: %s, rate: %s}}\n", id, file, mode.rate)
					}
				}
				yaml += "bolts:\n" + strings.NewReplacer("$tasks", mode.tasks, "$lag", mode.lag).Replace(bolts)
				yaml += "  - {id: print, kind: write, with: {path: '-', format: jsonl}, inputs: [it]}"
				var got []record
				for line := range strings.Lines(trial{yaml: yaml, dir: dir, realTime: mode.rate == "null"}.run(t).stdout) {
					got = append(got, record{})
					must(t, json.Unmarshal([]byte(line), &got[len(got)-1]))
				}
				if diff := cmp.Diff(project(answers[name], columns), project(got, columns)); diff != "" {
					t.Errorf("(-DuckDB +ours):\n%.3000s", diff)
				}
			})
		}
	}
}
