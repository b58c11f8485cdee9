package check_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stormtui/engine/cluster"
	"stormtui/engine/document"
	"stormtui/engine/internal/check"
	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/internal/kinds"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/scheduler"
	"stormtui/engine/topology"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var catalog = must(kinds.New(nil))

// smallCluster has five free slots on two hosts, and a topology named taken in a sixth.
var smallCluster = &cluster.Snapshot{
	Address:     "local",
	Supervisors: []cluster.Supervisor{{Host: "node1", Free: []int{1, 2, 3}}, {Host: "node2", Free: []int{1, 2}}},
	Topologies: []*cluster.Topology{{
		Name: "taken", Status: cluster.Active, Plan: cluster.Plan{Workers: []cluster.Worker{{Slot: cluster.Slot{Host: "node2", Port: 3}}}},
	}},
}

func input(set string, t *topology.Topology, above ...topology.Layer) check.Input {
	s := must(rules.For(set))
	layers := topology.Layers{{Name: topology.LayerDefaults, Conf: s.Defaults()}, {Name: topology.LayerSubmit, Conf: t.Conf}}
	return check.Input{Topology: t, Kinds: catalog, Rules: s, Layers: append(layers, above...), Cluster: smallCluster}
}

// sketch is a topology in brief. What is blank is a spout "in" that emits a
// word, a bolt that reads it, and the name "t".
type sketch struct{ name, conf, spouts, bolts, more string }

func (s sketch) parse(t *testing.T) document.Document {
	t.Helper()
	doc := topofile.Parse("t.yaml", fmt.Appendf(nil, "name: %s\nconf: {%s}\nspouts: [%s]\nbolts: [%s]\n%s\n", cmp.Or(s.name, "t"), s.conf,
		cmp.Or(s.spouts, "{id: in, outputs: {default: [word]}}"), cmp.Or(s.bolts, "{id: out, inputs: [{from: in}]}"), s.more))
	if problems := doc.Problems(); len(problems) > 0 {
		t.Fatalf("%v in\n%s", problems, doc.Text())
	}
	return doc
}

// verdict lists the problems as "severity code".
func verdict(problems []document.Problem) string {
	var list []string
	for _, p := range problems {
		list = append(list, string(p.Severity)+" "+p.Code)
	}
	slices.Sort(list)
	return strings.Join(list, ", ")
}

func words(problems []document.Problem) (text string) {
	for _, p := range problems {
		text += p.Component + " " + p.Message + " " + p.Hint + "\n"
	}
	return text
}

func TestFindings(t *testing.T) {
	met := map[string]bool{}
	t.Run("resource-aware", func(t *testing.T) {
		in := input(rules.Storm, sketch{}.parse(t).Topology())
		in.Scheduler = scheduler.ResourceAware // the cluster has slots, and no CPU
		problems := check.Run(in).Problems
		met["resources-short"] = verdict(problems) == "warning resources-short" && strings.Contains(words(problems), "not enough CPU")
	})
	for name, c := range cases {
		for set, want := range map[string]string{rules.JStorm: c.jstorm, rules.Storm: cmp.Or(c.storm, c.jstorm)} {
			t.Run(name+"/"+set, func(t *testing.T) {
				doc := c.parse(t)
				problems := check.Run(input(set, doc.Topology())).Problems
				t.Log(words(problems))
				if got := cmp.Or(verdict(problems), clean); got != want {
					t.Fatalf("got %s, want %s", got, want)
				}
				for _, word := range strings.Fields(c.mentions) {
					if text := words(problems); strings.Contains(want, c.about) && want != clean && !strings.Contains(text, word) {
						t.Errorf("%q is left unsaid", word)
					}
				}
				for _, p := range problems {
					met[p.Code] = true
					expectFixWorks(t, set, doc, p, problems)
				}
			})
		}
	}
	for _, code := range check.Codes() {
		if !met[code.Name] && !t.Failed() {
			t.Errorf("no case gives %s", code.Name)
		}
	}
}

// expectFixWorks applies a fix, which must remove its problem and bring no error.
func expectFixWorks(t *testing.T, set string, doc document.Document, p document.Problem, before []document.Problem) {
	t.Helper()
	if p.Fix == nil {
		return
	}
	fixed, err := doc.Apply(p.Fix.Edits...)
	if err != nil || len(fixed.Problems()) > 0 {
		t.Fatalf("%q cannot be applied: %v", p.Fix.Label, err)
	}
	was, is := verdict(before), verdict(check.Run(input(set, fixed.Topology())).Problems)
	if strings.Count(is, p.Code) >= strings.Count(was, p.Code) || strings.Count(is, "error") > strings.Count(was, "error") {
		t.Errorf("after %q there is: %s\n%s", p.Fix.Label, is, fixed.Text())
	}
}

