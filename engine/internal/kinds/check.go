package kinds

import (
	"fmt"
	"slices"
	"strings"

	"stormtui/engine/document"
	"stormtui/engine/internal/near"
	"stormtui/engine/topology"
)

// The codes of this package's findings.
const (
	codeUnknownKind     = "unknown-kind"
	codeUnknownSetting  = "unknown-setting"
	codeSettingMissing  = "setting-missing"
	codeSettingInvalid  = "setting-invalid"
	codeUnknownField    = "unknown-field"
	codeExprInvalid     = "expr-invalid"
	codeFileMissing     = "file-missing"
	codeFileUnreadable  = "file-unreadable"
	codeWritesOwnInput  = "writes-own-input"
	codeFileShared      = "file-shared"
	codeOutputsMismatch = "outputs-mismatch"
	codeInputsInvalid   = "inputs-invalid"
	codeGroupingInvalid = "grouping-invalid"
	codeStandIn         = "grouping-stand-in"
	codeStateless       = "stateful-unsupported"
)

// Check returns the problems with the kinds, settings and custom groupings of a
// resolved topology. It reads file headers under dir and runs nothing.
func (c *Catalog) Check(t *topology.Topology, dir string) []document.Problem {
	g := newGraph(t)
	var readers, filers []*reader
	index := map[topology.Role]int{}
	for role, comp := range t.Components() {
		r := &reader{component: comp, role: role, index: index[role], dir: dir, reporting: true, inputs: g.inputs(comp)}
		index[role]++
		if c.checkSettings(r); r.effect.Path != "" {
			filers = append(filers, r)
		}
		for i := range comp.Inputs {
			if comp.Inputs[i].Grouping == topology.Custom {
				c.checkGrouping(r, i, g.input(&comp.Inputs[i]))
			}
		}
		readers = append(readers, r)
	}
	for i, h := range t.Hooks {
		r := &reader{component: hookComponent(h), index: i, dir: dir, reporting: true}
		c.checkSettings(r)
		readers = append(readers, r)
	}
	checkFiles(filers)
	var problems []document.Problem
	for _, r := range readers {
		problems = append(problems, r.problems...)
	}
	return problems
}

func (c *Catalog) checkSettings(r *reader) {
	comp := r.component
	if r.kind = c.find(comp.Kind, r.role); r.kind == nil {
		if !isSystem(comp.Kind) || !isSystem(comp.ID) && comp.ID != topology.CheckpointSpout {
			c.unknownKind(r)
		}
		return
	}
	r.checkNames()
	b := r.kind.read(r)
	r.effect = b.effect
	if b.fields != nil && !b.opaque && !comp.UnknownOutputs {
		r.checkOutputs(b.fields)
	}
	if comp.Stateful && !r.kind.CanBeStateful && r.role == topology.Bolt {
		r.report(topology.Warning, codeStateless, document.Path{"stateful"},
			"%s is stateful, but a %s has no state to checkpoint", r.subject(), comp.Kind).
			hint("only count, model and Go bolts keep their state").
			fix("remove stateful", document.Delete(r.path("stateful")))
	}
}

func (c *Catalog) unknownKind(r *reader) {
	name, names := r.component.Kind, c.names(r.role)
	what := "does not exist"
	for _, role := range []topology.Role{topology.Spout, topology.Bolt} {
		if name != "" && c.find(name, role) != nil {
			what = "is a " + string(role) + ", not a " + roleName(r.role)
		}
	}
	p := r.report(topology.Error, codeUnknownKind, document.Path{"kind"}, "%s has kind %q, which %s", r.subject(), name, what).
		hint("the kinds of %s are: %s", roleName(r.role), strings.Join(names, ", "))
	if nearest, ok := near.Nearest(name, names); ok {
		p.suggest(nearest, document.Set(r.path("kind"), topology.String(nearest)))
	}
}

