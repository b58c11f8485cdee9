package shell

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"stormtui/engine/app"
	"stormtui/engine/app/drafts"
	"stormtui/engine/document"
	"stormtui/engine/topology"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

const untitled = "untitled"

// file is how the draft stands to its file.
type file struct {
	// text is what the file held when last read or written, and sum its Sum.
	text []byte
	sum  string
	// untitled is set until the user has chosen a path.
	untitled bool
	// exists is set once the file has been read or written, and gone when it has
	// been deleted since.
	exists, gone bool
	edited       bool
	// loads counts the documents opened, and epoch those and the saves too.
	loads, epoch int
	// saving holds what waits for the save under way; it is nil when none is.
	saving []func()
	// suspect is set when the disk has changed and has yet to be looked at.
	suspect bool
	watch   *watch
}

func (f *file) holds(text []byte) {
	f.text, f.sum, f.gone = text, drafts.Sum(text), false
	f.epoch++
}

func isExample(path string) bool { return strings.HasPrefix(path, app.ExamplePrefix) }

// Loads counts the documents opened so far, so a screen can tell a new one from an edit.
func (s *Session) Loads() int { return s.file.loads }

func (s *Session) load(doc document.Document, f file) {
	s.takeFile(f, doc.Text())
	s.setDoc(doc)
}

// takeFile turns to another file. Any dialog was about the one before.
func (s *Session) takeFile(f file, text []byte) {
	f.loads, f.epoch, f.watch, f.saving = s.file.loads+1, s.file.epoch, s.file.watch, s.file.saving
	f.holds(text)
	s.file, s.history, s.dialogs = f, history{}, nil
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

func (s *Session) blank(name string) document.Document {
	return s.blankAt(filepath.Join(s.Dir, name+".yaml"))
}

func (s *Session) blankAt(path string) document.Document {
	name := notInName.ReplaceAllString(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), "-")
	if filepath.Ext(path) == ".json" {
		return s.Engine.Parse(path, []byte("{\n  \"name\": \""+name+"\"\n}\n"))
	}
	return s.Engine.Parse(path, []byte("name: "+app.FormatValue(topology.String(name))+"\n"))
}

// Abs returns a path that the user typed as an absolute one.
func (s *Session) Abs(path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if isExample(path) || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Dir, path)
}

