package zkview

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm"
	"stormtui/engine/internal/backend/storm/thriftdata"
	"stormtui/engine/internal/rules"
	"stormtui/engine/internal/scheduler"
	"stormtui/engine/topology"
)

var stormEngine = engine{
	name:  "Apache Storm",
	signs: []string{"storms", "workerbeats", "nimbuses", "leader-lock"},
	fetched: []string{
		"storms", "assignments", "supervisors", "workerbeats", "errors", "nimbuses", "leader-lock", "storm",
		"blobstore", "blobstoremaxkeysequencenumber", "logconfigs", "profilerconfigs", "backpressure",
	},
	quiet: []string{"blobstoremaxkeysequencenumber", "profilerconfigs", "backpressure"},
	read:  readStorm,
}

// recordOf names the struct that each folder holds.
var recordOf = map[string]string{
	"storms": "StormBase", "assignments": "Assignment", "supervisors": "SupervisorInfo", "workerbeats": "ClusterWorkerHeartbeat",
	"errors": "ErrorInfo", "nimbuses": "NimbusSummary", "logconfigs": "LogConfig", "taskbeats": "TopologyTaskHbInfo",
}

// schemas list each struct's fields from number 1, as name or name:struct.
var schemas = map[string]string{
	"StormBase": "name status:TopologyStatus num_workers component_executors launch_time_secs owner " +
		"topology_action_options:ActionOptions prev_status:TopologyStatus component_debug:DebugOptions principal topology_version",
	"ActionOptions":    "kill_options:KillOptions rebalance_options:RebalanceOptions",
	"KillOptions":      "wait_secs",
	"RebalanceOptions": "wait_secs num_workers num_executors topology_resources_overrides topology_conf_overrides principal",
	"DebugOptions":     "enable samplingpct",
	"Assignment": "master_code_dir node_host executor_node_port:NodeInfo executor_start_time_secs " +
		"worker_resources:WorkerResources total_shared_off_heap owner",
	"NodeInfo":               "node port",
	"WorkerResources":        "mem_on_heap mem_off_heap cpu shared_mem_on_heap shared_mem_off_heap resources shared_resources",
	"SupervisorInfo":         "time_secs hostname assignment_id used_ports meta scheduler_meta uptime_secs version resources_map server_port",
	"ClusterWorkerHeartbeat": "storm_id executor_stats:ExecutorStats time_secs uptime_secs",
	"ExecutorStats":          "emitted transferred specific:SpecificStats rate",
	"SpecificStats":          "bolt:BoltStats spout:SpoutStats",
	"BoltStats":              "acked failed process_ms_avg executed execute_ms_avg",
	"SpoutStats":             "acked failed complete_ms_avg",
	"ErrorInfo":              "error error_time_secs host port",
	"NimbusSummary":          "host port uptime_secs isLeader version tlsPort",
	"LogConfig":              "1 named_logger_level:LogLevel",
	"LogLevel":               "action target_log_level reset_log_level_timeout_secs reset_log_level_timeout_epoch reset_log_level",
	// These two are JStorm's.
	"TopologyTaskHbInfo": "topologyId topologyMasterId taskHbs:TaskHeartbeat",
	"TaskHeartbeat":      "time uptime",
}

// fieldOf returns the name of a struct's field, and the schema of the structs in it.
func fieldOf(schema string, id int16) (name, of string) {
	fields := strings.Fields(schemas[schema])
	if id < 1 || int(id) > len(fields) {
		return "field " + strconv.Itoa(int(id)), ""
	}
	name, of, _ = strings.Cut(fields[id-1], ":")
	return name, of
}

// typed is a struct whose fields go by name.
type typed struct {
	value  *thriftdata.Value
	schema string
}

func (t typed) get(name string) *thriftdata.Value {
	at := slices.IndexFunc(strings.Fields(schemas[t.schema]), func(f string) bool { return f == name || strings.HasPrefix(f, name+":") })
	return t.value.Field(int16(at + 1))
}

func (n *node) as(schema string) typed { return typed{n.decoded().thrift, schema} }

var stormStatuses = map[int64]cluster.Status{1: cluster.Active, 2: cluster.Inactive, 3: cluster.Rebalancing, 4: cluster.Killed}

// stormSilence is two of Storm's reports, by default, and a minute.
const stormSilence = 3 * time.Minute

func readStorm(root *node, s *cluster.Snapshot) {
	s.Host.Name = stormLeader(root.child("leader-lock"))
	reserved := map[string]scheduler.Resources{}
	for _, n := range root.child("storms").list() {
		base := n.as("StormBase")
		t := newTopology(n, base.get("name").String(), rules.Storm, stormStatuses[base.get("status").Int()])
		t.Owner = base.get("owner").String()
		t.Launched = unix(base.get("launch_time_secs").Int())
		placeStorm(t, root, base, s.At)
		t.Errors = stormErrors(root.child("errors").child(n.name))
		s.Topologies = append(s.Topologies, t)

		assignment := root.child("assignments").child(n.name).as("Assignment")
		hosts := hostsOf(assignment)
		for where, value := range assignment.get("worker_resources").Entries {
			host, held := hosts[where.Field(1).String()], typed{value, "WorkerResources"}
			reserved[host] = reserved[host].Plus(1, scheduler.Resources{
				CPU: held.get("cpu").Double(), Memory: held.get("mem_on_heap").Double() + held.get("mem_off_heap").Double(),
			})
		}
	}
	for _, n := range root.child("supervisors").list() {
		info := n.as("SupervisorInfo")
		if info.value == nil {
			continue
		}
		sup := cluster.Supervisor{Host: info.get("hostname").String(), Since: unix(info.get("time_secs").Int() - info.get("uptime_secs").Int())}
		for _, port := range info.get("meta").List() {
			sup.Ports = append(sup.Ports, int(port.Int()))
		}
		amounts := map[string]float64{}
		for name, amount := range info.get("resources_map").Entries {
			amounts[name.String()] = amount.Double()
		}
		sup.Capacity = cluster.Resources(storm.Resources(amounts))
		sup.Used = cluster.Resources(reserved[sup.Host])
		s.Supervisors = append(s.Supervisors, sup)
	}
}

