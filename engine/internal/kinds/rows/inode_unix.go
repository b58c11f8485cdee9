//go:build unix

package rows

import (
	"os"
	"syscall"
)

// inode leaves out the device, whose number differs between hosts that mount the same files.
func inode(info os.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return 0
}
