package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"stormtui/engine/app"
	"stormtui/engine/app/drafts"
	"stormtui/engine/userfiles"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// save writes the draft to its file and calls then, which may be nil, if it did.
func (s *Session) save(then func()) {
	if s.file.untitled || isExample(s.Doc.File()) {
		s.saveAs(then)
		return
	}
	s.write(s.Doc.File(), false, then)
}

func (s *Session) saveAs(then func()) {
	suggested, body := s.Short(s.Doc.File()), "Relative to "+s.Dir
	if name, ok := strings.CutPrefix(suggested, app.ExamplePrefix); ok {
		suggested, body = filepath.Join(name, name+".yaml"), body+"\nThe example's data files go beside it."
	}
	s.Open(&widget.Prompt{
		Title: "Save as", Body: body, Value: suggested,
		Check: func(path string) error {
			if path = strings.TrimSpace(path); path == "" || os.IsPathSeparator(path[len(path)-1]) || isExample(path) {
				return errors.New("name a file")
			}
			return nil
		},
		Accept: func(path string) {
			if path = strings.TrimSpace(path); filepath.Ext(path) == "" {
				path += ".yaml"
			}
			s.write(s.Abs(path), false, then)
		},
	})
}

// saveJob is a save, with all that it needs away from the session.
type saveJob struct {
	path string
	text []byte
	// expected is the Sum of what may be replaced without asking.
	expected string
	force    bool
	// dataDir holds an example's files, whose topology is called example.
	dataDir, example string
}

var errOccupied = errors.New("the file holds something else")

func (s *Session) write(path string, force bool, then func()) {
	if s.file.saving != nil {
		s.file.saving = append(s.file.saving, func() { s.write(path, force, then) })
		return
	}
	job := saveJob{path: path, text: s.Settled().Text(), force: force}
	own := path == s.Doc.File() && !s.file.untitled
	if own {
		job.expected = s.file.sum
	}
	if name, ok := strings.CutPrefix(s.Doc.File(), app.ExamplePrefix); ok {
		job.dataDir, job.example = s.Engine.Dir(s.Doc), name
	}
	s.file.saving = []func(){}
	s.file.epoch++
	s.Go(func(context.Context) func() {
		note, err := job.run()
		return func() {
			waiting := s.file.saving
			s.file.saving = nil
			switch {
			case errors.Is(err, errOccupied):
				s.askOverwrite(path, own, then)
			case err != nil:
				s.Fail(fmt.Errorf("not saved: %w. The draft is still here; ctrl+w saves it elsewhere", err))
			default:
				s.saved(job, note, then)
				notify(waiting)
			}
		}
	})
}

func (s *Session) saved(job saveJob, note string, then func()) {
	s.file.holds(job.text)
	s.file.untitled, s.file.exists = false, true
	if s.history.settled != nil {
		s.history.settled = s.Engine.Parse(job.path, s.history.settled.Text())
	}
	if job.path == s.Doc.File() {
		s.setDoc(s.Doc)
	} else {
		s.setDoc(s.Engine.Parse(job.path, s.Doc.Text()))
	}
	s.rememberFile()
	if s.Say("Saved " + s.Short(job.path) + note); then != nil {
		then()
	}
}

func (s *Session) askOverwrite(path string, own bool, then func()) {
	body := s.Short(path) + " exists already."
	if own {
		body = s.Short(path) + " has been changed by something else."
	}
	s.Open(&widget.Question{Title: "Overwrite?", Body: body, Options: []widget.Option{
		{Key: "y", Label: "overwrite it", Run: func() { s.write(path, true, then) }},
		{Key: "a", Label: "save as another file", Run: func() { s.saveAs(then) }},
		{Key: "n", Label: "cancel"},
	}})
}

// run returns what is worth saying about the data files.
func (j saveJob) run() (note string, err error) {
	if !j.force && j.occupied() {
		return "", errOccupied
	}
	if err := os.MkdirAll(filepath.Dir(j.path), 0o777); err != nil {
		return "", err
	}
	if j.dataDir != "" {
		if note, err = j.copyData(); err != nil {
			return "", err
		}
	}
	return note, userfiles.WriteAtomic(j.path, j.text, 0o666)
}

func (j saveJob) occupied() bool {
	info, err := os.Stat(j.path)
	if err != nil || !info.Mode().IsRegular() {
		return false // writing will say what is wrong, if anything is
	}
	if j.expected == "" {
		return true
	}
	old, err := os.ReadFile(j.path)
	return err != nil || drafts.Sum(old) != j.expected && !bytes.Equal(old, j.text)
}

// copyData puts an example's other files beside the topology. It never
// overwrites one.
func (j saveJob) copyData() (note string, err error) {
	copied, kept := 0, []string{}
	err = fs.WalkDir(os.DirFS(j.dataDir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == j.example+".yaml" {
			return err
		}
		data, err := os.ReadFile(filepath.Join(j.dataDir, name))
		if err != nil {
			return err
		}
		to := filepath.Join(filepath.Dir(j.path), name)
		if name == j.example+".test.yaml" {
			to = strings.TrimSuffix(j.path, filepath.Ext(j.path)) + ".test.yaml"
		}
		if old, err := os.ReadFile(to); !errors.Is(err, fs.ErrNotExist) {
			if !bytes.Equal(old, data) {
				kept = append(kept, name)
			}
			return nil
		}
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return err
		}
		copied++
		return userfiles.WriteAtomic(to, data, 0o666)
	})
	if copied > 0 {
		note = ", with " + views.Plural(copied, "file") + " of the example"
	}
	if len(kept) > 0 {
		note += "; your own " + strings.Join(kept, ", ") + " stayed as it was"
	}
	return note, err
}
