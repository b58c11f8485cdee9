package storm

import (
	"strings"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/scheduler"
	"stormtui/engine/topology"
)

func schedulerOf(nimbusConf topology.Map) string {
	class, _ := nimbusConf.Get("storm.scheduler").AsString()
	return scheduler.NameOf(class)
}

// preview predicts a rebalance of t. It is refused if t would be left without workers.
func preview(now *cluster.Snapshot, t *cluster.Topology, r cluster.Rebalance) (cluster.Preview, error) {
	old, conf := t.Plan, t.Conf
	if len(old.Workers) > 0 { // an earlier rebalance is not written into the conf
		conf = conf.With(rules.Ackers, topology.Int(int64(stormRules.AckerCount(conf)))).With(rules.Workers, topology.Int(int64(len(old.Workers))))
	} else {
		system, _ := stormRules.SystemTopology(t.Graph, conf, false)
		old, _, _ = stormRules.MakeTasks(system, conf)
	}
	next, err := stormRules.Rebalance(t.Graph, conf, old, r, false)
	if err != nil {
		return cluster.Preview{}, err
	}
	chosen, err := scheduler.For(now.Scheduler, stormRules)
	if err != nil {
		return cluster.Preview{}, err
	}
	machines := scheduler.MachinesOf(now.Supervisors)
	if now.Scheduler != scheduler.ResourceAware && stormRules.Int(next.Conf, rules.Workers) <= len(t.Plan.Workers) {
		for i := range machines { // its own slots will do, and their ports are known
			machines[i].Free = nil
		}
	}
	placement, err := chosen.Assign(scheduler.Input{
		Rules: stormRules, Type: scheduler.Rebalance, System: next.System, Conf: next.Conf, WorkersAsked: r.Workers != nil,
		Executors: scheduler.ExecutorsOf(next.Plan.Executors), Machines: scheduler.Without(machines, t), Old: scheduler.WorkersOf(t.Plan.Workers),
	})
	p := cluster.Preview{Before: t.Plan, After: next.Plan, Warnings: append(next.Warnings, placement.Warnings...)}
	p.After.Workers = placement.Placed()
	return p, err
}

// shortage says why the resource-aware scheduler has not placed t. Storm's own
// message blames CPU and memory alike, even when only slots are lacking.
func shortage(now *cluster.Snapshot, t *cluster.Topology, status string) string {
	if now.Scheduler != scheduler.ResourceAware || !strings.HasPrefix(status, "Not enough resources") {
		return ""
	}
	if _, err := preview(now, t, cluster.Rebalance{}); err != nil && refusal(err).Kind == cluster.TopologyAssign {
		return refusal(err).Message
	}
	return ""
}

// reasons returns an Explainer for t's placement if our scheduler, given the
// cluster without t, puts the same tasks together on the same hosts.
func reasons(now *cluster.Snapshot, t *cluster.Topology) cluster.Explainer {
	if now.Scheduler != scheduler.ResourceAware || len(t.Plan.Workers) == 0 {
		return nil
	}
	system, _ := stormRules.SystemTopology(t.Graph, t.Conf, false)
	return scheduler.Retrace(scheduler.Input{
		Rules: stormRules, System: system, Conf: t.Conf, Executors: scheduler.ExecutorsOf(t.Plan.Executors),
		Machines: scheduler.Without(scheduler.MachinesOf(now.Supervisors), t),
	}, scheduler.WorkersOf(t.Plan.Workers))
}
