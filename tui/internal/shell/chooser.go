package shell

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// ChooseFile lets the user walk the folders, or type a path, and opens the file.
func (s *Session) ChooseFile() {
	dir := s.Dir
	if s.file.exists {
		dir = filepath.Dir(s.Doc.File())
	}
	s.browse(dir)
}

// browse lists a folder, or opens a file.
func (s *Session) browse(path string) {
	s.Go(func(context.Context) func() {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			return func() { s.OpenFile(path, nil) }
		}
		items, err := s.listFolder(path)
		if err != nil {
			return func() { s.Fail(err) }
		}
		picker := &widget.Picker{
			Title: "Open: " + views.TruncateStart(views.Clean(path), 56), Placeholder: "type to search, or type a path", Items: items,
			Other: func(text string) (widget.Item, bool) {
				to := filepath.Join(path, text)
				if filepath.IsAbs(text) || strings.HasPrefix(text, "~") || isExample(text) {
					to = s.Abs(text)
				}
				return widget.Item{Label: text, Detail: "go to this path", Pick: func() { s.browse(to) }}, true
			},
		}
		return func() { s.Open(picker) }
	})
}

// listFolder returns the files that could be topologies, then the folders.
func (s *Session) listFolder(dir string) ([]widget.Item, error) {
	entries, err := os.ReadDir(dir)
	var files, folders []widget.Item
	item := func(label, detail, path string) widget.Item {
		return widget.Item{Label: label, Detail: detail, Pick: func() { s.browse(path) }}
	}
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(dir, name)
		topology := slices.Contains([]string{".yaml", ".yml", ".json", ".flux"}, strings.ToLower(filepath.Ext(name)))
		if strings.HasPrefix(name, ".") || entry.Type().IsRegular() && !topology {
			continue
		}
		switch info, err := os.Stat(path); {
		case err != nil:
		case info.IsDir():
			folders = append(folders, item(name+string(filepath.Separator), "", path))
		case topology:
			files = append(files, item(name, views.Bytes(info.Size())+", "+info.ModTime().Format("2 Jan 2006 15:04"), path))
		}
	}
	if parent := filepath.Dir(dir); parent != dir {
		folders = append(folders, item(".."+string(filepath.Separator), "the folder above", parent))
	}
	return append(files, folders...), err
}
