//go:build !race

package java_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"stormtui/internal/peertest"
)

// This is what makes the files under testdata Storm's results, and not merely ours.
func TestLocalClusterGivesTheSameResults(t *testing.T) {
	peertest.Check(t, errNoPeer)
	dir := t.TempDir()
	names := []string{"plain", "faults", "crash", "stateful", "trident"}
	args := []string{"-Djava.io.tmpdir=" + dir, "-cp", peertest.JoinPath(shopClasses, stormClasspath), "shop.Shop$Local", dir}
	storm := exec.Command(peertest.Need(t, "java"), append(args, names...)...)
	storm.Dir = dir
	check(t, storm.Start())
	defer func() {
		check(t, storm.Process.Kill())
		_ = storm.Wait() // it was killed
	}()
	for _, name := range names {
		expectResults(t, dir, name)
	}
}

func TestTheHostCompilesWithoutWarnings(t *testing.T) {
	peertest.Check(t, errNoPeer)
	// classfile is about annotations in Storm's own jars, and options about building for Java 8.
	args := []string{"-Xlint:all,-classfile,-options", "-Werror", "--release", "8", "-proc:none", "-cp", stormClasspath, "-d", t.TempDir()}
	sources := must(filepath.Glob("jvm/host/*.java"))(t)
	if out, err := exec.Command(peertest.Need(t, "javac"), append(args, sources...)...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestStatefulBoltsAndTrident(t *testing.T) {
	for _, name := range []string{"stateful", "trident"} {
		t.Run(name, func(t *testing.T) {
			b := openShop(t, name)
			b.submit(t)
			expectResults(t, b.dir, name)
		})
	}
}
