package advice

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/embedded"
	"stormtui/engine/internal/kinds"
	"stormtui/engine/internal/scheduler"
	"stormtui/engine/topology"
)

// budget is about how many tuples one run may execute, which keeps a trial
// within a second or two of real time.
const budget = 150_000

// Try runs a model of t twice in virtual time, as it is and with change, through
// the ordinary pipeline and executors. One seed gives one result.
func Try(ctx context.Context, catalog *kinds.Catalog, t *cluster.Topology, earlier *cluster.Metrics, change cluster.Proposal, seed uint64) (cluster.Trial, error) {
	p := measure(catalog, t, earlier)
	if p == nil || p.offered() == 0 {
		return cluster.Trial{}, errors.New("no tuple has been counted yet, so there is nothing to model")
	}
	if describe(change) == "" {
		return cluster.Trial{}, errors.New("this tip proposes no change to try")
	}
	trial := cluster.Trial{Length: p.trialLength(change), Guesses: p.modelGuesses()}
	var err error
	trial.Before, err = p.run(ctx, cluster.Proposal{}, trial.Length, seed)
	if err != nil {
		return cluster.Trial{}, fmt.Errorf("running the model as it is: %w", err)
	}
	trial.After, err = p.run(ctx, change, trial.Length, seed)
	if err != nil {
		return cluster.Trial{}, fmt.Errorf("running the model with the change: %w", err)
	}
	trial.Verdict = verdict(trial.Before, trial.After)
	return trial, nil
}

// trialLength is long enough for timeouts to show, unless that takes too many tuples.
func (p *profile) trialLength(change cluster.Proposal) time.Duration {
	executed := p.offered()
	for _, b := range p.bolts {
		executed += b.demand
	}
	// A change of conf alone lets no more through than the slowest bolt takes.
	if worst := p.neediest(); worst != nil && change.Parallelism == nil && change.PartialKey == "" {
		executed /= max(worst.need(), 1)
	}
	timeouts := 3 * max(p.timeout(), time.Duration(change.Timeout)*time.Second)
	if change.MaxPending > 0 {
		timeouts *= 3 // the queues must fill first
	}
	return min(max(timeouts, time.Minute), seconds(budget/executed))
}

func (p *profile) modelGuesses() []string {
	guesses := slices.Clone(p.guesses)
	for _, b := range p.bolts {
		if b.isSkewed() {
			guesses = append(guesses, fmt.Sprintf("the skew of %s is put down to one key, with %s of the tuples", b.ID, percent(b.hot())))
		}
	}
	return append(guesses, "in the model each executor has a core to itself, and every tuple costs the mean")
}

// run leaves out the first part of length, in which the queues fill.
func (p *profile) run(ctx context.Context, change cluster.Proposal, length time.Duration, seed uint64) (run cluster.TrialRun, err error) {
	model, registry := p.model(change)
	catalog, err := kinds.New(registry)
	if err != nil {
		return run, err
	}
	c, err := embedded.Local(embedded.Config{Kinds: catalog, Machines: []scheduler.Machine{scheduler.NewMachine("model", p.workers()+1)}, Seed: seed, Virtual: true})
	if err != nil {
		return run, err
	}
	defer func() {
		stopped, stop := context.WithCancel(ctx)
		stop() // nothing in a model is worth draining
		_ = c.Close(stopped)
	}()
	layers := topology.Layers{{Name: topology.LayerDefaults, Conf: p.rules.Defaults()}, {Name: topology.LayerSubmit, Conf: model.Conf}}
	// A trial shows what Storm would do with these costs.
	model.Delivery = topology.AtLeastOnce
	if done := cluster.Finish(ctx, c.Submit(cluster.Request{Topology: model, Rules: p.rules.Name, Layers: layers})); done.Err != nil {
		return run, done.Err
	}
	var samples [2]*cluster.Metrics
	for i, d := range []time.Duration{length / 3, length - length/3} {
		samples[i], err = advance(ctx, c, d)
		if err != nil {
			return run, err
		}
	}
	return p.outcome(samples[0], samples[1]), nil
}

func advance(ctx context.Context, c *embedded.Cluster, d time.Duration) (*cluster.Metrics, error) {
	if err := c.Advance(ctx, d); err != nil {
		return nil, err
	}
	snapshot, err := c.Refresh(ctx)
	if err != nil {
		return nil, err
	}
	if len(snapshot.Topologies) == 0 || snapshot.Topologies[0].Metrics == nil {
		return nil, errors.New("it did not start")
	}
	return snapshot.Topologies[0].Metrics, nil
}

func (p *profile) outcome(warm, end *cluster.Metrics) (run cluster.TrialRun) {
	s := span{now: byID(end), then: byID(warm), seconds: max((end.Uptime - warm.Uptime).Seconds(), 1e-9)}
	for _, spout := range p.spouts {
		now, then := s.of(spout.ID)
		run.Throughput += float64(now.Acked-then.Acked) / s.seconds
		run.Failed += now.Failed
		run.TimedOut += now.TimedOut
		run.Mean = max(run.Mean, now.Mean)
		run.P99 = max(run.P99, now.P99)
	}
	for _, b := range p.bolts {
		now, then := s.of(b.ID)
		load := cluster.Load{Component: b.ID, Executors: len(now.Tasks), Rate: float64(now.Executed-then.Executed) / s.seconds, Cost: b.cost, Guessed: b.guessed}
		for i := range min(len(now.Tasks), len(then.Tasks)) {
			load.Busy = max(load.Busy, min(float64(now.Tasks[i].Executed-then.Tasks[i].Executed)*b.cost.Seconds()/s.seconds, 1))
		}
		run.Loads = append(run.Loads, load)
	}
	return run
}

func verdict(before, after cluster.TrialRun) string {
	text := fmt.Sprintf("Throughput goes from %s to %s", perSecond(before.Throughput), perSecond(after.Throughput))
	if ratio := after.Throughput / before.Throughput; ratio > 0.95 && ratio < 1.05 {
		text = "Throughput stays at about " + perSecond(after.Throughput)
	}
	if before.TimedOut > 0 || after.TimedOut > 0 {
		text += fmt.Sprintf(", timeouts go from %d to %d", before.TimedOut, after.TimedOut)
	}
	if before.Mean > 0 && after.Mean > 0 {
		text += fmt.Sprintf(", and mean latency from %s to %s", short(before.Mean), short(after.Mean))
	}
	return text + "."
}
