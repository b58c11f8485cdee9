package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/internal/peertest"
)

// Input never ends on Storm, so count hands over what is new every few seconds.
const multilangTopology = `name: bench
conf: {topology.workers: 1, topology.acker.executors: 1, topology.max.spout.pending: 1000, topology.message.timeout.secs: 300}
spouts:
  - {id: lines, kind: file, with: {path: words.txt, repeat: %d}}
bolts:
  - {id: split, kind: split, parallelism: 2, inputs: [{from: lines}]}
  - id: count
    kind: count
    parallelism: 2
    with: {by: [word], every: 5s, emit: delta}
    inputs: [{from: split, grouping: fields, fields: [word]}]
  - {id: save, kind: write, with: {path: %q}, inputs: [{from: count}]}
`

// multilangCommand makes this program one that counts on a real Storm cluster.
// It is a process of its own so that it can leave the machine's network.
const multilangCommand = "-multilang"

// simpleClientRate is what a plain Go multilang client reached on two cores, in words a second.
const simpleClientRate = 52_000

func multilangWork(ctx context.Context, s *session) ([]row, error) {
	if _, err := peertest.StormClasspath(); s.without("multilang on Storm", err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	u, err := s.execute(ctx, self, multilangCommand, s.binary, strconv.Itoa(s.scale(2)))
	if err != nil {
		return nil, err
	}
	line, err := u.find("words/s ")
	if err != nil {
		return nil, err
	}
	rate, err := strconv.ParseFloat(line.text, 64)
	return []row{{what: "word count on a Storm worker, acking, one run", unit: "words/s", ours: []float64{rate}, reach: simpleClientRate}}, err
}

// countOnStorm takes the binary to ship and the passes to make, and works in the current folder.
func countOnStorm(args []string) error {
	if len(args) != 2 {
		return errors.New("want a binary and a number of passes")
	}
	passes, err := strconv.Atoi(args[1])
	if err != nil {
		return err
	}
	if err := peertest.Isolate(); err != nil {
		return err
	}
	storm, err := peertest.StartStorm(map[string]any{"worker.childopts": "-Xmx768m"})
	if err != nil {
		return err
	}
	defer storm.Stop()
	if _, err := storm.AddSupervisor(1); err != nil {
		return err
	}
	words, err := writeCorpus(".")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 4*time.Minute)
	defer cancel()
	c, err := submitToStorm(ctx, "storm://"+storm.Nimbus, args[0], passes)
	if err != nil {
		return err
	}
	defer c.Close(ctx)
	rate, err := steadyRate(ctx, c, passes*wordsPerPass)
	if err != nil {
		return fmt.Errorf("%w\n%s", err, storm.Logs())
	}
	for err = words.check(".", passes); err != nil && ctx.Err() == nil; err = words.check(".", passes) {
		time.Sleep(time.Second)
	}
	fmt.Println("words/s", rate)
	return err
}

func submitToStorm(ctx context.Context, url, binary string, passes int) (cluster.Cluster, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	e, err := app.New(app.Settings{Delivery: "at-least-once", Storm: app.StormSettings{WorkerBinary: binary}})
	if err != nil {
		return nil, err
	}
	c, err := e.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	request, err := e.Request(e.Parse("bench.yaml", fmt.Appendf(nil, multilangTopology, passes, dir+"/"+countsFile)), c.Snapshot())
	if err != nil {
		return nil, errors.Join(err, c.Close(ctx))
	}
	if p := cluster.Finish(ctx, c.Submit(request)); p.Err != nil {
		return nil, errors.Join(p.Err, c.Close(ctx))
	}
	return c, nil
}

// steadyRate goes by the lines that Storm reports as acked. It leaves out the
// first quarter, in which the JVM warms up, and the end, where input runs out.
func steadyRate(ctx context.Context, c cluster.Cluster, words int) (float64, error) {
	acked := func(m *cluster.Metrics) int { return int(m.Component("lines").Acked) * wordsPerLine }
	var first, last *cluster.Metrics
	for ; ; time.Sleep(200 * time.Millisecond) {
		now, err := c.Refresh(ctx)
		if ctx.Err() != nil {
			return 0, fmt.Errorf("it has not counted %d words in the time allowed", words)
		}
		if err != nil {
			return 0, err
		}
		switch m := now.Topology("bench").Metrics; {
		case m == nil || acked(m) < words/4:
		case acked(m) < words*98/100 && first == nil:
			first = m
		case acked(m) < words*98/100:
			last = m
		case last == nil || last == first:
			return 0, errors.New("it ended before Storm had reported twice")
		default:
			return float64(acked(last)-acked(first)) / last.At.Sub(first.At).Seconds(), nil
		}
	}
}
