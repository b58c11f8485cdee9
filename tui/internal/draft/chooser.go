package draft

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

// ChooseFile lets the user walk the folders, or type a path, and opens the file.
func ChooseFile(s ui.State) tea.Cmd {
	c := Chooser{
		Title: "Open", Extensions: []string{".yaml", ".yml", ".json", ".flux", ".jar"},
		Pick: func(path string) tea.Cmd { return OpenFile(s, path) },
	}
	return c.Open(s)
}

// Chooser is a dialog that finds a file. The file picker of bubbles does not
// serve: it can neither be searched nor given a path, and draws names unescaped.
type Chooser struct {
	Title string
	// Extensions are those of the files to list; any file can be typed.
	Extensions []string
	// Folders lets a folder be chosen too.
	Folders bool
	// Pick is called off the program's goroutine.
	Pick func(path string) tea.Cmd
}

// Open starts in the draft's folder.
func (c Chooser) Open(s ui.State) tea.Cmd {
	if file := s.Doc.File(); !isExample(file) {
		return ui.Do(func() tea.Cmd {
			if _, err := os.Stat(file); err != nil {
				return c.browse(s, s.Dir)
			}
			return c.browse(s, filepath.Dir(file))
		})
	}
	return c.browse(s, s.Dir)
}

// browse lists a folder, or picks a file.
func (c Chooser) browse(s ui.State, path string) tea.Cmd {
	return ui.Do(func() tea.Cmd {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			return c.Pick(path)
		}
		items, err := c.list(s, path)
		if err != nil {
			return ui.Fail(err)
		}
		return ui.Open(&widget.Picker{
			Title: c.Title + ": " + views.TruncateStart(views.Clean(path), 56), Placeholder: "type to search, or type a path", Items: items,
			Other: func(text string) (widget.Item, bool) {
				to := filepath.Join(path, text)
				if filepath.IsAbs(text) || strings.HasPrefix(text, "~") || isExample(text) {
					to = s.Abs(text)
				}
				return widget.Item{Label: text, Detail: "go to this path", Pick: widget.Give(c.browse(s, to))}, true
			},
		})
	})
}

// list returns the files that suit, then the folders.
func (c Chooser) list(s ui.State, dir string) ([]widget.Item, error) {
	entries, err := os.ReadDir(dir)
	var files, folders []widget.Item
	item := func(label, detail, path string) widget.Item {
		return widget.Item{Label: label, Detail: detail, Pick: widget.Give(c.browse(s, path))}
	}
	if c.Folders {
		here := ui.Do(func() tea.Cmd { return c.Pick(dir) })
		files = append(files, widget.Item{Label: "." + string(filepath.Separator), Detail: "choose this folder", Pick: widget.Give(here)})
	}
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(dir, name)
		suits := slices.Contains(c.Extensions, strings.ToLower(filepath.Ext(name)))
		if strings.HasPrefix(name, ".") || entry.Type().IsRegular() && !suits {
			continue
		}
		switch info, err := os.Stat(path); {
		case err != nil:
		case info.IsDir():
			folders = append(folders, item(name+string(filepath.Separator), "", path))
		case suits:
			files = append(files, item(name, views.Bytes(info.Size())+", "+info.ModTime().Format("2 Jan 2006 15:04"), path))
		}
	}
	if parent := filepath.Dir(dir); parent != dir {
		folders = append(folders, item(".."+string(filepath.Separator), "the folder above", parent))
	}
	return append(files, folders...), err
}
