package nimbus

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/scheduler"
	"stormtui/engine/internal/store"
	"stormtui/engine/topology"
)

// resized is a rebalance worked out, with nothing written.
type resized struct {
	running
	ledger  *ledger
	next    rules.Rebalanced
	preview cluster.Preview
	result  scheduler.Result
}

func (n *Nimbus) resize(id string, to records.Resize) (r resized, err error) {
	r.running, err = n.readRunning(id)
	if err != nil {
		return r, err
	}
	var machines []scheduler.Machine
	r.ledger, machines, err = n.offer(id)
	if err != nil {
		return r, err
	}
	in, before := r.input(scheduler.Rebalance, machines)
	r.preview.Before = before
	asked := cluster.Rebalance{Workers: to.Workers, Ackers: to.Ackers, Parallelism: to.Parallelism}
	r.next, err = r.rules.Rebalance(r.code.Topology, r.code.Conf, before, asked, r.code.LocalMode)
	if err != nil {
		return r, err
	}
	if err := n.checkResizes(r.code.Topology, before, r.next.Plan); err != nil {
		return r, err
	}
	in.System, in.Conf = r.next.System, r.next.Conf
	in.Executors = scheduler.ExecutorsOf(r.next.Plan.Executors)
	in.WorkersAsked = to.Workers != nil
	r.result, err = r.scheduler.Assign(in)
	r.preview.After = r.next.Plan
	r.preview.After.Workers = r.result.Placed()
	r.preview.Warnings = append(r.next.Warnings, r.result.Warnings...)
	return r, err
}

// checkResizes refuses to change the number of tasks of a bolt whose state could not follow.
func (n *Nimbus) checkResizes(t *topology.Topology, before, after cluster.Plan) error {
	added := map[string]int{}
	for _, task := range before.Tasks {
		added[task.Component]--
	}
	for _, task := range after.Tasks {
		added[task.Component]++
	}
	for i := range t.Bolts {
		bolt := &t.Bolts[i]
		if added[bolt.ID] == 0 {
			continue
		}
		if reason := whyStateStays(t, bolt, n.Kinds.Plan(bolt, topology.Bolt)); reason != "" {
			return cluster.Errorf(cluster.InvalidParameter, "%s cannot have another number of tasks: %s", bolt.ID, reason)
		}
	}
	return nil
}

func whyStateStays(t *topology.Topology, bolt *topology.Component, plan component.Plan) string {
	byKey := t.Delivery != topology.AtLeastOnce && plan.Keeps.Any(component.KeepsState)
	if bolt.Stateful && !byKey {
		return "each task's state is one blob, which cannot be split by key; kill the topology and submit it again"
	}
	for _, in := range bolt.Inputs {
		// A join of one task may be grouped in any way, and the checker lets it be.
		if plan.Match == topology.MatchText && in.Stream != topology.CheckpointStream && !groupedAlike(plan, in, bolt.Inputs[0]) {
			return "its inputs are not grouped alike on its key, so partners would not meet"
		}
		chosen := in.Grouping == topology.All || in.Grouping == topology.Direct || in.Grouping == topology.Custom
		if byKey && chosen && in.Stream != topology.CheckpointStream {
			return fmt.Sprintf("it takes %s by %s grouping, so no key says where its state belongs", in.From, in.Grouping)
		}
	}
	return ""
}

// groupedAlike reports whether two inputs send equal keys to the same task.
func groupedAlike(plan component.Plan, a, b topology.Input) bool {
	if a.Grouping != b.Grouping || a.Grouping != topology.Fields {
		return a.Grouping == topology.Global && b.Grouping == topology.Global
	}
	return slices.EqualFunc(a.Fields, b.Fields, func(f, g string) bool {
		i := slices.Index(plan.Key(a), f)
		return i >= 0 && i == slices.Index(plan.Key(b), g)
	})
}

