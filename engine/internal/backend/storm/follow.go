package storm

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm/wire"
	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// confLife is how long a topology's conf, which seldom changes, is trusted.
const confLife = 30 * time.Second

// followed is what is known of one running topology.
type followed struct {
	code     *wire.Topology
	confText string
	confRead time.Time
	conf     topology.Map
	// submitted is the graph before any rebalance, and digest that of its draft.
	submitted *topology.Topology
	digest    string

	running *wire.Running
	// hidden says why Nimbus tells no more than that the topology is there.
	hidden   string
	launched time.Time
	sampler  sampler
	last     *cluster.Topology
}

func (f *followed) update(ctx context.Context, w *watcher, listing *wire.Listing, thorough bool) error {
	f.launched = steady(f.launched, time.Now().Add(-seconds(listing.Uptime)))
	f.sampler.period = cmp.Or(confSeconds(w.nimbusConf, "executor.metrics.frequency.secs"), time.Minute)
	err := f.ask(ctx, w, listing.ID, thorough)
	f.hidden = ""
	if _, denied := errors.AsType[*wire.Denied](err); denied || errors.Is(err, errOpaque) {
		f.hidden, f.running = refusal(err).Message, &wire.Running{}
		return nil
	}
	return err
}

func (f *followed) ask(ctx context.Context, w *watcher, id string, thorough bool) (err error) {
	if f.code == nil {
		if f.code, err = w.link.GetUserTopology(ctx, id); err != nil {
			return err
		}
	}
	if thorough || time.Since(f.confRead) > confLife {
		text, err := w.link.GetTopologyConf(ctx, id)
		if err != nil {
			return err
		}
		if f.confRead = time.Now(); text != f.confText || f.submitted == nil {
			conf := parseConf(text, nil)
			f.submitted, f.digest = decode(f.code, conf, w.nimbusConf)
			f.confText, f.conf = text, shownConf(conf, f.submitted.Conf, w.nimbusConf)
		}
	}
	f.running, err = w.link.GetTopologyInfo(ctx, id)
	return err
}

// shownConf leaves out the hundreds of keys that Nimbus copies into every
// topology's conf, but for those that shape the topology.
func shownConf(conf, submitted, nimbusConf topology.Map) topology.Map {
	shown := clusterConf(conf).Merge(ownConf(conf, nimbusConf))
	for _, e := range submitted {
		if now, ok := conf.Lookup(e.Key); ok {
			shown = shown.With(e.Key, now)
		}
	}
	return sortedByKey(shown.Masked())
}

// view returns the same pointer for as long as nothing changes.
func (f *followed) view(summary *wire.Summary, listing *wire.Listing, until *sync.Map) *cluster.Topology {
	graph := cmp.Or(f.submitted, &topology.Topology{Name: listing.Name, Rules: rules.Storm})
	executors := sortedExecutors(f.running)
	t := &cluster.Topology{
		Name: listing.Name, ID: listing.ID, Owner: listing.Owner, Rules: rules.Storm, Status: statusOf(listing),
		Launched: f.launched, Digest: f.digest, Conf: f.conf, Plan: planOf(executors, graph), Errors: faults(f.running, executors),
	}
	if at, ok := until.Load(t.ID); ok && (t.Status == cluster.Killed || t.Status == cluster.Rebalancing) {
		t.Until = at.(time.Time)
	}
	t.Graph = resized(graph, t.Plan)
	t.Workers, t.Metrics = f.sampler.sample(t, executors, time.Now())
	t.Trouble = cmp.Or(f.hidden, trouble(t, summary, listing, f.sampler.period))
	if f.last != nil && reflect.DeepEqual(f.last, t) {
		return f.last
	}
	f.last = t
	return t
}

func statusOf(l *wire.Listing) cluster.Status { return cluster.Status(strings.ToLower(l.Status)) }

// sortedExecutors leaves out what no Nimbus would send, so that the rest can be trusted.
func sortedExecutors(r *wire.Running) []*wire.Executor {
	executors := slices.DeleteFunc(slices.Clone(r.Executors), func(e *wire.Executor) bool {
		return e.Tasks == nil || e.Tasks.First < 1 || e.Tasks.Last > limits.Tasks
	})
	slices.SortFunc(executors, func(a, b *wire.Executor) int { return cmp.Compare(a.Tasks.First, b.Tasks.First) })
	return executors
}

func slotOf(e *wire.Executor) cluster.Slot { return cluster.Slot{Host: e.Host, Port: int(e.Port)} }

func planOf(executors []*wire.Executor, graph *topology.Topology) cluster.Plan {
	spouts := map[string]topology.Role{}
	for _, c := range graph.Spouts {
		spouts[c.ID] = topology.Spout
	}
	var plan cluster.Plan
	bySlot := map[cluster.Slot][]cluster.Executor{}
	for _, e := range executors {
		executor := cluster.Executor{Component: e.Component, First: int(e.Tasks.First), Last: int(e.Tasks.Last)}
		plan.Executors = append(plan.Executors, executor)
		bySlot[slotOf(e)] = append(bySlot[slotOf(e)], executor)
		for id := executor.First; id <= executor.Last; id++ {
			plan.Tasks = append(plan.Tasks, cluster.Task{ID: id, Component: e.Component, Type: cmp.Or(spouts[e.Component], topology.Bolt)})
		}
	}
	bySlotOrder := func(a, b cluster.Slot) int { return cmp.Or(cmp.Compare(a.Host, b.Host), a.Port-b.Port) }
	for _, slot := range slices.SortedFunc(maps.Keys(bySlot), bySlotOrder) {
		plan.Workers = append(plan.Workers, cluster.Worker{Slot: slot, Executors: bySlot[slot]})
	}
	return plan
}

func placed(p cluster.Plan) string {
	return rules.Plural(len(p.Executors), "executor") + " on " + rules.Plural(len(p.Workers), "worker")
}

// resized gives graph the executors that a rebalance left, which Nimbus does
// not write back into the topology.
func resized(graph *topology.Topology, plan cluster.Plan) *topology.Topology {
	tasks, executors := map[string]int{}, map[string]int{}
	for _, e := range plan.Executors {
		tasks[e.Component] += e.Last - e.First + 1
		executors[e.Component]++
	}
	out := graph.Clone()
	for _, c := range out.Components() {
		if n := executors[c.ID]; n != min(c.Parallelism, tasks[c.ID]) {
			c.Parallelism, c.Conf = n, c.Conf.With(rules.Tasks, topology.Int(int64(tasks[c.ID])))
		}
	}
	return out
}

func confSeconds(conf topology.Map, key string) time.Duration {
	n, _ := conf.Get(key).AsInt()
	return time.Duration(n) * time.Second
}
