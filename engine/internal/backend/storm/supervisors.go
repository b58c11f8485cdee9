package storm

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/backend/storm/wire"
	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/scheduler"
)

// supervisors joins those of one host. Nimbus tells how many slots each has, and
// a port only while a worker is on it, so the others keep negative numbers
// until one has been seen there.
func supervisors(summary *wire.Summary, used map[string][]int, last []cluster.Supervisor, now time.Time) []cluster.Supervisor {
	hosts := map[string][]*wire.Supervisor{}
	for _, s := range summary.Supervisors {
		hosts[s.Host] = append(hosts[s.Host], s)
	}
	before := map[string]cluster.Supervisor{}
	for _, s := range last {
		before[s.Host] = s
	}
	var all []cluster.Supervisor
	for _, host := range slices.Sorted(maps.Keys(hosts)) {
		var capacity, reserved scheduler.Resources
		var slots, usable, uptime int32
		for _, s := range hosts[host] {
			capacity = capacity.Plus(1, Resources(s.Capacity))
			reserved = reserved.Plus(1, scheduler.Resources{CPU: s.UsedCPU, Memory: s.UsedMemory, Generic: Resources(s.UsedGeneric).Generic})
			slots += min(max(s.Slots, 0), limits.Slots)
			if !s.Blacklisted {
				usable += min(max(s.Slots, 0), limits.Slots)
			}
			uptime = max(uptime, s.Uptime)
		}
		s := cluster.Supervisor{Host: host, Capacity: cluster.Resources(capacity), Used: cluster.Resources(reserved)}
		s.Since = steady(before[host].Since, now.Add(-seconds(uptime)))
		var seen []int
		if s.Since.Equal(before[host].Since) { // else it may have other ports now
			seen = before[host].Ports
		}
		idle := idlePorts(int(slots)-len(used[host]), used[host], seen)
		s.Free = idle[:min(len(idle), max(int(usable)-len(used[host]), 0))]
		s.Ports = slices.SortedFunc(slices.Values(slices.Concat(used[host], idle)), knownFirst)
		all = append(all, s)
	}
	return all
}

// idlePorts numbers n slots that are not in use.
func idlePorts(n int, used, seen []int) []int {
	ports := slices.DeleteFunc(slices.Clone(seen), func(port int) bool { return port < 0 || slices.Contains(used, port) })
	for unknown := -1; len(ports) < n; unknown-- {
		ports = append(ports, unknown)
	}
	return ports[:max(n, 0)]
}

func knownFirst(a, b int) int {
	if a < 0 || b < 0 {
		return cmp.Compare(b, a)
	}
	return cmp.Compare(a, b)
}

// Resources reads Storm's map of resources, where a supervisor gives CPU and
// memory under either of two names.
func Resources(byName map[string]float64) (r scheduler.Resources) {
	for name, amount := range byName {
		switch name {
		case "cpu.pcore.percent", "supervisor.cpu.capacity":
			r.CPU = amount
		case "memory.mb", "supervisor.memory.capacity.mb":
			r.Memory = amount
		case "onheap.memory.mb", "offheap.memory.mb":
		default:
			if r.Generic == nil {
				r.Generic = map[string]float64{}
			}
			r.Generic[name] = amount
		}
	}
	return r
}
