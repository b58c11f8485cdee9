package rows

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stormtui/engine/topology"
)

// Match returns what pattern names, in order and without folders. A file whose
// own name has the marks of a glob is still found, and so is one under such a folder.
func Match(pattern string) ([]string, error) {
	info, err := os.Stat(pattern)
	switch {
	case err == nil && info.IsDir():
		return nil, errors.New("it is a folder; add /* to read the files in it")
	case err == nil:
		return []string{pattern}, nil
	case !strings.ContainsAny(pattern, "*?["):
		return nil, errors.Unwrap(err)
	}
	paths, err := filepath.Glob(quoteFolders(pattern))
	paths = slices.DeleteFunc(paths, func(path string) bool { return !IsRegular(path) })
	if err == nil && len(paths) == 0 {
		err = errors.New("no file matches")
	}
	return paths, err
}

// quoteFolders makes the leading folders that exist match only themselves.
func quoteFolders(pattern string) string {
	for dir := filepath.Dir(pattern); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(dir); err == nil && strings.HasPrefix(pattern, dir) {
			return strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(dir) + pattern[len(dir):]
		}
	}
	return pattern
}

// IsRegular reports whether path is a file that can be read without waiting.
func IsRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// Columns returns those of a regular file; an empty file has none.
func Columns(path string, o Options) ([]string, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	_, columns, err := newReader(filepath.Base(path), f, o, false)
	return columns, err
}

// Files reads regular files one after another.
type Files struct {
	Paths   []string
	Options Options
	Share   Share
	// Passes is how many times to read them all; below 0 is for ever.
	Passes int64

	file   *os.File
	reader *reader
	next   int
	pass   int64
	// fruitful is set once this pass has given a row.
	fruitful bool
	barren   int
}

// Next fills dst, or returns a Notice, a *BadRow or io.EOF. Any other error is
// a file that could not be read to its end; the next call goes on after it.
func (f *Files) Next(dst []topology.Value) error {
	for {
		if f.reader == nil {
			if err := f.open(); err != nil {
				return err
			}
		}
		err := f.reader.read(dst, &f.Share)
		switch {
		case err == nil:
			f.fruitful = true
			return nil
		case errors.As(err, new(Notice)):
			if f.pass == 0 {
				return err
			}
		case errors.As(err, new(*BadRow)):
			return err
		case errors.Is(err, io.EOF):
			_ = f.Close() // it was only read
		default:
			return errors.Join(err, f.Close())
		}
	}
}

func (f *Files) open() (err error) {
	if f.next == len(f.Paths) {
		if f.barren++; f.fruitful {
			f.barren = 0
		}
		f.next, f.pass, f.fruitful = 0, f.pass+1, false
	}
	// The turns come round within Of passes, so a share with no row by then never gets one.
	if len(f.Paths) == 0 || f.Passes >= 0 && f.pass >= f.Passes || f.barren > f.Share.Of {
		return io.EOF
	}
	path := f.Paths[f.next]
	f.next++
	if f.file, err = os.Open(path); err != nil {
		return err
	}
	if f.reader, _, err = newReader(filepath.Base(path), f.file, f.Options, false); err != nil {
		return errors.Join(err, f.Close())
	}
	return nil
}

// Close closes the file being read.
func (f *Files) Close() error {
	file := f.file
	if f.file, f.reader = nil, nil; file == nil {
		return nil
	}
	return file.Close()
}
