package supervisor

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/scheduler"
	"stormtui/engine/internal/store"
)

// Machines returns the live supervisors, sorted by host.
func (p *Pool) Machines() []scheduler.Machine {
	return slices.SortedFunc(maps.Values(p.machines), func(a, b scheduler.Machine) int { return strings.Compare(a.Host, b.Host) })
}

// SetMachines makes these the live supervisors. The workers of a slot that goes
// die without a word, as when a machine loses power: nimbus has to notice.
func (p *Pool) SetMachines(machines []scheduler.Machine) error {
	next := make(map[string]scheduler.Machine, len(machines))
	for _, m := range machines {
		m.Ports = slices.Sorted(slices.Values(m.Ports))
		next[m.Host] = m
	}
	if err := p.advertise(next); err != nil {
		return err
	}
	p.machines = next
	for _, r := range p.sorted() {
		r.checkSlots()
	}
	return nil
}

// advertise makes the nodes under /supervisors say machines. Those of an earlier
// host, whose session may linger, are replaced.
func (p *Pool) advertise(machines map[string]scheduler.Machine) error {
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
		now, live := machines[node.Name]
		before, known := p.machines[node.Name]
		kept[node.Name] = live && known && node.Owner == session && slices.Equal(now.Ports, before.Ports) && reflect.DeepEqual(now.Capacity, before.Capacity) && now.Rack == before.Rack
		if !kept[node.Name] {
			ops = append(ops, records.Delete(records.Supervisors.Path(node.Name)))
		}
	}
	for _, host := range slices.Sorted(maps.Keys(machines)) {
		if !kept[host] {
			m := machines[host]
			record := records.Supervisor{Host: host, Ports: append([]int{}, m.Ports...), Rack: m.Rack, Since: records.Stamp(p.Loop.Now())}
			if m.Used.CPU > 0 || m.Used.Memory > 0 {
				record.Used = new(records.Amounts(m.Used))
			}
			if !reflect.DeepEqual(m.Capacity, scheduler.DefaultCapacity) {
				record.Capacity = new(records.Amounts(m.Capacity))
			}
			ops = append(ops, records.Ephemeral(records.Supervisors.Path(host), record))
		}
	}
	if len(ops) == 0 {
		return nil
	}
	return p.Store.Multi(ops...)
}

// Withdraw takes the supervisors out of the store, once the Pool has stopped,
// and leaves word that this host did not die.
func (p *Pool) Withdraw() error {
	if _, err := p.Store.Session(); err != nil {
		return err
	}
	for _, r := range p.sorted() {
		if !r.hosted {
			continue
		}
		r.hosted = false
		if err := r.writeBeats(); err != nil && !errors.Is(err, store.ErrNoNode) {
			return err
		}
	}
	return p.advertise(nil)
}

// offers reports whether a live supervisor has that slot.
func (p *Pool) offers(slot records.Slot) bool {
	_, found := slices.BinarySearch(p.machines[slot.Host].Ports, slot.Port)
	return found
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
