package course

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stormtui/engine/internal/format/yamltree"
	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/near"
	"stormtui/engine/internal/textio"
	"stormtui/engine/topology"
	"stormtui/lang"
)

//go:embed lessons/*.yaml
var builtIn embed.FS

// Listing is what a list shows of a lesson. It is quick to make, since its
// expressions and drafts are checked only by Read.
type Listing struct {
	// Name is the file's, without its folder and extension.
	Name         string
	Title, About Text

	// tree is nil if the file cannot be read, and unread then says why.
	tree   *yamltree.Tree
	unread topology.Finding
}

// List returns the built-in lessons, then those in the config folder, each by file name.
func List(configDir string) []Listing {
	var lessons []Listing
	names, _ := fs.Glob(builtIn, "lessons/*.yaml") // fails only for a bad pattern
	for _, name := range names {
		text, _ := builtIn.ReadFile(name) // it was just listed
		lessons = append(lessons, Parse(name, text))
	}
	dir := filepath.Join(configDir, "lessons")
	entries, _ := os.ReadDir(dir) // most users have no such folder
	for _, entry := range entries {
		if isYAML(entry.Name()) && !strings.HasPrefix(entry.Name(), ".") {
			lessons = append(lessons, OpenFile(filepath.Join(dir, entry.Name())))
		}
	}
	return lessons
}

func isYAML(file string) bool {
	extension := strings.ToLower(filepath.Ext(file))
	return extension == ".yaml" || extension == ".yml"
}

// CodeUnreadable is the code of the finding about a file that cannot be read at all.
const CodeUnreadable = "unreadable"

// OpenFile lists a lesson file. If that fails, Read says why.
func OpenFile(file string) Listing {
	text, err := textio.ReadFile(file, limits.FileBytes)
	l := Parse(file, text)
	if err != nil {
		l.tree = nil
		l.unread = topology.Finding{Severity: topology.Error, Code: CodeUnreadable, Message: err.Error(), File: file, Line: 1, Column: 1}
	}
	return l
}

// Parse lists text as the content of a lesson file. With no title, it goes by its name.
func Parse(file string, text []byte) Listing {
	tree := yamltree.Parse(file, text, yamltree.Options{})
	r := reader{Reader: yamltree.NewReader(tree, topology.Error)}
	l := Listing{Name: strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), tree: tree}
	l.Title, l.About = r.text(tree.Root().Get("title")), r.text(tree.Root().Get("about"))
	if l.Title.String() == "" {
		l.Title = Text{lang.English: l.Name}
	}
	return l
}

// Find returns the lesson in a file, or the one of lessons that has that name.
// 4-submission-flow also answers to 4 and to submission-flow.
func Find(lessons []Listing, name string) (Listing, error) {
	if isYAML(name) || filepath.Base(name) != name {
		return OpenFile(name), nil
	}
	if i := slices.IndexFunc(lessons, func(l Listing) bool { return l.Name == name }); i >= 0 {
		return lessons[i], nil
	}
	var names []string
	for _, l := range lessons {
		number, rest, _ := strings.Cut(l.Name, "-")
		if name != "" && (name == number || name == rest) {
			return l, nil
		}
		names = append(names, l.Name, rest)
	}
	if nearest, ok := near.Nearest(name, names); ok {
		return Listing{}, fmt.Errorf("no lesson %q; did you mean %s?", name, nearest)
	}
	return Listing{}, fmt.Errorf("no lesson %q; `stormtui lesson` lists them", name)
}