// joined returns the request laid over a rebalance that still waits.
func joined(status records.Status, r cluster.Rebalance) records.Resize {
	to := records.Resize{Workers: r.Workers, Ackers: r.Ackers, Parallelism: map[string]int{}}
	if earlier := status.Resize; earlier != nil {
		if to.Workers == nil {
			to.Workers = earlier.Workers
		}
		if to.Ackers == nil {
			to.Ackers = earlier.Ackers
		}
		maps.Copy(to.Parallelism, earlier.Parallelism)
	}
	maps.Copy(to.Parallelism, r.Parallelism)
	return to
}

// PreviewRebalance works out what Rebalance would do, and changes nothing.
func (n *Nimbus) PreviewRebalance(ctx context.Context, target cluster.Target, r cluster.Rebalance) (p cluster.Preview, err error) {
	target.Force = true // looking needs no permission
	err = request(ctx, func() error {
		f, err := n.findLive(target)
		if err != nil {
			return err
		}
		worked, err := n.resize(f.id, joined(f.Status, r))
		p = worked.preview
		return err
	})
	return p, err
}

// Rebalance pauses the spouts of a topology and has the host resize it after
// the wait. One that could not be placed now is refused now.
func (n *Nimbus) Rebalance(ctx context.Context, target cluster.Target, r cluster.Rebalance) error {
	return request(ctx, func() error {
		f, err := n.findLive(target)
		if err != nil {
			return err
		}
		to := joined(f.Status, r)
		if _, err := n.resize(f.id, to); err != nil {
			return err
		}
		delay, err := n.delay(f.id, r.Wait)
		if err != nil {
			return err
		}
		if f.Status.Resize != nil && r.Wait == nil {
			delay = max(f.Status.Until.Sub(n.Loop.Now()), 0)
		}
		status := n.waiting(records.Rebalancing, delay)
		status.Resize = &to
		status.Old = f.Status.Type
		if f.Status.Type == records.Rebalancing {
			status.Old = f.Status.Old
		}
		if err := n.Store.Multi(f.withStatus(status)); err != nil {
			return err
		}
		n.eventf(cluster.EventStatus, f.id, "rebalancing: spouts stop now, and tasks move in %s", delay.Round(time.Millisecond))
		return nil
	})
}

// doRebalance writes the new tasks and their placement together, or neither.
func (n *Nimbus) doRebalance(f versionedBase) error {
	r, err := n.resize(f.id, *f.Status.Resize)
	if err != nil {
		return err
	}
	if r.code.IsMasked() {
		return cluster.Errorf(cluster.Authorization, "this host lacks the key that opens its code")
	}
	code := *r.code
	code.Topology, code.Conf = r.next.Topology, r.next.Conf
	code = n.revise(f.id, r.code, code)
	a := n.place(*r.assignment, r.next.Plan, r.preview.After.Workers, nil)
	a.Type, a.CodeRevision = records.ScaleTopology, code.Revision
	starting := n.waiting(records.Rebalancing, r.rules.Seconds(code.Conf, rules.TaskLaunch))
	starting.Old = f.Status.Old
	err = n.Store.Multi(
		f.withStatus(starting),
		r.ledger.take(f.id, a.Workers, r.result.Reserved),
		records.Set(records.Codes.Path(f.id), code.Stored(f.id), r.codeVersion),
		records.Set(records.TaskLists.Path(f.id), records.TasksOf(r.next.Plan), store.AnyVersion),
		records.Set(records.Assignments.Path(f.id), a, r.assignmentVersion),
		n.backUp(f.id, a.Workers))
	if err != nil {
		return err
	}
	n.explain(f.id, a.Revision, r.result.Explainer)
	n.rewriteCode(f.id, &code)
	n.eventf(cluster.EventAssignment, f.id, "rebalanced from %s on %s to %s on %s",
		rules.Plural(len(r.preview.Before.Tasks), "task"), rules.Plural(len(r.preview.Before.Workers), "worker"),
		rules.Plural(len(r.next.Plan.Tasks), "task"), rules.Plural(len(a.Workers), "worker"))
	return nil
}
