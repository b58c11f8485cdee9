package cmd

import (
	"fmt"
	"slices"
	"time"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/component"
	"stormtui/engine/topology"
	"stormtui/views"
	"stormtui/views/live"
)

// runWatcher prints a run's errors and logs as they come, and on a terminal
// keeps a line of progress beneath them.
type runWatcher struct {
	program *program
	// width is 0 when no progress is drawn.
	width     int
	drawn     time.Time
	lastError cluster.TaskError
	lastLog   cluster.LogLine
	// unpaired counts the errors seen in the log, less those seen in the store: most come by both.
	unpaired map[string]int
	// drainBegan is zero until a drain, and drainNoted is set once a slow one has been explained.
	drainBegan time.Time
	drainNoted bool
	failures   failureNews
}

func newRunWatcher(a *program, printsRows bool) *runWatcher {
	w := &runWatcher{program: a, width: terminalWidth(a.stderr), unpaired: map[string]int{}}
	if printsRows && terminalWidth(a.stdout) > 0 {
		w.width = 0 // the rows themselves show the progress
	}
	return w
}

func (w *runWatcher) watch(t *cluster.Topology, draining bool) {
	for _, l := range after(t.Metrics.Logs, w.lastLog) {
		w.lastLog = l
		switch line := fmt.Sprintf("%s: %s: %s", live.Speaker(l.Component, l.Task), l.Level, l.Text); l.Level {
		case "debug", "trace":
		case "error":
			w.printOnce(line, +1)
		default:
			w.print(line)
		}
	}
	for _, e := range after(t.Errors, w.lastError) {
		w.lastError = e
		w.printOnce(fmt.Sprintf("%s: error: %s", live.Speaker(e.Component, e.Task), e.Message), -1)
	}
	for _, line := range w.failures.lines(t.Metrics) {
		w.print(line)
	}
	if draining && !t.Metrics.Finished {
		w.noteDrain()
	}
	if w.width > 0 && time.Since(w.drawn) > 90*time.Millisecond {
		w.drawn = time.Now()
		fmt.Fprintf(w.program.stderr, "\r%s\x1b[K", views.Truncate(views.Clean(progressText(t)), w.width-1))
	}
}

func (w *runWatcher) print(line string) {
	w.clear()
	w.program.warn("%s", line)
}

// printOnce prints an error unless it has already come by the other way.
func (w *runWatcher) printOnce(line string, way int) {
	const remembered = 1000
	if w.unpaired[line]*way >= 0 {
		w.print(line)
	}
	if len(w.unpaired) >= remembered {
		clear(w.unpaired)
	}
	w.unpaired[line] += way
}

func (w *runWatcher) noteDrain() {
	switch {
	case w.drainBegan.IsZero():
		w.drainBegan = time.Now()
	case !w.drainNoted && time.Since(w.drainBegan) > time.Second:
		w.drainNoted = true
		w.print("draining: the spouts have stopped, and queued tuples get up to one message timeout; Ctrl-C stops at once")
	}
}

func (w *runWatcher) clear() {
	if !w.drawn.IsZero() {
		w.drawn = time.Time{}
		fmt.Fprint(w.program.stderr, "\r\x1b[K")
	}
}

// after returns what follows last in a list that drops its oldest items.
func after[T comparable](list []T, last T) []T {
	for i, item := range slices.Backward(list) {
		if item == last {
			return list[i+1:]
		}
	}
	return list
}

func progressText(t *cluster.Topology) string {
	line := views.Duration(t.Metrics.Uptime.Truncate(100 * time.Millisecond))
	for role, c := range t.Graph.Components() {
		switch m := t.Metrics.Component(c.ID); {
		case len(line) > 400:
			return line
		case m == nil || c.ID == topology.CheckpointSpout:
		case role == topology.Bolt:
			line += fmt.Sprintf(" · %s %s", c.ID, views.Compact(float64(m.Executed)))
		default:
			line += fmt.Sprintf(" · %s %s (%s)", c.ID, views.Compact(float64(m.Emitted)), m.Doing)
		}
	}
	return line
}

func summaryText(t *cluster.Topology, s app.Summary, virtual bool) string {
	rows := [][]string{{"COMPONENT", "EMITTED", "EXECUTED", "ACKED", "FAILED"}}
	duplicates := slices.ContainsFunc(s.Components, func(c app.ComponentSummary) bool { return c.Duplicates > 0 })
	if duplicates {
		rows[0] = append(rows[0], "DUPLICATES")
	}
	for _, c := range s.Components {
		row := []string{c.ID, views.Count(c.Emitted), views.Count(c.Executed), views.Count(c.Acked), views.Count(c.Failed), views.Count(c.Duplicates)}
		rows = append(rows, row[:len(rows[0])])
	}
	clock := ""
	if virtual {
		clock = " of virtual time"
	}
	return fmt.Sprintf("%s ran for %s%s: %s on %s\n%s", t.Name, views.Duration(s.Elapsed), clock,
		views.Plural(len(t.Plan.Tasks), "task"), views.Plural(len(t.Plan.Workers), "worker"), table("lrrrrr", rows))
}

// caveats are the reasons that a run's output may not be exact.
func caveats(t *cluster.Topology, s app.Summary) []string {
	if t == nil {
		return nil
	}
	var said []string
	for _, reason := range s.Inexact {
		said = append(said, "not exact: "+reason)
	}
	exact := s.Delivery == topology.Exact
	note := func(n int64, id, noun, rest string) {
		if n > 0 {
			said = append(said, fmt.Sprintf("%s: %s %s", id, views.Plural(int(n), noun), rest))
		}
	}
	for _, c := range s.Components {
		note(c.Rejected, c.ID, "bad row", "could not be used")
		note(c.Late, c.ID, "late tuple", "missed a window")
		if !exact {
			note(c.Replayed, c.ID, "tuple", "replayed, so something may have been counted twice")
		}
		note(c.GivenUp, c.ID, "tuple", "given up")
		m := t.Metrics.Component(c.ID)
		note(m.Counters["abandoned"], c.ID, "tuple", "abandoned: the drain could not wait for them")
		note(m.Counters["overflowed"], c.ID, "tuple", "dropped, because a loop kept filling its own queues")
		note(m.Counters[component.Lost], c.ID, "tuple", "failed and lost, since no spout tracked them")
		if m.Type == topology.Spout {
			note(int64(m.Pending), c.ID, "tuple", "still pending at the end")
			if c.Replayed == 0 && !exact {
				note(c.Failed-c.GivenUp, c.ID, "tuple", "failed; any replay may have counted something twice")
			}
		}
	}
	if exact {
		note(int64(t.Metrics.Restarts), t.Name, "worker", "died and started again")
	} else {
		note(int64(t.Metrics.Restarts), t.Name, "worker", "died; state that was not checkpointed was lost, and replays may have counted something twice")
	}
	return said
}
