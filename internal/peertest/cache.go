package peertest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

// Both are read before any test can point HOME elsewhere or change folder.
var (
	startEnv    = os.Environ()
	startDir, _ = os.Getwd()
	cacheRoot   = findCacheRoot()
)

func findCacheRoot() string {
	if dir := os.Getenv("STORMTUI_PEER_CACHE"); dir != "" {
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		dir = os.TempDir()
	}
	return filepath.Join(dir, "stormtui-peers")
}

// Cached returns the folder of that name in the cache, which lies outside the
// source tree. The first caller in any process fills it; the others wait.
func Cached(name string, fill func(dir string) error) (string, error) {
	dir := filepath.Join(cacheRoot, name)
	return dir, locked(dir, func() error {
		filled := filepath.Join(dir, ".filled")
		if _, err := os.Stat(filled); err == nil {
			return nil
		}
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		if err := os.Mkdir(dir, 0o755); err != nil {
			return err
		}
		if err := fill(dir); err != nil {
			return err
		}
		return os.WriteFile(filled, nil, 0o644)
	})
}

// locked runs f while no other process or goroutine holds path's lock.
func locked(path string, f func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path+".lock", os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := lock(file); err != nil {
		return err
	}
	return f()
}

// keyed returns a cache name that changes whenever any of parts does.
func keyed(prefix string, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%s-%x", prefix, sum[:8])
}

// command returns a command with the environment that this process began with.
func command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, startEnv
	return cmd
}

// Binary returns the path of stormtui, built from this source tree.
func Binary() (string, error) { return buildOnce() }

var buildOnce = sync.OnceValues(func() (string, error) { return Build(".") })

// Build compiles a main package, given by its path from the module's root such
// as "./bench", and returns the program's path.
func Build(pkg string) (string, error) {
	gomod, err := command(startDir, "go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("find the module: %w", err)
	}
	root := filepath.Dir(strings.TrimSpace(string(gomod)))
	dir := filepath.Join(cacheRoot, keyed("build", root, pkg))
	program := filepath.Join(dir, "stormtui")
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	// go build leaves a program that is up to date alone.
	return program, locked(dir, func() error {
		return run(command(root, "go", "build", "-buildvcs=false", "-o", program, pkg))
	})
}
