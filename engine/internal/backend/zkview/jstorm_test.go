package zkview_test

import (
	"bufio"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/zkview"
	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
	"stormtui/internal/peertest"
)

var (
	live    = flag.Bool("jstorm", false, "test on a live JStorm Nimbus")
	capture = flag.String("capture", "", "with -jstorm, write its tree after the first submission to this `file`")
	//go:embed testdata/Client.java
	clientSource string
)

func TestMain(m *testing.M) {
	flag.Parse()
	if *live {
		if _, err := peertest.JStormClasspath(); err != nil {
			log.Fatal(err)
		}
		if err := peertest.Isolate(); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

// order is a line for testdata/Client.java.
type order struct {
	Host       string `json:",omitempty"`
	Slots      int    `json:",omitempty"`
	ID, Error  string `json:",omitempty"`
	Name       string
	Conf       topology.Map
	Components []component
}

type component struct {
	ID, From    string
	Parallelism int
	Conf        topology.Map
}

// startJStorm returns the cluster's URL, and a way to give its client an order.
func startJStorm(t *testing.T) (url string, obey func(order) string) {
	classpath, err := peertest.JStormClasspath()
	peertest.Check(t, err)
	classes, err := peertest.CompileJava(classpath, map[string]string{"Client.java": clientSource})
	peertest.Check(t, err)
	zookeeper, err := peertest.StartZooKeeper()
	peertest.Check(t, err)
	t.Cleanup(func() { zookeeper.Close() })
	nimbus, err := peertest.StartJStorm(zookeeper.Address, classes)
	peertest.Check(t, err)
	t.Cleanup(nimbus.Stop)

	jar := filepath.Join(t.TempDir(), "empty.jar")
	peertest.Check(t, os.WriteFile(jar, []byte("PK\x05\x06"+strings.Repeat("\x00", 18)), 0o644))
	client := exec.CommandContext(t.Context(), nimbus.Java[0], append(nimbus.Java[1:], "Client", jar)...)
	in, err := client.StdinPipe()
	peertest.Check(t, err)
	out, err := client.StdoutPipe()
	peertest.Check(t, err)
	peertest.Check(t, client.Start())
	t.Cleanup(func() { _ = client.Wait() }) // it ends by a signal
	answers := bufio.NewScanner(out)
	return "zk://" + zookeeper.Address + "/jstorm", func(o order) string {
		peertest.Check(t, json.NewEncoder(in).Encode(o))
		for answers.Scan() {
			if answer, ok := strings.CutPrefix(answers.Text(), "answer: "); ok {
				return answer
			}
		}
		t.Fatalf("the client ended; Nimbus logged:\n%s", nimbus.Log())
		return ""
	}
}

func generate(r *rand.Rand, name string) order {
	o := order{Name: name}
	maybe := func(m *topology.Map, oneIn int, key string, v topology.Value) {
		if r.IntN(oneIn) == 0 {
			*m = m.With(key, v)
		}
	}
	number := func(least, most int) topology.Value { return topology.Int(int64(least + r.IntN(most-least+1))) }
	maybe(&o.Conf, 1, rules.Workers, number(1, 5))
	maybe(&o.Conf, 6, rules.Workers, number(0, 12))
	maybe(&o.Conf, 2, rules.Ackers, number(0, 3))
	maybe(&o.Conf, 5, rules.MaxParallelism, number(2, 4))
	maybe(&o.Conf, 5, rules.MasterAlone, topology.Bool(true))
	maybe(&o.Conf, 5, rules.BoltParallelism, topology.Object(topology.Map{{Key: "c1", Value: number(1, 6)}}))
	for i := range 2 + r.IntN(4) {
		c := component{ID: fmt.Sprint("c", i), Parallelism: 1 + r.IntN(6)}
		if i > 0 {
			c.From = o.Components[r.IntN(i)].ID
		}
		maybe(&c.Conf, 8, rules.MaxParallelism, number(1, 3))
		o.Components = append(o.Components, c)
	}
	switch last := &o.Components[len(o.Components)-1]; r.IntN(25) {
	case 0:
		last.ID = "__own"
	case 1:
		last.ID = "two words"
	case 2:
		o.Name += "!"
	}
	return o
}

func (o order) topology() *topology.Topology {
	t := &topology.Topology{Name: o.Name, Conf: o.Conf}
	for _, given := range o.Components {
		c := topology.Component{ID: given.ID, Kind: "model", Parallelism: given.Parallelism, Conf: given.Conf}
		c.Outputs = []topology.Stream{{ID: "default", Fields: []string{"k"}}}
		if given.From == "" {
			t.Spouts = append(t.Spouts, c)
			continue
		}
		c.Inputs = []topology.Input{{From: given.From, Stream: "default", Grouping: topology.Shuffle}}
		t.Bolts = append(t.Bolts, c)
	}
	return t
}

// outline is a plan without what JStorm leaves to hash order: the order of
// components of one role, and which of two like hosts or ports is taken.
type outline struct {
	Tasks        map[string]int
	Roles        []topology.Role
	Loads, Hosts []int
}

func outlineOf(p cluster.Plan) outline {
	o := outline{Tasks: map[string]int{}}
	for _, task := range p.Tasks {
		o.Tasks[task.Component]++
		o.Roles = append(o.Roles, task.Type)
	}
	for i, w := range p.Workers {
		o.Loads = append(o.Loads, len(w.Executors))
		if i == 0 || w.Host != p.Workers[i-1].Host {
			o.Hosts = append(o.Hosts, 0)
		}
		o.Hosts[len(o.Hosts)-1]++
	}
	slices.Sort(o.Loads)
	slices.Sort(o.Hosts)
	return o
}

func TestALiveJStormAgreesWithOurPipeline(t *testing.T) {
	if !*live {
		t.Log("run with -jstorm; TestACapturedJStormTree reads what it wrote")
		return
	}
	t.Setenv("STORMTUI_CONFIG_DIR", t.TempDir())
	url, obey := startJStorm(t)
	for _, host := range []string{"node1", "node2", "node3"} {
		if answer := obey(order{Host: host, Slots: 60}); answer != "done" {
			t.Fatal(answer)
		}
	}
	e, err := app.New(app.Settings{Supervisors: "node1=60,node2=60,node3=60"})
	peertest.Check(t, err)
	real, err := e.Connect(t.Context(), url)
	peertest.Check(t, err)
	defer real.Close(t.Context())
	ours, err := e.Scratch(nil)
	peertest.Check(t, err)
	defer ours.Close(t.Context())

	const cases = 80 // enough to fill the cluster
	accepted := 0
	r := rand.New(rand.NewPCG(18, 2))
	for i := range cases {
		o := generate(r, fmt.Sprint("generated", i))
		doc := e.Parse("generated.yaml", topofile.Marshal(o.topology()))
		request, err := e.Request(doc, nil)
		peertest.Check(t, err)
		planned, answer := cluster.Finish(t.Context(), ours.Submit(request)), obey(o)
		if (planned.Err == nil) != (answer == "done") {
			t.Fatalf("we say %v, and JStorm %s:\n%s", planned.Err, answer, doc.Text())
		}
		if planned.Err != nil {
			continue
		}
		accepted++
		seen, err := real.Refresh(t.Context())
		peertest.Check(t, err)
		running := seen.Topology(o.Name)
		if diff := cmp.Diff(outlineOf(running.Plan), outlineOf(planned.Plan)); diff != "" {
			t.Errorf("(-JStorm +ours):\n%s\n%s", diff, doc.Text())
		}
		if accepted == 1 && *capture != "" {
			obey(order{ID: running.ID, Error: "cannot reach jdbc://db?password=hunter2"})
			seen, err = real.Refresh(t.Context())
			peertest.Check(t, err)
			peertest.Check(t, zkview.Capture(seen.Store, *capture))
		}
	}
	t.Logf("of %d topologies both accept %d, and both refuse the rest", cases, accepted)
	if accepted < cases/2 || accepted == cases {
		t.Error("the generator no longer covers both verdicts")
	}
}
