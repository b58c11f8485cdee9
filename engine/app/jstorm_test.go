package app_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/topology"
)

// jstormCase is a topology and a cluster, and what JStorm 2.1.1's own builder,
// submit handler and scheduler made of them. What hash order decides is left out.
type jstormCase struct {
	Name        string
	Topology    json.RawMessage
	Running     []json.RawMessage
	Supervisors topology.Map
	Scheduler   string
	// Departure says what JStorm does where we differ on purpose.
	Departure string
	Expect    map[string]any
}

func TestAgreesWithJStorm(t *testing.T) {
	t.Setenv("STORMTUI_CONFIG_DIR", t.TempDir())
	text, err := os.ReadFile("testdata/jstorm.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []jstormCase
	if err := json.Unmarshal(text, &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			progress, report := c.submit(t)
			if refused := progress.Err != nil; refused != (report.Count(topology.Error) > 0) {
				t.Errorf("the submission gave %v, and the checker %v", progress.Err, report.Findings())
			}
			if progress.Err == nil && (report.Tasks != len(progress.Plan.Tasks) || report.Workers != len(progress.Plan.Workers)) {
				t.Errorf("the checker foretold %d tasks and %d workers", report.Tasks, report.Workers)
			}
			var got map[string]any
			if text, err := json.Marshal(c.shapeOf(progress)); err != nil || json.Unmarshal(text, &got) != nil {
				t.Fatal(err)
			}
			for key, want := range c.Expect {
				if some, ok := got[key].(map[string]any); ok && strings.HasPrefix(key, "component_per_") {
					maps.DeleteFunc(some, func(id string, _ any) bool { return want.(map[string]any)[id] == nil })
				}
				if diff := cmp.Diff(want, got[key]); diff != "" {
					t.Errorf("%s (-JStorm +ours), with error %v:\n%s", key, progress.Err, diff)
				}
			}
		})
	}
}

func (c jstormCase) submit(t *testing.T) (progress cluster.Progress, report *app.Report) {
	slots := []string{"none"}
	for i, host := range c.Supervisors {
		slots = append(slots[:i], host.Key+"="+host.Value.String())
	}
	e, err := app.New(app.Settings{Supervisors: strings.Join(slots, ","), Scheduler: c.Scheduler})
	if err != nil {
		t.Fatal(err)
	}
	scratch, err := e.Scratch(nil)
	if err != nil {
		t.Fatal(err)
	}
	defer scratch.Close(t.Context())
	for _, text := range append(c.Running, c.Topology) {
		on, err := scratch.Refresh(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		doc := e.Parse(filepath.Join(t.TempDir(), "topology.json"), text)
		request, err := e.Request(doc, on)
		if err != nil {
			t.Fatal(err)
		}
		report, progress = e.Check(doc, on), cluster.Finish(t.Context(), scratch.Submit(request))
	}
	return progress, report
}

// shapeOf describes a result in the terms of the cases.
func (c jstormCase) shapeOf(p cluster.Progress) map[string]any {
	if p.Err != nil {
		return map[string]any{"ok": false, "kind": p.Err.Kind}
	}
	tasks, byHost, byWorker, masterAlone := map[string]int{}, map[string]int{}, map[string]int{}, false
	onWorker, onHost := map[string]map[string]int{}, map[string]map[string]int{}
	for _, host := range c.Supervisors {
		byHost[host.Key] = 0
	}
	for _, w := range p.Plan.Workers {
		byHost[w.Host]++
		byWorker[w.String()] = len(w.Tasks())
		masterAlone = masterAlone || (len(w.Executors) == 1 && w.Executors[0].Component == "__topology_master")
		for _, e := range w.Executors {
			if tasks[e.Component]++; tasks[e.Component] == 1 {
				onWorker[e.Component], onHost[e.Component] = map[string]int{}, map[string]int{}
			}
			onWorker[e.Component][w.String()]++
			onHost[e.Component][w.Host]++
		}
	}
	made := p.Steps[slices.IndexFunc(p.Steps, func(s cluster.Step) bool { return s.Name == cluster.StepMakeTasks })]
	return map[string]any{
		"ok": true, "tasks": tasks, "total_tasks": len(p.Plan.Tasks), "workers_used": len(byWorker),
		"tasks_per_worker": slices.Sorted(maps.Values(byWorker)), "workers_by_host": byHost,
		"workers_per_supervisor": slices.Sorted(maps.Values(byHost)), "master_alone": masterAlone,
		"component_per_worker": spreads(onWorker), "component_per_supervisor": spreads(onHost), "system_topology": wiringOf(made.After),
	}
}

func spreads(counts map[string]map[string]int) map[string][]int {
	sorted := map[string][]int{}
	for id, places := range counts {
		sorted[id] = slices.Sorted(maps.Values(places))
	}
	return sorted
}

func wiringOf(system *topology.Topology) map[string]any {
	wiring := map[string]any{}
	for _, c := range system.Components() {
		outputs := map[string]any{}
		for _, s := range c.Outputs {
			outputs[s.ID] = map[string]any{"direct": s.Direct, "fields": s.Fields}
		}
		inputs := append([]topology.Input{}, c.Inputs...)
		slices.SortFunc(inputs, func(a, b topology.Input) int {
			return strings.Compare(fmt.Sprintln(a.From, a.Stream), fmt.Sprintln(b.From, b.Stream))
		})
		wiring[c.ID] = map[string]any{"outputs": outputs, "inputs": inputs}
	}
	return wiring
}
