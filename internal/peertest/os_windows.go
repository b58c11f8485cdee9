package peertest

import (
	"fmt"
	"os"
	"os/exec"

	"golang.org/x/sys/windows"
)

// lock waits for the file's lock, which closing the file releases.
func lock(f *os.File) error {
	return windows.LockFileEx(windows.Handle(f.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, new(windows.Overlapped))
}

func ownGroup(*exec.Cmd) error {
	return fmt.Errorf("%w: Storm's daemons are started on Unix only", ErrMissing)
}
