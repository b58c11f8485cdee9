package app_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"stormtui/engine/app"
	"stormtui/engine/document"
)

const taxed = `name: tax
spouts: [{id: orders, kind: file, with: {path: orders.csv}}]
bolts:
  - {id: taxed, kind: map, parallelism: 3, with: {fields: {id: id, tax: "%s"}}, inputs: [{from: orders}]}
  - {id: out, kind: write, with: {path: out.csv}, inputs: [{from: taxed}]}
`

type previewing struct {
	t      testing.TB
	engine *app.Engine
	rows   *app.Previewer
	dir    string
}

func startPreviewing(t testing.TB, orders string) previewing {
	t.Helper()
	e, err := app.New(app.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	p := previewing{t, e, e.NewPreviewer(), t.TempDir()}
	p.write("orders.csv", orders)
	return p
}

func (p previewing) write(name, text string) {
	p.t.Helper()
	if err := os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o644); err != nil {
		p.t.Fatal(err)
	}
}

func (p previewing) parse(text string) document.Document {
	return p.engine.Parse(filepath.Join(p.dir, "tax.yaml"), []byte(text))
}

func (p previewing) of(text string) *app.Preview {
	p.t.Helper()
	shown, err := p.rows.Preview(context.Background(), p.engine.Check(p.parse(text), nil), p.dir, false)
	if err != nil {
		p.t.Fatal(err)
	}
	return shown
}

func (p previewing) exists(name string) bool {
	_, err := os.Stat(filepath.Join(p.dir, name))
	return err == nil
}

func rowsOf(shown *app.Preview, id, stream string) string {
	table := shown.Outputs[id].Table(stream)
	if table == nil {
		return "none: " + shown.Outputs[id].Missing
	}
	return fmt.Sprint(table.Rows)
}

func TestPreviewShowsRowsInOrderAndWritesNothing(t *testing.T) {
	p := startPreviewing(t, "id,amount\n1,10\n2,many\n3,30\n")
	shown := p.of(fmt.Sprintf(taxed, "amount * 2"))
	if got := rowsOf(shown, "taxed", "default"); got != "[[1 20] [3 60]]" || shown.Cut != "" {
		t.Errorf("got %s, cut by %q", got, shown.Cut)
	}
	if got := rowsOf(shown, "taxed", "rejected"); !strings.Contains(got, "many") {
		t.Errorf("rejected %s", got)
	}
	if p.exists("out.csv") || shown.Outputs["orders"].More {
		t.Error("it wrote its output, or missed the end of its input")
	}
	p.write("orders.csv", "id,amount\n7,1\n")
	if got := rowsOf(p.of(fmt.Sprintf(taxed, "amount * 2")), "taxed", "default"); got != "[[7 2]]" {
		t.Errorf("after the file changed: %s", got)
	}
}

func TestPreviewOfABrokenBoltKeepsItsInput(t *testing.T) {
	shown := startPreviewing(t, "id,amount\n"+strings.Repeat("1,10\n", 5000)).of(fmt.Sprintf(taxed, "amount *"))
	orders := shown.Outputs["orders"]
	if orders.Table("default").Count != 200 || !orders.More || shown.Outputs["taxed"].Missing != "taxed has an error" {
		t.Errorf("orders gave %d rows, and taxed %+v", orders.Table("default").Count, shown.Outputs["taxed"])
	}
}

func TestPreviewEndsALoop(t *testing.T) {
	shown := startPreviewing(t, "n\n1\n").of(`name: loop
spouts: [{id: orders, kind: file, with: {path: orders.csv}}]
bolts: [{id: again, kind: map, with: {fields: {n: n + 1}}, inputs: [{from: orders}, {from: again}]}]
`)
	if shown.Cut == "" || !strings.HasPrefix(rowsOf(shown, "again", "default"), "[[2] [3] [4]") {
		t.Errorf("cut by %q after %.40s", shown.Cut, rowsOf(shown, "again", "default"))
	}
}

