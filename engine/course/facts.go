package course

import (
	"cmp"
	"slices"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/topology"
)

// Facts is what an expression can ask. docs/lessons.md lists them, and
// instructors' files depend on them: add, but never rename or remove.
type Facts struct {
	// Step is the one under way, from 1.
	Step   int                    `expr:"step"`
	Screen string                 `expr:"screen"`
	Shows  func(text string) bool `expr:"shows"`

	// Of the draft.
	Errors      int                          `expr:"errors"`
	Findings    []string                     `expr:"findings"`
	Kinds       []string                     `expr:"kinds"`
	Tasks       int                          `expr:"tasks"`
	Delivery    string                       `expr:"delivery"`
	IDOf        func(kind string) string     `expr:"id_of"`
	Parallelism func(id string) int          `expr:"parallelism"`
	Grouping    func(from, to string) string `expr:"grouping"`
	Setting     func(id, key string) string  `expr:"setting"`
	Readers     func(id, stream string) int  `expr:"readers"`
	// Conf and Layer tell of a component's conf, or with an empty id of the topology's.
	Conf  func(id, key string) string `expr:"conf"`
	Layer func(id, key string) string `expr:"layer"`

	// Submissions are those since the lesson began, oldest first.
	Submissions []submission `expr:"submissions"`

	// Of the cluster, and of the topology on it that has the draft's name.
	Status      string                  `expr:"status"`
	Current     bool                    `expr:"current"`
	Finished    bool                    `expr:"finished"`
	Workers     int                     `expr:"workers"`
	Healthy     bool                    `expr:"healthy"`
	Supervisors int                     `expr:"supervisors"`
	Events      []string                `expr:"events"`
	Measured    func(id string) figures `expr:"measured"`
	TasksOf     func(id string) []int   `expr:"tasks_of"`
	HostOf      func(task int) string   `expr:"host_of"`
}

type submission struct {
	// Steps is how many have run.
	Steps   int    `expr:"steps"`
	Done    bool   `expr:"done"`
	Refused string `expr:"refused"`
	// Tasks is 0 until make-tasks has run.
	Tasks int `expr:"tasks"`
}

type figures struct {
	Emitted    int64   `expr:"emitted"`
	Executed   int64   `expr:"executed"`
	Acked      int64   `expr:"acked"`
	Failed     int64   `expr:"failed"`
	TimedOut   int64   `expr:"timed_out"`
	Late       int64   `expr:"late"`
	Duplicates int64   `expr:"duplicates"`
	Pending    int     `expr:"pending"`
	Capacity   float64 `expr:"capacity"`
	Slowed     bool    `expr:"slowed"`
	SlowedMS   int64   `expr:"slowed_ms"`
	// Skew is the busiest task's work over the mean.
	Skew float64 `expr:"skew"`
	// Busiest is that task's id.
	Busiest int `expr:"busiest"`
}

// Gather returns the facts of a draft and a cluster. The caller adds Step, Screen and Shows.
func Gather(draft *app.Report, on *cluster.Snapshot, submitted []cluster.Progress) Facts {
	f := Facts{Supervisors: len(on.Supervisors)}
	f.ofDraft(draft)
	f.ofRunning(on.Topology(draft.Topology.Name), draft.Digest)
	for _, e := range on.Events {
		f.Events = append(f.Events, string(e.Kind))
	}
	for _, p := range submitted {
		one := submission{Steps: p.Next, Done: p.Done, Tasks: len(p.Plan.Tasks)}
		if p.Err != nil {
			one.Refused = string(p.Err.Kind)
		}
		f.Submissions = append(f.Submissions, one)
	}
	return f
}

func (f *Facts) ofDraft(r *app.Report) {
	f.Errors, f.Tasks = r.Count(topology.Error), r.Tasks
	f.Delivery = string(cmp.Or(r.Topology.Delivery, topology.Exact))
	for _, p := range r.Problems {
		f.Findings = append(f.Findings, p.Code)
	}
	lastOfKind := map[string]string{}
	for _, c := range r.Topology.Components() {
		f.Kinds = append(f.Kinds, c.Kind)
		lastOfKind[c.Kind] = c.ID
	}
	component := func(id string) *topology.Component {
		c, _ := r.Topology.Component(id)
		return cmp.Or(c, &topology.Component{})
	}
	f.IDOf = func(kind string) string { return lastOfKind[kind] }
	f.Parallelism = func(id string) int { return component(id).Parallelism }
	f.Setting = func(id, key string) string { return component(id).With.Get(key).String() }
	f.Grouping = func(from, to string) string {
		for _, in := range slices.Backward(component(to).Inputs) {
			if in.From == from {
				return string(in.Grouping)
			}
		}
		return ""
	}
	f.Readers = func(id, stream string) (n int) {
		for _, c := range r.Topology.Components() {
			if slices.ContainsFunc(c.Inputs, func(in topology.Input) bool { return in.From == id && in.Stream == stream }) {
				n++
			}
		}
		return n
	}
	effective := func(id, key string) topology.Effective {
		e, _ := r.ComponentLayers(id).Lookup(key)
		return e
	}
	f.Conf = func(id, key string) string { return effective(id, key).Value.String() }
	f.Layer = func(id, key string) string { return effective(id, key).Layer }
}

func (f *Facts) ofRunning(t *cluster.Topology, digest string) {
	if t == nil {
		t = &cluster.Topology{}
	}
	metrics := cmp.Or(t.Metrics, &cluster.Metrics{})
	f.Status, f.Workers, f.Finished = string(t.Status), len(t.Plan.Workers), metrics.Finished
	f.Current = t.Digest == digest
	unwell := func(w cluster.WorkerState) bool { return w.Phase != cluster.WorkerRunning }
	f.Healthy = t.Status != "" && t.Trouble == "" && !slices.ContainsFunc(t.Workers, unwell)
	f.Measured = func(id string) figures { return figuresOf(cmp.Or(metrics.Component(id), &cluster.ComponentMetrics{})) }
	f.TasksOf = func(id string) (tasks []int) {
		for _, task := range t.Plan.Tasks {
			if task.Component == id {
				tasks = append(tasks, task.ID)
			}
		}
		return tasks
	}
	f.HostOf = func(task int) string {
		for _, w := range t.Plan.Workers {
			if slices.Contains(w.Tasks(), task) {
				return w.Host
			}
		}
		return ""
	}
}

func figuresOf(c *cluster.ComponentMetrics) figures {
	f := figures{
		Emitted: c.Emitted, Executed: c.Executed, Acked: c.Acked, Failed: c.Failed, TimedOut: c.TimedOut,
		Late: c.Counters["late"], Duplicates: c.Counters["duplicates"], Pending: c.Pending, Capacity: c.Capacity,
		Slowed: c.Fault.Slow > 0, SlowedMS: c.Fault.Slow.Milliseconds(),
	}
	var most, total int64
	for _, task := range c.Tasks {
		work := task.Executed
		if c.Type != topology.Bolt {
			work = task.Emitted
		}
		if work > most {
			most, f.Busiest = work, task.Task
		}
		total += work
	}
	f.Skew = float64(most) * float64(len(c.Tasks)) / float64(max(total, 1))
	return f
}
