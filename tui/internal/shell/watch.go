package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"stormtui/engine/document"
	"stormtui/tui/internal/widget"
)

const watchEvery = 500 * time.Millisecond

// watch looks at the draft's file and its conf files. It polls, which works on
// every file system and for editors that replace a file, and it wakes the
// program only when one has changed.
type watch struct {
	paths []string
	stop  context.CancelFunc
}

func (s *Session) watchFiles() {
	var paths []string
	if file := s.Doc.File(); !s.file.untitled && !isExample(file) {
		paths = append(paths, file)
		for _, conf := range s.Doc.Topology().ConfFiles {
			if !filepath.IsAbs(conf) {
				conf = filepath.Join(filepath.Dir(file), conf)
			}
			paths = append(paths, conf)
		}
	}
	if old := s.file.watch; old != nil {
		if slices.Equal(old.paths, paths) {
			return
		}
		old.stop()
		s.file.watch = nil
	}
	if len(paths) > 0 {
		ctx, stop := context.WithCancel(s.ctx)
		s.file.watch = &watch{paths, stop}
		s.spawn(func() { poll(ctx, paths, func() { s.Post(func() { s.file.suspect = true }) }) })
	}
}

// poll reports its first look as a change too: the file was read before it.
func poll(ctx context.Context, paths []string, changed func()) {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	var seen []fs.FileInfo
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		now := make([]fs.FileInfo, len(paths))
		for i, path := range paths {
			now[i], _ = os.Stat(path) // nil stands for a missing file
		}
		if !slices.EqualFunc(seen, now, unchanged) {
			changed()
		}
		seen = now
	}
}

func unchanged(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// lookAtDisk reads the file again if it may have changed, at a moment when no
// dialog and no save depends on the draft staying as it is.
func (s *Session) lookAtDisk() {
	if !s.file.suspect || s.Dialog() != nil || s.file.saving != nil || s.quit.stop != nil {
		return
	}
	s.file.suspect = false
	if s.file.untitled || isExample(s.Doc.File()) {
		return
	}
	path, epoch := s.Doc.File(), s.file.epoch
	s.Go(func(context.Context) func() {
		doc, err := s.Engine.Open(path)
		return func() {
			if epoch != s.file.epoch || s.Dialog() != nil {
				s.file.suspect = true
				return
			}
			s.foundOnDisk(doc, err)
		}
	})
}

func (s *Session) foundOnDisk(doc document.Document, err error) {
	name := s.Short(s.Doc.File())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if s.file.exists && !s.file.gone {
			s.file.gone = true
			s.keep()
			s.Warn(name + " is gone from the disk; ctrl+s writes it again")
		}
	case err != nil:
		s.Fail(fmt.Errorf("the file cannot be read now: %w", err))
	case bytes.Equal(doc.Text(), s.file.text):
		s.file.gone = false
		if s.file.edited {
			doc = s.Doc
		}
		s.setDoc(doc) // a conf file may be what changed
	case !s.file.edited || bytes.Equal(doc.Text(), s.Doc.Text()):
		s.reload(doc)
	default:
		s.Open(&widget.Question{
			Title: "Changed in two places", Body: name + " has changed on disk, and there are unsaved changes here.",
			Options: []widget.Option{
				{Key: "r", Label: "reload the file; u brings your changes back", Run: func() { s.reload(doc) }},
				{Key: "k", Label: "keep yours; saving will overwrite the file", Run: func() { s.file.holds(doc.Text()); s.keep() }},
			},
		})
	}
}

func (s *Session) reload(doc document.Document) {
	s.file.holds(doc.Text())
	s.file.exists = true
	s.Commit("reload from disk", doc)
	s.Say("Reloaded " + s.Short(doc.File()))
}
