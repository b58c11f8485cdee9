package course

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"stormtui/engine/internal/format/flux"
	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/internal/format/yamltree"
	"stormtui/engine/internal/near"
	"stormtui/engine/topology"
)

// checkDrafts looks at the lesson's topology and at what its solutions make of it.
// A draft that cannot be read only warns, since fixing it may be the exercise.
func (r *reader) checkDrafts(l *Lesson) {
	if flux.Is([]byte(l.Topology)) {
		return // it may include files, which are not written yet
	}
	root := r.Tree.Root()
	first := topofile.Parse("lesson.yaml", []byte(l.Topology))
	for _, p := range first.Problems() {
		r.Report(topology.Warning, root.Get("topology"), codeTopology, "line %d of the topology: %s", p.Line, p.Message).Hint = p.Hint
	}
	solutionOf := func(step int) yamltree.Node { return root.Get("steps", strconv.Itoa(step), "solution") }
	stages, err := l.Stages(first)
	if err != nil {
		r.Report(topology.Error, solutionOf(len(stages)-1), codeSolution, "%v", err)
		return
	}
	ids := map[string]bool{}
	before := first
	for i, stage := range stages {
		if problems := stage.Draft.Problems(); len(problems) > len(before.Problems()) {
			r.Report(topology.Error, solutionOf(i-1), codeSolution, "after this solution, %s", problems[0].Message).Hint = problems[0].Hint
			return
		}
		for _, c := range stage.Draft.Topology().Components() {
			ids[c.ID] = true
		}
		before = stage.Draft
	}
	if len(first.Problems()) == 0 {
		r.checkNames(slices.Sorted(maps.Keys(ids)))
	}
}

// checkNames only warns, since a step may ask the learner to add the component.
func (r *reader) checkNames(ids []string) {
	for _, named := range r.named {
		if slices.Contains(ids, named.id) || strings.HasPrefix(named.id, "__") {
			continue
		}
		p := r.Report(topology.Warning, named.at, codeValue, "neither the topology nor a solution has a component %s", yamltree.Quote(named.id))
		if nearest, ok := near.Nearest(named.id, ids); ok {
			p.Hint = "Did you mean " + strconv.Quote(nearest) + "?"
		}
	}
}
