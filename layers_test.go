package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// dependencies returns, for each package of ours under pattern, all that it imports, however indirectly.
func dependencies(t *testing.T, pattern string) map[string][]string {
	t.Helper()
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, pattern).Output()
	if err != nil {
		t.Fatalf("go list %s: %v", pattern, err)
	}
	deps := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		deps[words[0]] = words[1:]
	}
	if len(deps) == 0 {
		t.Fatalf("no packages under %s", pattern)
	}
	return deps
}

func TestImportsPointDown(t *testing.T) {
	forbidden := map[string][]string{
		"./engine/...": {
			"github.com/charmbracelet/", "github.com/muesli/", "golang.org/x/term", "github.com/spf13/cobra",
			"stormtui/cmd", "stormtui/tui", "stormtui/views", "stormtui/themes",
		},
		"./themes/...":       {"stormtui/views", "stormtui/tui", "stormtui/engine/app"},
		"./views/...":        {"stormtui/tui", "stormtui/cmd", "stormtui/engine/internal", "github.com/charmbracelet/bubbletea"},
		"./engine/topology":  {"stormtui/"},
		"./engine/component": {"stormtui/engine/cluster", "stormtui/engine/document"},
	}
	for pattern, prefixes := range forbidden {
		for pkg, deps := range dependencies(t, pattern) {
			for _, dep := range deps {
				if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(dep, prefix) }) {
					t.Errorf("%s imports %s", pkg, dep)
				}
			}
		}
	}
}
