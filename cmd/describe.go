package cmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/views"
	"stormtui/views/account"
	"stormtui/views/live"
)

type description struct {
	OK bool `json:"ok"`
	topologyState
	Rules   string            `json:"rules"`
	Conf    topology.Map      `json:"conf"`
	Tasks   []cluster.Task    `json:"tasks"`
	Workers []describedWorker `json:"workers"`
	Window  string            `json:"window,omitempty"`
	Metrics *cluster.Metrics  `json:"metrics,omitempty"`
	// Partitions are by spout.
	Partitions map[string][]cluster.Partition `json:"partitions,omitempty"`
	Errors     []describedError               `json:"errors"`
	Events     []cluster.Event                `json:"events"`
}

type describedWorker struct {
	workerResult
	Phase   cluster.WorkerPhase `json:"phase"`
	Started time.Time           `json:"started,omitzero"`
}

type describedError struct {
	At        time.Time `json:"at"`
	Task      int       `json:"task"`
	Component string    `json:"component"`
	Message   string    `json:"message"`
}

func (a *program) describeCommand() *cobra.Command {
	var lag bool
	var window string
	c := a.topologyCommand("describe NAME", "Show a topology's components, workers, counts, conf and errors",
		func(ctx context.Context, on connection, args []string) error {
			t, err := on.measured(ctx, args[0])
			if err != nil {
				return err
			}
			t, err = overWindow(on.view, t, cluster.Window(window))
			if err != nil {
				return err
			}
			d := describe(on.view, t)
			d.Window = window
			d.Partitions, err = partitionsOf(ctx, t, lag)
			if err != nil {
				return err
			}
			if a.json {
				a.printJSON(d)
			} else {
				a.printDescription(d, t, on.view.At)
			}
			return nil
		})
	c.Flags().BoolVar(&lag, "lag", false, "ask the Kafka brokers that its spouts name how far behind they are")
	c.Example = "  stormtui describe wordcount --cluster zk://localhost:2181\n  stormtui describe wordcount --window 10m --cluster storm://nimbus:6627"
	c.Flags().StringVar(&window, "window", "", "on Storm, the figures of the last 10m, 3h or 1d, or of all time: all")
	completeFlag(c, "window", "10m", "3h", "1d", "all")
	return c
}

// overWindow returns t with the figures of a window, if one is given.
func overWindow(view *cluster.Snapshot, t *cluster.Topology, w cluster.Window) (*cluster.Topology, error) {
	switch {
	case w == "":
		return t, nil
	case !slices.Contains(cluster.Windows, w):
		return nil, fmt.Errorf("--window %s: choose 10m, 3h, 1d or all", w)
	case view.Kind != cluster.Storm && w != cluster.AllTime:
		return nil, fmt.Errorf("--window %s: only a storm:// cluster keeps figures by window", w)
	}
	over := *t
	over.Metrics = t.Metrics.Over(w)
	return &over, nil
}

func describe(view *cluster.Snapshot, t *cluster.Topology) description {
	d := description{
		OK: true, topologyState: stateOf(t), Rules: t.Rules, Conf: t.Conf, Tasks: append([]cluster.Task{}, t.Plan.Tasks...),
		Workers: []describedWorker{}, Metrics: t.Metrics, Errors: []describedError{}, Events: []cluster.Event{},
	}
	for i, w := range workerResults(t.Plan) {
		d.Workers = append(d.Workers, describedWorker{w, t.Workers[i].Phase, t.Workers[i].Started})
	}
	for _, e := range t.Errors {
		d.Errors = append(d.Errors, describedError(e))
	}
	for _, e := range view.Events {
		// An earlier topology may have had the name.
		if e.Topology == t.Name && !e.At.Before(t.Launched) {
			d.Events = append(d.Events, e)
		}
	}
	return d
}

