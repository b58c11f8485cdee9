package lang_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/lang"
	"stormtui/views/account"
)

// missing gathers the texts that have no entry, to list them all at once.
type missing map[string]bool

func (m missing) add(texts ...string) {
	for _, text := range texts {
		if !lang.Translatable(text) {
			m[text] = true
		}
	}
}

// addProse is add for texts that may be a bare name, path or number.
func (m missing) addProse(text string) {
	if strings.Contains(strings.ReplaceAll(text, ", ", ""), " ") && strings.ContainsFunc(text, unicode.IsLetter) {
		m.add(text)
	}
}

func (m missing) report(t *testing.T) {
	t.Helper()
	if len(m) > 0 {
		t.Errorf("lang/zh has no entry for:\n%s", strings.Join(slices.Sorted(maps.Keys(m)), "\n"))
	}
}

func (m missing) addSubmission(p cluster.Progress) {
	for _, s := range p.Steps {
		m.add(s.About, s.Source.Differs, account.SourceTitle(s.Source))
		for _, c := range s.Source.Calls {
			m.add(c.Does)
		}
		for _, f := range s.Decided {
			m.addProse(f.Text)
			if s.After == nil && s.Layers == nil {
				m.add(f.Label)
			}
		}
		for _, c := range s.Conf {
			m.add(c.Why)
		}
		for _, w := range slices.Concat(s.Wrote, s.Undid) {
			m.addProse(w.Summary)
		}
		about, _ := account.JSONConf(s)
		m.add(about)
		for _, f := range account.LayerMeanings(s) {
			m.add(f.Text)
		}
	}
	if p.Explainer == nil {
		return
	}
	for _, placed := range p.Explainer.Order() {
		placed, _ = p.Explainer.Why(placed.Executor.First)
		m.add(placed.Reason)
		for _, round := range placed.Rounds {
			m.add(round.Criterion)
		}
	}
}

// sized takes the branches of the arithmetic that the examples do not.
const sized = `name: sized
conf:
  topology.workers: 10
  topology.max.task.parallelism: 6
  topology.bolt.parallelism: {a: 8, c: 2}
  topology.eventlogger.executors: 1
  use.userdefine.assignment: ['{"hostName": "node2", "componentToNum": "{\"c\": 1}"}']
spouts: [{id: s, parallelism: 9, outputs: {default: [n]}}]
bolts:
  - {id: a, inputs: [{from: s}]}
  - {id: b, parallelism: 3, conf: {topology.max.task.parallelism: 2, topology.tasks: 4, task.on.differ.node: true}, inputs: [{from: s}]}
  - {id: c, inputs: [{from: s}]}
`

func TestEveryStepAndReasonHasAnEntry(t *testing.T) {
	t.Setenv("STORMTUI_CONFIG_DIR", t.TempDir())
	t.Setenv("STORMTUI_STATE_DIR", t.TempDir())
	files := []string{filepath.Join(t.TempDir(), "sized.yaml")}
	if err := os.WriteFile(files[0], []byte(sized), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, e := range app.Examples() {
		files = append(files, app.ExamplePrefix+e.Name)
	}
	m := missing{}
	for _, settings := range []app.Settings{{Rules: "jstorm"}, {Rules: "storm"}, {Scheduler: "local", Supervisors: "node1=4"}, {Rules: "storm", Scheduler: "resource-aware"}} {
		for _, file := range files {
			m.addSubmission(planUndone(t, settings, file))
		}
	}
	m.report(t)
}

// planUndone runs every step of a submission, and then every undo.
func planUndone(t *testing.T, settings app.Settings, file string) cluster.Progress {
	t.Helper()
	e, err := app.New(settings)
	if err != nil {
		t.Fatal(err)
	}
	doc, err := e.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	request, err := e.Request(doc, nil)
	if err != nil {
		t.Fatal(err)
	}
	scratch, err := e.Scratch(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer scratch.Close(t.Context())
	submission := scratch.Submit(request)
	submission.FailAt(cluster.StepStart)
	p := cluster.Finish(t.Context(), submission)
	if p.Explainer == nil && strings.HasSuffix(file, "sized.yaml") {
		t.Fatalf("%s was not placed under %q: %v", file, settings.Rules, p.Err)
	}
	return p
}
