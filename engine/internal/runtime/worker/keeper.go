package worker

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"stormtui/engine/component"
	"stormtui/engine/internal/runtime/state"
	"stormtui/engine/topology"
)

// keeper holds the state of a bolt's tasks, by their index, through every worker that runs them.
type keeper struct {
	mu    sync.Mutex
	tasks []*keptState
	// stored is how many the last checkpoint had.
	stored int
}

// keptState is all that the engine keeps for one task.
type keptState struct {
	// state is nil until a task has asked for it, and entries are to be loaded into it then.
	state   component.State
	entries state.Entries
	// queues are in the order of their origins.
	queues    []*laneQueue
	watermark int64
	// user is the executor that last had it.
	user *executor
	// changed is set when it may differ from its last checkpoint.
	changed bool
}

var errStateInUse = errors.New("its state is still in use by a worker that is stuck in a call")

// claim returns the state of t, after dividing all anew if the bolt has been resized.
func (k *keeper) claim(t *task) (*keptState, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	n := t.exec.node
	if len(k.tasks) != len(n.tasks) {
		if slices.ContainsFunc(k.tasks, (*keptState).inUse) {
			return nil, errStateInUse
		}
		if err := k.resize(t.exec); err != nil {
			return nil, fmt.Errorf("moving its state to %d tasks: %w", len(n.tasks), err)
		}
	}
	kept := k.tasks[t.TaskIndex()]
	if kept.user != t.exec && kept.inUse() {
		return nil, errStateInUse
	}
	kept.user = t.exec
	return kept, nil
}

func (s *keptState) inUse() bool { return s.user != nil && !s.user.closed.Load() }

func (s *keptState) save() (state.Entries, error) {
	if s.state == nil {
		return s.entries, nil
	}
	return state.Save(s.state)
}

// open returns the state, which is empty with its entries loaded if there is none yet.
func (s *keptState) open(empty component.State) (component.State, error) {
	if s.state == nil {
		if err := s.entries.Each(empty.Load); err != nil {
			return nil, fmt.Errorf("loading its state: %w", err)
		}
		s.state, s.entries = empty, nil
	}
	return s.state, nil
}

// resize sends each entry and each waiting tuple to the task that its key now goes to.
func (k *keeper) resize(e *executor) error {
	n := e.node
	watermark := int64(component.BeforeAll)
	if len(k.tasks) > 0 {
		watermark = slices.MinFunc(k.tasks, func(a, b *keptState) int { return cmp.Compare(a.watermark, b.watermark) }).watermark
	}
	resized := make([]*keptState, len(n.tasks))
	for i := range resized {
		resized[i] = &keptState{watermark: watermark, changed: true}
	}
	input, positions := e.lay.keyedInput(n)
	for index, old := range k.tasks {
		entries, err := old.save()
		if err != nil {
			return err
		}
		err = entries.Each(func(key []topology.Value, data []byte) error {
			to := resized[index%len(resized)]
			if input != nil && key != nil {
				if len(key) <= slices.Max(positions) {
					return fmt.Errorf("an entry's key is %s, which lacks some of %s", topology.List(key...), input.input.Fields)
				}
				to = resized[input.indexOf(e.rt.cfg.Rules, key, positions)]
			}
			to.entries = to.entries.With(key, data)
			return nil
		})
		if err != nil {
			return err
		}
	}
	for index, old := range k.tasks {
		for _, q := range old.queues {
			q.handOn(e, resized, index)
		}
	}
	k.tasks = resized
	return nil
}

// keyedInput returns an input that is grouped by fields of the bolt's key, and where they are in that key.
func (l *layout) keyedInput(n *node) (*edge, []int) {
	for _, in := range n.spec.Inputs {
		e := l.edgeOf[edgeID(in, n.spec.ID)]
		if e == nil || in.Grouping != topology.Fields || len(in.Fields) == 0 {
			continue
		}
		key := in.Fields
		if n.plan.Key != nil {
			key = n.plan.Key(in)
		}
		var positions []int
		for _, field := range in.Fields {
			positions = append(positions, slices.Index(key, field))
		}
		if !slices.Contains(positions, -1) {
			return e, positions
		}
	}
	return nil, nil
}

// rightTask returns the index of the task that a tuple belongs to, or other if any will do.
func (e *executor) rightTask(source *component.Source, values []topology.Value, other int) int {
	switch input := e.lay.inputFrom(e.node, source); {
	case input == nil:
		return other
	case input.input.Grouping == topology.Fields && len(input.key) > 0:
		key, positions := input.keyOf(values)
		return input.indexOf(e.rt.cfg.Rules, key, positions)
	case input.input.Grouping == topology.Fields || input.input.Grouping == topology.Global:
		return 0
	default:
		return other
	}
}

// bytes is roughly the memory of the state and the waiting tuples.
func (s *keptState) bytes() int64 {
	total := int64(len(s.entries))
	if s.state != nil {
		total += s.state.Size()
	}
	for _, q := range s.queues {
		total += int64(q.Bytes())
	}
	return total
}
