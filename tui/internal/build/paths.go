package build

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stormtui/tui/internal/widget"
)

// mostPaths bounds what is read of a folder, so that a huge one cannot stall a key.
const mostPaths = 2000

// folders offers the files that a typed path could go on to. It reads each
// folder once, so it lives no longer than a form.
type folders struct {
	// base is where relative paths start.
	base  string
	names map[string][]string
}

// choices narrows as a name is typed, and widens again once it is whole, so
// that completing again goes on to its neighbours.
func (f *folders) choices(typed string) []widget.Choice {
	folder, start := filepath.Split(typed)
	var all, matching []widget.Choice
	whole := false
	for _, name := range f.list(folder) {
		if name[0] == '.' && !strings.HasPrefix(start, ".") {
			continue
		}
		choice := widget.Choice{Value: folder + name}
		all, whole = append(all, choice), whole || name == start
		if strings.HasPrefix(name, start) {
			matching = append(matching, choice)
		}
	}
	if whole {
		return all
	}
	return matching
}

// list ends the names of folders in a slash. One that cannot be read is empty.
func (f *folders) list(folder string) []string {
	if names, ok := f.names[folder]; ok {
		return names
	}
	path := folder
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.base, path)
	}
	var names []string
	// The final dot fails on what is no folder; opening a named pipe would wait.
	if dir, err := os.Open(path + string(filepath.Separator) + "."); err == nil {
		entries, _ := dir.ReadDir(mostPaths)
		dir.Close()
		for _, e := range entries {
			if e.IsDir() {
				names = append(names, e.Name()+"/")
			} else {
				names = append(names, e.Name())
			}
		}
	}
	slices.Sort(names)
	f.names[folder] = names
	return names
}
