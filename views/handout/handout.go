// Package handout writes submissions as one page to hand out, in HTML or Markdown.
// It serves the application and is not a stable API.
package handout

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"stormtui/engine/cluster"
	"stormtui/engine/topology"
	"stormtui/lang"
	"stormtui/views"
	"stormtui/views/account"
	"stormtui/views/graph"
)

// Subject is one topology on a page.
type Subject struct {
	Name string
	// Submission has no steps if someone else made it.
	Submission cluster.Progress
}

// CheckName says whether the name of a file tells which format to write.
func CheckName(file string) error {
	if renderer(file) == nil {
		return fmt.Errorf("the name %q must end in .html or .md", file)
	}
	return nil
}

func renderer(file string) func(*page) []byte {
	switch strings.ToLower(filepath.Ext(file)) {
	case ".html", ".htm":
		return (*page).html
	case ".md", ".markdown":
		return (*page).markdown
	}
	return nil
}

// Render returns the page that a file of that name should hold. now is the cluster that the subjects went to.
func Render(file string, now *cluster.Snapshot, subjects ...Subject) ([]byte, error) {
	if err := CheckName(file); err != nil {
		return nil, err
	}
	p := &page{Language: lang.Current()}
	var names []string
	for _, s := range subjects {
		p.subject(s, now)
		names = append(names, views.Clean(s.Name))
	}
	p.Title = lang.Textf("Submitting %s", strings.Join(names, ", "))
	return renderer(file)(p), nil
}

func (p *page) subject(s Subject, now *cluster.Snapshot) {
	submitted := s.Submission
	running := now.Topology(s.Name)
	if running != nil && len(submitted.Steps) > 0 && (running.ID != submitted.ID || !submitted.Done) {
		running = nil // another topology of that name
	}
	p.heading(1, lang.Textf("Submitting %s", s.Name))
	p.outcome(submitted, running)
	p.graph(drawable(submitted, running))
	if len(submitted.Steps) > 0 {
		p.heading(2, lang.Text("Steps"))
	}
	for i, step := range submitted.Steps {
		if step.State != cluster.StepWaiting {
			p.step(i+1, account.Translated(step))
		}
	}
	if submitted.Err == nil {
		p.placement("Placement", submitted.Plan, submitted.Explainer)
	}
	if running != nil && fmt.Sprint(running.Plan.Workers) != fmt.Sprint(submitted.Plan.Workers) {
		p.placement("Placement now", running.Plan, running.Explainer)
	}
	if running != nil || submitted.Done && submitted.Err == nil {
		p.timeline(s, now.Events)
	}
}

func (p *page) outcome(submitted cluster.Progress, running *cluster.Topology) {
	switch {
	case submitted.Err != nil:
		p.note(lang.Text("Refused"), string(submitted.Err.Kind)+": "+submitted.Err.Message)
	case submitted.Done:
		p.note(lang.Text("Submitted"), submitted.ID+": "+lang.Text(account.Size(submitted.Plan)))
	case len(submitted.Steps) > 0:
		p.note(lang.Text("Paused"), lang.Textf("The next step is %s.", submitted.Steps[submitted.Next].Name))
	case running != nil:
		p.note(running.ID, lang.Text("It was not submitted from this workbench, so its steps are not known."))
	}
	for _, warning := range submitted.Warnings {
		p.note(lang.Text("Warning"), warning)
	}
}

// drawable returns the user's graph as built, or nil if the build has not been done.
func drawable(submitted cluster.Progress, running *cluster.Topology) *topology.Topology {
	switch {
	case len(submitted.Steps) > 0 && submitted.Steps[0].After != nil:
		return submitted.Steps[0].After
	case running != nil:
		return running.Graph
	}
	return nil
}

func (p *page) graph(t *topology.Topology) {
	if t == nil {
		return
	}
	p.heading(2, lang.Text("Graph"))
	if lines := picture(t); lines != nil {
		p.Blocks = append(p.Blocks, block{Picture: lines})
	}
	var rows [][]string
	for role, c := range t.Components() {
		var inputs []string
		for _, in := range c.Inputs {
			inputs = append(inputs, views.Clean(in.From)+" "+graph.Label(in))
		}
		rows = append(rows, []string{c.ID, string(role), c.Kind, strconv.Itoa(c.Parallelism), strings.Join(inputs, "\n")})
	}
	p.table(rows, "Component", "Type", "Kind", "Parallelism", "Reads")
}

func (p *page) placement(title string, plan cluster.Plan, explainer cluster.Explainer) {
	if len(plan.Workers) == 0 {
		return
	}
	p.heading(2, lang.Text(title))
	var rows [][]string
	for _, w := range plan.Workers {
		rows = append(rows, []string{w.String(), account.Holds(w.Executors)})
	}
	p.table(rows, "Worker", "Tasks")
	if explainer == nil {
		return
	}
	rows = nil
	for _, placed := range explainer.Order() {
		tasks := account.Ranges([]cluster.Executor{placed.Executor})
		rows = append(rows, []string{tasks, placed.Executor.Component, placed.Slot.String(), lang.Text(placed.Reason)})
	}
	p.table(rows, "Task", "Component", "Worker", "Why here, in the order placed")
}

// timeline lists the topology's events and the cluster's own, from its submission on.
func (p *page) timeline(s Subject, events []cluster.Event) {
	for i, e := range events {
		if id := s.Submission.ID; id != "" && e.Topology == s.Name && strings.Contains(e.Text, id) {
			events = events[i:]
			break
		}
	}
	var rows [][]string
	for _, e := range events {
		if e.Topology == "" || e.Topology == s.Name {
			rows = append(rows, []string{e.At.Format("15:04:05.000"), string(e.Kind), lang.Text(e.Text)})
		}
	}
	if rows != nil {
		p.heading(2, lang.Text("Timeline"))
		p.table(rows, "Time", "Event", "What happened")
	}
}
