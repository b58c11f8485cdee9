package examples_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/app"
	"stormtui/engine/topology"
	"stormtui/examples"
	"stormtui/internal/peertest"
)

// run is what an example did, and its files for working that out another way.
type run struct {
	*testing.T
	app.Outcome
	files  fs.FS
	stdout string
}

var results = map[string]func(run){
	"wordcount": wordCount, "error-rate": errorRate, "top-songs": topSongs, "join": join, "stateful": stateful, "python": python, "sketch": sketch,
}

func TestExamples(t *testing.T) {
	t.Setenv("STORMTUI_CONFIG_DIR", t.TempDir())
	t.Setenv("STORMTUI_STATE_DIR", t.TempDir())
	for _, example := range examples.List() {
		t.Run(example.Name, func(t *testing.T) {
			r := run{T: t}
			r.files, _ = examples.FS(example.Name)
			var stdout bytes.Buffer
			e, err := app.New(app.Settings{Stdout: &stdout, Seed: 1})
			r.must(err)
			doc, err := e.Open(app.ExamplePrefix + example.Name)
			r.must(err)
			for _, rules := range []string{"jstorm", "storm"} {
				if report := e.CheckUnder(rules, doc, nil); report.Count(topology.Error)+report.Count(topology.Warning) > 0 {
					t.Errorf("under %s rules: %v", rules, report.Findings())
				}
			}
			if example.Name == "python" {
				peertest.Need(t, "python3")
			}
			req, err := e.Request(doc, nil)
			r.must(err)
			r.Outcome, err = e.Execute(t.Context(), req, app.Execution{Virtual: example.Name != "python"})
			r.must(err)
			r.stdout = stdout.String()
			results[example.Name](r)

			if _, err := fs.Stat(r.files, example.Name+".test.yaml"); err == nil {
				report, err := e.Test(t.Context(), doc, app.Testing{Timeout: time.Minute})
				if err != nil || len(report.Cases) == 0 || slices.ContainsFunc(report.Cases, func(c app.CaseResult) bool { return !c.OK }) {
					t.Errorf("its cases: %+v, %v", report, err)
				}
			}
		})
	}
}

func (r run) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r run) equal(want, got any) {
	r.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.Errorf("(-want +got):\n%s", diff)
	}
}

func (r run) read(name string) string {
	text, err := fs.ReadFile(r.files, name)
	r.must(err)
	return string(text)
}

// table returns CSV without its header.
func (r run) table(text string) [][]string {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	r.must(err)
	return rows[1:]
}

func objects[T any](r run, text string) (all []T) {
	for line := range strings.Lines(text) {
		var v T
		r.must(json.Unmarshal([]byte(line), &v))
		all = append(all, v)
	}
	return all
}

func (r run) number(text string) float64 {
	f, err := strconv.ParseFloat(text, 64)
	r.must(err)
	return f
}

func wordCount(r run) {
	const passes = 40
	text := r.read("storm.txt")
	r.equal(int64(passes*len(strings.Fields(text))), r.Topology.Metrics.Component("count").Executed)
	the := len(slices.DeleteFunc(strings.Fields(text), func(word string) bool { return word != "the" }))
	if logs := fmt.Sprint(r.Topology.Metrics.Logs); !strings.Contains(logs, fmt.Sprintf(": the %d,", passes*the)) {
		r.Errorf("it logged %s", logs)
	}
}

func errorRate(r run) {
	want, got := map[string][3]float64{}, map[string][3]float64{}
	for line := range strings.Lines(r.read("access.log")) {
		words := strings.Fields(line)
		path, _, _ := strings.Cut(words[6], "?")
		key := path + " " + words[3][13:18]
		figures := want[key]
		if figures[0]++; words[8][0] == '5' {
			figures[1]++
		}
		figures[2] = figures[1] / figures[0]
		want[key] = figures
	}
	for _, row := range r.table(r.stdout) {
		got[row[0]+" "+row[1][11:16]] = [3]float64{r.number(row[3]), r.number(row[4]), r.number(row[5])}
	}
	r.equal(want, got)
}

func topSongs(r run) {
	type entry struct {
		Song  string
		Count int
	}
	charts := objects[struct {
		End time.Time `json:"window_end"`
		Top []entry
	}](r, r.stdout)
	r.equal(8, len(charts))
	for _, chart := range charts {
		plays := map[string]int{}
		for _, row := range r.table(r.read("plays.csv")) {
			if at, _ := time.Parse(time.RFC3339, row[0]); at.Before(chart.End) && chart.End.Sub(at) <= 30*time.Minute {
				plays[row[2]]++
			}
		}
		var want []entry
		for _, song := range slices.Sorted(maps.Keys(plays)) {
			want = append(want, entry{song, plays[song]})
		}
		slices.SortStableFunc(want, func(a, b entry) int { return b.Count - a.Count })
		r.equal(want[:3], chart.Top)
	}
}

func join(r run) {
	want, got := map[float64]float64{}, map[float64]float64{}
	for _, row := range r.table(r.read("orders.csv")) {
		want[r.number(row[0])] = r.number(row[2])
	}
	for _, p := range objects[struct{ Order, Paid float64 }](r, r.read("payments.jsonl")) {
		want[p.Order] -= p.Paid
	}
	maps.DeleteFunc(want, func(_, owed float64) bool { return owed == 0 })
	for _, row := range r.table(r.stdout) {
		got[r.number(row[0])] = r.number(row[2])
	}
	r.equal(want, got)
}

func stateful(r run) {
	last := map[string]float64{}
	for _, row := range objects[struct {
		Name  string
		Count float64
	}](r, r.stdout) {
		last[row.Name] = max(last[row.Name], row.Count)
	}
	if last["Gale"]+last["Squall"]+last["Zephyr"] != 2000 || math.Abs(last["Gale"]-1000) > 100 {
		r.Errorf("the votes came to %v", last)
	}
}

func python(r run) {
	want, got := map[string]float64{}, map[string]float64{}
	for _, word := range strings.Fields(strings.ToLower(r.read("words.txt"))) {
		want[string(slices.Sorted(slices.Values([]byte(word))))]++
	}
	for _, row := range r.table(r.stdout) {
		got[row[0]] = r.number(row[1])
	}
	r.equal(want, got)
}

func sketch(r run) {
	m := r.Topology.Metrics
	resized := m.Component("resize").Executed
	r.equal(int64(600), m.Component("uploads").Acked)
	r.equal(3*resized, m.Component("store").Executed)
	if least := time.Duration(resized) * 15 * time.Millisecond / 2; resized == 600 || m.Uptime < least || m.Uptime > least*5/4 {
		r.Errorf("%d photos took %s, where the bottleneck needs %s", resized, m.Uptime, least)
	}
}
