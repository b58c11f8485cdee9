package supervisor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/store"
)

// firstPort is the port of a supervisor's first slot.
const firstPort = 6900

// Machines gives each supervisor, by host, its number of slots.
type Machines map[string]int

// Machines returns the live supervisors.
func (p *Pool) Machines() Machines {
	machines := Machines{}
	for host, ports := range p.ports {
		machines[host] = len(ports)
	}
	return machines
}

// SetMachines makes these the live supervisors. The workers of a slot that goes
// die without a word, as when a machine loses power: nimbus has to notice.
func (p *Pool) SetMachines(machines Machines) error {
	next := make(map[string][]int, len(machines))
	for host, slots := range machines {
		next[host] = make([]int, slots)
		for i := range slots {
			next[host][i] = firstPort + i
		}
	}
	if err := p.advertise(next); err != nil {
		return err
	}
	p.ports = next
	for _, r := range p.sorted() {
		r.checkSlots()
	}
	return nil
}

// advertise makes the nodes under /supervisors say ports. Those of an earlier
// host, whose session may linger, are replaced.
func (p *Pool) advertise(ports map[string][]int) error {
	session, err := p.Store.Session()
	if err == nil {
		err = p.Store.Sync()
	}
	if err != nil {
		return err
	}
	var ops []store.Op
	kept := map[string]bool{}
	for _, node := range records.Supervisors.In(p.Store.Tree()) {
		now, live := ports[node.Name]
		before, known := p.ports[node.Name]
		kept[node.Name] = live && known && node.Owner == session && len(now) == len(before)
		if !kept[node.Name] {
			ops = append(ops, records.Delete(records.Supervisors.Path(node.Name)))
		}
	}
	for _, host := range slices.Sorted(maps.Keys(ports)) {
		if !kept[host] {
			record := records.Supervisor{Host: host, Ports: ports[host], Since: records.Stamp(p.Loop.Now())}
			ops = append(ops, records.Ephemeral(records.Supervisors.Path(host), record))
		}
	}
	if len(ops) == 0 {
		return nil
	}
	return p.Store.Multi(ops...)
}

// Withdraw takes the supervisors out of the store, once the Pool has stopped.
func (p *Pool) Withdraw() error { return p.advertise(nil) }

// offers reports whether a live supervisor has that slot.
func (p *Pool) offers(slot records.Slot) bool {
	return slot.Port >= firstPort && slot.Port < firstPort+len(p.ports[slot.Host])
}

// KillWorker ends a worker as SIGKILL would, and tells nobody. Its silence is
// noticed by nimbus or by its supervisor, whichever has the shorter timeout.
func (p *Pool) KillWorker(slot cluster.Slot) (name string, err error) {
	var running []string
	for _, r := range p.sorted() {
		for _, w := range r.workers {
			if w.up && w.Slot == records.Slot(slot) {
				r.kill(w)
				return r.name, nil
			}
			if w.up && len(running) < 8 {
				running = append(running, w.Slot.String())
			}
		}
	}
	if running == nil {
		return "", fmt.Errorf("no worker runs on %s, or anywhere else", slot)
	}
	return "", fmt.Errorf("no worker runs on %s; try %s", slot, strings.Join(running, ", "))
}
