package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

// replayStormTopology offers a bolt more than it can take, with no pending limit,
// so that its queue outgrows the timeout and every tuple is replayed.
const replayStormTopology = `name: bench
delivery: at-least-once
conf: {topology.message.timeout.secs: 5, topology.executor.receive.buffer.size: 32768}
spouts:
  - {id: orders, with: {rate: 200}, outputs: {default: [id]}}
bolts:
  - {id: parse, with: {cost: 1ms}, outputs: {default: [id]}, inputs: [{from: orders}]}
  - {id: store, with: {cost: 6ms}, inputs: [{from: parse}]}
`

func virtualWork(ctx context.Context, s *session) ([]row, error) {
	r := row{what: "ten virtual minutes of replays", unit: "s", lessIsBetter: true, reach: 2}
	first := ""
	for range s.runs {
		u, err := s.runTopology(ctx, replayStormTopology, "--virtual", "--for", "10m", "--seed", "1", "--json")
		if err != nil {
			return nil, err
		}
		result, err := replayCounts(u)
		if err != nil {
			return nil, err
		}
		if first != "" && result != first {
			return nil, fmt.Errorf("one seed gave both %s and %s", first, result)
		}
		first, r.ours = result, append(r.ours, u.wall.Seconds())
	}
	return []row{r}, nil
}

// replayCounts returns a run's counts as text, if they are those of a storm.
func replayCounts(u outcome) (string, error) {
	var result struct {
		Components []struct{ Emitted, Acked, Failed int64 }
	}
	line, err := u.find("")
	if err == nil {
		err = json.Unmarshal([]byte(line.text), &result)
	}
	if err != nil {
		return "", err
	}
	if len(result.Components) == 0 || result.Components[0].Failed < result.Components[0].Emitted/2 {
		return "", errors.New("there was no replay storm: " + line.text)
	}
	return fmt.Sprint(result.Components), nil
}
