//go:build !unix

package file

import "os"

// lockFile has nothing to do where only one process runs a topology.
func lockFile(*os.File) (unlock func(), locked bool) { return func() {}, true }
