package app_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
)

const runningText = `name: clicks
conf: {topology.workers: 2, db.password: hunter2, topology.debug: false}
spouts:
  - {id: users, kind: generate, with: {rate: 100, fields: {user: sequence}}}
bolts:
  - {id: expand, with: {cost: 2ms, fanout: 3}, outputs: {default: [user]}, inputs: [{from: users}]}
  - {id: count, kind: count, stateful: true, with: {by: [user]}, inputs: [{from: expand, grouping: fields, fields: [user]}]}
  - {id: audit, with: {fanout: 0.8, fanouts: {rare: 0.08}}, outputs: {default: [user], rare: [user]}, inputs: [{from: users}]}
  - {id: watch, parallelism: 2, inputs: [{from: audit, stream: rare, grouping: all}]}
`

// runForAMinute returns runningText as a virtual cluster shows it.
func runForAMinute(t *testing.T) (*app.Engine, *cluster.Topology) {
	t.Setenv("STORMTUI_CONFIG_DIR", t.TempDir())
	fatal := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	e, err := app.New(app.Settings{})
	fatal(err)
	c, err := e.Connect(t.Context(), app.Virtual)
	fatal(err)
	defer c.Close(t.Context())
	request, err := e.Request(e.Parse("clicks.yaml", []byte(runningText)), nil)
	fatal(err)
	if p := cluster.Finish(t.Context(), c.Submit(request)); p.Err != nil {
		t.Fatal(p.Err)
	}
	fatal(c.(cluster.Simulator).Advance(t.Context(), time.Minute))
	now, err := c.Refresh(t.Context())
	fatal(err)
	return e, now.Topology("clicks")
}

func TestPullCarriesWhatWasMeasured(t *testing.T) {
	e, live := runForAMinute(t)
	t.Chdir(t.TempDir())
	if err := os.WriteFile("clicks-pulled.yaml", nil, 0o644); err != nil {
		t.Fatal(err)
	}
	doc := e.Pull(live)
	text := string(doc.Text())
	if doc.File() != "clicks-pulled-2.yaml" || e.Check(doc, nil).Count("error") > 0 || strings.Contains(text, "hunter2") || strings.Contains(text, "$checkpoint") {
		t.Fatalf("%s, with %v:\n%s", doc.File(), e.Check(doc, nil).Findings(), text)
	}
	users, _ := doc.Topology().Component("users")
	expand, _ := doc.Topology().Component("expand")
	rate, _ := users.With.Get("rate").AsFloat()
	fanout, _ := expand.With.Get("fanout").AsFloat()
	cost, _ := time.ParseDuration(expand.With.Get("cost").String())
	if users.Kind != "model" || rate < 95 || rate > 101 || fanout < 2.9 || fanout > 3.1 || (cost-2*time.Millisecond).Abs() > 100*time.Microsecond {
		t.Errorf("want models with a rate of 100, a fanout of 3 and a cost of 2ms:\n%s", text)
	}
}

func TestDiffNamesEachChangeAndNoSecret(t *testing.T) {
	e, live := runForAMinute(t)
	if same := e.Diff(e.Parse("clicks.yaml", []byte(runningText)), live); len(same) > 0 {
		t.Errorf("the submitted file differs by %q", same)
	}
	edited := strings.NewReplacer(
		"topology.workers: 2, ", "", "topology.debug: false", "api.token: abc", "hunter2", "other",
		"cost: 2ms, ", "", "{id: count, ", "{id: count, parallelism: 4, ", "grouping: fields, fields: [user]", "grouping: global", "id: watch", "id: log",
	).Replace(runningText)
	want := []string{
		`+ conf api.token: "********"`,
		"~ conf topology.workers: 2 -> 1",
		"- expand with cost: 2ms",
		"~ count parallelism: 1 -> 4",
		"~ count input from expand: fields(user) -> global",
		"+ bolt log: model x2, input from audit/rare by all",
		"- bolt watch: model x2, input from audit/rare by all",
	}
	if diff := cmp.Diff(want, e.Diff(e.Parse("clicks.yaml", []byte(edited)), live)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestPullKeepsEachStreamsFanout(t *testing.T) {
	e, live := runForAMinute(t)
	doc := e.Pull(live)
	audit, _ := doc.Topology().Component("audit")
	others, _ := audit.With.Get("fanouts").AsMap()
	most, _ := audit.With.Get("fanout").AsFloat()
	rare, _ := others.Get("rare").AsFloat()
	if most < 0.75 || most > 0.85 || rare < 0.06 || rare > 0.1 || len(e.Diff(doc, live)) > 0 {
		t.Errorf("want fanouts of 0.8 and 0.08, and no differences, not %q:\n%s", e.Diff(doc, live), doc.Text())
	}
}
