package build

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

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
	// wanted are the folders that have been typed and not yet read.
	wanted []string
}

type folderMsg struct {
	folder string
	names  []string
}

// choices narrows as a name is typed, and widens again once it is whole, so
// that completing again goes on to its neighbours.
func (f *folders) choices(typed string) []widget.Choice {
	folder, start := filepath.Split(typed)
	var all, matching []widget.Choice
	whole := false
	names, known := f.names[folder]
	if !known {
		f.names[folder] = nil
		f.wanted = append(f.wanted, folder)
	}
	for _, name := range names {
		if name[0] == '.' && !strings.HasPrefix(start, ".") {
			continue
		}
		choice := widget.Choice{Value: folder + name}
		all = append(all, choice)
		whole = whole || name == start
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
func list(base, path string) []string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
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

	return names
}

// read lists the folders that are wanted.
func (f *folders) read() tea.Cmd {
	var cmds []tea.Cmd
	base := f.base
	for _, folder := range f.wanted {
		cmds = append(cmds, func() tea.Msg { return folderMsg{folder, list(base, folder)} })
	}
	f.wanted = nil
	return tea.Batch(cmds...)
}
