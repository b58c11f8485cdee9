package storm

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm/thriftdata"
	"stormtui/engine/internal/backend/storm/wire"
	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

// confLife is how long a topology's conf, which seldom changes, is trusted.
const confLife = 30 * time.Second

// followed is what is known of one running topology.
type followed struct {
	code           *wire.Topology
	confText       string
	confRead       time.Time
	conf, fullConf topology.Map
	// submitted is the graph before any rebalance, and digest that of its draft.
	submitted *topology.Topology
	digest    string

	running   *wire.Running
	executors []*wire.Executor
	plan      cluster.Plan
	// hidden says why Nimbus tells no more than that the topology is there.
	hidden   string
	launched time.Time
	sampler  sampler
	// explainer is worked out once for each plan.
	explainer cluster.Explainer
	explained bool
	last      *cluster.Topology
}

func (f *followed) update(ctx context.Context, w *watcher, summary *wire.Summary, listing *wire.Listing, thorough bool) error {
	f.launched = steady(f.launched, time.Now().Add(-seconds(listing.Uptime)))
	f.sampler.period = cmp.Or(confSeconds(w.nimbusConf, "executor.metrics.frequency.secs"), time.Minute)
	f.hidden = ""
	err := f.ask(ctx, w, listing.ID, thorough)
	if isWithheld(err) {
		f.hidden = refusal(err).Message
		f.running, f.executors = &wire.Running{}, nil
	} else if err != nil {
		return err
	}
	plan := planOf(f.executors, f.graph(listing))
	moved := !reflect.DeepEqual(plan.Workers, f.plan.Workers)
	if moved || statusOf(listing) == cluster.Rebalancing {
		f.sampler.excuse(time.Now())
	}
	f.plan = plan
	f.explained = f.explained && !moved
	if f.sampler.firstLook() && len(plan.Workers) > 0 {
		return f.askWhenAssigned(ctx, w.link, summary, listing.ID)
	}
	return nil
}

// isWithheld reports whether Nimbus would not or could not answer, on a link that still works.
func isWithheld(err error) bool {
	_, denied := errors.AsType[*wire.Denied](err)
	return denied || errors.Is(err, errOpaque)
}

func (f *followed) graph(listing *wire.Listing) *topology.Topology {
	return cmp.Or(f.submitted, &topology.Topology{Name: listing.Name, Rules: rules.Storm})
}

func (f *followed) ask(ctx context.Context, w *watcher, id string, thorough bool) (err error) {
	if f.code == nil {
		f.code, err = w.link.GetUserTopology(ctx, id)
		if err != nil {
			return err
		}
	}
	f.running, err = w.link.GetTopologyInfo(ctx, id)
	if err != nil {
		return err
	}
	f.executors = sortedExecutors(f.running)
	// New conf restarts the workers, so it is looked for before one is blamed.
	if !thorough && time.Since(f.confRead) < confLife && !f.sampler.seesRestart(f.executors) {
		return nil
	}
	text, err := w.link.GetTopologyConf(ctx, id)
	if err != nil {
		return err
	}
	f.confRead = time.Now()
	if text != f.confText || f.submitted == nil {
		conf := parseConf(text, nil)
		f.submitted, f.digest = decode(f.code, conf, w.nimbusConf)
		f.confText = text
		f.conf = shownConf(conf, f.submitted.Conf, w.nimbusConf)
		f.fullConf = conf.Without(recordKey).Masked()
		f.sampler.excuse(f.confRead)
	}
	return nil
}

// askWhenAssigned learns when an executor last moved. Only the call that
// supervisors make tells that; a secured Nimbus may keep it for them, and an old one lacks it.
func (f *followed) askWhenAssigned(ctx context.Context, l *link, summary *wire.Summary, id string) error {
	submitted, err := strconv.ParseInt(id[strings.LastIndexByte(id, '-')+1:], 10, 64)
	known := err == nil && !version(leaderOf(summary).Version).before2(0)
	for _, s := range summary.Supervisors {
		if !known || s.Host != f.plan.Workers[0].Host {
			continue
		}
		var reply thriftdata.Value
		_, err := l.Call(ctx, "getSupervisorAssignments", &thriftdata.Value{Items: []*thriftdata.Value{{ID: 1, Text: s.ID}}}, &reply)
		if err != nil && !isWithheld(err) {
			return err
		}
		const result, assignments, startTimes = 0, 1, 4
		for _, start := range reply.Field(result).Field(assignments).Lookup(id).Field(startTimes).Entries {
			// Both times are by Nimbus's clock, which need not be ours.
			if at := f.launched.Add(time.Duration(start.Int()-submitted) * time.Second); at.After(f.sampler.assigned) {
				f.sampler.assigned = at
			}
		}
	}
	return nil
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
func (f *followed) view(now *cluster.Snapshot, summary *wire.Summary, listing *wire.Listing, until *sync.Map) *cluster.Topology {
	t := &cluster.Topology{
		Name: listing.Name, ID: listing.ID, Owner: listing.Owner, Rules: rules.Storm, Status: statusOf(listing),
		Launched: f.launched, Digest: f.digest, Conf: f.conf, FullConf: f.fullConf, Scheduler: now.Scheduler,
		Graph: resized(f.graph(listing), f.plan), Plan: f.plan, Errors: faults(f.running, f.executors),
	}
	if at, ok := until.Load(t.ID); ok && (t.Status == cluster.Killed || t.Status == cluster.Rebalancing) {
		t.Until = at.(time.Time)
	}
	t.Workers, t.Metrics = f.sampler.sample(t, f.executors, now.At)
	if !f.explained {
		f.explainer = reasons(now, t)
		f.explained = true
	}
	t.Explainer = f.explainer
	switch {
	case f.hidden != "":
		t.Trouble = f.hidden
	case t.Status != cluster.Active && t.Status != cluster.Inactive:
	case len(t.Plan.Workers) == 0:
		t.Trouble = string(t.Status) + " but no workers: " + cmp.Or(whyUnplaced(now, t, summary, listing), "Nimbus has not assigned it yet")
	default:
		t.Trouble = f.sampler.trouble(t, f.running, now.At)
	}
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
		if n := executors[c.ID]; n > 0 && n != min(c.Parallelism, tasks[c.ID]) {
			c.Parallelism, c.Conf = n, c.Conf.With(rules.Tasks, topology.Int(int64(tasks[c.ID])))
		}
	}
	return out
}

func confSeconds(conf topology.Map, key string) time.Duration {
	n, _ := conf.Get(key).AsInt()
	return time.Duration(n) * time.Second
}
