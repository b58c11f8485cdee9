package textio

import (
	"io"
	"os"
)

// IsFile reports whether a stream is a regular file, and so has an end. A pipe may have none.
func IsFile(stream io.Reader) bool {
	f, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := f.Stat()
	return err == nil && info.Mode().IsRegular()
}