func (a *program) printDescription(d description, t *cluster.Topology, now time.Time) {
	const recent = 10
	head := [][]string{
		{"Name", t.Name}, {"ID", t.ID}, {"Status", statusText(t, now)}, {"Owner", cmp.Or(t.Owner, "-")},
		{"Rules", t.Rules}, {"Uptime", age(t.Launched, now)},
	}
	if t.Trouble != "" {
		head = append(head, []string{"Trouble", t.Trouble})
	}
	if m := t.Metrics; m != nil && m.Sampled {
		head = append(head, []string{"Counts", "sampled, " + age(m.At, now) + " old; " + live.WindowText(cluster.Window(d.Window))})
	}
	a.say("%s", table("ll", head))
	a.printSection("lllrrrrrrrrr", componentRows(t))
	a.printPartitions(t, d.Partitions)

	workers := [][]string{{"WORKER", "STATE", "UPTIME", "TASKS"}}
	for _, w := range d.Workers {
		workers = append(workers, []string{w.String(), string(w.Phase), age(w.Started, now), account.Holds(w.Executors)})
	}
	conf := [][]string{{"CONF", "VALUE"}}
	for _, e := range t.Conf {
		conf = append(conf, []string{e.Key, views.Truncate(account.Value(e.Key, e.Value), 100)})
	}
	errs := [][]string{{"ERROR AT", "TASK", "MESSAGE"}}
	for _, e := range d.Errors[max(len(d.Errors)-recent, 0):] {
		row := []string{clockTime(e.At), live.Speaker(e.Component, e.Task)}
		for _, line := range views.Lines(e.Message + "\n") { // a whole stack trace
			errs = append(errs, append(row, line))
			row = []string{"", ""}
		}
	}
	events := [][]string{{"EVENT AT", "WHAT"}}
	for _, e := range d.Events[max(len(d.Events)-recent, 0):] {
		events = append(events, []string{clockTime(e.At), e.Text})
	}
	a.printSection("llrl", workers)
	a.printSection("ll", conf)
	a.printSection("lll", errs)
	a.printSection("ll", events)
}

func clockTime(t time.Time) string { return t.Local().Format(time.TimeOnly) }

// printSection prints a table, unless it has only its heading.
func (a *program) printSection(align string, rows [][]string) {
	if len(rows) > 1 {
		a.say("\n%s", table(align, rows))
	}
}

func componentRows(t *cluster.Topology) [][]string {
	counts := map[string]cluster.Counts{}
	if t.Metrics != nil {
		for _, m := range t.Metrics.Components {
			counts[m.ID] = m.Counts
		}
	}
	sampled := t.Metrics != nil && t.Metrics.Sampled
	if t.Metrics != nil && !sampled {
		for _, edge := range t.Metrics.Edges {
			n := counts[edge.From]
			n.Transferred += edge.Transferred
			counts[edge.From] = n
		}
	}
	rows := [][]string{{"COMPONENT", "TYPE", "TASKS", "EXECUTORS", "EMITTED", "TRANSFERRED", "EXECUTED", "ACKED", "FAILED", "CAPACITY", "LATENCY"}}
	if sampled {
		rows[0] = append(rows[0], "PROCESS")
	}
	for _, c := range account.ByComponent(t.Plan) {
		row := []string{c.ID, string(c.Type), views.Truncate(account.Ranges(c.Executors), 30), strconv.Itoa(len(c.Executors))}
		if n, ok := counts[c.ID]; ok {
			row = append(row, views.Count(n.Emitted), views.Count(n.Transferred), views.Count(n.Executed), views.Count(n.Acked),
				views.Count(n.Failed), fmt.Sprintf("%.2f", n.Capacity), latencyText(n.Mean), latencyText(n.Process))
			row = row[:len(rows[0])]
		}
		rows = append(rows, row)
	}
	return rows
}

func latencyText(d time.Duration) string {
	if d == 0 {
		return "-"
	}
	return views.Duration(d)
}
