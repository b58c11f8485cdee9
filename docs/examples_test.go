package docs_test

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"stormtui/cmd"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"stormtui": func() { cmd.Main(nil) }})
}

// stormtui runs the program in dir, and returns all that it printed and its exit status.
func stormtui(t *testing.T, dir, args string) (string, int) {
	t.Helper()
	run := exec.CommandContext(t.Context(), "stormtui", strings.Fields(args)...)
	run.Dir = dir
	run.Env = append(os.Environ(),
		"STORMTUI_CONFIG_DIR="+filepath.Join(dir, ".config"), "STORMTUI_STATE_DIR="+filepath.Join(dir, ".state"), "GORACE=atexit_sleep_ms=0")
	out, err := run.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return string(out), run.ProcessState.ExitCode()
}

var (
	block    = regexp.MustCompile("(?s)```([a-z]*)\n(.*?)```")
	fileName = regexp.MustCompile(`^# (\S+\.\w+)\n`)
	topLevel = regexp.MustCompile(`(?m)^name: (?s:.*)^spouts:`)
	// trailing is a comment or a redirection.
	trailing = regexp.MustCompile(` +(#|>).*`)
)

// A YAML block that starts with its file's name is written out, and a console
// block is run among those files. Any other whole topology must be valid, and
// any other command must at least exist with those flags.
func TestExamplesWork(t *testing.T) {
	for path, text := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for _, b := range block.FindAllStringSubmatch(text, -1) {
				switch language, body := b[1], b[2]; language {
				case "yaml":
					tryFile(t, dir, body)
				case "console":
					trySession(t, dir, body)
				case "sh":
					tryUsage(t, dir, body)
				case "go":
					findInTheExample(t, body)
				}
			}
		})
	}
}

func tryFile(t *testing.T, dir, body string) {
	t.Helper()
	name := ""
	if named := fileName.FindStringSubmatch(body); named != nil {
		name = named[1]
	}
	if err := os.WriteFile(filepath.Join(dir, cmp.Or(name, "block.yaml")), []byte(body), 0o600); err != nil {
		t.Fatal(err)
	}
	if name == "" && topLevel.MatchString(body) {
		if out, status := stormtui(t, dir, "validate --strict block.yaml"); status != 0 {
			t.Errorf("%s\n%s", body, out)
		}
	}
}

// trySession finds each line shown among the output, in order; … stands for anything.
func trySession(t *testing.T, dir, body string) {
	t.Helper()
	for _, turn := range strings.Split("\n"+body, "\n$ stormtui ")[1:] {
		args, shown, _ := strings.Cut(turn, "\n")
		out, status := stormtui(t, dir, args)
		pattern := "(?s)"
		for line := range strings.Lines(shown) {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(strings.Join(strings.Fields(line), " ")), "…", ".*?") + ".*?"
		}
		failure := strings.Contains(shown, "error:")
		if !regexp.MustCompile(pattern).MatchString(strings.Join(strings.Fields(out), " ")) || failure != (status != 0) {
			t.Errorf("stormtui %s: exit %d, and\n%s\nbut the manual shows\n%s", args, status, out, shown)
		}
	}
}

func tryUsage(t *testing.T, dir, body string) {
	t.Helper()
	for line := range strings.Lines(body) {
		if args, ok := strings.CutPrefix(trailing.ReplaceAllString(line, ""), "stormtui "); ok {
			if out, status := stormtui(t, dir, args+" --help"); status != 0 {
				t.Errorf("%s%s", line, out)
			}
		}
	}
}

// findInTheExample holds Go snippets to code that is compiled and run.
func findInTheExample(t *testing.T, body string) {
	t.Helper()
	paths, _ := filepath.Glob("../examples/custom/*.go")
	paths = append(paths, "../engine/component/example_test.go")
	var source []byte
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		source = append(source, text...)
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for line := range strings.Lines(body) {
		if !strings.Contains(squeeze(string(source)), squeeze(line)) {
			t.Errorf("not in an example that is run: %s", line)
		}
	}
}

var (
	link    = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]+))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notSlug = regexp.MustCompile(`[^a-z0-9 _-]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	all := pages(t)
	for path, text := range all {
		if path != "../README.md" && !strings.Contains(all["../README.md"], "(docs/"+path+")") {
			t.Errorf("the README does not list %s", path)
		}
		for _, l := range link.FindAllStringSubmatch(block.ReplaceAllString(text, ""), -1) {
			target := path
			if l[1] != "" {
				target = filepath.Join(filepath.Dir(path), l[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if page, _ := os.ReadFile(target); l[2] != "" && !hasAnchor(string(page), l[2]) {
				t.Errorf("%s: %s has no heading #%s", path, target, l[2])
			}
		}
	}
}

func hasAnchor(page, anchor string) bool {
	for _, h := range heading.FindAllStringSubmatch(page, -1) {
		if strings.ReplaceAll(notSlug.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}
