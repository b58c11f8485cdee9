package objects

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"stormtui/engine/component"
	"stormtui/engine/internal/near"
	"stormtui/engine/topology"
)

// CodeUnknownRef is the code of a reference to no helper.
const CodeUnknownRef = "unknown-ref"

// HintDefine is its hint when nothing suggests a misspelling.
const HintDefine = "define it under helpers"

// maxGuesses keeps a file full of wrong references from taking quadratic time.
const maxGuesses = 20

// Ref is a helper's id, written at keys under an object's settings.
type Ref struct {
	ID   string
	keys component.Place
}

// Refs returns the references of an object. As in Flux, one is a whole argument
// or a property's ref: a map with that key deeper in a value is only a map.
func (o Object) Refs() []Ref {
	refs := slices.Concat(refsIn(o.With.Get("args"), "args"), refsIn(o.With.Get("factory_args"), "factory_args"))
	for i, property := range Items(o.With.Get("properties")) {
		if id := Entries(property).Get("ref"); !id.IsNull() {
			refs = append(refs, Ref{id.String(), component.Place{"properties", strconv.Itoa(i), "ref"}})
		}
	}
	for i, method := range Items(o.With.Get("config_methods")) {
		refs = append(refs, refsIn(Entries(method).Get("args"), "config_methods", strconv.Itoa(i), "args")...)
	}
	return refs
}

func refsIn(args topology.Value, keys ...string) []Ref {
	var refs []Ref
	for i, arg := range Items(args) {
		m := Entries(arg)
		if len(m) != 1 {
			continue
		}
		at := component.Place(keys).Key(strconv.Itoa(i), m[0].Key)
		switch m[0].Key {
		case "ref":
			refs = append(refs, Ref{m[0].Value.String(), at})
		case "reflist":
			for j, id := range Items(m[0].Value) {
				refs = append(refs, Ref{id.String(), at.Key(strconv.Itoa(j))})
			}
		}
	}
	return refs
}

// CheckRefs reports each reference to a helper that is not built by then.
func CheckRefs(t *topology.Topology) []*component.Problem {
	var ids []string
	position := map[string]int{}
	for i, h := range t.Helpers {
		ids = append(ids, h.Get("id").String())
		if _, taken := position[ids[i]]; !taken {
			position[ids[i]] = i
		}
	}
	var problems []*component.Problem
	for i, o := range All(t) {
		for _, ref := range o.Refs() {
			found := len(problems)
			switch at, defined := position[ref.ID]; {
			case defined && at < i, strings.Contains(ref.ID, "${"): // an unfilled placeholder has its own finding
			case defined && at == i:
				problems = append(problems, o.Problem(CodeUnknownRef, "refers to itself", ref.keys...))
			case defined:
				p := o.Problem(CodeUnknownRef, fmt.Sprintf("refers to %q, which is built only after it", ref.ID), ref.keys...)
				problems = append(problems, p.WithHint("move %s above it", ref.ID))
			default:
				p := o.Problem(CodeUnknownRef, fmt.Sprintf("refers to %q, which no helper object has as its id", ref.ID), ref.keys...)
				if len(problems) < maxGuesses {
					advise(p, t, ref.ID, ids[:min(i, len(ids))])
				}
				problems = append(problems, p)
			}
			if len(problems) > found && slices.Contains(ref.keys, "reflist") {
				problems[found].Severity = topology.Warning
				problems[found].Message += ", so the list has null in its place"
			}
		}
	}
	return problems
}

func advise(p *component.Problem, t *topology.Topology, id string, built []string) {
	if meant, ok := near.Nearest(id, built); ok {
		p.Suggest(meant, component.Edit{At: p.At, Value: topology.String(meant)})
	} else if c, role := t.Component(id); c != nil {
		p.WithHint("%s is a %s, which a ref cannot name", id, role)
	} else {
		p.Hint = HintDefine
	}
}
