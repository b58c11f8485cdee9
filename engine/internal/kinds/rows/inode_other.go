//go:build !unix

package rows

import "os"

// inode is not to be had here, so a followed file is known by its first row alone.
func inode(os.FileInfo) uint64 { return 0 }
