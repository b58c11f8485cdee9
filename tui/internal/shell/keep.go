package shell

import (
	"bytes"
	"fmt"
	"time"

	"stormtui/engine/app/drafts"
)

// keepDelay lets a key's frame go out before the disk is touched, and fast keys
// share a write. Only a SIGKILL or a power cut can lose that much: every other
// way out writes the draft at once.
const keepDelay = 100 * time.Millisecond

// keep has the unsaved text written where the next start finds it.
func (s *Session) keep() {
	text := s.Doc.Text()
	s.file.edited = !bytes.Equal(text, s.file.text)
	var d *drafts.Draft
	if s.Dirty() {
		d = &drafts.Draft{File: s.Doc.File(), Untitled: s.file.untitled, Text: text, Base: s.file.sum, At: time.Now()}
	} else if s.Keeper.Latest() == nil {
		return
	}
	s.Keeper.Set(d)
	if !s.keepDue.Swap(true) {
		time.AfterFunc(keepDelay, s.flushDraft)
	}
}

// flushDraft runs on a goroutine of its own, and wakes the program only when
// keeping starts or stops failing.
func (s *Session) flushDraft() {
	defer s.catch()
	s.keepDue.Store(false)
	err := s.Keeper.Flush()
	if s.unkept.Swap(err != nil) == (err != nil) {
		return
	}
	s.Post(func() { // the header has changed in any case
		if err != nil {
			s.Fail(fmt.Errorf("unsaved work would not survive a crash: %w", err))
		}
	})
}
