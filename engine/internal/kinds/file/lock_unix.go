//go:build unix

package file

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// lockWait is how long a process that is frozen with the lock can hold up another.
const lockWait = 5 * time.Second

// lockFile keeps our other processes from the file. It reports false if one of
// them would not let go, or the file system has no locks.
func lockFile(f *os.File) (unlock func(), locked bool) {
	fd := int(f.Fd())
	for deadline := time.Now().Add(lockWait); ; time.Sleep(time.Millisecond) {
		err := syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return func() { _ = syscall.Flock(fd, syscall.LOCK_UN) }, true
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) || time.Now().After(deadline) {
			return func() {}, false
		}
	}
}
