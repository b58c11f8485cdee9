package component

import (
	"fmt"
	"slices"
	"strings"

	"stormtui/engine/internal/near"
	"stormtui/engine/topology"
)

// The codes of the findings that any kind may give.
const (
	CodeUnknownSetting = "unknown-setting"
	CodeSettingMissing = "setting-missing"
	CodeSettingInvalid = "setting-invalid"
	CodeUnknownField   = "unknown-field"
	CodeExprInvalid    = "expr-invalid"
	CodeFileMissing    = "file-missing"
	CodeFileUnreadable = "file-unreadable"
	CodeInputsInvalid  = "inputs-invalid"
)

// Place leads to a value under a component, by the keys of a topology file. A
// list's items go by their index: inputs, 0, grouping.
type Place []string

// Key returns p extended by keys.
func (p Place) Key(keys ...string) Place { return slices.Concat(p, keys) }

// Edit is one change to a component. It writes Value, unless it renames or removes.
type Edit struct {
	At    Place
	Value topology.Value
	// Rename is a new name for the last key of At.
	Rename string
	Remove bool
}

// Problem is a finding about a component. Its methods do nothing on nil, which
// is what a Reader returns when nobody wants findings.
type Problem struct {
	topology.Finding
	At Place
	// FixLabel and Edits are the remedy that the workbench offers on one key, if there is one.
	FixLabel string
	Edits    []Edit
}

// WithHint says what to do about p.
func (p *Problem) WithHint(format string, args ...any) *Problem {
	if p != nil {
		p.Hint = fmt.Sprintf(format, args...)
	}
	return p
}

// WithFix gives p its one obvious remedy.
func (p *Problem) WithFix(label string, edits ...Edit) {
	if p != nil {
		p.FixLabel, p.Edits = label, edits
	}
}

// Suggest offers the word that a misspelt one was meant to be.
func (p *Problem) Suggest(word string, edit Edit) {
	if p != nil {
		p.Hint = strings.TrimSpace(fmt.Sprintf("did you mean %q? %s", word, p.Hint))
		p.WithFix(fmt.Sprintf("use %q", word), edit)
	}
}

// Report adds a problem.
func (r *Reader) Report(severity topology.Severity, code string, at Place, format string, args ...any) *Problem {
	r.failed = r.failed || severity == topology.Error
	if !r.Reporting {
		return nil
	}
	p := &Problem{
		Finding: topology.Finding{Severity: severity, Code: code, Message: fmt.Sprintf(format, args...), Component: r.Component.ID},
		At:      at,
	}
	r.problems = append(r.problems, p)
	return p
}

// Missing reports that a setting is needed, unless a misspelling of it has been reported.
func (r *Reader) Missing(name, why string) {
	if r.Misspelt(name) {
		return
	}
	p := r.Report(topology.Error, CodeSettingMissing, r.At(name), "%s needs the setting %s: %s", r.Subject(), name, why)
	if example := r.setting(name).Example; example != "" {
		p.WithHint("for example: with: {%s: %s}", name, example)
	}
}

// Invalid reports that a setting is not what it must be.
func (r *Reader) Invalid(name, want string) *Problem {
	shown := topology.Mask(name, r.Given(name)).AppendJSON(nil)
	return r.Refuse(name, nil, "it must be %s, not %.60s", want, shown)
}

// Refuse reports a fault in a setting, or at keys inside it.
func (r *Reader) Refuse(name string, keys []string, format string, args ...any) *Problem {
	at := r.At(name, keys...)
	p := r.Report(topology.Error, CodeSettingInvalid, at, "%s has a bad %s: %s",
		r.Subject(), strings.Join(at[1:], "."), fmt.Sprintf(format, args...))
	s := r.setting(name)
	if s.Example != "" {
		return p.WithHint("for example: %s: %s", name, s.Example)
	}
	return p.WithHint("%s", s.Help)
}

// NeedField notes that a setting reads a field, and reports an input that lacks
// it; a dotted name needs only the field that it reaches into. replace, if not nil,
// gives the edit that puts another name in its place.
func (r *Reader) NeedField(field string, inputs []Input, at Place, replace func(name string) Edit) {
	r.wants = append(r.wants, field)
	for _, in := range inputs {
		if _, found := topology.Locate(in.StreamFields, field); found || !in.Known {
			continue
		}
		p := r.Report(topology.Error, CodeUnknownField, at, "%s reads field %q, but %s emits only: %s",
			r.Subject(), field, in.From, listOr(in.StreamFields, "no fields")).WithHint("name a field that every input has")
		nearest, ok := near.Nearest(field, in.StreamFields)
		if !ok && len(in.StreamFields) == 1 {
			nearest, ok = in.StreamFields[0], true
		}
		if ok && replace != nil {
			p.Suggest(nearest, replace(nearest))
		}
		return
	}
}

// CheckNames reports settings that the kind does not have. The engine calls it before Plan.
func (r *Reader) CheckNames() {
	for _, e := range r.Component.With {
		if s := r.Kind.Setting(e.Key); s != nil {
			if written := r.Key(s.Name); written != e.Key {
				r.Report(topology.Error, CodeSettingInvalid, Place{"with", e.Key},
					"%s sets both %s and %s, which are the same setting", r.Subject(), written, e.Key).WithHint("remove one")
			}
			continue
		}
		var names []string
		for _, s := range r.Kind.Takes {
			names = append(names, s.Name)
		}
		p := r.Report(topology.Error, CodeUnknownSetting, Place{"with", e.Key}, "%s: kind %s has no setting %q", r.Subject(), r.Kind.Name, e.Key).
			WithHint("a %s %s takes: %s", r.Kind.Name, r.Kind.Role, listOr(names, "nothing"))
		if nearest, ok := near.Nearest(e.Key, names); ok && !r.Has(nearest) {
			p.Suggest(nearest, Edit{At: Place{"with", e.Key}, Rename: nearest})
			r.misspelt = append(r.misspelt, nearest)
		}
	}
}

func listOr(names []string, none string) string {
	if len(names) == 0 {
		return none
	}
	return strings.Join(names, ", ")
}
