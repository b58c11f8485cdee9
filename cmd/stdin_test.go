package cmd

import (
	"os"
	"path/filepath"
	"testing"

	"stormtui/internal/peertest"
)

func TestAFileOnStandardInputGivesTheBatchAnswer(t *testing.T) {
	t.Parallel()
	l := newLogin(t, map[string]string{"in.csv": "t\n55\n1\n2\n", "job.yaml": `name: job
spouts: [{id: src, kind: file, with: {path: "-", format: csv}}]
bolts:
  - {id: per, kind: window, with: {length: 10ms, time: t, time_format: ms}, outputs: [count], inputs: [src]}
  - {id: out, kind: write, with: {path: "-", format: csv}, inputs: [per]}
`})
	in, err := os.Open(filepath.Join(l.dir, "in.csv"))
	peertest.Check(t, err)
	defer in.Close()
	run := l.command("run job.yaml")
	run.Stdin = in
	if out, err := run.Output(); err != nil || string(out) != "count\n2\n1\n" {
		t.Errorf("got %q, %v", out, err)
	}
}
