//go:build !unix

package rows

import "os"

// lockFile has nothing to do where only one process runs a topology.
func lockFile(*os.File) (unlock func()) { return func() {} }
