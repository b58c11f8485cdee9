package worker

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"stormtui/engine/component"
	"stormtui/engine/internal/runtime/inspect"
	"stormtui/engine/internal/runtime/origin"
	"stormtui/engine/internal/runtime/progress"
	"stormtui/engine/topology"
)

// A checkpoint has the manifest as one part, and each task's state as another.
// The manifest is a line with its format, then a gob, so the names of the fields
// below are a stored format.
const (
	manifestKey    = "#manifest"
	manifestFormat = 2
)

func entriesKey(component string, index int) string {
	return "#state#" + url.PathEscape(component) + "#" + strconv.Itoa(index)
}

type manifest struct {
	// Seed is the first host's, so that generated input goes on as it began.
	Seed    uint64
	Origins []origin.Saved
	Bolts   []savedBolt
	Outputs []savedOutput
	Doubts  []string
	// MayLose and Loses name the bolts that hold results in their own memory.
	MayLose, Loses []string
}

type savedOutput struct {
	Key  string
	Data []byte
}

type savedBolt struct {
	ID      string
	Applied []origin.SavedIdentity
	Lanes   []savedLane
	Tasks   []savedTask
}

type savedLane struct {
	Origin uint32
	Times  []progress.Step
}

type savedTask struct {
	Watermark int64
	Waiting   []savedTuple
}

type savedTuple struct {
	Identity     origin.SavedIdentity
	From, Stream string
	Task         int
	Values       []topology.Value
}

func (m *manifest) encode() ([]byte, error) {
	text := bytes.NewBufferString(strconv.Itoa(manifestFormat) + "\n")
	err := gob.NewEncoder(text).Encode(m)
	return text.Bytes(), err
}

var errDamaged = errors.New("its checkpoint is damaged: kill the topology and submit it again")

func decodeManifest(data []byte) (*manifest, error) {
	line, rest, _ := bytes.Cut(data, []byte{'\n'})
	format, err := strconv.Atoi(string(line))
	if err == nil && format > manifestFormat {
		return nil, fmt.Errorf("its checkpoint has format %d, and this stormtui reads up to %d: upgrade it", format, manifestFormat)
	}
	var m manifest
	if err != nil || gob.NewDecoder(bytes.NewReader(rest)).Decode(&m) != nil {
		return nil, errDamaged
	}
	return &m, nil
}

// saveBolt returns a bolt for the manifest, and adds the states that have changed to parts. No task may be running.
func saveBolt(n *node, parts map[string][]byte) (savedBolt, error) {
	saved := savedBolt{ID: n.spec.ID, Applied: n.applied.Save(n.complete)}
	n.keeper.mu.Lock()
	defer n.keeper.mu.Unlock()
	for index, kept := range n.keeper.tasks {
		if kept.changed {
			entries, err := kept.save()
			if err != nil {
				return saved, fmt.Errorf("saving the state of %s: %w", n.spec.ID, err)
			}
			if len(entries) == 0 {
				entries = nil
			}
			parts[entriesKey(n.spec.ID, index)], kept.changed = entries, false
		}
		task := savedTask{Watermark: kept.watermark}
		for _, q := range kept.queues {
			for _, w := range q.All() {
				task.Waiting = append(task.Waiting, savedTuple{
					Identity: origin.SavedIdentity{Origin: q.origin.ID, Seq: w.Seq, Path: w.Path},
					From:     w.Source.Component, Stream: w.Source.Stream, Task: w.Task, Values: w.Values,
				})
			}
		}
		saved.Tasks = append(saved.Tasks, task)
	}
	for index := len(n.keeper.tasks); index < n.keeper.stored; index++ {
		parts[entriesKey(n.spec.ID, index)] = nil
	}
	n.keeper.stored = len(n.keeper.tasks)
	for _, o := range slices.SortedFunc(maps.Keys(n.lanes.byOrigin), func(a, b *origin.Origin) int { return int(a.ID) - int(b.ID) }) {
		if times := n.lanes.byOrigin[o].times.Steps; len(times) > 0 {
			saved.Lanes = append(saved.Lanes, savedLane{o.ID, times})
		}
	}
	return saved, nil
}

// restore puts a checkpoint back, before any worker starts.
func (r *Runtime) restore(m *manifest, parts map[string][]byte) error {
	lay := r.layout.Load()
	r.cfg.Seed, r.verdict.doubts = m.Seed, m.Doubts
	if r.origins.Restore(m.Origins) != nil || len(r.origins.All()) != len(m.Origins) {
		return errDamaged
	}
	for level, bolts := range [][]string{mayLose: m.MayLose, loses: m.Loses} {
		for _, id := range bolts {
			r.admitRisk(risk(level), inspect.Place{Component: id}, "the host changed")
		}
	}
	for _, saved := range m.Bolts {
		n := lay.nodeOf[saved.ID]
		if n == nil || n.applied.Restore(saved.Applied) != nil || !r.restoreBolt(n, saved, parts) {
			return errDamaged
		}
	}
	for _, o := range r.origins.All() {
		n := lay.nodeOf[o.Component]
		if n == nil || !r.restoreMessages(n, o) {
			return errDamaged
		}
		o.Rest(0) // until a task asks for it: its file may be gone
		if o.Once && n.feedsState {
			r.verdict.doubt(o.Component, "cannot read its input again, so rows may have been repeated or skipped when the host changed")
		}
	}
	return nil
}

func (r *Runtime) restoreBolt(n *node, saved savedBolt, parts map[string][]byte) bool {
	lay := r.layout.Load()
	known := func(id uint32) bool { return id > 0 && int(id) <= len(r.origins.All()) }
	for _, lane := range saved.Lanes {
		if !known(lane.Origin) {
			return false
		}
		n.lanes.open(r.origins.Get(lane.Origin)).times.Steps = lane.Times
	}
	for index, task := range saved.Tasks {
		kept := &keptState{entries: parts[entriesKey(saved.ID, index)], watermark: task.Watermark}
		n.keeper.tasks, n.keeper.stored = append(n.keeper.tasks, kept), index+1
		for _, w := range task.Waiting {
			if !known(w.Identity.Origin) || lay.inputFrom(n, &component.Source{Component: w.From, Stream: w.Stream}) == nil {
				return false
			}
			source := &lay.nodeOf[w.From].stream(w.Stream).source
			if len(source.Fields) != len(w.Values) {
				return false
			}
			kept.queue(&n.lanes, r.origins.Get(w.Identity.Origin)).push(progress.Waiting{
				Seq: w.Identity.Seq, Path: w.Identity.Path, Source: source, Task: w.Task, Values: w.Values,
			})
		}
	}
	return true
}

// restoreMessages checks an origin's open messages, and has results hold the places that they stand in.
func (r *Runtime) restoreMessages(n *node, o *origin.Origin) bool {
	sound := true
	standing := map[uint32][]standingResult{}
	o.Each(func(seq uint64, m *origin.Message) {
		sound = sound && m.Output >= 0 && int(m.Output) < len(n.streams) && len(n.streams[m.Output].source.Fields) == len(m.Values)
		if m.Stands.Origin != 0 {
			sound = sound && len(n.keeper.tasks) > 0
			standing[m.Stands.Origin] = append(standing[m.Stands.Origin], standingResult{m.Stands.Seq, seq})
		}
	})
	for id, results := range standing {
		if sound {
			n.keeper.tasks[0].queue(&n.lanes, r.origins.Get(id)).addResults(results...)
		}
	}
	return sound
}
