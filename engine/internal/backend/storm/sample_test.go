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
	if got := s.trouble(live, &wire.Running{}, launch.Add(400*time.Second)); !strings.HasPrefix(got, "active but 1 worker silent") {
		t.Errorf("the trouble is %q", got)
	}
}

func TestARestartIsToldFromARebalance(t *testing.T) {
	launch := time.Unix(1000, 0)
	at := func(after int32) time.Time { return launch.Add(seconds(after)) }
	const untold, rebalance = -1, -1
	for name, c := range map[string]struct {
		assigned, fault int32
		// looks are pairs of a time and the worker's uptime then.
		looks [][2]int32
		want  string
	}{
		"an error that it survived":      {0, 50, [][2]int32{{100, 90}, {110, 100}}, ""},
		"a restart while watched":        {0, 0, [][2]int32{{100, 90}, {110, 2}}, "was restarted at about"},
		"a quick restart after an error": {0, 105, [][2]int32{{100, 90}, {110, 2}}, "after an error in b"},
		"a rebalance while watched":      {0, 50, [][2]int32{{100, 90}, {105, rebalance}, {110, 2}}, ""},
		"a restart before we looked":     {0, 0, [][2]int32{{600, 17}}, "was restarted at about"},
		"a rebalance before we looked":   {570, 500, [][2]int32{{600, 17}}, ""},
		"a restart long ago":             {0, 0, [][2]int32{{6000, 1700}}, ""},
		"just moved":                     {583, 0, [][2]int32{{600, 0}}, ""},
		"never heard of":                 {0, 0, [][2]int32{{600, 0}}, "silent for over 1m20s"},
		"moved at a time untold":         {untold, 0, [][2]int32{{600, 0}}, "just moved or crashing"},
	} {
		live := &cluster.Topology{Status: cluster.Active, Launched: launch, Graph: &topology.Topology{}}
		live.Plan = planOf(report(0), live.Graph)
		s, running := sampler{period: 10 * time.Second}, &wire.Running{}
		if c.assigned != untold {
			s.assigned = at(c.assigned)
		}
		if c.fault > 0 {
			running.Faults = map[string][]*wire.Fault{"b": {{At: int32(at(c.fault).Unix())}}}
		}
		var got string
		for _, look := range c.looks {
			if look[1] == rebalance {
				s.excuse(at(look[0]))
				continue
			}
			live.Workers, live.Metrics = s.sample(live, report(look[1]), at(look[0]))
			got = s.trouble(live, running, at(look[0]))
		}
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
