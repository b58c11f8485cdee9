package app

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stormtui/engine/document"
	"stormtui/engine/topology"
)

// openFlux writes files into a new folder, and opens the job.flux among them.
func openFlux(t *testing.T, files map[string]string) (*Engine, document.Document) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var s Settings
	if files["job.properties"] != "" {
		s.Flux.Properties = filepath.Join(dir, "job.properties")
	}
	e, err := New(s)
	if err != nil {
		t.Fatal(err)
	}
	doc, err := e.Open(filepath.Join(dir, "job.flux"))
	if err != nil {
		t.Fatal(err)
	}
	return e, doc
}

const fluxGraph = "name: job\nspouts: [{id: s, className: S}]\nstreams: [{from: s, to: b, grouping: {type: SHUFFLE}}]\n"

func TestFluxMistakesAreFoundWithoutAJVM(t *testing.T) {
	const (
		bolt     = "bolts:\n- id: b\n  className: B\n"
		duration = "components:\n- id: w\n  className: org.apache.storm.topology.base.BaseWindowedBolt$Duration\n"
		count    = "config: {topology.max.spout.pending: 10}\ncomponents:\n- id: w\n  className: org.apache.storm.topology.base.BaseWindowedBolt$Count\n"
		tumbling = bolt + "  configMethods: [{name: withTumblingWindow, args: [{ref: w}]}]\n"
		sliding  = bolt + "  configMethods: [{name: withWindow, args: [{ref: w}]}]\n"
		helper   = "components: [{id: kafkaConfig, className: C}]\n"
	)
	for text, want := range map[string]string{
		bolt + "  constructorArgs: [{ref: kafkaConfig}, [{ref: data}]]\n" + helper:            "",
		bolt + "  constructorArgs: [{ref: kafkaConf}]\n" + helper:                             "7 unknown-ref fixed",
		bolt + "  factory: of\n  factoryArgs: [{reflist: [kafkaConfig, other]}]\n" + helper:   "8 unknown-ref",
		bolt + "  properties: [{name: n, ref: s}]\n":                                          "7 unknown-ref",
		bolt + "  configMethods: [{name: n, args: [1, {ref: x}]}]\n":                          "7 unknown-ref",
		bolt + "components:\n- {id: a, className: A, constructorArgs: [{ref: z}]}\n- {id: z}": "8 unknown-ref",
		bolt + "workerHooks: [{id: h, className: H, constructorArgs: [{ref: x}]}]":            "7 unknown-ref",
		tumbling + duration + "  constructorArgs: [15, SECONDS]":                              "",
		tumbling + duration + "  constructorArgs: [16, SECONDS]":                              "7 window-exceeds-timeout fixed",
		sliding + duration + "  factory: seconds\n  factoryArgs: [30]":                        "",
		sliding + duration + "  factory: minutes\n  factoryArgs: [1]":                         "7 window-exceeds-timeout fixed",
		sliding + count + "  constructorArgs: [9]":                                            "",
		tumbling + count + "  factory: of\n  factoryArgs: [6]":                                "7 window-exceeds-pending fixed",
		bolt + "  offHeapMemoryLoad: 9000\n":                                                  "7 flux-strict",
		bolt + "  config: {topology.tick.tuple.freq.secs: 0}\n":                               "7 tick-suspect fixed",
		bolt + "config: {topology.tick.tuple.freq.secs: 1}\n":                                 "7 tick-suspect",
		bolt + "  constructorArgs:\n  - ${quoted[1]}\n":                                       "",
		bolt + "  constructorArgs:\n  - ${bare[1]}\n":                                         "8 flux-strict",
		bolt + "# ${quoted[2]}\n":                                                             "7 flux-strict",
	} {
		e, doc := openFlux(t, map[string]string{"job.flux": fluxGraph + text, "job.properties": "quoted=[\"a\", \"b\"]\nbare=[one, two]"})
		var got []string
		for _, p := range e.Check(doc, nil).Problems {
			if p.Severity == topology.Note {
				continue
			}
			got = append(got, fmt.Sprint(p.Line, " ", p.Code))
			if p.Fix == nil {
				continue
			}
			fixed, err := doc.Apply(p.Fix.Edits...)
			if err != nil {
				t.Errorf("%s\nits fix is refused: %v", text, err)
			} else if r := e.Check(fixed, nil); r.Count(topology.Error)+r.Count(topology.Warning) == 0 {
				got = append(got, "fixed")
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s\ngot %q, want %q", text, got, want)
		}
	}
}

func TestFluxGetsOnlyHintsThatItCanFollow(t *testing.T) {
	e, doc := openFlux(t, map[string]string{"job.flux": `name: job
spouts: [{id: s, className: S}]
bolts: [{id: b, className: B}]
streams:
- {from: s, to: b, grouping: {type: CUSTOM, customClass: {className: G}}}
- {from: b, to: b, grouping: {type: SHUFFLE}}
`})
	problems := e.Check(doc, nil).Problems
	if len(problems) < 3 {
		t.Fatalf("got only %v", problems)
	}
	for _, p := range problems {
		if p.Fix != nil || strings.Contains(p.Hint, "ignore") || strings.Contains(p.Hint, "outputs") || strings.Contains(p.Hint, "expr") {
			t.Errorf("%s: hint %q, fix %v", p.Code, p.Hint, p.Fix)
		}
	}
}

func TestFluxScriptsStartInTheResourcesFolder(t *testing.T) {
	_, doc := openFlux(t, map[string]string{"resources/relay.py": "", "job.flux": fluxGraph +
		"bolts: [{id: b, className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt, constructorArgs: [[python3, relay.py], [word]]}]"})
	renamed, err := doc.Apply(document.Set(document.Path{"name"}, topology.String("other")))
	if err != nil {
		t.Fatal(err)
	}
	if got := renamed.Topology().Resources; got != "resources" {
		t.Errorf("resources is %q", got)
	}
}
