package zkview

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/rules"
	"stormtui/engine/topology"
)

var jstormEngine = engine{
	name:  "JStorm",
	signs: []string{"topology", "taskbeats", "nimbus_master", "assignments_bak"},
	fetched: []string{
		"topology", "tasks", "assignments", "assignments_bak", "supervisors", "taskbeats", "taskerrors",
		"nimbus_master", "nimbus_slave", "nimbus_slave_detail", "metrics", "backpressure", "blobstore", "blobstoremaxkeysequencenumber",
	},
	quiet: []string{"metrics", "backpressure", "nimbus_slave_detail", "blobstoremaxkeysequencenumber"},
	read:  readJStorm,
}

// jstormSilence is JStorm's default task timeout.
const jstormSilence = 4 * time.Minute

func readJStorm(root *node, s *cluster.Snapshot) {
	if master := root.child("nimbus_master"); master != nil {
		s.Host.Name, _, _ = strings.Cut(string(master.data), ":")
	}
	for _, n := range root.child("topology").list() {
		base := n.decoded().java
		t := newTopology(n, base.Field("stormName").String(), rules.JStorm, cluster.Status(base.Field("status").Field("type").String()))
		t.Launched = unix(base.Field("lanchTimeSecs").Int()) // so spelt
		placeJStorm(t, root, s.At)
		s.Topologies = append(s.Topologies, t)
	}
	for _, n := range root.child("supervisors").list() {
		info := n.decoded().java
		if info == nil {
			continue
		}
		sup := cluster.Supervisor{Host: info.Field("hostName").String(), Since: unix(info.Field("timeSecs").Int() - info.Field("uptimeSecs").Int())}
		for _, port := range info.Field("workerPorts").List() {
			if port != nil {
				sup.Ports = append(sup.Ports, int(port.Int()))
			}
		}
		s.Supervisors = append(s.Supervisors, sup)
	}
}

func placeJStorm(t *cluster.Topology, root *node, now time.Time) {
	components, roles := map[int]string{}, map[int]topology.Role{}
	for task, info := range root.child("tasks").child(t.ID).decoded().java.Entries {
		components[int(task.Int())] = info.Field("componentId").String()
		roles[int(task.Int())] = topology.Role(info.Field("componentType").String())
	}
	var executors []placed
	for _, w := range root.child("assignments").child(t.ID).decoded().java.Field("workers").List() {
		slot := cluster.Slot{Host: w.Field("hostname").String(), Port: int(w.Field("port").Int())}
		for _, task := range w.Field("tasks").List() {
			if len(executors) > limits.Tasks { // many workers may share one list
				break
			}
			id := int(task.Int())
			executors = append(executors, placed{cluster.Executor{Component: cmp.Or(components[id], unknownComponent), First: id, Last: id}, slot})
		}
	}
	slices.SortFunc(executors, func(a, b placed) int { return cmp.Compare(a.First, b.First) })
	beats := map[int]typed{}
	for task, beat := range root.child("taskbeats").child(t.ID).as("TopologyTaskHbInfo").get("taskHbs").Entries {
		beats[int(task.Int())] = typed{beat, "TaskHeartbeat"}
	}
	place(t, executors, func(e cluster.Executor) topology.Role { return roles[e.First] }, func(w cluster.Worker) cluster.WorkerState {
		beat := beats[w.Executors[0].First]
		if beat.get("time").Int() == 0 {
			return cluster.WorkerState{Phase: cluster.WorkerStarting}
		}
		return stateOf(unix(beat.get("time").Int()), beat.get("uptime").Int(), now, jstormSilence)
	})
	for _, dir := range root.child("taskerrors").child(t.ID).list() {
		task, _ := strconv.Atoi(dir.name) // last_error, which is no task, has no children
		for _, n := range dir.children {
			e := cluster.TaskError{At: n.stat.Time, Task: task, Component: components[task], Message: n.decoded().java.Field("error").String()}
			if e.Message == "" {
				e.Message = n.Content()
			}
			t.Errors = append(t.Errors, e)
		}
	}
}
