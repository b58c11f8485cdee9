//go:build unix

package rows

import (
	"os"
	"syscall"
)

// lockFile keeps other processes from writing a second header. Where the file
// system has no locks, that is all that is at stake.
func lockFile(f *os.File) (unlock func()) {
	_ = syscall.Flock(int(f.Fd()), syscall.LOCK_EX)
	return func() { _ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN) }
}
