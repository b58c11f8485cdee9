// Package lesson guides a learner through the real workbench. A lesson is a data
// file: a draft to start from, and steps that advance when their condition holds.
// It serves the application and is not a stable API.
package lesson

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"
	"go.yaml.in/yaml/v4"

	"stormtui/engine/app"
	"stormtui/engine/userfiles"
	"stormtui/tui/internal/ui"
)

const (
	formatVersion = 1
	maxFileBytes  = 1 << 20
	extension     = ".yaml"
)

//go:embed lessons/*.yaml
var builtIn embed.FS

// Lesson is the content of a lesson file.
type Lesson struct {
	Version int    `yaml:"version"`
	Title   string `yaml:"title"`
	About   string `yaml:"about"`
	// Virtual runs its cluster on the simulated clock.
	Virtual bool `yaml:"virtual"`
	// Topology is the draft's first text, and Files are those beside it.
	Topology string            `yaml:"topology"`
	Files    map[string]string `yaml:"files"`
	Steps    []Step            `yaml:"steps"`
	Slips    []Slip            `yaml:"slips"`
	// End is said once every step is done.
	End string `yaml:"end"`

	// Name is the file's, without its extension. Err says why it cannot be played.
	Name string `yaml:"-"`
	Err  error  `yaml:"-"`
}

// Step is something to do, and how to tell that it has been done.
type Step struct {
	Say   string `yaml:"say"`
	Until string `yaml:"until"`
	// Screen is the one that Say takes for granted, if any.
	Screen string `yaml:"screen"`

	until *vm.Program
}

// Slip is a way to go astray, and the way back.
type Slip struct {
	When string `yaml:"when"`
	Say  string `yaml:"say"`

	when *vm.Program
}

// Load returns the built-in lessons, then those in dir, each by file name.
func Load(dir string) []*Lesson {
	own, _ := fs.Sub(builtIn, "lessons") // fails only for an invalid path
	return append(loadAll(own), loadAll(os.DirFS(dir))...)
}

func loadAll(files fs.FS) []*Lesson {
	names, _ := fs.Glob(files, "*"+extension) // most users have no such folder
	lessons := make([]*Lesson, len(names))
	for i, name := range names {
		l := &Lesson{Name: strings.TrimSuffix(name, extension)}
		if err := l.read(files, name); err != nil {
			l.Err = fmt.Errorf("lesson %s: %w", name, err)
		}
		lessons[i] = l
	}
	return lessons
}

func (l *Lesson) read(files fs.FS, name string) error {
	f, err := files.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	switch {
	case err != nil:
		return err
	case len(text) > maxFileBytes:
		return errors.New("larger than 1 MiB")
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err = decoder.Decode(l)
	switch {
	case l.Version > formatVersion:
		return fmt.Errorf("format version %d is newer than this stormtui reads (%d)", l.Version, formatVersion)
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case l.Title == "" || l.Topology == "" || len(l.Steps) == 0:
		return errors.New("it needs a title, a topology and at least one step")
	}
	return nil
}

// compiled returns a copy of the lesson whose conditions can be tried.
func (l Lesson) compiled() (*Lesson, error) {
	l.Steps, l.Slips = slices.Clone(l.Steps), slices.Clone(l.Slips)
	var err error
	for i := range l.Steps {
		step := &l.Steps[i]
		if step.until, err = compile(step.Until); err != nil {
			return nil, fmt.Errorf("lesson %s, step %d: until: %w", l.Name+extension, i+1, err)
		}
		if step.Screen != "" && !slices.Contains(ui.Screens, step.Screen) {
			return nil, fmt.Errorf("lesson %s, step %d: screen: %q is none of %s", l.Name+extension, i+1, step.Screen, strings.Join(ui.Screens, ", "))
		}
	}
	for i := range l.Slips {
		if l.Slips[i].when, err = compile(l.Slips[i].When); err != nil {
			return nil, fmt.Errorf("lesson %s, slip %d: when: %w", l.Name+extension, i+1, err)
		}
	}
	return &l, nil
}

func compile(condition string) (*vm.Program, error) {
	return expr.Compile(condition, expr.Env(facts{}), expr.AsBool())
}

// holds takes a condition that fails, as on the last of no submissions, not to hold yet.
func holds(condition *vm.Program, known facts) bool {
	result, err := expr.Run(condition, known)
	return err == nil && result == true
}

// writeFiles puts the lesson's files into dir, where another workbench may be reading them.
func (l *Lesson) writeFiles(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, text := range l.Files {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("lesson %s: the file %q would lie outside the lesson's folder", l.Name+extension, name)
		}
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), userfiles.WriteAtomic(path, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

func (l *Lesson) cluster() string {
	if l.Virtual {
		return app.Virtual
	}
	return app.Local
}