// checkNames reports settings that the kind does not have, and those that it needs.
func (r *reader) checkNames() {
	for _, e := range r.component.With {
		name := r.kind.canonical(e.Key)
		if r.kind.lenient || r.kind.setting(name) != nil {
			if written := r.key(name); written != e.Key {
				r.report(topology.Error, codeSettingInvalid, document.Path{"with", e.Key},
					"%s sets both %s and %s, which are the same setting", r.subject(), written, e.Key).hint("remove one")
			}
			continue
		}
		var names []string
		for _, s := range r.kind.Settings {
			names = append(names, s.Name)
		}
		p := r.report(topology.Error, codeUnknownSetting, document.Path{"with", e.Key},
			"%s: kind %s has no setting %q", r.subject(), r.kind.Name, e.Key).
			hint("a %s %s takes: %s", r.kind.Name, roleName(r.kind.Role), listOr(names, "nothing"))
		if nearest, ok := near.Nearest(e.Key, names); ok && !r.has(nearest) {
			p.suggest(nearest, document.RenameKey(r.path("with", e.Key), nearest))
			r.misspelt = append(r.misspelt, nearest)
		}
	}
}

// checkOutputs reports declared streams that the kind's own fields cannot fill.
func (r *reader) checkOutputs(own []string) {
	for _, s := range r.component.Outputs {
		if _, ok := fit(own, s.Fields); ok || isSystem(s.ID) {
			continue
		}
		r.report(topology.Error, codeOutputsMismatch, document.Path{"outputs", s.ID},
			"%s declares stream %q with fields %s, but this %s emits: %s",
			r.subject(), s.ID, strings.Join(s.Fields, ", "), r.kind.Name, listOr(own, "no fields")).
			hint("pick from those fields, or give a new name to each").
			fix("use the kind's own fields", document.Set(r.path("outputs", s.ID), topology.Strings(own...)))
	}
}

// problem is a document.Problem being written. Nil is one that nobody will read.
type problem document.Problem

// report adds a problem at a path under the component.
func (r *reader) report(severity topology.Severity, code string, at document.Path, format string, args ...any) *problem {
	if !r.reporting {
		return nil
	}
	r.problems = append(r.problems, document.Problem{
		Finding: topology.Finding{Severity: severity, Code: code, Message: fmt.Sprintf(format, args...), Component: r.component.ID},
		Path:    r.path(at...),
	})
	return (*problem)(&r.problems[len(r.problems)-1])
}

func (p *problem) hint(format string, args ...any) *problem {
	if p != nil {
		p.Hint = fmt.Sprintf(format, args...)
	}
	return p
}

func (p *problem) fix(label string, edit document.Edit) {
	if p != nil {
		p.Fix = &document.Fix{Label: label, Edits: []document.Edit{edit}}
	}
}

// suggest offers the word that a misspelt one was meant to be.
func (p *problem) suggest(word string, edit document.Edit) {
	if p != nil {
		p.Hint = strings.TrimSpace(fmt.Sprintf("did you mean %q? %s", word, p.Hint))
		p.fix(fmt.Sprintf("use %q", word), edit)
	}
}

func (r *reader) path(keys ...string) document.Path {
	if r.role == "" {
		return document.Path{"hooks"}.Index(r.index).Key(keys...)
	}
	return document.Section(r.role).Index(r.index).Key(keys...)
}

func (r *reader) subject() string {
	if r.role == "" && r.component.ID == "" {
		return fmt.Sprintf("hook %d", r.index+1)
	}
	return r.component.ID
}

func listOr(names []string, none string) string {
	if len(names) == 0 {
		return none
	}
	return strings.Join(names, ", ")
}

// needField notes that a setting reads a field, and reports an input that lacks
// it. replace, if not nil, gives the edit that puts another name in its place.
func (r *reader) needField(field string, inputs []input, at document.Path, replace func(name string) document.Edit) {
	r.wants = append(r.wants, field)
	for _, in := range inputs {
		if !in.known || slices.Contains(in.fields, field) {
			continue
		}
		p := r.report(topology.Error, codeUnknownField, at, "%s reads field %q, but %s emits only: %s",
			r.subject(), field, in.From, listOr(in.fields, "no fields")).hint("name a field that every input has")
		nearest, ok := near.Nearest(field, in.fields)
		if !ok && len(in.fields) == 1 {
			nearest, ok = in.fields[0], true
		}
		if ok && replace != nil {
			p.suggest(nearest, replace(nearest))
		}
		return
	}
}
