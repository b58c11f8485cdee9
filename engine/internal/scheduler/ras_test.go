package scheduler

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
	"stormtui/internal/peertest"
)

// rasCase is a topology and a cluster, in the form that testdata/ResourceAware.java reads.
type rasCase struct {
	Conf       topology.Map
	Components []rasComponent
	Machines   []Machine
}

type rasComponent struct {
	ID          string
	Parallelism int
	Conf        topology.Map
	// Shuffles holds its sources; false means a fields grouping.
	Shuffles map[string]bool
}

func (c rasCase) input() Input {
	t := &topology.Topology{Name: "t"}
	for _, given := range c.Components {
		built := topology.Component{ID: given.ID, Kind: "model", Parallelism: given.Parallelism, Conf: given.Conf}
		for from, shuffle := range given.Shuffles {
			in := topology.Input{From: from, Stream: "default", Grouping: topology.Fields}
			if shuffle {
				in.Grouping = topology.Shuffle
			}
			built.Inputs = append(built.Inputs, in)
		}
		if built.Inputs == nil {
			t.Spouts = append(t.Spouts, built)
		} else {
			t.Bolts = append(t.Bolts, built)
		}
	}
	return submit(rules.Storm, t, c.Conf.Merge(resourceAware{}.Settle(t, c.Conf)), c.Machines).Input
}

func drawRASCase(r *rand.Rand) rasCase {
	pick := func(values ...int64) topology.Value { return topology.Int(values[r.IntN(len(values))]) }
	maybe := func(m *topology.Map, oneIn int, key string, v topology.Value) {
		if r.IntN(oneIn) == 0 {
			*m = m.With(key, v)
		}
	}
	host := func() topology.Value { return topology.Strings(fmt.Sprint("node", 1+r.IntN(5))) }
	c := rasCase{Conf: conf(`{"topology.ras.constraint.max.state.search": 200}`)}
	maybe(&c.Conf, 3, rules.MaxHeap, pick(512, 1024, 2048))
	maybe(&c.Conf, 4, rules.Ackers, pick(0, 1, 3, 5))
	maybe(&c.Conf, 5, rules.AckersPerWorker, pick(0, 2))
	maybe(&c.Conf, 5, rules.Workers, pick(2, 6))
	maybe(&c.Conf, 6, rules.EventLoggers, pick(1, 3))
	maybe(&c.Conf, 6, rules.OnHeap, pick(64, 200))
	maybe(&c.Conf, 6, "topology.acker.resources.onheap.memory.mb", pick(32, 300))
	maybe(&c.Conf, 8, "topology.acker.cpu.pcore.percent", pick(1, 40))
	maybe(&c.Conf, 10, rules.MinWorkerCPU, pick(25, 60))
	maybe(&c.Conf, 4, rules.OrderByProximity, topology.Bool(true))
	maybe(&c.Conf, 20, rules.OneExecutorPerWorker, topology.Bool(true))
	maybe(&c.Conf, 10, rules.OneComponentPerWorker, topology.Bool(true))
	maybe(&c.Conf, 6, rules.FavoredNodes, host())
	maybe(&c.Conf, 6, rules.UnfavoredNodes, host())

	gpus := r.IntN(4) == 0
	names := []string{"lines", "Split", "count", "parse", "out", "join"}
	r.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	for i, name := range names[:2+r.IntN(5)] {
		one := rasComponent{ID: name, Parallelism: 1 + r.IntN(5), Shuffles: map[string]bool{}}
		one.Conf = one.Conf.With(rules.Tasks, topology.Int(int64(one.Parallelism+r.IntN(8)/6*3)))
		maybe(&one.Conf, 2, rules.OnHeap, pick(32, 100, 256, 384, 500))
		maybe(&one.Conf, 5, rules.OffHeap, pick(12, 200))
		maybe(&one.Conf, 2, rules.CPU, pick(5, 25, 50, 120))
		if gpus {
			maybe(&one.Conf, 4, rules.ResourcesMap, topology.Object(conf(`{"gpu.count": 1}`)))
		}
		for range min(i, r.IntN(6)/2+min(i/2, 1)) {
			one.Shuffles[names[r.IntN(i)]] = r.IntN(2) == 0
		}
		c.Components = append(c.Components, one)
	}
	racks := 1 + r.IntN(3)
	for i := range 2 + r.IntN(5) {
		m := NewMachine(fmt.Sprint("node", i+1), 1+r.IntN(6))
		m.Rack = fmt.Sprint("rack", r.IntN(racks))
		m.Capacity = Resources{CPU: float64(100 * (1 + r.IntN(5))), Memory: float64(1024 * (1 + r.IntN(5)))}
		if gpus && r.IntN(3) > 0 {
			m.Capacity.Generic = map[string]float64{"gpu.count": float64(1 + r.IntN(4))}
		}
		c.Machines = append(c.Machines, m)
	}
	return c
}

var (
	//go:embed testdata/ResourceAware.java
	rasOracle string
	rasCases  = flag.Int("ras-cases", 500, "generated cases to compare with Storm's resource-aware scheduler")
)

