package java_test

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"stormtui/engine/app"
	"stormtui/engine/cluster"
	"stormtui/engine/document"
	"stormtui/internal/peertest"
)

// patience is far beyond what anything here takes, even on a busy machine.
const patience = 3 * time.Minute

// The peers, or why they cannot be had.
var (
	stormClasspath, stormHome, shopClasses, binary string
	errNoPeer                                      error
)

func TestMain(m *testing.M) {
	errNoPeer = fetchPeers()
	if errNoPeer == nil {
		errNoPeer = peertest.Isolate()
	}
	if err := os.Setenv("JAVA_TOOL_OPTIONS", strings.Join(peertest.QuickJVM, " ")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func fetchPeers() (err error) {
	if stormClasspath, err = peertest.StormClasspath(); err != nil {
		return err
	}
	if binary, err = peertest.Binary(); err != nil {
		return err
	}
	stormHome = filepath.Dir(filepath.Dir(filepath.SplitList(stormClasspath)[0]))
	sources := map[string]string{}
	for _, name := range []string{"Parts.java", "Shop.java"} {
		text, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			return err
		}
		sources[name] = string(text)
	}
	shopClasses, err = peertest.CompileJava(stormClasspath, sources)
	return err
}

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeJar packs the test classes, and any other files, as dir/shop.jar.
func writeJar(t *testing.T, dir string, others map[string]string) string {
	t.Helper()
	peertest.Check(t, errNoPeer)
	path := filepath.Join(dir, "shop.jar")
	file := must(os.Create(path))(t)
	archive := zip.NewWriter(file)
	check(t, archive.AddFS(os.DirFS(shopClasses)))
	for name, text := range others {
		must(fmt.Fprint(must(archive.Create(name))(t), text))(t)
	}
	check(t, errors.Join(archive.Close(), file.Close()))
	return path
}

// bench is an engine with a document open, and a folder for its files and results.
type bench struct {
	*app.Engine
	doc document.Document
	dir string
}

// openShop opens the topology of that name in Shop.java.
func openShop(t *testing.T, name string) bench {
	t.Helper()
	b := bench{dir: t.TempDir()}
	jar := writeJar(t, b.dir, nil)
	b.Engine = must(app.New(app.Settings{Java: app.JavaSettings{StormHome: stormHome, Main: "shop.Shop", Args: []string{name, b.dir}}}))(t)
	b.doc = must(b.Open(jar))(t)
	return b
}

// openFile opens a file that uses the test classes. DIR in it stands for its folder.
func openFile(t *testing.T, text string) bench {
	t.Helper()
	b := bench{dir: t.TempDir()}
	file := filepath.Join(b.dir, "job.yaml")
	check(t, os.WriteFile(file, []byte(strings.ReplaceAll(text, "DIR", filepath.ToSlash(b.dir))), 0o600))
	b.Engine = must(app.New(app.Settings{
		Java: app.JavaSettings{StormHome: stormHome}, Storm: app.StormSettings{Jars: []string{writeJar(t, b.dir, nil)}},
	}))(t)
	b.doc = must(b.Open(file))(t)
	return b
}

// submit runs the document on a local cluster until the test ends.
func (b bench) submit(t *testing.T) cluster.Cluster {
	t.Helper()
	return b.submitRequest(t, must(b.RequestToRun(t.Context(), b.doc, nil))(t))
}

func (b bench) submitRequest(t *testing.T, req cluster.Request) cluster.Cluster {
	t.Helper()
	c := must(b.Connect(t.Context(), app.Local))(t)
	t.Cleanup(func() {
		if running := c.Snapshot().Topologies; t.Failed() && len(running) > 0 && running[0].Metrics != nil {
			t.Logf("errors: %+v\nlogs: %+v", running[0].Errors, running[0].Metrics.Logs)
		}
		check(t, c.Close(context.Background()))
	})
	if refused := cluster.Finish(t.Context(), c.Submit(req)).Err; refused != nil {
		t.Fatal(refused)
	}
	return c
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// await waits until the one running topology satisfies holds.
func await(t *testing.T, c cluster.Cluster, what string, holds func(*cluster.Topology) bool) {
	t.Helper()
	eventually(t, what, func() bool {
		running := c.Snapshot().Topologies
		return len(running) == 1 && running[0].Metrics != nil && holds(running[0])
	})
}

func sortedLines(t *testing.T, file string) []string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	lines := strings.Split(string(text), "\n")
	return slices.Sorted(slices.Values(lines[:len(lines)-1]))
}

// expectResults waits for the lines of testdata/NAME.txt in dir/NAME, and allows no others.
// Only the topology that can have no replays must also give each line just once.
func expectResults(t *testing.T, dir, name string) {
	t.Helper()
	want := sortedLines(t, filepath.Join("testdata", name+".txt"))
	var got []string
	eventually(t, "the results of "+name, func() bool {
		got = sortedLines(t, filepath.Join(dir, name))
		if name != "plain" {
			got = slices.Compact(got)
		}
		return len(got) >= len(want)
	})
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}