// stormLeader goes by the lock, whose lowest number leads. The records' leader flags are always false.
func stormLeader(lock *node) string {
	if len(lock.list()) == 0 {
		return ""
	}
	number := func(n *node) string { return n.name[strings.LastIndexByte(n.name, '-')+1:] }
	first := slices.MinFunc(lock.children, func(a, b *node) int { return cmp.Compare(number(a), number(b)) })
	host, _, _ := strings.Cut(string(first.data), ":")
	return host
}

// hostsOf maps the ids of an assignment's supervisors to their hosts.
func hostsOf(assignment typed) map[string]string {
	hosts := map[string]string{}
	for id, host := range assignment.get("node_host").Entries {
		hosts[id.String()] = host.String()
	}
	return hosts
}

func placeStorm(t *cluster.Topology, root *node, base typed, now time.Time) {
	assignment := root.child("assignments").child(t.ID).as("Assignment")
	hosts := hostsOf(assignment)
	roles := map[int]topology.Role{}
	beats := map[cluster.Slot]cluster.WorkerState{}
	var executors []placed
	for tasks, where := range assignment.get("executor_node_port").Entries {
		span, id, ports := tasks.List(), where.Field(1).String(), where.Field(2).List()
		if len(span) != 2 || len(ports) == 0 {
			continue
		}
		slot := cluster.Slot{Host: cmp.Or(hosts[id], id), Port: int(ports[0].Int())}
		executors = append(executors, placed{cluster.Executor{First: int(span[0].Int()), Last: int(span[1].Int())}, slot})
		if _, known := beats[slot]; known {
			continue
		}
		beats[slot] = cluster.WorkerState{Phase: cluster.WorkerStarting}
		n := root.child("workerbeats").child(t.ID).child(id + "-" + strconv.Itoa(slot.Port))
		if beat := n.as("ClusterWorkerHeartbeat"); beat.value != nil {
			beats[slot] = stateOf(n.stat.Time, beat.get("uptime_secs").Int(), now, stormSilence)
			for executor, stats := range beat.get("executor_stats").Entries {
				roles[int(executor.Field(1).Int())] = roleOf(stats)
			}
		}
	}
	slices.SortFunc(executors, func(a, b placed) int { return cmp.Compare(a.First, b.First) })
	nameExecutors(executors, base.get("component_executors"))
	place(t, executors, func(e cluster.Executor) topology.Role {
		if rules.Reserved(e.Component) {
			return topology.Bolt
		}
		return roles[e.First] // only a heartbeat tells
	}, func(w cluster.Worker) cluster.WorkerState { return beats[w.Slot] })
	if len(t.Workers) > 0 && len(roles) == 0 && now.Sub(t.Launched) > stormSilence {
		t.Trouble = "no heartbeats in ZooKeeper: its workers do not run, or the cluster keeps heartbeats in Pacemaker"
	}
}

func roleOf(stats *thriftdata.Value) topology.Role {
	if specific := (typed{typed{stats, "ExecutorStats"}.get("specific"), "SpecificStats"}); specific.get("spout") != nil {
		return topology.Spout
	}
	return topology.Bolt
}

// nameExecutors gives executors, in task order, their components. Storm deals
// task ids out by sorted component id, and the tree says how many executors each
// asked for. One that has fewer tasks than that leaves the rest in doubt.
func nameExecutors(executors []placed, asked *thriftdata.Value) {
	counts, total := map[string]int{}, 0
	for id, n := range asked.Entries {
		counts[id.String()] = int(min(max(n.Int(), 0), int64(len(executors)+1)))
	}
	for _, n := range counts {
		total += n
	}
	for i := range executors {
		executors[i].Component = unknownComponent
	}
	if total != len(executors) {
		return
	}
	for _, id := range slices.SortedFunc(maps.Keys(counts), rules.CompareJava) {
		for i := range counts[id] {
			executors[i].Component = id
		}
		executors = executors[counts[id]:]
	}
}

func stormErrors(dir *node) (all []cluster.TaskError) {
	for _, component := range dir.list() {
		id, err := url.QueryUnescape(component.name)
		if err != nil {
			id = component.name
		}
		for _, n := range component.children {
			if e := n.as("ErrorInfo"); e.value != nil {
				all = append(all, cluster.TaskError{At: unix(e.get("error_time_secs").Int()), Component: id, Message: e.get("error").String()})
			}
		}
	}
	return all
}
