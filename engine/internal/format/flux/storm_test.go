//go:build !race

package flux

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/topology"
	"stormtui/internal/peertest"
)

func TestStormsOwnFluxBuildsOurExports(t *testing.T) {
	java := peertest.Need(t, "java")
	classpath, err := peertest.FluxClasspath()
	peertest.Check(t, err)
	classes, err := peertest.CompileJava(classpath, map[string]string{"Build.java": string(load(t, "testdata/Build.java"))})
	peertest.Check(t, err)

	args := slices.Concat(peertest.QuickJVM, []string{"-cp", peertest.JoinPath(classes, classpath), "Build"})
	for _, top := range []*topology.Topology{orders(t).Topology(), topofile.Parse("t", []byte(unfit)).Topology()} {
		text, _ := Export(top)
		file := filepath.Join(t.TempDir(), "flux.yaml")
		if err := os.WriteFile(file, text, 0o600); err != nil {
			t.Fatal(err)
		}
		args = append(args, file)
	}
	out, err := exec.CommandContext(t.Context(), java, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	var got strings.Builder
	for line := range strings.Lines(string(out)) {
		if rest, ok := strings.CutPrefix(line, "> "); ok {
			got.WriteString(strings.TrimSpace(rest) + "\n")
		}
	}
	if diff := cmp.Diff(string(load(t, "testdata/built.txt")), got.String()); diff != "" {
		t.Error(diff)
	}
}
