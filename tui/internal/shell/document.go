package shell

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"stormtui/engine/app"
	"stormtui/engine/document"
	"stormtui/tui/internal/widget"
)

// maxHistoryBytes bounds the texts kept for undo; the oldest go first.
const maxHistoryBytes = 64 << 20

// history is the texts that undo and redo go back to.
type history struct {
	undo, redo []revision
	// settled is the document that a preview stands in for, or nil.
	settled document.Document
}

type revision struct {
	label string
	text  []byte
}

// Dirty reports whether the draft holds anything that its file does not.
func (s *Session) Dirty() bool { return s.file.edited || s.file.gone }

// Settled returns Doc as it is without any preview.
func (s *Session) Settled() document.Document {
	if s.history.settled != nil {
		return s.history.settled
	}
	return s.Doc
}

// Preview shows doc on every screen, checked and kept like any draft, without
// making it a step to undo. Commit or EndPreview follows.
func (s *Session) Preview(doc document.Document) {
	s.history.settled = s.Settled()
	if doc != s.Doc {
		s.setDoc(doc)
	}
}

// EndPreview goes back to the document as it was.
func (s *Session) EndPreview() {
	doc := s.Settled()
	s.history.settled = nil
	if doc != s.Doc {
		s.setDoc(doc)
	}
}

// Commit makes doc the draft, as one step that undo calls by label.
func (s *Session) Commit(label string, doc document.Document) {
	h := &s.history
	if before := s.Settled().Text(); !bytes.Equal(before, doc.Text()) {
		h.undo, h.redo = append(h.undo, revision{label, before}), nil
		size := 0
		for i, r := range slices.Backward(h.undo) {
			if size += len(r.text); size > maxHistoryBytes {
				h.undo = slices.Delete(h.undo, 0, i+1)
				break
			}
		}
	}
	h.settled = nil
	if doc != s.Doc {
		s.setDoc(doc)
	}
}

// Edit commits the edits and calls then, which may be nil, or shows why they
// cannot be made. It asks before it overwrites a value that comes from a Flux
// placeholder or include.
func (s *Session) Edit(label string, edits []document.Edit, then func()) {
	doc, err := s.Settled().Apply(edits...)
	if err == nil {
		if s.Commit(label, doc); then != nil {
			then()
		}
		return
	}
	s.EndPreview()
	if !errors.Is(err, document.ErrHasOrigin) || !slices.ContainsFunc(edits, func(e document.Edit) bool { return !e.Force }) {
		s.Fail(fmt.Errorf("cannot %s: %w", label, err))
		return
	}
	body := sentence(err.Error()) + ".\n\nA value written in this file would take its place."
	s.Open(widget.Confirm("Overwrite?", body, "overwrite it here", func() { s.Edit(label, Forced(edits), then) }))
}

// Forced returns the edits with leave to overwrite values that have an origin.
func Forced(edits []document.Edit) []document.Edit {
	edits = slices.Clone(edits)
	for i := range edits {
		edits[i].Force = true
	}
	return edits
}

// HistoryActions returns undo and redo, for the screens that edit the draft.
func (s *Session) HistoryActions() []Action {
	h := &s.history
	return []Action{
		{
			Keys: []string{"u"}, Label: "undo", Help: "Take back the last change to the draft.", Footer: Often,
			Disabled: Unless(len(h.undo) == 0, "there is nothing to take back"), Run: func() { s.travel("Undid", &h.undo, &h.redo) },
		},
		{
			Keys: []string{"U", "ctrl+r"}, Label: "redo", Help: "Make an undone change again.", Footer: IfRoom,
			Disabled: Unless(len(h.redo) == 0, "nothing has been undone"), Run: func() { s.travel("Redid", &h.redo, &h.undo) },
		},
	}
}

func (s *Session) travel(verb string, from, to *[]revision) {
	r := (*from)[len(*from)-1]
	*from, *to = (*from)[:len(*from)-1], append(*to, revision{r.label, s.Doc.Text()})
	s.setDoc(s.Engine.Parse(s.Doc.File(), r.text))
	s.Say(verb + ": " + r.label)
}

func (s *Session) setDoc(doc document.Document) {
	s.Doc = doc
	s.keep() // before the check, so that a draft which crashes it is not lost
	s.recheck()
}

func (s *Session) recheck() {
	name := s.Doc.Topology().Name
	s.Report = s.Engine.Check(s.Doc, s.withoutOwn(name))
	// Only the report tells the digest, and the name that --name gives.
	given, claimed := s.Report.Topology.Name, s.claimOnStorm()
	if claimed || given != name && s.Snapshot.Topology(given) != nil {
		s.Report = s.Engine.Check(s.Doc, s.withoutOwn(given))
	}
	s.watchFiles()
	notify(s.onDocument)
}

// CheckUnder checks the draft as Report does, but under the rule set given.
func (s *Session) CheckUnder(rules string) *app.Report {
	return s.Engine.CheckUnder(rules, s.Doc, s.withoutOwn(s.Report.Topology.Name))
}
