package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const largeInput = `name: large
spouts: [{id: orders, kind: file, with: {path: large.csv}}]
bolts:
  - {id: taxed, kind: map, with: {keep: true, fields: {tax: amount}}, inputs: [{from: orders}]}
  - {id: totals, kind: count, with: {sum: tax}, inputs: [{from: taxed, grouping: fields, fields: [city]}]}
`

// previewWork times Build's rows on a file of 1 GB: the first ones, and those after a change to an expression.
func previewWork(ctx context.Context, s *session) ([]row, error) {
	input := filepath.Join(s.dir, "large.csv")
	defer os.Remove(input)
	if err := errors.Join(writeOrders(input, s.scale(1<<30)), os.WriteFile(filepath.Join(s.dir, "large.yaml"), []byte(largeInput), 0o600)); err != nil {
		return nil, err
	}
	first := row{what: "start to preview rows, 1 GB file", unit: "ms", lessIsBetter: true, reach: previewMS}
	edit := row{what: "keystroke to preview rows, 1 GB file, p99", unit: "ms", lessIsBetter: true, reach: previewMS}
	for range s.runs {
		err := s.onTerminal(ctx, "large.yaml", "Oslo", func(t *terminal) error {
			first.ours = append(first.ours, milliseconds(time.Since(t.started)))
			if _, err := t.stroke("l\r", "Edit taxed"); err != nil {
				return err
			}
			took := make([]time.Duration, max(s.scale(100), 1))
			for i := range took {
				// ctrl+e and ctrl+u empty the field. The first row's amount is 1,000,000.
				if _, err := t.stroke(fmt.Sprintf("\x05\x15amount + %d", i+1), fmt.Sprint(1_000_001+i)); err != nil {
					return err
				}
				var err error
				took[i], err = t.stroke("7", fmt.Sprint(1_000_000+10*(i+1)+7))
				if err != nil {
					return err
				}
			}
			slices.Sort(took)
			edit.ours = append(edit.ours, milliseconds(took[len(took)*99/100]))
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return []row{first, edit}, nil
}

func writeOrders(path string, size int) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	written, _ := fmt.Fprint(w, "id,city,amount\n0,Oslo,1000000\n") // Flush reports any failure
	for id := 1; written < size; id++ {
		n, err := fmt.Fprintf(w, "%d,%s,%d.5\n", id, []string{"Oslo", "Rome", "Lima"}[id%3], id%200)
		if err != nil {
			break
		}
		written += n
	}
	return errors.Join(w.Flush(), f.Close())
}
