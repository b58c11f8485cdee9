package yamltree

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"stormtui/engine/topology"
)

// splice replaces the bytes between two offsets.
type splice struct {
	from, to int
	text     string
}

func (s splice) growth() int { return len(s.text) - (s.to - s.from) }

func (t *Tree) indentAt(at int) string { return strings.Repeat(" ", column(t.text, at)) }

// lineIndent returns the white space that starts the line of an offset.
func (t *Tree) lineIndent(at int) string {
	start := lineStart(t.text, at)
	return string(t.text[start:skip(t.text, start, " \t")])
}

// hasComment reports whether an empty collection holds a comment.
func (t *Tree) hasComment(n Node) bool {
	return bytes.IndexByte(t.text[n.start:n.start+n.n.length], '#') >= 0
}

// replace writes v in place of the value at the end of r.
func (t *Tree) replace(r route, v topology.Value) (*Tree, error) {
	if len(r) == 0 {
		return t.reparsed(t.replaceRoot(v))
	}
	return t.spliced(r, t.replacement(r, v))
}

func (t *Tree) replacement(r route, v topology.Value) splice {
	s, path, w := r[len(r)-1], r.path(), t.writer()
	e := s.entry()
	text, quoted := requote(e.value, v)
	switch {
	case quoted:
	case s.in.n.style == flow:
		text = w.bracketed(path, v, t.lineIndent(e.at))
	case size(v) > 0 && (e.value.style == block || len(e.value.entries) == 0 && w.spreads(path, v)):
		return t.replaceByBlock(r, v)
	default:
		text = w.inline(path, v, false)
	}
	if e.value.style == block {
		return splice{e.lead, t.blockEnd(e), " " + text + t.commentsBefore(e)}
	}
	if e.valueAt == e.lead && e.at != e.lead && !w.json {
		text = " " + text
	}
	if byteAt(t.text, e.end()) == '#' {
		text += " "
	}
	return splice{e.valueAt, e.end(), text}
}

// commentsBefore returns those between an entry's colon or dash and its content.
func (t *Tree) commentsBefore(e entry) string {
	gap := t.text[e.lead:e.valueAt]
	if e.value.style == block {
		anchor := t.text[e.valueAt : e.valueAt+e.value.entries[0].at]
		if end := bytes.IndexAny(anchor, " \t\n"); end >= 0 && bytes.IndexByte(anchor, '#') >= 0 {
			gap = slices.Concat(bytes.TrimRight(gap, " \t\n"), anchor[end:])
		}
	}
	return string(bytes.TrimRight(gap, " \t\n"))
}

func (t *Tree) replaceByBlock(r route, v topology.Value) splice {
	e, w := r[len(r)-1].entry(), t.writer()
	end, indent := lineEnd(t.text, e.end()), t.indentAt(e.at)
	comments := t.commentsBefore(e)
	if e.value.style != block {
		comments += strings.TrimRight(string(t.text[e.end():end]), " \t")
	}
	if e.key == nil && comments == "" {
		return splice{e.lead, end, " " + w.block(r.path(), v, indent+"  ")}
	}
	return splice{e.lead, end, comments + "\n" + indent + w.step + w.block(r.path(), v, indent+w.step)}
}

var documentEnd = regexp.MustCompile(`(?m)^\.\.\.(\s|$)`)

func (t *Tree) replaceRoot(v topology.Value) splice {
	w := t.writer()
	text := w.bracketed(nil, v, "")
	if !w.json && size(v) > 0 && (!t.root.Exists() || t.root.n.style != flow || len(t.root.n.entries) == 0) {
		text = w.block(nil, v, "")
	}
	from := len(t.text)
	if at := documentEnd.FindIndex(t.text); at != nil {
		from = at[0]
	}
	to := from
	if t.root.Exists() {
		indent, _ := indentBefore(t.text, t.root.start)
		from, to = t.root.start-len(indent), t.root.start+t.root.n.length
	} else {
		text += "\n"
	}
	if from > 0 && t.text[from-1] != '\n' {
		text = "\n" + text
	}
	return splice{from, to, text}
}

// blockEnd returns the end of the last line of an entry of a block collection,
// counting the comments under it that are indented further than it.
func (t *Tree) blockEnd(e entry) int {
	end, indent := lineEnd(t.text, e.end()), column(t.text, e.at)
	for start := end + 1; start < len(t.text); start = lineEnd(t.text, start) + 1 {
		first := skip(t.text, start, " \t")
		if b := byteAt(t.text, first); b == '#' && first-start > indent {
			end = lineEnd(t.text, first)
		} else if b != '\n' {
			break
		}
	}
	return end
}

// insert adds what write returns to the collection at the end of r: a key at its
// conventional place, and an item last.
func (t *Tree) insert(r route, key string, write func(indent string) string) (*Tree, error) {
	in := t.end(r)
	if len(in.n.entries) == 0 {
		at := in.start + in.n.length - 1
		return t.reparsed(splice{at, at, " " + write("")})
	}
	after := len(in.n.entries) - 1
	if in.Kind() == Map {
		layout, path := t.options.Layout, r.path()
		for rank := layout.rank(path, key); after >= 0 && layout.rank(path, in.n.entries[after].key.text) > rank; {
			after--
		}
	}
	s := step{in, max(after, 0)}
	e := s.entry()
	r = append(r[:len(r):len(r)], s)
	if in.n.style == flow {
		return t.spliced(r, t.insertFlow(e, after < 0, write))
	}
	indent := t.indentAt(e.at)
	if after < 0 {
		return t.spliced(r, splice{e.at, e.at, write(indent) + "\n" + indent})
	}
	text, at := "\n"+indent+write(indent), t.blockEnd(e)
	if strings.Count(text, "\n") > 1 && t.spaced(in) && !t.blankBefore(at) {
		text = "\n" + text
	}
	return t.spliced(r, splice{at, at, text})
}

// spaced reports whether a blank line comes between a collection's last entries.
func (t *Tree) spaced(in Node) bool {
	n := len(in.n.entries)
	if n < 2 {
		return false
	}
	return bytes.Contains(t.text[step{in, n - 2}.entry().end():step{in, n - 1}.entry().at], []byte("\n\n"))
}

// blankBefore reports whether the line that ends at an offset is empty.
func (t *Tree) blankBefore(at int) bool { return byteAt(t.text, at-1) == '\n' }

func (t *Tree) insertFlow(e entry, before bool, write func(indent string) string) splice {
	indent, alone := indentBefore(t.text, e.at)
	gap := "\n" + indent
	if !alone {
		indent, gap = t.lineIndent(e.at), " "
	}
	if before {
		return splice{e.at, e.at, write(indent) + "," + gap}
	}
	end, comma := e.end(), ""
	if e.value.length == 0 {
		comma = " " // "key:," would be one word
	}
	rest := skip(t.text, end, " \t,")
	if !alone || byteAt(t.text, rest) != '#' {
		return splice{end, end, comma + "," + gap + write(indent)}
	}
	// The comment stays with the entry that it is beside.
	stop := lineEnd(t.text, rest)
	if bytes.IndexByte(t.text[end:rest], ',') >= 0 {
		return splice{stop, stop, gap + write(indent) + ","}
	}
	return splice{end, stop, comma + "," + string(t.text[end:stop]) + gap + write(indent)}
}