// Short returns a path as the user would type it.
func (s *Session) Short(path string) string {
	if rel, err := filepath.Rel(s.Dir, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	if home, err := os.UserHomeDir(); err == nil {
		if rel, err := filepath.Rel(home, path); err == nil && filepath.IsLocal(rel) {
			return filepath.Join("~", rel)
		}
	}
	return path
}

// AskNew asks for a name, and starts an empty topology.
func (s *Session) AskNew() {
	s.Open(&widget.Prompt{
		Title: "New topology", Body: "What is it called?", Value: "my-topology",
		Check: func(name string) error {
			if name == "" || notInName.MatchString(name) {
				return errors.New("use letters, digits, - and _")
			}
			return nil
		},
		Accept: func(name string) { s.OpenDraft(s.blank(name), nil) },
	})
}

// OpenDraft starts on a document that has no file yet, once unsaved work has
// been seen to, and calls then, which may be nil.
func (s *Session) OpenDraft(doc document.Document, then func()) {
	s.leave(func() {
		s.load(doc, file{untitled: true})
		if s.Show(BuildScreen); then != nil {
			then()
		}
	})
}

// OpenFile opens a path or example:NAME, once unsaved work has been seen to,
// and calls then, which may be nil.
func (s *Session) OpenFile(path string, then func()) {
	path = s.Abs(path)
	s.Go(func(context.Context) func() {
		doc, err := s.Engine.Open(path)
		if err != nil {
			return func() { s.Fail(err) }
		}
		s.Engine.Dir(doc) // unpacks an example's data here, off the program's goroutine
		return func() {
			s.leave(func() {
				s.opened(doc)
				s.file.suspect = s.file.exists // leaving may have saved over it
				if then != nil {
					then()
				}
			})
		}
	})
}

// OpenAtStart opens the file named on the command line before the program
// runs. One that does not exist yet, in a folder that does, is a new topology.
func (s *Session) OpenAtStart(path string) error {
	path = s.Abs(path)
	doc, err := s.Engine.Open(path)
	if err == nil {
		s.opened(doc)
		return nil
	}
	if _, noFolder := os.Stat(filepath.Dir(path)); isExample(path) || noFolder != nil || !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	s.load(s.blankAt(path), file{})
	s.Show(BuildScreen)
	s.Say(s.Short(path) + " is a new file")
	s.offerDrafts(path)
	return nil
}

func (s *Session) opened(doc document.Document) {
	s.load(doc, file{exists: !isExample(doc.File())})
	s.Show(BuildScreen)
	s.rememberFile()
	s.offerDrafts(doc.File())
}

func (s *Session) rememberFile() {
	if path := s.Doc.File(); !isExample(path) {
		s.remember(func(m *drafts.Memory) { m.Opened(path) })
	}
}

func (s *Session) remember(change func(*drafts.Memory)) {
	s.Go(func(context.Context) func() {
		_ = s.Keeper.Remember(change) // a convenience, not worth an interruption
		return nil
	})
}

// offerDrafts asks about unsaved work on this file. At the first opening it
// also points to any other, since the Start screen may not have been seen.
func (s *Session) offerDrafts(path string) {
	loads, sawStart := s.file.loads, s.file.loads > 2
	s.Go(func(context.Context) func() {
		orphans := s.Keeper.Orphans()
		return func() {
			if loads != s.file.loads || len(orphans) == 0 {
				return
			}
			for _, o := range orphans {
				if o.Err == nil && o.File == path && !o.Untitled && !s.Dirty() && s.Dialog() == nil {
					s.askRecover(o)
					return
				}
			}
			if !sawStart {
				s.Warn(views.Plural(len(orphans), "unsaved draft") + " can be recovered on the Start screen: press 0")
			}
		}
	})
}

func (s *Session) askRecover(o drafts.Orphan) {
	s.Open(&widget.Question{
		Title: "Recover unsaved work?",
		Body:  fmt.Sprintf("Changes to %s from %s were never saved.", s.Short(o.File), o.At.Local().Format("Mon 2 Jan 15:04")),
		Options: []widget.Option{
			{Key: "r", Label: "recover them", Run: func() { s.Recover(o) }},
			{Key: "l", Label: "leave them on the Start screen"},
		},
	})
}

// Recover opens an orphaned draft, as an edit of its file that undo takes back.
func (s *Session) Recover(o drafts.Orphan) {
	s.leave(func() {
		s.Go(func(context.Context) func() {
			if err := s.Keeper.Adopt(o); err != nil {
				return func() { s.Fail(err) }
			}
			base, f := s.blankAt(o.File), file{untitled: o.Untitled}
			if doc, err := s.Engine.Open(o.File); err == nil && !o.Untitled {
				base, f.exists = doc, !isExample(o.File)
			}
			return func() { s.recovered(o, base, f) }
		})
	})
}

func (s *Session) recovered(o drafts.Orphan, base document.Document, f file) {
	// The base is never made the draft, which for a moment would leave nothing kept.
	s.takeFile(f, base.Text())
	s.history.undo = []revision{{"recover unsaved work", base.Text()}}
	changedSince := f.exists && s.file.sum != o.Base
	s.file.sum = o.Base // if so, saving will ask
	s.setDoc(s.Engine.Parse(o.File, o.Text))
	s.Show(BuildScreen)
	if changedSince {
		s.Warn("Recovered, but the file has changed since; u shows the file's text")
		return
	}
	s.Say("Recovered; ctrl+s saves it")
}

// leave calls then once unsaved work is saved, set aside or given up.
func (s *Session) leave(then func()) {
	if s.file.saving != nil {
		s.file.saving = append(s.file.saving, func() { s.leave(then) })
		return
	}
	if !s.Dirty() {
		then()
		return
	}
	s.Open(s.unsavedQuestion(then))
}

func (s *Session) unsavedQuestion(then func()) *widget.Question {
	return &widget.Question{
		Title: "Unsaved changes", Body: s.Short(s.Doc.File()) + " has changes that are not saved.",
		Options: []widget.Option{
			{Key: "s", Label: "save", Run: func() { s.save(then) }},
			{Key: "k", Label: "keep as a draft, offered on the Start screen", Run: func() { s.park(then) }},
			{Key: "d", Label: "discard", Run: func() { s.Keeper.Set(nil); s.flushThen(s.Keeper.Flush, then) }},
		},
	}
}

func (s *Session) park(then func()) { s.flushThen(s.Keeper.Park, then) }

func (s *Session) flushThen(flush func() error, then func()) {
	s.Go(func(context.Context) func() {
		if err := flush(); err != nil {
			return func() { s.keep(); s.Fail(err) }
		}
		return then
	})
}
