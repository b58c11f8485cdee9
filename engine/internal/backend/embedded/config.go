package embedded

import (
	"fmt"
	"io"
	"os"
	"os/user"
	"regexp"
	"strconv"
	"strings"

	"stormtui/engine/internal/kinds"
	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/supervisor"
)

// Config describes a cluster, and this process's part in it.
type Config struct {
	Kinds *kinds.Catalog
	// Supervisors is as ParseSupervisors reads it.
	Supervisors string
	// Scheduler is "default", or "local" for JStorm's local mode. Empty is "default".
	Scheduler string
	// LocalDir is where code is kept. Empty is a temporary folder, which Close removes.
	LocalDir string
	Seed     uint64
	// Virtual runs on a simulated clock, which starts paused.
	Virtual bool
	// PlanOnly starts no worker and runs no hook.
	PlanOnly bool
	// Stdin and Stdout are what the path "-" means to components.
	Stdin  io.Reader
	Stdout io.Writer
	// User owns what is submitted. Empty is the login name.
	User string
}

// Submitted is what a host decides its trust on.
type Submitted = records.Submitted

// Shared is what a cluster needs when other processes use its store too.
type Shared struct {
	// Address is the cluster's URL.
	Address string
	// Sign signs the digest of a submission. Equal digests get equal signatures.
	Sign func(digest []byte) string
	// Admit is asked by the validate step and before a conf update, so that a
	// submitter hears early of what the host will refuse.
	Admit func(Submitted) error
	// Vet is asked by the host before it runs code, and again when that changes.
	Vet func(Submitted) error
}

var hostName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,252}$`)

// ParseSupervisors reads "node1=4,node2=2" as slots by host, and "none" as no
// supervisor. Empty is node1 to node3 with four slots each.
func ParseSupervisors(text string) (map[string]int, error) {
	text = strings.TrimSpace(text)
	switch text {
	case "":
		return map[string]int{"node1": 4, "node2": 4, "node3": 4}, nil
	case "none":
		return map[string]int{}, nil
	}
	machines := map[string]int{}
	for item := range strings.SplitSeq(text, ",") {
		host, number, _ := strings.Cut(item, "=")
		host = strings.TrimSpace(host)
		slots, err := strconv.Atoi(strings.TrimSpace(number))
		if err != nil {
			return nil, fmt.Errorf(`supervisors: %q is not HOST=SLOTS; write them as "node1=4,node2=2", or "none"`, item)
		}
		if _, twice := machines[host]; twice {
			return nil, fmt.Errorf("supervisors: %s is listed twice", host)
		}
		machines[host] = slots
	}
	if err := checkMachines(machines); err != nil {
		return nil, fmt.Errorf("supervisors: %w", err)
	}
	return machines, nil
}

func checkMachines(machines supervisor.Machines) error {
	total, folded := 0, map[string]string{}
	for host, slots := range machines {
		switch other, clash := folded[strings.ToLower(host)]; {
		case !hostName.MatchString(host):
			return fmt.Errorf("%q is not a host name; use letters, digits, dots, - and _", host)
		case clash:
			return fmt.Errorf("%s and %s are one host, since case is ignored", min(host, other), max(host, other))
		case slots < 0:
			return fmt.Errorf("%s cannot have %d slots; give 0 or more", host, slots)
		case slots > limits.Slots-total || len(machines) > limits.Slots:
			return fmt.Errorf("a cluster has at most %d slots", limits.Slots)
		}
		total += slots
		folded[strings.ToLower(host)] = host
	}
	return nil
}

// machines returns the supervisors to start with, and whether in local mode.
func (cfg Config) machines() (machines supervisor.Machines, localMode bool, err error) {
	text := cfg.Supervisors
	switch cfg.Scheduler {
	case "", "default":
	case "local":
		localMode = true
		if text == "" {
			text = "node1=4"
		}
	default:
		return nil, false, fmt.Errorf("there is no scheduler %q; choose default or local", cfg.Scheduler)
	}
	machines, err = ParseSupervisors(text)
	return machines, localMode, err
}

func (cfg Config) user() string {
	for _, name := range []string{cfg.User, os.Getenv("USER"), os.Getenv("USERNAME")} {
		if name != "" {
			return name
		}
	}
	if u, err := user.Current(); err == nil {
		return u.Username
	}
	return "unknown"
}
