//go:build unix

package peertest

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// lock waits for the file's lock, which closing the file releases.
func lock(f *os.File) error { return unix.Flock(int(f.Fd()), unix.LOCK_EX) }

// ownGroup makes cmd the leader of a new process group.
func ownGroup(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return nil
}
