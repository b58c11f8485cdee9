package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Each of these jobs ends in one number, which is known beforehand.
const checkedEnd = `
  - {id: total, kind: count, with: {by: [], sum: value, emit: final}, inputs: [work]}
  - {id: save, kind: write, with: {path: total.csv}, inputs: [total]}
`

func (s *session) runToTotal(ctx context.Context, rows int, fields, work string, want int) (outcome, error) {
	spout := fmt.Sprintf("name: bench\nspouts: [{id: src, kind: generate, with: {count: %d, fields: %s}}]\nbolts:\n", rows, fields)
	u, err := s.runTopology(ctx, spout+work+checkedEnd)
	if err != nil {
		return u, err
	}
	text, err := os.ReadFile(filepath.Join(s.dir, "total.csv"))
	if got := strings.Join(strings.Fields(string(text)), " "); err == nil && got != fmt.Sprint("count ", want) {
		err = fmt.Errorf("the total is %q, not %d", got, want)
	}
	return u, err
}

// slidingWork sums ones over the last so many tuples, after each tuple.
func slidingWork(ctx context.Context, s *session) ([]row, error) {
	rows := s.scale(1_000_000)
	cost := func(length int) (float64, error) {
		work := fmt.Sprintf("  - {id: work, kind: window, with: {length: %d, slide: 1, aggregates: {value: sum(one)}}, inputs: [src]}", length)
		u, err := s.runToTotal(ctx, rows, "{one: [1]}", work, rows*length-length*(length-1)/2)
		return u.cpu.Seconds(), err
	}
	r := row{what: "sliding sum, length 2,000", unit: "CPU s", peer: "ours at length 200", lessIsBetter: true, reach: 0.9}
	for range s.runs {
		long, err := cost(2000)
		if err != nil {
			return nil, err
		}
		short, err := cost(200)
		if err != nil {
			return nil, err
		}
		r.ours, r.theirs = append(r.ours, long), append(r.theirs, short)
	}
	return []row{r}, nil
}

// keysWork gives each row a key of its own.
func keysWork(ctx context.Context, s *session) ([]row, error) {
	keys := s.scale(1_000_000)
	var rows []row
	for _, job := range []struct{ what, bolt string }{
		{"count", "kind: count, with: {by: [n], emit: final}, outputs: [n, value]"},
		{"window", "kind: window, with: {length: 1d, time: n, time_format: ms, by: [n], aggregates: {value: count}}"},
	} {
		r := row{what: "a million keys in a " + job.what, unit: "peak MB", lessIsBetter: true, reach: 150}
		for range s.runs {
			u, err := s.runToTotal(ctx, keys, "{n: sequence}", "  - {id: work, inputs: [src], "+job.bolt+"}", keys)
			if err != nil {
				return nil, err
			}
			r.ours = appendKnown(r.ours, u.peakMB)
		}
		rows = append(rows, r)
	}
	return rows, nil
}

// limitsWork runs topologies as large as the stated limits allow.
func limitsWork(ctx context.Context, s *session) ([]row, error) {
	const tuples = 100
	var chain strings.Builder
	from := "src"
	for i := range s.scale(10_000) - 4 {
		fmt.Fprintf(&chain, "  - {id: b%d, outputs: [value], inputs: [%s]}\n", i, from)
		from = fmt.Sprint("b", i)
	}
	fmt.Fprintf(&chain, "  - {id: work, outputs: [value], inputs: [%s]}", from)
	wide := fmt.Sprintf("  - {id: work, parallelism: %d, outputs: [value], inputs: [src]}", s.scale(150_000)-10)
	var rows []row
	for _, job := range []struct{ what, bolts string }{{"a chain of 10,000 components", chain.String()}, {"150,000 tasks", wide}} {
		u, err := s.runToTotal(ctx, tuples, "{value: [1]}", job.bolts, tuples)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", job.what, err)
		}
		rows = append(rows,
			row{what: job.what, unit: "s", ours: []float64{u.wall.Seconds()}, lessIsBetter: true},
			row{what: job.what, unit: "peak MB", ours: appendKnown(nil, u.peakMB), lessIsBetter: true})
	}
	return rows, nil
}
