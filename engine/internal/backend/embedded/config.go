package embedded

import (
	"io"
	"os"
	"os/user"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/kinds"
	"stormtui/engine/internal/memory"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/scheduler"
	"stormtui/engine/internal/seal"
)

// Config describes a cluster, and this process's part in it.
type Config struct {
	Kinds *kinds.Catalog
	// Machines are the supervisors to start with. Nil is node1 to node3 with four
	// slots each or, in local mode, node1 alone.
	Machines []scheduler.Machine
	// Scheduler is a name that scheduler.For takes.
	Scheduler string
	// LocalDir is where code is kept. Empty is a temporary folder, which Close removes.
	LocalDir string
	Seed     uint64
	// Probe is what every topology is looked into for, from its start.
	Probe cluster.Probe
	// Virtual runs on a simulated clock, which starts paused.
	Virtual bool
	// PlanOnly starts no worker and runs no hook.
	PlanOnly bool
	// Stdin and Stdout are what the path "-" means to components.
	Stdin  io.Reader
	Stdout io.Writer
	// User owns what is submitted. Empty is the login name.
	User string
	// Memory is what its topologies share. Nil is the whole process's.
	Memory *memory.Budget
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
	// Identity and HostKey are as in nimbus.Config. Without them nothing is sealed.
	Identity *seal.Identity
	HostKey  func() (seal.Public, error)
}

func (cfg Config) machines() []scheduler.Machine {
	if cfg.Machines != nil {
		return cfg.Machines
	}
	var machines []scheduler.Machine
	for _, host := range []string{"node1", "node2", "node3"} {
		machines = append(machines, scheduler.NewMachine(host, 4))
	}
	if cfg.Scheduler == scheduler.Local {
		return machines[:1]
	}
	return machines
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
