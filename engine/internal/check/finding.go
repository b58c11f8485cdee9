package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"stormtui/engine/document"
	"stormtui/engine/internal/near"
	"stormtui/engine/topology"
)

// finding is a problem being written.
type finding struct {
	document.Problem
	code *Code
	// about are the components whose `ignore` can silence it.
	about []*node
	// late is set on an error that a step after validate is left to meet.
	late bool
}

// kindsOwn stands for the codes that the kinds report.
var kindsOwn = &Code{}

func (f *finding) rank() int {
	if i := slices.Index(table, f.code); i >= 0 {
		return i
	}
	return len(table)
}

func (c *checker) applies(code *Code) bool { return code.severity(c.Rules) != none }

// report adds a finding about n, or about the whole topology if n is nil.
func (c *checker) report(code *Code, n *node, path document.Path, format string, args ...any) *finding {
	f := &finding{code: code}
	f.Path = path
	f.Code = code.Name
	f.Severity = code.severity(c.Rules)
	f.Message = fmt.Sprintf(format, args...)
	if n != nil {
		f.Component = n.ID
		f.about = []*node{n}
	}
	c.findings = append(c.findings, f)
	return f
}

func (f *finding) hint(format string, args ...any) *finding {
	f.Hint = fmt.Sprintf(format, args...)
	return f
}

// fix offers edits, unless there are none.
func (f *finding) fix(label string, edits ...document.Edit) *finding {
	if len(edits) > 0 {
		f.Fix = &document.Fix{Label: label, Edits: edits}
	}
	return f
}

// fixByIgnoring is the remedy for what is often deliberate.
func (f *finding) fixByIgnoring() {
	n := f.about[0]
	f.fix("it is deliberate: ignore "+f.Code+" on "+n.name(), document.Append(n.path("ignore"), topology.String(f.Code)))
}

func (c *checker) silenced(f *finding) bool {
	return f.Severity != topology.Error && (slices.Contains(c.Topology.Ignore, f.Code) ||
		slices.ContainsFunc(f.about, func(n *node) bool { return slices.Contains(n.Ignore, f.Code) }))
}

func (c *checker) checkIgnores() {
	c.checkIgnore(nil, c.Topology.Ignore)
	for _, n := range c.nodes {
		c.checkIgnore(n, n.Ignore)
	}
}

func (c *checker) checkIgnore(n *node, words []string) {
	for i, word := range words {
		path := document.Path{"ignore"}.Index(i)
		if n != nil {
			path = n.path(path...)
		}
		if at := slices.IndexFunc(table, func(code *Code) bool { return code.Name == word }); at >= 0 {
			if code := table[at]; code.JStorm == fail && code.Storm == fail && code != confRange {
				c.report(ignoreUnknown, n, path, "%s is an error, and ignore silences only warnings", word)
			}
			continue
		}
		if meant, ok := near.Nearest(word, names(table, func(code *Code) string { return code.Name })); ok {
			c.report(ignoreUnknown, n, path, "ignore lists %q, which is no check's code", word).
				hint("did you mean %s?", meant).fix("use "+meant, document.Set(path, topology.String(meant)))
		}
	}
}

func names[T any](items []T, name func(T) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = name(item)
	}
	return out
}

// listed joins the names of items, and counts those past the first few.
func listed[T any](items []T, name func(T) string) string {
	const shown = 12
	text := strings.Join(names(items[:min(len(items), shown)], name), ", ")
	if len(items) > shown {
		text += fmt.Sprintf(" and %d more", len(items)-shown)
	}
	return text
}

// plain returns an id as it is, or in quotes if it could be misread in a sentence.
func plain(id string) string {
	if id == "" || strings.ContainsFunc(id, func(r rune) bool { return r == ' ' || r == ',' || !strconv.IsPrint(r) }) {
		return strconv.Quote(id)
	}
	return id
}

// choose returns the candidate that word was meant to be: a near one, or the only one.
func choose(word string, candidates []string) (string, bool) {
	if len(candidates) == 1 {
		return candidates[0], true
	}
	return near.Nearest(word, candidates)
}

func integer(n int) topology.Value { return topology.Int(int64(n)) }
