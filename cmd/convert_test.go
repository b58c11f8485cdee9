package cmd

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// convert runs a command among the files, and returns its status and output.
func convert(t *testing.T, files map[string]string, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("STORMTUI_CONFIG_DIR", filepath.Join(dir, "config"))
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out, errs strings.Builder
	status = (&program{stdin: strings.NewReader(""), stdout: &out, stderr: &errs}).execute(args)
	return status, out.String(), errs.String()
}

func TestImportAndExportCommands(t *testing.T) {
	files := map[string]string{
		"flux.yaml":   "name: t\nconfig:\n  db.password: ${pw}\nspouts:\n  - id: s\n    className: S\n    parallelism: ${n}\n",
		"p":           "pw=hunter2\nn=3\n",
		"source.yaml": "name: t\ntopologySource: {className: T}\n",
		"ours.yaml":   "name: t\nconf_files: [prod.yaml]\nspouts: [{id: s, kind: file, with: {path: p}}]\n",
		"prod.yaml":   "topology.workers: 4\n",
	}
	for _, c := range []struct {
		command        string
		status         int
		stdout, stderr string
	}{
		{"import flux.yaml --properties p", exitDone, "parallelism: 3", "db.password looks like a secret"},
		{"import flux.yaml", exitUnusable, "", "flux.yaml:7:18: error: ${n} has no value"},
		{"import flux.yaml --properties absent", exitUnusable, "", "cannot read the properties"},
		{"import source.yaml", exitUnusable, "", "topologySource"},
		{"import ours.yaml", exitUnusable, "", "not a Flux file"},
		{"export ours.yaml --to flux -c topology.debug=true", exitDone, "config:\n  topology.workers: 4\n  topology.debug: true\nspouts:", "not exported: s: "},
		{"export ours.yaml --to flux", exitDone, "[[replace-with-file-program], [line]]", "stand-in"},
		{"export flux.yaml --to json --properties p", exitDone, `"with":{"class":"S"}`, ""},
		{"export ours.yaml --to dot", exitDone, "digraph", "only the graph"},
		{"export ours.yaml --to mermaid", exitDone, "flowchart", "only the graph"},
		{"export ours.yaml --to png", exitUnusable, "", "choose flux, json, dot, mermaid"},
		{"export ours.yaml", exitUnusable, "", "--to"},
	} {
		t.Run(c.command, func(t *testing.T) {
			status, stdout, stderr := convert(t, files, strings.Fields(c.command)...)
			if status != c.status || !strings.Contains(stdout, c.stdout) || !strings.Contains(stderr, c.stderr) || (stdout == "") != (c.stdout == "") {
				t.Errorf("exit %d\n%s\n%s", status, stdout, stderr)
			}
		})
	}
}

func TestSchemaCommand(t *testing.T) {
	_, stdout, _ := convert(t, nil, "schema")
	if !json.Valid([]byte(stdout)) || !strings.Contains(stdout, `"topology.workers"`) || !strings.Contains(stdout, `"separator"`) {
		t.Errorf("got %.200s", stdout)
	}
}
