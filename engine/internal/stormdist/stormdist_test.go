package stormdist

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"stormtui/engine/internal/limits"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, root string) *Dir {
	d, err := Open(root)
	must(t, err)
	return d
}

func files(t testing.TB, dir string) (names []string) {
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			names = append(names, path)
		}
		return err
	}))
	return names
}

func TestResourcesSurvivePacking(t *testing.T) {
	from := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(from, "lib", "empty"), 0o755))
	must(t, os.WriteFile(filepath.Join(from, "lib", "词.txt"), []byte("storm"), 0o644))
	must(t, os.WriteFile(filepath.Join(from, "run.sh"), []byte("#!/bin/sh\n"), 0o755))
	want := []string{"lib/词.txt", "run.sh"}
	unix := runtime.GOOS != "windows"
	if unix {
		must(t, os.Symlink("..", filepath.Join(from, "lib", "up")))
		must(t, os.Symlink("run.sh", filepath.Join(from, "start")))
		want = append(want, "start")
	}
	a, err := Pack(from)
	must(t, err)
	if again, _ := Pack(from); !bytes.Equal(a.Data, again.Data) || a.Files != len(want) {
		t.Errorf("packed %d files, or packed them differently the second time", a.Files)
	}
	to, err := open(t, t.TempDir()).Unpack("w-1-1", a.Data)
	must(t, err)
	if got := files(t, to); !slices.Equal(got, want) {
		t.Errorf("unpacked %v, want %v", got, want)
	}
	if text, _ := os.ReadFile(filepath.Join(to, "lib", "词.txt")); string(text) != "storm" {
		t.Errorf("a file holds %q", text)
	}
	if _, err := os.Stat(filepath.Join(to, "lib", "empty")); err != nil {
		t.Error(err)
	}
	if info, _ := os.Stat(filepath.Join(to, "run.sh")); unix && info.Mode()&0o100 == 0 {
		t.Error("a script is no longer executable")
	}
}

func TestPackRefusesTooMuchWithoutReadingIt(t *testing.T) {
	from := t.TempDir()
	big, err := os.Create(filepath.Join(from, "big"))
	must(t, err)
	must(t, big.Truncate(limits.ArchiveBytes+1))
	must(t, big.Close())
	if _, err := Pack(from); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}

// archiveOf returns an archive of one entry of five bytes, whatever size it declares.
func archiveOf(t testing.TB, name string, mode fs.FileMode, declared uint64) []byte {
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	header := &zip.FileHeader{Name: name, CompressedSize64: 5, UncompressedSize64: declared}
	header.SetMode(mode)
	w, err := z.CreateRaw(header)
	must(t, err)
	_, err = w.Write([]byte("hello"))
	must(t, err)
	must(t, z.Close())
	return out.Bytes()
}

func badArchives(t testing.TB) map[string][]byte {
	return map[string][]byte{
		"parent":        archiveOf(t, "../out", 0o644, 5),
		"nested parent": archiveOf(t, "a/../../out", 0o644, 5),
		"backslash":     archiveOf(t, `..\out`, 0o644, 5),
		"absolute":      archiveOf(t, filepath.ToSlash(t.TempDir())+"/out", 0o644, 5),
		"link":          archiveOf(t, "link", fs.ModeSymlink|0o777, 5),
		"huge":          archiveOf(t, "big", 0o644, limits.ArchiveBytes+1),
		"understated":   archiveOf(t, "small", 0o644, 1),
		"deep":          archiveOf(t, strings.Repeat("a/", 200)+"b", 0o644, 5),
		"not a zip":     []byte("hello"),
	}
}

func TestABadArchiveLeavesNothing(t *testing.T) {
	root := t.TempDir()
	d := open(t, root)
	for name, data := range badArchives(t) {
		if _, err := d.Unpack("w-1-1", data); err == nil || len(files(t, root)) > 0 {
			t.Errorf("%s: error %v, and left %v", name, err, files(t, root))
		}
	}
	good := archiveOf(t, "fine", 0o644, 5)
	if _, err := d.Unpack("../w", good); err == nil {
		t.Error("an id left its directory")
	}
	_, err := d.Unpack("w-1-1", good)
	must(t, err)
}

func FuzzUnpack(f *testing.F) {
	for _, data := range badArchives(f) {
		f.Add(data)
	}
	f.Add(archiveOf(f, "a/b", 0o755, 5))
	f.Fuzz(func(t *testing.T, data []byte) {
		root := t.TempDir()
		_, err := open(t, root).Unpack("w", data)
		for _, name := range files(t, root) {
			if err != nil || !strings.HasPrefix(name, supervisorDist+"/w/") {
				t.Errorf("wrote %s, with error %v", name, err)
			}
		}
	})
}

func TestTwoProcessesShareADirectoryAndAnID(t *testing.T) {
	root := t.TempDir()
	empty, err := Pack("")
	must(t, err)
	first, second := open(t, root), open(t, root)
	for key, d := range map[string]*Dir{"one": first, "two": second} {
		_, err = d.Upload(key, empty)
		must(t, err)
		_, err = d.Install("w-1-1", key)
		must(t, err)
	}
	_, err = second.Remove("w-1-1")
	must(t, err)
	must(t, second.Close())
	if got := files(t, root); len(got) != 1 || filepath.Join(root, got[0]) != filepath.Join(first.Folder("w-1-1"), JarFile) {
		t.Errorf("the directory holds %v", got)
	}
	if listed := first.Listing().Children()[1].Children(); len(listed) != 1 || listed[0].Children()[0].Stat().Size != len(empty.Data) {
		t.Errorf("the listing has %v", listed)
	}
}
