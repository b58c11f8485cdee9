package cmd

import (
	"slices"
	"strconv"
	"strings"

	"stormtui/engine/cluster"
	"stormtui/lang"
	"stormtui/themes"
	"stormtui/views"
	"stormtui/views/account"
)

// submission is the JSON of plan and submit.
type submission struct {
	OK       bool           `json:"ok"`
	File     string         `json:"file"`
	ID       string         `json:"id,omitempty"`
	Steps    []stepResult   `json:"steps"`
	Tasks    []cluster.Task `json:"tasks,omitzero"`
	Workers  []workerResult `json:"workers,omitzero"`
	Warnings []string       `json:"warnings,omitempty"`
	Error    *cluster.Error `json:"error,omitempty"`
}

type stepResult struct {
	Name    string  `json:"name"`
	OK      bool    `json:"ok"`
	Seconds float64 `json:"seconds"`
	// Explanation and Source are there with --explain.
	Explanation []string       `json:"explanation,omitempty"`
	Source      cluster.Source `json:"source,omitzero"`
}

type workerResult struct {
	cluster.Worker
	Tasks []int `json:"tasks"`
}

func workerResults(plan cluster.Plan) []workerResult {
	workers := make([]workerResult, len(plan.Workers))
	for i, w := range plan.Workers {
		workers[i] = workerResult{w, w.Tasks()}
	}
	return workers
}

// printUnread reports a file that never reached the pipeline.
func (a *program) printUnread(file string, err error) {
	if a.json {
		a.printJSON(submission{File: file, Steps: []stepResult{}, Error: refusal(err)})
	}
	a.warn("%v", err)
}

// printSubmission reports a submission that has ended, well or not.
func (a *program) printSubmission(file string, p cluster.Progress, explain bool) {
	if a.json {
		a.printJSON(submissionResult(file, p, explain))
		return
	}
	a.printSteps(p, explain)
	for _, warning := range p.Warnings {
		a.warn("warning: %s", warning)
	}
	if p.Err != nil {
		a.warn("%s: refused: %v", file, p.Err)
		return
	}
	a.say("\n%s: %s", p.ID, sizeText(p.Plan, p.Warnings))
	a.printPlan(p.Plan)
	if explain && p.Explainer != nil {
		a.printReasons(p.Explainer)
	}
}

// sizeText gives a plan's tasks and, unless they are not predicted, its workers.
func sizeText(plan cluster.Plan, warnings []string) string {
	tasks := views.Plural(len(plan.Tasks), "task")
	unpredicted := func(warning string) bool { return strings.HasPrefix(warning, cluster.NotPredicted) }
	if len(plan.Workers) == 0 && slices.ContainsFunc(warnings, unpredicted) {
		return tasks + "; " + cluster.NotPredicted
	}
	return tasks + " on " + views.Plural(len(plan.Workers), "worker")
}

func submissionResult(file string, p cluster.Progress, explain bool) submission {
	s := submission{OK: p.Err == nil, File: file, Steps: []stepResult{}, Warnings: p.Warnings, Error: p.Err}
	for _, step := range p.Steps {
		if step.State == cluster.StepWaiting {
			continue
		}
		result := stepResult{Name: step.Name, OK: step.State != cluster.StepFailed, Seconds: step.Took.Seconds()}
		if explain {
			result.Explanation = explanation(step)
			result.Source = step.Source
		}
		s.Steps = append(s.Steps, result)
	}
	if s.OK {
		s.ID = p.ID
		s.Tasks = append([]cluster.Task{}, p.Plan.Tasks...)
		s.Workers = workerResults(p.Plan)
	}
	return s
}

// plain draws without styles.
var plain = &themes.Theme{}

func explanation(step cluster.Step) []string {
	const width = 96
	return append(account.Step(plain, step, width), account.Writes(plain, step, width)...)
}

func (a *program) printSteps(p cluster.Progress, explain bool) {
	for _, step := range p.Steps {
		if step.State == cluster.StepWaiting {
			continue
		}
		a.say("%s", account.Heading(plain, step, 34))
		if explain {
			for _, line := range explanation(step) {
				a.say("%s", strings.TrimRight("    "+line, " "))
			}
			a.say("")
		}
	}
}

// printPlan lists the tasks by component, and then by worker.
func (a *program) printPlan(plan cluster.Plan) {
	rows := [][]string{{"COMPONENT", "TYPE", "EXECUTORS", "TASKS"}}
	for _, c := range account.ByComponent(plan) {
		rows = append(rows, []string{c.ID, string(c.Type), strconv.Itoa(len(c.Executors)), account.Ranges(c.Executors)})
	}
	if len(rows) > 1 {
		a.say("\n%s", table("llrl", rows))
	}
	rows = [][]string{{"WORKER", "TASKS"}}
	for _, w := range plan.Workers {
		rows = append(rows, []string{w.String(), account.Holds(w.Executors)})
	}
	if len(rows) > 1 {
		a.say("\n%s", table("ll", rows))
	}
}

func (a *program) printReasons(explainer cluster.Explainer) {
	rows := [][]string{{"TASK", "COMPONENT", "WORKER", "WHY HERE, IN THE ORDER PLACED"}}
	for _, p := range explainer.Order() {
		rows = append(rows, []string{account.Ranges([]cluster.Executor{p.Executor}), p.Executor.Component, p.Slot.String(), lang.Text(p.Reason)})
	}
	a.say("\n%s", table("rlll", rows))
}
