package yamltree

import (
	"bytes"

	"stormtui/engine/topology"
)

// remove deletes the entry at the end of r.
func (t *Tree) remove(r route) (*Tree, error) {
	if in := r[len(r)-1].in; len(r) == 1 && in.n.style == block && len(in.n.entries) == 1 {
		return t.replace(nil, topology.Object(nil))
	}
	return t.spliced(t.removal(r))
}

// removal also returns the route to the entry that the splice changes: a block
// cannot be empty, so one that loses its only entry is replaced.
func (t *Tree) removal(r route) (route, splice) {
	s, above := r[len(r)-1], r[:len(r)-1]
	switch only := len(s.in.n.entries) == 1; {
	case s.in.n.style == flow:
		return r, t.removeFlow(s)
	case only && s.in.Kind() == List:
		return above, t.replacement(above, topology.List())
	case only:
		return above, t.replacement(above, topology.Object(nil))
	}
	return r, t.removeBlock(s)
}

func (t *Tree) removeBlock(s step) splice {
	e := s.entry()
	end := t.blockEnd(e)
	indent, alone := indentBefore(t.text, e.at)
	if !alone {
		return splice{e.at, skip(t.text, end, " \t\n"), ""}
	}
	from, to := e.at-len(indent), min(end+1, len(t.text))
	// An item takes the comment above it along.
	for e.key == nil && from > 0 && bytes.HasPrefix(t.text[lineStart(t.text, from-1):], []byte(indent+"#")) {
		from = lineStart(t.text, from-1)
	}
	last := s.index == len(s.in.n.entries)-1
	if t.blankBefore(from-1) && (last || byteAt(t.text, to) == '\n') {
		from--
	} else if s.index == 0 && byteAt(t.text, to) == '\n' {
		to++
	}
	return splice{from, to, ""}
}

func (t *Tree) removeFlow(s step) splice {
	e := s.entry()
	comma := skipTrivia(t.text, e.end())
	if byteAt(t.text, comma) == ',' {
		to := skip(t.text, comma+1, " \t")
		indent, alone := indentBefore(t.text, e.at)
		if b := byteAt(t.text, to); alone && (b == '\n' || b == '#') {
			return splice{e.at - len(indent), lineEnd(t.text, to) + 1, ""}
		} else if b == '#' {
			return splice{e.at, to, " "}
		}
		return splice{e.at, to, ""}
	}
	if s.index == 0 {
		open := len(bytes.TrimRight(t.text[:e.at], " \t\n"))
		if s.in.start+1 == open && skip(t.text, e.end(), " \t\n") == comma {
			return splice{open, comma, ""}
		}
		return splice{e.at, e.end(), ""}
	}
	previous := step{s.in, s.index - 1}.entry()
	from := previous.end()
	if previous.value.length == 0 || bytes.IndexByte(t.text[from:e.at], '#') >= 0 {
		from = e.at // this is YAML, where the comma may stay
	}
	return splice{from, e.end(), ""}
}
