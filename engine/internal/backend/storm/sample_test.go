package storm

import (
	"strings"
	"testing"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm/wire"
	"stormtui/engine/topology"
)

// report is one bolt executor per worker, each having executed 100 tuples a
// second at 2 ms apiece. An uptime of 0 is a worker that has not reported.
func report(uptimes ...int32) (executors []*wire.Executor) {
	for i, uptime := range uptimes {
		e := &wire.Executor{Tasks: &wire.TaskRange{First: int32(i + 1), Last: int32(i + 1)}, Component: "b", Port: int32(i), Uptime: uptime}
		executed := func() map[*wire.StreamRef]int64 {
			return map[*wire.StreamRef]int64{{Component: "a", Stream: "default"}: 100 * int64(uptime), {Component: "__system", Stream: "__tick"}: 7}
		}
		if uptime > 0 {
			e.Stats = &wire.Stats{Role: &wire.RoleStats{Bolt: &wire.BoltStats{
				Executed:  map[string]map[*wire.StreamRef]int64{allTime: executed(), recent: executed()},
				ExecuteMs: map[string]map[*wire.StreamRef]float64{recent: {{Component: "a", Stream: "default"}: 2}},
			}}}
		}
		executors = append(executors, e)
	}
	return executors
}

func TestMetricsAreDatedAndRenewedOnlyWhole(t *testing.T) {
	launch := time.Unix(1000, 0)
	live := &cluster.Topology{Status: cluster.Active, Launched: launch, Graph: &topology.Topology{}}
	live.Plan = planOf(report(0, 0), live.Graph)
	s := sampler{period: time.Minute}
	look := func(after int32, uptimes ...int32) *cluster.Metrics {
		live.Workers, live.Metrics = s.sample(live, report(uptimes...), launch.Add(seconds(after)))
		return live.Metrics
	}
	first := look(100, 60, 60)
	if b := first.Component("b"); !first.At.Equal(launch.Add(time.Minute)) || b.Executed != 12000 || b.Mean != 2*time.Millisecond || b.Capacity != 0.2 {
		t.Errorf("at first sight: %+v", first)
	}
	if look(125, 120, 60) != first {
		t.Error("renewed when only one of two workers had reported")
	}
	if second := look(130, 120, 120); !second.At.Equal(launch.Add(130*time.Second)) || second.Component("b").Executed != 24000 {
		t.Errorf("after both reported: %+v", second)
	}
	if look(400, 360, 120).Component("b").Executed != 48000 {
		t.Error("a silent worker holds back the other's figures")
	}
	if got := trouble(live, &wire.Summary{}, &wire.Listing{}, s.period); !strings.HasPrefix(got, "active but 1 worker silent") {
		t.Errorf("the trouble is %q", got)
	}

	live.Errors = []cluster.TaskError{{At: launch.Add(410 * time.Second), Component: "b"}}
	if got := crashes(live, launch.Add(420*time.Second)); got != "" {
		t.Errorf("after an error that the worker survived: %q", got)
	}
	look(460, 5, 120)
	if got := crashes(live, launch.Add(460*time.Second)); !strings.Contains(got, "has restarted since an error in b") {
		t.Errorf("after a restart: %q", got)
	}
}
