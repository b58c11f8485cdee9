package peertest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// BuildAsAnotherModule builds the program in dir as a user's own module, which can import only our public packages.
func BuildAsAnotherModule(t *testing.T, dir string) (binary string) {
	t.Helper()
	tool := func(in string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir = in
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("go %s: %v\n%s", args[0], err, out)
		}
		return strings.TrimSpace(string(out))
	}
	root := filepath.Dir(tool("", "env", "GOMOD"))
	// Our own requirements and sums save the new module a visit to the network.
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(root, name))
		Check(t, err)
		Check(t, os.WriteFile(filepath.Join(dir, name), text, 0o644))
	}
	tool(dir, "mod", "edit", "-module", "example.com/mine", "-require", "stormtui@v0.0.0", "-replace", "stormtui="+root)
	tool(dir, "build", "-buildvcs=false", "-o", "mine.exe")
	return filepath.Join(dir, "mine.exe")
}
