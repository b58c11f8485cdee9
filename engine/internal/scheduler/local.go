package scheduler

import "stormtui/engine/internal/rules"

// localMode is JStorm's local mode: one supervisor, and all tasks in one worker.
type localMode struct{ noSettings }

func (localMode) Assign(in Input) (Result, error) { return newJob(in).run((*job).local) }

func (j *job) local() error {
	if len(j.nodes) != 1 {
		return refuse("local mode needs exactly one supervisor, and the cluster has %d", len(j.nodes))
	}
	only, port := j.nodes[0], 0
	if j.Type != New && len(j.Old) > 0 {
		j.freeOldPorts(nil)
		port = j.Old[0].Port
	}
	if len(only.free) == 0 {
		return refuse("local mode needs one free slot, and %s has none: kill a topology or add a slot", only.host)
	}
	w := j.addWorker()
	w.slot = only.take(port)
	for e := range j.placed {
		j.record(e, w, onlyWorker)
	}
	j.note("workers", "1: local mode puts all %s on %s, whatever %s says", rules.Plural(len(Worker{Executors: j.Executors}.Tasks()), "task"), w.slot, rules.Workers)
	return nil
}
