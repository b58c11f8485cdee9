package jar

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"stormtui/engine/internal/backend/storm/child"
	"stormtui/engine/internal/format/topofile"
	"stormtui/engine/internal/kinds"
	"stormtui/engine/topology"
	"stormtui/internal/peertest"
)

func files(texts ...string) fstest.MapFS {
	all := fstest.MapFS{}
	for pair := range slices.Chunk(texts, 2) {
		all[pair[0]] = &fstest.MapFile{Data: []byte(pair[1]), Mode: 0o644}
	}
	return all
}

func userJar(t *testing.T, texts ...string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	peertest.Check(t, archive.AddFS(files(texts...)))
	peertest.Check(t, archive.Close())
	path := filepath.Join(t.TempDir(), "user.jar")
	peertest.Check(t, os.WriteFile(path, packed.Bytes(), 0o644))
	return path
}

var builtIn, _ = kinds.New(nil)

func pack(t *testing.T, c Contents) *zip.Reader {
	var packed bytes.Buffer
	c.Kinds = builtIn
	_, err := Write(&packed, c)
	peertest.Check(t, err)
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	peertest.Check(t, err)
	return archive
}

// unpack does as a Supervisor does, which keeps no file executable.
func unpack(t *testing.T, archive *zip.Reader) string {
	dir := t.TempDir()
	peertest.Check(t, os.CopyFS(dir, archive))
	return filepath.Join(dir, root)
}

func TestJarHoldsInputsResourcesAndMergedJars(t *testing.T) {
	dir := t.TempDir()
	peertest.Check(t, os.CopyFS(dir, files("a/log.csv", "first", "b/log.csv", "second", "res/lib/x.py", "mine", "program", "binary")))
	graph := topofile.Parse("t.yaml", []byte(`resources: res
spouts:
- {id: ../shipped, kind: file, with: {path: "*/log.csv"}}
- {id: there, kind: file, with: {path: /var/log/there, on_workers: true}}`)).Topology()
	archive := pack(t, Contents{Topology: graph, Dir: dir, Binary: &Binary{Path: filepath.Join(dir, "program")}, Jars: []string{
		userJar(t, "A.class", "one", "resources/lib/x.py", "theirs", "META-INF/services/S", "p.One", "META-INF/KEY.SF", "signed"),
		userJar(t, "A.class", "two", "META-INF/services/S", "p.Two"),
	}})
	for name, want := range map[string]string{
		"resources/.stormtui/inputs/0/000000/log.csv": "first", "resources/.stormtui/inputs/0/000001/log.csv": "second",
		"resources/.stormtui/stormtui": "binary", "resources/lib/x.py": "mine",
		"A.class": "one", "META-INF/services/S": "p.One\np.Two\n", "META-INF/KEY.SF": "",
	} {
		if got, _ := fs.ReadFile(archive, name); string(got) != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	manifest, _ := fs.ReadFile(archive, root+child.ManifestFile)
	if text := string(manifest); !strings.Contains(text, `".stormtui/inputs/0/*/log.csv"`) || !strings.Contains(text, `"/var/log/there"`) {
		t.Errorf("the manifest is %s", text)
	}
}

func TestLauncherPassesEveryWordAsItIs(t *testing.T) {
	sh := peertest.Need(t, Interpreter)
	dir := t.TempDir()
	peertest.Check(t, os.CopyFS(dir, files("bin/show", "#!/bin/sh\nprintf '%s|' \"$@\" \"$WORD\"\n")))
	awkward := "it's $(echo no) `echo no`; \"\\\n*"
	graph := &topology.Topology{Resources: dir, Bolts: []topology.Component{{ID: "../" + awkward, Kind: "shell", With: topology.Map{
		{Key: "command", Value: topology.Strings("bin/show", awkward, "")},
		{Key: "env", Value: topology.Object(topology.Map{{Key: "WORD", Value: topology.String(awkward)}})},
	}}}}
	cmd := exec.Command(sh, Launcher(&graph.Bolts[0], builtIn.Plan(&graph.Bolts[0], topology.Bolt)))
	cmd.Dir = unpack(t, pack(t, Contents{Topology: graph}))
	if out, err := cmd.CombinedOutput(); err != nil || string(out) != awkward+"||"+awkward+"|" {
		t.Errorf("%v: %q", err, out)
	}
}

func TestLauncherExplainsABinaryThatCannotRun(t *testing.T) {
	sh := peertest.Need(t, Interpreter)
	program := filepath.Join(t.TempDir(), "program")
	peertest.Check(t, os.WriteFile(program, []byte("\x7fELF\x00\x00"), 0o644))
	cmd := exec.Command(sh, kindsLauncher)
	cmd.Dir = unpack(t, pack(t, Contents{Topology: &topology.Topology{}, Binary: &Binary{Path: program, OS: "linux", Arch: "s390x"}}))
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "for linux/s390x - submit another with --worker-binary") {
		t.Errorf("%v: %s", err, out)
	}
}

func TestABinaryThatRunsHereIsAskedForItsGoKinds(t *testing.T) {
	program, err := peertest.Build("./examples/custom")
	peertest.Check(t, err)
	b, err := Inspect(program)
	peertest.Check(t, err)
	// "blocks" is in the program too, but as a grouping.
	if missing, sure := b.Lacks(t.Context(), []string{"numbers", "blocks", "longest"}); !slices.Equal(missing, []string{"blocks"}) || !sure {
		t.Errorf("lacks %q, sure: %t", missing, sure)
	}
}

func TestAForeignBinaryIsJudgedByTheNamesInIt(t *testing.T) {
	program := filepath.Join(t.TempDir(), "program")
	peertest.Check(t, os.WriteFile(program, []byte("...scorer..."), 0o644))
	b := &Binary{Path: program, OS: "plan9", main: "example.com/mine"}
	if missing, sure := b.Lacks(t.Context(), []string{"scorer"}); len(missing) > 0 || sure {
		t.Errorf("lacks %q, sure: %t", missing, sure)
	}
	if missing, _ := b.Lacks(t.Context(), []string{"scorer", "ranker"}); !slices.Equal(missing, []string{"ranker"}) {
		t.Errorf("lacks %q", missing)
	}
}