// The files are mistakes from public bug reports, rewritten. Their expected findings are model-labelled.
func TestReportedMistakes(t *testing.T) {
	var reports []struct {
		File, Severity, Code string
		Rules, Mentions      []string
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/findings/index.json")), &reports); err != nil {
		t.Fatal(err)
	}
	for _, r := range reports {
		doc := topofile.Parse(r.File, must(os.ReadFile(filepath.Join("testdata/findings", r.File))))
		for _, set := range r.Rules {
			problems := check.Run(input(set, doc.Topology())).Problems
			hits := slices.DeleteFunc(slices.Clone(problems), func(p document.Problem) bool { return p.Code != r.Code || string(p.Severity) != r.Severity })
			unsaid := slices.DeleteFunc(slices.Clone(r.Mentions), func(word string) bool { return strings.Contains(words(hits), word) })
			if len(hits) != len(problems) || (len(hits) == 0) != (r.Code == "") || len(unsaid) > 0 || (len(hits) > 0 && doc.Locate(hits[0].Path).Line < 1) {
				t.Errorf("%s under %s: got %s, leaving %q unsaid", r.File, set, verdict(problems), unsaid)
			}
		}
	}
}

func TestRefusal(t *testing.T) {
	const ghost = "{id: out, inputs: [{from: ghost}]}"
	for want, s := range map[string]sketch{
		"InvalidTopology id-chars":               {conf: "topology.workers: 0", bolts: ghost + `, {id: "a b"}`},
		"InvalidTopology unknown-component":      {conf: "topology.workers: 0", bolts: ghost},
		"InvalidParameter conf-range":            {conf: "topology.workers: many", bolts: "{id: out, kind: splat}"},
		"InvalidTopology unknown-kind":           {bolts: "{id: out, kind: splat}"},
		"InvalidTopology window-exceeds-timeout": {bolts: "{id: out, conf: {topology.bolts.window.length.duration.ms: 31000}}"},
		"left to make-tasks":                     {conf: "topology.max.task.parallelism: 0"},
		"left to check-active and assign":        {name: "taken", conf: "topology.workers: 9, isolation.scheduler.machines: node1, topology.acker.executors: 9"},
	} {
		kind, code, _ := strings.Cut(want, " ")
		err := check.Refusal(input(rules.JStorm, s.parse(t).Topology()))
		if (err == nil) != (kind == "left") || (err != nil && (string(err.Kind) != kind || !strings.Contains(err.Message, code))) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAKeyFromAnotherLayer(t *testing.T) {
	written := sketch{more: "conf_files: [a.yaml, prod.yaml]"}.parse(t).Topology()
	bad := topology.Map{{Key: rules.Workers, Value: topology.Int(0)}}

	p := check.Run(input(rules.Storm, written, topology.Layer{Name: topology.LayerConfFile, File: "prod.yaml", Conf: bad})).Problems[0]
	if !strings.Contains(p.Message, "from prod.yaml") || !slices.Equal(p.Path, document.Path{"conf_files", "1"}) || p.Fix == nil {
		t.Errorf("got %+v", p)
	}
	p = check.Run(input(rules.Storm, written, topology.Layer{Name: topology.LayerFlag, Conf: bad})).Problems[0]
	if !strings.Contains(p.Message, "from -c") || p.Fix != nil {
		t.Errorf("got %+v; no edit of the file can outrank -c", p)
	}
	quota := topology.Layer{Name: topology.LayerStormYAML, Conf: topology.Map{{Key: rules.ExecutorsPerTopology, Value: topology.Int(1)}}}
	if got := verdict(check.Run(input(rules.Storm, written, quota)).Problems); got != "error conf-range" {
		t.Errorf("over nimbus's quota: %s", got)
	}
}

func TestSecretsStayMasked(t *testing.T) {
	written := sketch{conf: "storm.zookeeper.topology.auth.payload: 31337"}.parse(t).Topology()
	p := check.Run(input(rules.Storm, written)).Problems[0]
	if text := words([]document.Problem{p}) + p.Fix.Label; strings.Contains(text, "31337") {
		t.Error(text)
	}
}

func TestCounts(t *testing.T) {
	written := sketch{conf: "topology.workers: 2", bolts: "{id: out, stateful: true, parallelism: 2, conf: {topology.tasks: 4}, inputs: [{from: in}]}"}.parse(t).Topology()
	for set, want := range map[string][3]int{rules.JStorm: {6, 6, 2}, rules.Storm: {8, 6, 2}} {
		if r := check.Run(input(set, written)); [3]int{r.Tasks, r.Executors, r.Workers} != want {
			t.Errorf("%s: %d tasks, %d executors and %d workers; want %v", set, r.Tasks, r.Executors, r.Workers, want)
		}
	}
}

// chain returns n components in a row. If wrong, each has several mistakes.
func chain(n int, wrong bool) *topology.Topology {
	b := topology.NewBuilder("chain")
	b.SetSpout("c0", "model").Declare("key", "value")
	for i := 1; i < n; i++ {
		d := b.SetBolt(fmt.Sprint("c", i), "model").Parallelism(2).Declare("key", "value").Conf(fmt.Sprint("application.setting.", i), topology.Int(1))
		if d.FieldsGrouping(fmt.Sprint("c", i-1), "key"); wrong {
			d.ShuffleGrouping(fmt.Sprint("x", i)).FieldsGrouping("c0", "kye").ShuffleGrouping(fmt.Sprint("c", n-i)).Conf("topology.worker", topology.Int(1))
		}
	}
	return must(b.CreateTopology())
}

func BenchmarkRun(b *testing.B) {
	for _, wrong := range []bool{false, true} {
		for _, n := range []int{200, 2000} {
			in := input(rules.JStorm, chain(n, wrong))
			b.Run(fmt.Sprintf("wrong=%t/components=%d", wrong, n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					check.Run(in)
				}
			})
		}
	}
}
