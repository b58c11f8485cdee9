//go:build unix

package peertest

import (
	"os"

	"golang.org/x/sys/unix"
)

// lock waits for the file's lock, which closing the file releases.
func lock(f *os.File) error { return unix.Flock(int(f.Fd()), unix.LOCK_EX) }
