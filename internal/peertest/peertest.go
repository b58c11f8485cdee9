// Package peertest fetches and starts the real programs that tests and
// benchmarks run beside stormtui. It is not a stable API.
//
// Its functions return errors, so that a main package can use them. A test
// passes such an error to Check.
package peertest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
)

// ErrMissing is wrapped by errors that mean this machine lacks a peer, and not
// that something is broken.
var ErrMissing = errors.New("peer not available")

// T is the part of testing.TB that the wrappers use.
type T interface {
	Helper()
	Skipf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Check skips the test if err wraps ErrMissing, and fails it on any other
// error. With CI=true nothing may be missing, so it never skips.
func Check(t T, err error) {
	t.Helper()
	switch {
	case err == nil:
	case errors.Is(err, ErrMissing) && os.Getenv("CI") != "true":
		t.Skipf("%v", err)
	default:
		t.Fatalf("%v", err)
	}
}

// Program returns the path of a program on PATH.
func Program(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%w: %s is not on PATH", ErrMissing, name)
	}
	return path, nil
}

// Need is Program for a test that cannot run without it.
func Need(t T, name string) string {
	t.Helper()
	path, err := Program(name)
	Check(t, err)
	return path
}

// FreePorts returns n different loopback ports that were free a moment ago.
func FreePorts(n int) ([]int, error) {
	ports := make([]int, n)
	for i := range ports {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer l.Close() // held until all are chosen, so that they differ
		ports[i] = l.Addr().(*net.TCPAddr).Port
	}
	return ports, nil
}

// run runs cmd to its end. The error holds the end of what it printed.
func run(cmd *exec.Cmd) error {
	out, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd.Args[0], err, tail(string(out)))
	}
	return nil
}

func tail(text string) string {
	const keep = 4000
	return strings.TrimSpace(text[max(0, len(text)-keep):])
}
