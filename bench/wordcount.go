package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
)

const wordCountTopology = `name: bench
conf: {topology.workers: 1, topology.acker.executors: %d, topology.max.spout.pending: 1000}
spouts:
  - {id: lines, kind: file, with: {path: words.txt, repeat: %d}}
bolts:
  - {id: split, kind: split, parallelism: 2, inputs: [{from: lines}]}
  - id: count
    kind: count
    parallelism: 2
    with: {by: [word], emit: final}
    inputs: [{from: split, grouping: fields, fields: [word]}]
  - {id: save, kind: write, with: {path: counts.csv}, inputs: [{from: count}]}
`

// Each side gets enough passes over the corpus to run for some seconds.
const (
	ourPasses   = 40
	stormPasses = 16
)

// counted is one word count whose result has been checked.
type counted struct {
	// perSecond and perCPUSecond are in millions of words.
	perSecond, perCPUSecond, peakMB float64
}

// wholeProcess charges a count with everything from start to exit.
func wholeProcess(u outcome, passes int) counted {
	millions := float64(passes) * wordsPerPass / 1e6
	return counted{millions / u.wall.Seconds(), millions / u.cpu.Seconds(), u.peakMB}
}

func ackers(acked bool) int {
	if acked {
		return 1
	}
	return 0
}

func (s *session) countOurs(ctx context.Context, c corpus, acked bool, passes int) (counted, error) {
	u, err := s.runTopology(ctx, fmt.Sprintf(wordCountTopology, ackers(acked), passes))
	if err != nil {
		return counted{}, err
	}
	return wholeProcess(u, passes), c.check(s.dir, passes)
}

func (s *session) countInLoop(ctx context.Context, c corpus, passes int) (counted, error) {
	self, err := os.Executable()
	if err != nil {
		return counted{}, err
	}
	u, err := s.execute(ctx, self, loopCommand, strconv.Itoa(passes))
	if err != nil {
		return counted{}, err
	}
	return wholeProcess(u, passes), c.check(s.dir, passes)
}

func wordCountWork(acked bool) func(context.Context, *session) ([]row, error) {
	what, timesStorm, ofLoop := "word count, no acking", 5.0, 0.30
	if acked {
		what, timesStorm, ofLoop = "word count, acking", 7, 0.40
	}
	return func(ctx context.Context, s *session) ([]row, error) {
		c, err := writeCorpus(s.dir)
		if err != nil {
			return nil, err
		}
		storm, err := s.localStorm()
		if err != nil {
			return nil, err
		}
		rate := row{what: what, unit: "M words/s", peer: stormName, reach: timesStorm}
		thrift := row{what: what, unit: "M words/CPU s", peer: "plain Go loop", reach: ofLoop}
		memory := row{what: what, unit: "peak MB", peer: stormName, lessIsBetter: true, reach: 10}
		for range s.runs {
			ours, err := s.countOurs(ctx, c, acked, s.scale(ourPasses))
			if err != nil {
				return nil, fmt.Errorf("stormtui: %w", err)
			}
			loop, err := s.countInLoop(ctx, c, s.scale(ourPasses))
			if err != nil {
				return nil, fmt.Errorf("the plain loop: %w", err)
			}
			rate.ours, memory.ours = append(rate.ours, ours.perSecond), appendKnown(memory.ours, ours.peakMB)
			thrift.ours, thrift.theirs = append(thrift.ours, ours.perCPUSecond), append(thrift.theirs, loop.perCPUSecond)
			if storm == nil {
				continue
			}
			theirs, err := storm.count(ctx, c, acked, s.scale(stormPasses))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", stormName, err)
			}
			rate.theirs, memory.theirs = append(rate.theirs, theirs.perSecond), appendKnown(memory.theirs, theirs.peakMB)
		}
		return []row{rate, thrift, memory}, nil
	}
}

// appendKnown leaves out the 0 that stands for a figure that cannot be had here.
func appendKnown(values []float64, v float64) []float64 {
	if v == 0 {
		return values
	}
	return append(values, v)
}

func memoryWork(ctx context.Context, s *session) ([]row, error) {
	c, err := writeCorpus(s.dir)
	if err != nil {
		return nil, err
	}
	passes := s.scale(10)
	var rows []row
	for _, what := range []string{"no acking", "acking"} {
		r := row{what: "ten times the input, " + what, unit: "peak MB", peer: "ours on a tenth", lessIsBetter: true, reach: 0.9}
		for range s.runs {
			small, err := s.countOurs(ctx, c, what == "acking", passes)
			if err != nil {
				return nil, err
			}
			large, err := s.countOurs(ctx, c, what == "acking", 10*passes)
			if err != nil {
				return nil, err
			}
			r.ours, r.theirs = appendKnown(r.ours, large.peakMB), appendKnown(r.theirs, small.peakMB)
		}
		rows = append(rows, r)
	}
	return rows, nil
}
