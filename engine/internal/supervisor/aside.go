package supervisor

import (
	"errors"
	"fmt"

	"stormtui/engine/cluster"
	"stormtui/engine/internal/memory"
	"stormtui/engine/internal/records"
	"stormtui/engine/internal/textio"
)

// aside is the state of a topology that was stopped for the host's sake. No host
// runs it until a user activates it.
type aside struct {
	// asideFor is the reason, and asideStored is set once the store has it.
	asideFor    string
	asideStored bool
	// lastMetrics are those of the moment that it was stopped.
	lastMetrics *cluster.Metrics
}

// setAside stops this topology alone.
func (r *run) setAside(reason string) {
	if r.asideFor != "" || r.ended {
		return
	}
	r.halt(reason)
	r.eventf(cluster.EventSupervisor, "set aside: %s", reason)
	// Not now, since Follow may be going through a view from before the write.
	r.heartbeat.Reset(0)
	r.Changed()
}

// stayAside follows a record which says that the topology is set aside.
func (r *run) stayAside(reason string) {
	if r.asideFor == "" {
		r.halt(reason)
		r.heartbeat.Reset(0)
	}
	r.asideStored = true
}

func (r *run) halt(reason string) {
	r.asideFor, r.trouble = reason, reason
	r.suspicion = suspicion{}
	if r.runtime != nil {
		r.lastMetrics = new(*r.metrics())
		r.resumed = true
	} else if !r.Shared {
		r.lastMetrics = &cluster.Metrics{At: r.Loop.Now()}
	}
	if r.lastMetrics != nil {
		r.lastMetrics.Failure = reason
	}
	r.end(r)
	// Its memory goes with the last pointer to it.
	r.runtime, r.workers = nil, nil
}

func (r *run) recordSetAside() error {
	if r.asideFor == "" || r.asideStored {
		return nil
	}
	err := records.SetAside(r.Store, r.id, r.asideFor)
	r.asideStored = err == nil
	return err
}

// reactivated reports whether a user has taken t back into use, and if so ends r.
func (r *run) reactivated(t *records.Topology) bool {
	if !r.asideStored || t.Base.SetAside != "" {
		return false
	}
	r.disarm()
	return true
}

var errOverBudget = errors.New("past its memory budget")

// reserveTasks refuses more tasks than there is memory for.
func (r *run) reserveTasks(tasks int) error {
	need := int64(tasks) * memory.TaskBytes
	share := r.share
	if share == nil {
		share = r.Memory.Join(func() int64 { return need })
		defer share.Leave()
	}
	if budget := share.Bytes(); need > budget {
		return fmt.Errorf("its %d tasks need %s, which is %w of %s", tasks, textio.Size(int(need)), errOverBudget, textio.Size(int(budget)))
	}
	r.taskMemory.Store(need)
	return nil
}

// withSource adds to cause where the budget comes from.
func (r *run) withSource(cause error) error {
	return fmt.Errorf("%w (topologies share half of %s, which is %s)", cause, r.Memory.Of.Source, textio.Size(int(r.Memory.Of.Bytes)))
}
