package docs_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/app"
	"stormtui/internal/manual"
	"stormtui/tui"
)

var update = flag.Bool("update", false, "rewrite the generated tables")

// pages returns the text of the README and of every page of the manual, by path.
func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("*.md")
	texts := map[string]string{}
	for _, path := range append(paths, "../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

var generated = regexp.MustCompile(`(?s)<!-- generated: ([a-z ]+) -->\n.*?<!-- end -->`)

func TestTablesAreThoseOfTheCode(t *testing.T) {
	e, err := app.New(app.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	tables := manual.Tables(e)
	tables["keys"], tables["commands"] = keys(t, e), commands(t)
	for path, text := range pages(t) {
		want := generated.ReplaceAllStringFunc(text, func(block string) string {
			name := generated.FindStringSubmatch(block)[1]
			table, ok := tables[name]
			if delete(tables, name); !ok {
				t.Errorf("%s: no table %q, or another page has it", path, name)
			}
			return "<!-- generated: " + name + " -->\n" + table + "<!-- end -->"
		})
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if diff := cmp.Diff(text, want); diff != "" {
			t.Errorf("%s is out of date; run go test ./docs -update\n%s", path, diff)
		}
	}
	for name := range tables {
		t.Errorf("no page has the table %q", name)
	}
}

// keys lists an action that several screens share only under the first.
func keys(t *testing.T, e *app.Engine) string {
	t.Helper()
	groups, err := tui.Actions(e)
	if err != nil {
		t.Fatal(err)
	}
	var sections []string
	listed := map[string]bool{}
	for _, g := range groups {
		var rows [][]string
		var shared []string
		for _, a := range g.Actions {
			names := make([]string, len(a.Keys))
			for i, key := range a.Keys {
				names[i] = manual.Code(key)
			}
			row := []string{strings.Join(names, " "), a.Label, a.Help}
			if line := strings.Join(row, " "); listed[line] {
				shared = append(shared, a.Label)
			} else {
				listed[line], rows = true, append(rows, row)
			}
		}
		text := "## " + g.Title + "\n\n" + manual.Table([]string{"Keys", "Action", "What it does"}, rows)
		if shared != nil {
			text += "\nAs above: " + strings.Join(shared, ", ") + ".\n"
		}
		sections = append(sections, text)
	}
	return strings.Join(sections, "\n")
}

var (
	listedCommand = regexp.MustCompile(`(?m)^  ([a-z]+)  +([A-Z].*)$`)
	listedFlag    = regexp.MustCompile(`(?m)^ +((?:-\w, )?--[a-z-]+(?: \S+)?)  +(.*)$`)
	usageLine     = regexp.MustCompile(`Usage:\n  stormtui (.*?)( \[flags\])?\n`)
)

// commands reads the program's own help.
func commands(t *testing.T) string {
	t.Helper()
	help := func(args ...string) string {
		out, _ := stormtui(t, t.TempDir(), strings.Join(args, " ")+" --help")
		return out
	}
	flags := func(help string) (rows [][]string) {
		own, _, _ := strings.Cut(help, "Global Flags:")
		for _, f := range listedFlag.FindAllStringSubmatch(own, -1) {
			if !strings.Contains(f[1], "--help") {
				rows = append(rows, []string{manual.Code(f[1]), f[2]})
			}
		}
		return rows
	}
	root := help()
	var list, own [][]string
	for _, c := range listedCommand.FindAllStringSubmatch(root, -1) {
		if c[1] == "help" {
			continue
		}
		text := help(c[1])
		list = append(list, []string{manual.Code(usageLine.FindStringSubmatch(text)[1]), c[2]})
		for _, row := range flags(text) {
			own = append(own, append([]string{manual.Code(c[1])}, row...))
		}
	}
	return manual.Table([]string{"Command", "What it does"}, list) +
		"\n## Flags of every command\n\n" + manual.Table([]string{"Flag", "Meaning"}, flags(root)) +
		"\n## Flags of one command\n\n" + manual.Table([]string{"Command", "Flag", "Meaning"}, own)
}
