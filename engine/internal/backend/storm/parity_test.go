//go:build !race

package storm_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/document"
	"stormtui/engine/internal/backend/storm"
	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/topology"
)

// plain is how many topologies are generated beside one for each twist.
const plain = 60

func TestNimbusAgreesWithValidateAndPlan(t *testing.T) {
	p, c := realStorm(t)
	conn := p.zooKeeper(t)
	for _, host := range []string{"node1", "node2", "node3"} {
		offerSlots(t, conn, host, 200)
	}
	submit, hangUp, err := storm.Unchecked(t.Context(), c)
	must(t, err)
	defer hangUp()
	e := newEngine(t, app.Settings{Supervisors: "node1=20,node2=20,node3=20"})

	accepted, refused := map[string]document.Document{}, 0
	for seed := range plain + len(twists) {
		graph := generator{rand.New(rand.NewPCG(5, uint64(seed)))}.valid(fmt.Sprint("generated-", seed))
		w := twist{name: "no twist"}
		if seed < len(twists) {
			w = twists[seed]
			w.apply(graph)
		}
		doc := e.Parse("generated.yaml", topofile.Marshal(graph))
		ours, theirs := errorCodes(e.Check(doc, nil)), submit(graph)
		switch {
		case w.extra != "" && (theirs != nil || !slices.Equal(ours, []string{w.extra})):
			t.Errorf("%s: want %s from us alone; we say %q, and Nimbus %v\n%s", w.name, w.extra, ours, theirs, doc.Text())
		case w.extra != "":
			must(t, c.Kill(t.Context(), cluster.Target{Name: graph.Name}, new(time.Duration)))
		case (theirs != nil) != (len(ours) > 0):
			t.Errorf("%s: we say %q, and Nimbus %v\n%s", w.name, ours, theirs, doc.Text())
		case theirs == nil:
			accepted[graph.Name] = doc
		default:
			refused++
		}
	}
	t.Logf("of %d topologies both accept %d and both refuse %d", plain+len(twists), len(accepted), refused)
	if len(accepted) < plain || refused < len(twists)/3 {
		t.Fatal("the generator no longer covers both verdicts")
	}
	comparePlans(t, e, c, accepted)
}

func TestNimbusPacksTighterWhenSlotsAreShortAsPlanDoes(t *testing.T) {
	p, c := realStorm(t)
	conn := p.zooKeeper(t)
	offerSlots(t, conn, "small1", 2)
	offerSlots(t, conn, "small2", 1)
	e := newEngine(t, app.Settings{Supervisors: "small1=2,small2=1"})
	doc := e.Parse("short.yaml", []byte(`{name: short, rules: storm, conf: {topology.workers: 5}, spouts: [{id: a, parallelism: 6}]}`))
	submit, hangUp, err := storm.Unchecked(t.Context(), c)
	must(t, err)
	defer hangUp()
	if err := submit(doc.Topology()); err != nil {
		t.Fatal(err)
	}
	comparePlans(t, e, c, map[string]document.Document{"short": doc})
}

func errorCodes(r *app.Report) []string {
	var codes []string
	for _, p := range r.Problems {
		if p.Severity == topology.Error && !slices.Contains(codes, p.Code) {
			codes = append(codes, p.Code)
		}
	}
	return codes
}

func comparePlans(t *testing.T, e *app.Engine, c cluster.Cluster, accepted map[string]document.Document) {
	var seen *cluster.Snapshot
	await(t, "every assignment", func() bool {
		seen = refresh(t, c)
		return !slices.ContainsFunc(seen.Topologies, func(live *cluster.Topology) bool {
			return accepted[live.Name] != nil && len(live.Plan.Workers) == 0
		})
	})
	for name, doc := range accepted {
		if diff := cmp.Diff(layoutOf(seen.Topology(name).Plan), layoutOf(planned(t, e, doc))); diff != "" {
			t.Errorf("%s (-Nimbus +plan):\n%s\n%s", name, diff, doc.Text())
		}
	}
}

func planned(t *testing.T, e *app.Engine, doc document.Document) cluster.Plan {
	local, err := e.Scratch(nil)
	must(t, err)
	defer local.Close(t.Context())
	request, err := e.Request(doc, nil)
	must(t, err)
	progress := cluster.Finish(t.Context(), local.Submit(request))
	if progress.Err != nil {
		t.Errorf("plan refuses what Nimbus accepts: %v\n%s", progress.Err, doc.Text())
	}
	return progress.Plan
}

// layout is a plan without the names of its slots, which depend on what else runs.
type layout struct {
	Tasks     []cluster.Task
	Executors []cluster.Executor
	Workers   [][]int
}

func layoutOf(p cluster.Plan) layout {
	l := layout{Tasks: p.Tasks, Executors: p.Executors}
	for _, w := range p.Workers {
		l.Workers = append(l.Workers, w.Tasks())
	}
	slices.SortFunc(l.Workers, slices.Compare)
	return l
}