func TestResourceAwareMatchesStorm(t *testing.T) {
	storm, err := peertest.StormClasspath()
	peertest.Check(t, err)
	classes, err := peertest.CompileJava(storm, map[string]string{"ResourceAware.java": rasOracle})
	peertest.Check(t, err)
	r := rand.New(rand.NewPCG(18, 0))
	var cases []rasCase
	var lines, stderr bytes.Buffer
	for range *rasCases {
		cases = append(cases, drawRASCase(r))
		lines.Write(append(must(json.Marshal(cases[len(cases)-1])), '\n'))
	}
	java := exec.Command("java", slices.Concat(peertest.QuickJVM,
		[]string{"-Dorg.apache.logging.log4j.level=OFF", "-cp", peertest.JoinPath(storm, classes), "ResourceAware"})...)
	java.Stdin, java.Stderr = &lines, &stderr
	out, err := java.Output()
	answers := strings.Split(string(out), "placed: ")[1:]
	if err != nil || len(answers) != len(cases) {
		t.Fatalf("%d answers: %v\n%s", len(answers), err, &stderr)
	}
	refused, backtracked := 0, 0
	for i, c := range cases {
		want, _, _ := strings.Cut(answers[i], "\n")
		in := c.input()
		result, err := resourceAware{}.Assign(in)
		got := "refused"
		if err == nil {
			got = explainedSlots(t, in, result)
			if !strings.HasSuffix(result.Facts[len(result.Facts)-1].Text, " 0 taken back") {
				backtracked++
			}
		} else {
			refused++
		}
		if got != want {
			t.Errorf("case %d: %s\nours  %s %v\nStorm %s", i, must(json.Marshal(c)), got, err, want)
		}
	}
	t.Logf("%d cases: %d refused, and %d placed after backtracking", len(cases), refused, backtracked)
	if refused == 0 || refused > len(cases)/2 || backtracked == 0 {
		t.Error("the cases no longer cover all three outcomes")
	}
}

// explainedSlots returns each executor's slot, and checks that its rounds end there.
func explainedSlots(t *testing.T, in Input, r Result) string {
	var slots []string
	where := homes(r.Workers)
	for _, e := range in.Executors {
		slots = append(slots, where[e.First].String())
		p, _ := r.Explainer.Why(e.First)
		if len(p.Rounds) == 0 && e.Component == rules.Acker {
			continue
		}
		won := func(c cluster.Candidate) bool { return c.Kept && Slot(c.Slot) == where[e.First] }
		if !slices.ContainsFunc(p.Rounds[len(p.Rounds)-1].Candidates, won) {
			t.Errorf("task %d is on %s, but its rounds are %v", e.First, where[e.First], p.Rounds)
		}
	}
	return strings.Join(slots, " ")
}

func heavy(parallelism int, own, supervisors string) Input {
	return rasCase{Machines: must(ParseMachines(supervisors)), Components: []rasComponent{
		{ID: "src", Parallelism: 1},
		{ID: "heavy", Parallelism: parallelism, Conf: conf(own), Shuffles: map[string]bool{"src": true}},
	}}.input()
}

func TestAShortageNamesItsCause(t *testing.T) {
	const cpu, heap = `{"` + rules.CPU + `": 250}`, `{"` + rules.OnHeap + `": 500}`
	for want, in := range map[string]Input{
		"not enough CPU: the topology needs 520%, and the cluster has 400%. heavy": heavy(2, cpu, "a=7"),
		"not enough CPU on one host for task":                                      heavy(3, cpu, "a=7,b=7"),
		"not enough memory: the topology needs 1384 MB":                            heavy(2, heap, "a=7:memory=1000"),
		"not enough slots for task":                                                heavy(2, heap, "a=1"),
		"not enough heap: an executor of heavy needs 900 MB":                       heavy(1, `{"`+rules.OnHeap+`": 900}`, "a=7"),
		"not enough gpu.count":                                                     heavy(2, `{"`+rules.ResourcesMap+`": {"gpu.count": 1}}`, "a=7:gpu.count=1"),
	} {
		if _, err := (resourceAware{}).Assign(in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWorkersThatStayKeepTheirResources(t *testing.T) {
	in := heavy(2, `{"`+rules.OnHeap+`": 500}`, "a=3:memory=1400")
	first := must(resourceAware{}.Assign(in))
	in = submission{Input: in}.running(first.Workers, Monitor).Input
	in.Dead = first.Workers[0].Tasks()
	again := must(resourceAware{}.Assign(in))
	if got := again.Reserved["a"]; got.Memory != 1384 || got.CPU != 50 || !strings.Contains(show(again.Workers), show(first.Workers[1:])) {
		t.Errorf("%s became %s, holding %v", show(first.Workers), show(again.Workers), got)
	}
	in.Machines[0].Used.Memory = 100
	if _, err := (resourceAware{}).Assign(in); err == nil {
		t.Error("placed 1384 MB where 1300 are free")
	}
}

// BenchmarkResourceAware places nearly the most executors that Storm would search for.
func BenchmarkResourceAware(b *testing.B) {
	for _, hosts := range []int{10, 100, 1000} {
		var supervisors []string
		for i := range hosts {
			supervisors = append(supervisors, fmt.Sprintf("node%d=4", i))
		}
		in := heavy(8*hosts, `{}`, strings.Join(supervisors, ","))
		b.Run(fmt.Sprint(len(in.Executors), " executors on ", hosts), func(b *testing.B) {
			for b.Loop() {
				must(resourceAware{}.Assign(in))
			}
		})
	}
}
