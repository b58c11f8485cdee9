package kinds

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"stormtui/engine/catalog"
	"stormtui/engine/document"
	"stormtui/engine/internal/near"
	"stormtui/engine/topology"
)

// reader gives a kind its settings, typed. A wrong one is reported and read as
// a harmless value, so that one pass finds every problem.
type reader struct {
	kind      *kind
	component *topology.Component
	role      topology.Role
	index     int
	dir       string
	inputs    []input
	// reporting is set when problems are wanted. running is set for a task that
	// is starting: it is told no inputs, and looks at no files yet.
	reporting, running bool

	problems []document.Problem
	// wants are the input fields that the settings name.
	wants []string
	// misspelt are settings that were meant, and so are not also missing.
	misspelt []string
	effect   Effect
}

func (k *kind) canonical(key string) string {
	if name, ok := k.aliases[key]; ok {
		return name
	}
	return key
}

func (k *kind) setting(name string) *catalog.Setting {
	for i := range k.Settings {
		if k.Settings[i].Name == name {
			return &k.Settings[i]
		}
	}
	return nil
}

// key returns a setting's name as the file spells it.
func (r *reader) key(name string) string {
	for _, e := range r.component.With {
		if r.kind.canonical(e.Key) == name {
			return e.Key
		}
	}
	return name
}

// at returns the path, under the component, of a setting or of something in it.
func (r *reader) at(name string, keys ...string) document.Path {
	return append(document.Path{"with", r.key(name)}, keys...)
}

// given returns a setting as the file has it, with no default and no report.
func (r *reader) given(name string) topology.Value { return r.component.With.Get(r.key(name)) }

// has treats an empty key as absent.
func (r *reader) has(name string) bool { return !r.given(name).IsNull() }

// value returns a setting or its default, and reports a required one that is absent.
func (r *reader) value(name string) topology.Value {
	if v := r.given(name); !v.IsNull() {
		return v
	}
	s := r.kind.setting(name)
	if s.Required {
		r.missing(name, s.Help)
	}
	return s.Default
}

func (r *reader) missing(name, why string) {
	if !slices.Contains(r.misspelt, name) {
		r.report(topology.Error, codeSettingMissing, r.at(name), "%s needs the setting %s: %s", r.subject(), name, why).
			hint("for example: with: {%s: %s}", name, r.kind.setting(name).Example)
	}
}

// invalid reports that a setting is not what it must be.
func (r *reader) invalid(name, want string) *problem {
	shown := topology.Mask(name, r.given(name)).AppendJSON(nil)
	return r.refuse(name, nil, "it must be %s, not %.60s", want, shown)
}

// refuse reports a fault in a setting, or at keys inside it.
func (r *reader) refuse(name string, keys []string, format string, args ...any) *problem {
	at := r.at(name, keys...)
	p := r.report(topology.Error, codeSettingInvalid, at, "%s has a bad %s: %s",
		r.subject(), strings.Join(at[1:], "."), fmt.Sprintf(format, args...))
	if s := r.kind.setting(name); s.Example != "" {
		return p.hint("for example: %s: %s", name, s.Example)
	}
	return p.hint("%s", r.kind.setting(name).Help)
}

func (r *reader) set(name string, v topology.Value, keys ...string) document.Edit {
	return document.Set(r.path(r.at(name, keys...)...), v)
}

func (r *reader) text(name string) string {
	v := r.value(name)
	switch {
	case v.IsNull():
		return ""
	case !isScalar(v):
		r.invalid(name, "text")
		return ""
	case v.String() == "" && r.kind.setting(name).Required:
		r.missing(name, r.kind.setting(name).Help)
	}
	return v.String()
}

func (r *reader) boolean(name string) bool {
	v := r.value(name)
	b, ok := toBool(v)
	if !ok && !v.IsNull() {
		r.invalid(name, "true or false")
	}
	return b
}

// integer returns absent for a setting that has no value.
func (r *reader) integer(name string, least, absent int64) int64 {
	v := r.value(name)
	n, ok := toInt(v)
	if ok && n >= least {
		return n
	}
	if !v.IsNull() {
		r.invalid(name, fmt.Sprintf("a whole number, %d or more", least))
	}
	return absent
}

// number returns a setting from 0 to most, or 0.
func (r *reader) number(name string, most float64) float64 {
	v := r.value(name)
	f, ok := toFloat(v)
	if percent, cut := strings.CutSuffix(v.String(), "%"); cut && most == 1 {
		f, ok = toFloat(topology.String(percent))
		f /= 100
	}
	switch {
	case v.IsNull():
	case ok && f >= 0 && f <= most:
		return f
	case math.IsInf(most, 1):
		r.invalid(name, "a number, 0 or more")
	default:
		r.invalid(name, fmt.Sprintf("a number from 0 to %.0f", most))
	}
	return 0
}

func (r *reader) duration(name string) time.Duration {
	v := r.value(name)
	d, ok := toDuration(v)
	if !ok && !v.IsNull() {
		r.invalid(name, "a duration with its unit, such as 50ms, 1s or 10m")
	}
	return d
}

// choice also takes the other spellings in synonyms, and any case.
func (r *reader) choice(name string, synonyms map[string]string) string {
	word, choices := strings.ToLower(r.text(name)), r.kind.setting(name).Choices
	if meant, ok := synonyms[word]; ok {
		return meant
	}
	if word == "" || slices.Contains(choices, word) {
		return word
	}
	p := r.invalid(name, "one of "+strings.Join(choices, ", "))
	if nearest, ok := near.Nearest(word, choices); ok {
		p.suggest(nearest, r.set(name, topology.String(nearest)))
	}
	return ""
}

// texts returns a list of text, of which one item may stand alone. It is nil if absent.
func (r *reader) texts(name string) []string {
	v := r.value(name)
	texts, ok := toTexts(v)
	if !ok {
		r.invalid(name, "a list of text")
	}
	return texts
}

// field returns the input field that a setting names, or "".
func (r *reader) field(name string) string {
	fields := r.fields(name)
	if len(fields) > 1 {
		r.invalid(name, "one field")
	}
	if len(fields) == 0 {
		return ""
	}
	return fields[0]
}

// fields returns the input fields that a setting names.
func (r *reader) fields(name string) []string {
	fields := r.texts(name)
	for i, field := range fields {
		r.needField(field, r.inputs, r.at(name), func(other string) document.Edit {
			if r.value(name).Type() != topology.ListType {
				return r.set(name, topology.String(other))
			}
			return r.set(name, topology.Strings(slices.Replace(slices.Clone(fields), i, i+1, other)...))
		})
	}
	return fields
}

// textField returns the field that split and parse read, or "" for each input's only one.
func (r *reader) textField() string {
	if r.has("field") {
		return r.field("field")
	}
	if slices.ContainsFunc(r.inputs, func(in input) bool { return in.known && len(in.fields) != 1 && !slices.Contains(in.fields, lineField) }) {
		r.missing("field", "its input has no single field to go by")
	}
	r.wants = append(r.wants, lineField)
	return ""
}