func TestPreviewRunsAProgramOnlyWhenAskedAndThenRemembersIt(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") == "" {
		t.Skip("there is no python3")
	}
	p := startPreviewing(t, "")
	doc, err := p.engine.Open("example:python")
	if err != nil {
		t.Fatal(err)
	}
	report := p.engine.Check(doc, nil)
	last := report.Topology.Bolts[len(report.Topology.Bolts)-1].Inputs[0].From
	for _, step := range []struct{ asked, rows bool }{{false, false}, {true, true}, {false, true}} {
		shown, err := p.rows.Preview(context.Background(), report, p.engine.Dir(doc), step.asked)
		if err != nil {
			t.Fatal(err)
		}
		out := shown.Outputs[last]
		if has := len(out.Tables) > 0 && out.Tables[0].Count > 0; has != step.rows || out.Asks == step.rows {
			t.Fatalf("%+v: %s gave %+v, cut by %q", step, last, out, shown.Cut)
		}
	}
}

func TestEveryExampleHasAPreview(t *testing.T) {
	p := startPreviewing(t, "")
	for _, example := range app.Examples() {
		doc, err := p.engine.Open(app.ExamplePrefix + example.Name)
		if err != nil {
			t.Fatal(err)
		}

		shown, err := p.rows.Preview(context.Background(), p.engine.Check(doc, nil), p.engine.Dir(doc), false)
		if err != nil || shown.Cut != "" {
			t.Fatalf("%s: %v, cut by %q", example.Name, err, shown.Cut)
		}

		for id, out := range shown.Outputs {
			if len(out.Tables) > 0 && !slices.ContainsFunc(out.Tables, func(t app.PreviewTable) bool { return t.Count > 0 }) || out.Error != "" {
				t.Errorf("%s: %s gave %+v", example.Name, id, out)
			}
		}
	}
}

func TestASavedCasePassesAndThenCatchesAChange(t *testing.T) {
	p := startPreviewing(t, "id,amount\n1,10\n3,30.5\n")
	text := fmt.Sprintf(taxed, "amount * 2")
	p.write("tax.yaml", text)
	for _, want := range []string{"the first rows, at taxed", "the first rows, at taxed (2)"} {
		if _, name, err := p.engine.SaveCase(context.Background(), p.parse(text), p.of(text), "taxed"); err != nil || name != want {
			t.Fatalf("saved %q: %v", name, err)
		}
	}
	for expression, passes := range map[string]bool{"amount * 2": true, "amount * 3": false} {
		report, err := p.engine.Test(context.Background(), p.parse(fmt.Sprintf(taxed, expression)), app.Testing{Timeout: time.Minute})
		if err != nil || len(report.Cases) != 2 || report.Cases[0].OK != passes {
			t.Errorf("%s: %+v, %v", expression, report, err)
		}
	}
}

func TestLateRowsThatNobodyReadsHaveTheirFields(t *testing.T) {
	p := startPreviewing(t, "at,id\n2025-03-14T10:02:00Z,1\n2025-03-14T10:00:00Z,2\n")
	shown := p.of(`name: late
spouts: [{id: orders, kind: file, with: {path: orders.csv}}]
bolts: [{id: minute, kind: window, with: {time: at, length: 1m, lag: 0s, aggregates: {n: count}}, inputs: [{from: orders}]}]
`)
	if late := shown.Outputs["minute"].Table("late"); len(late.Rows) != 1 || !slices.Equal(late.Fields, []string{"at", "id"}) {
		t.Errorf("the late rows are %+v", late)
	}
}

func TestPreviewOfAnUnsortedFileHasNoLateRows(t *testing.T) {
	var rows strings.Builder
	for i := range 150 {
		fmt.Fprintf(&rows, "2026-01-01T10:%02d:00Z\n", i*37%60)
	}
	shown := startPreviewing(t, "at\n"+rows.String()).of(`name: unsorted
spouts: [{id: orders, kind: file, with: {path: orders.csv}}]
bolts: [{id: minutes, kind: window, with: {time: at, length: 1m, cost: 100ms, aggregates: {n: count}}, inputs: [{from: orders}]}]
`)
	out := shown.Outputs["minutes"]
	if out.Table("default").Count != 60 || out.Table("late").Count != 0 {
		t.Errorf("%d windows and %d late rows", out.Table("default").Count, out.Table("late").Count)
	}
}
