package app

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"stormtui/engine/userfiles"
	"stormtui/examples"
)

// ExamplePrefix makes a file name of an example's name.
const ExamplePrefix = "example:"

// Example is an embedded topology.
type Example = examples.Example

// Examples lists the embedded examples.
func Examples() []Example { return examples.List() }

func exampleFiles(name string) (fs.FS, error) {
	if files, ok := examples.FS(name); ok {
		return files, nil
	}
	var names []string
	for _, e := range Examples() {
		names = append(names, e.Name)
	}
	return nil, fmt.Errorf("no example %q: choose one of %s", name, strings.Join(names, ", "))
}

func exampleText(name string) ([]byte, error) {
	files, err := exampleFiles(name)
	if err != nil {
		return nil, err
	}
	return fs.ReadFile(files, name+".yaml")
}

// WriteExample copies an example's files into dir and returns their paths. It
// writes nothing if one of them is already there with other content.
func WriteExample(name, dir string) ([]string, error) {
	files, err := readExample(name)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		if old, err := os.ReadFile(path); err == nil && string(old) != f.text {
			return nil, fmt.Errorf("%s already exists and differs from the example's: name another folder", path)
		}
		paths = append(paths, path)
	}
	return paths, writeFiles(files, dir)
}

type exampleFile struct{ name, text string }

func readExample(name string) ([]exampleFile, error) {
	tree, err := exampleFiles(name)
	if err != nil {
		return nil, err
	}
	var files []exampleFile
	err = fs.WalkDir(tree, ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		text, err := fs.ReadFile(tree, path)
		files = append(files, exampleFile{filepath.FromSlash(path), string(text)})
		return err
	})
	return files, err
}

func writeFiles(files []exampleFile, dir string) error {
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		if old, err := os.ReadFile(path); err == nil && string(old) == f.text {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), userfiles.WriteAtomic(path, []byte(f.text), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// exampleDirs unpacks examples, whose data and programs must be real files. The
// folders last, since a shared cluster may run one after this process has gone.
type exampleDirs struct {
	mu   sync.Mutex
	dirs map[string]string
}

func (x *exampleDirs) dir(name string) string {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.dirs == nil {
		x.dirs = map[string]string{}
	}
	if x.dirs[name] == "" {
		x.dirs[name] = unpack(name)
	}
	return x.dirs[name]
}

// unpack leaves a failure to the checker, which reports the missing files.
func unpack(name string) string {
	files, err := readExample(name)
	if err != nil {
		return absolute(".")
	}
	if state, err := userfiles.StateDir(); err == nil {
		sum := sha256.Sum256(fmt.Append(nil, files))
		if dir := filepath.Join(state, "examples", fmt.Sprintf("%s-%x", name, sum[:4])); writeFiles(files, dir) == nil {
			return absolute(dir)
		}
	}
	dir, err := os.MkdirTemp("", "stormtui-example-")
	if err != nil || writeFiles(files, dir) != nil {
		return absolute(".")
	}
	return dir
}
