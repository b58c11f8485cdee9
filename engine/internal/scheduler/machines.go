package scheduler

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/near"
)

// Machine is a supervisor: its slots, and the resources that they share.
type Machine struct {
	// Rack is empty for the default rack.
	Host, Rack  string
	Ports, Free []int
	Capacity    Resources
	Used        Resources
}

// Resources are amounts that a machine has or an executor needs.
type Resources struct {
	// CPU is in percent of a core, and Memory in MB.
	CPU, Memory float64
	// Generic holds any others by name, such as gpu.count.
	Generic map[string]float64
}

// Plus returns r with times that much of o added. No amount goes below zero.
func (r Resources) Plus(times float64, o Resources) Resources {
	r.CPU = max(r.CPU+times*o.CPU, 0)
	r.Memory = max(r.Memory+times*o.Memory, 0)
	if len(o.Generic) > 0 {
		sum := make(map[string]float64, len(o.Generic))
		maps.Copy(sum, r.Generic)
		for name, amount := range o.Generic {
			sum[name] = max(sum[name]+times*amount, 0)
		}
		r.Generic = sum
	}
	return r
}

// Remaining returns m with only its free slots, for a scratch cluster that stands for it.
func (m Machine) Remaining() Machine {
	m.Ports = m.Free
	return m
}

// DefaultCapacity is that of a Storm supervisor whose conf says nothing.
var DefaultCapacity = Resources{CPU: 400, Memory: 4096}

// firstPort is the port of a supervisor's first slot.
const firstPort = 6900

// CheckMachine refuses what NewMachine cannot be given.
func CheckMachine(host string, slots int) error {
	switch {
	case !hostName.MatchString(host):
		return fmt.Errorf("%q is not a host name; use letters, digits, dots, - and _", host)
	case slots < 0:
		return fmt.Errorf("%s cannot have %d slots; give 0 or more", host, slots)
	case slots > limits.Slots:
		return errTooManySlots
	}
	return nil
}

// NewMachine returns a machine with that many slots and the default capacity.
func NewMachine(host string, slots int) Machine {
	ports := make([]int, slots)
	for i := range ports {
		ports[i] = firstPort + i
	}
	return Machine{Host: host, Ports: ports, Free: ports, Capacity: DefaultCapacity}
}

var (
	hostName        = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,252}$`)
	errTooManySlots = fmt.Errorf("a cluster has at most %d slots", limits.Slots)
)

// CheckMachines refuses machines that cannot make one cluster.
func CheckMachines(machines []Machine) error {
	total := 0
	folded := map[string]string{}
	for _, m := range machines {
		total += len(m.Ports)
		other, clash := folded[strings.ToLower(m.Host)]
		switch {
		case other == m.Host:
			return fmt.Errorf("%s is listed twice", m.Host)
		case clash:
			return fmt.Errorf("%s and %s are one host, since case is ignored", min(m.Host, other), max(m.Host, other))
		case total > limits.Slots || len(machines) > limits.Slots:
			return errTooManySlots
		}
		folded[strings.ToLower(m.Host)] = m.Host
	}
	return nil
}

// ParseMachines reads a list such as "node1=4,node2=2:cpu=800:memory=8192:rack=b".
// The result is nil for the empty text, and empty for "none".
func ParseMachines(text string) ([]Machine, error) {
	switch strings.TrimSpace(text) {
	case "":
		return nil, nil
	case "none":
		return []Machine{}, nil
	}
	var machines []Machine
	slots := 0
	for item := range strings.SplitSeq(text, ",") {
		m, err := parseMachine(item)
		if err != nil {
			return nil, err
		}
		machines = append(machines, m)
		slots += len(m.Ports)
		if slots > limits.Slots {
			return nil, errTooManySlots
		}
	}
	return machines, CheckMachines(machines)
}

func parseMachine(item string) (Machine, error) {
	parts := strings.Split(item, ":")
	host, number := cutPair(parts[0])
	slots, err := strconv.Atoi(number)
	if err != nil {
		return Machine{}, fmt.Errorf(`%q is not HOST=SLOTS; write them as "node1=4,node2=2:cpu=800:memory=8192:rack=b", or "none"`, item)
	}
	if err := CheckMachine(host, slots); err != nil {
		return Machine{}, err
	}
	m := NewMachine(host, slots)
	for _, part := range parts[1:] {
		if err := m.set(cutPair(part)); err != nil {
			return m, fmt.Errorf("%s: %w", host, err)
		}
	}
	return m, nil
}

func cutPair(text string) (key, value string) {
	key, value, _ = strings.Cut(text, "=")
	return strings.TrimSpace(key), strings.TrimSpace(value)
}

func (m *Machine) set(key, value string) error {
	if key == "rack" {
		if value == "" {
			return errors.New("the rack needs a name, as rack=b")
		}
		m.Rack = value
		return nil
	}
	if meant, ok := near.Nearest(key, []string{"cpu", "memory", "rack"}); ok && meant != key && key != "gpu" || key == "mem" {
		return fmt.Errorf("%q is not cpu, memory or rack; did you mean %q?", key, cmp.Or(meant, "memory"))
	}
	amount, err := strconv.ParseFloat(value, 64)
	if inRange := amount >= 0 && amount <= 1e12; err != nil || !inRange || key == "" {
		return fmt.Errorf("%s=%s is not a name and an amount of 0 or more; cpu is in percent of a core, and memory in MB", key, value)
	}
	switch key {
	case "cpu":
		m.Capacity.CPU = amount
	case "memory":
		m.Capacity.Memory = amount
	default:
		m.Capacity = m.Capacity.Plus(1, Resources{Generic: map[string]float64{key: amount}})
	}
	return nil
}
