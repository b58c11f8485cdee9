package jar

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"stormtui/engine/internal/backend/storm/java"
	"stormtui/engine/internal/limits"
)

// signature matches the files of a jar's signature, which merging breaks.
var signature = regexp.MustCompile(`^META-INF/[^/]+\.(SF|RSA|DSA|EC)$`)

func (w *writer) addJars(c Contents) error {
	services := map[string][]byte{}
	for _, file := range c.Jars {
		if err := w.merge(file, services); err != nil {
			return fmt.Errorf("--jar %s: %w", file, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(services)) {
		if err := w.add(name, bytes.NewReader(services[name])); err != nil {
			return err
		}
	}
	return nil
}

// merge copies a jar's entries, but joins its lists of service providers to
// those of the others, as a classpath would.
func (w *writer) merge(file string, services map[string][]byte) error {
	archive, done, err := open(file)
	if err != nil {
		return err
	}
	defer done.Close()
	for _, f := range archive.File {
		switch {
		case w.has[f.Name] || signature.MatchString(f.Name):
			continue
		case strings.HasSuffix(f.Name, "/"):
			err = w.add(f.Name, bytes.NewReader(nil))
		case path.Dir(f.Name) == "META-INF/services":
			var list []byte
			list, err = read(f.Open())
			services[f.Name] = slices.Concat(services[f.Name], list, []byte("\n"))
		default:
			err = w.copy(f.Name, f)
			w.tally.Merged++
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	return nil
}

// open reads a folder of classes as the jar that would hold it.
func open(path string) (*zip.Reader, io.Closer, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		archive, err := zip.OpenReader(path)
		if err != nil {
			return nil, nil, err
		}
		return &archive.Reader, archive, nil
	}
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	if err := errors.Join(w.AddFS(os.DirFS(path)), w.Close()); err != nil {
		return nil, nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	return archive, io.NopCloser(nil), err
}

func read(r io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(io.LimitReader(r, limits.FileBytes))
}

// Classpath is the user's jars, open for looking up.
type Classpath []openJar

type openJar struct {
	*zip.Reader
	io.Closer
}

// OpenClasspath opens jars. Close the result.
func OpenClasspath(jars []string) (Classpath, error) {
	var all Classpath
	for _, file := range jars {
		archive, done, err := open(file)
		if err != nil {
			all.Close()
			return nil, fmt.Errorf("--jar %s cannot be read as a jar: %w", file, err)
		}
		all = append(all, openJar{archive, done})
	}
	return all, nil
}

// Close closes the jars.
func (c Classpath) Close() {
	for _, archive := range c {
		archive.Close()
	}
}

// Class finds a class by its full name. The error is fs.ErrNotExist if no jar has it.
func (c Classpath) Class(name string) (java.Class, error) {
	for _, archive := range c {
		data, err := read(archive.Open(strings.ReplaceAll(name, ".", "/") + ".class"))
		if err == nil {
			return java.ParseClass(data)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return java.Class{}, err
		}
	}
	return java.Class{}, fs.ErrNotExist
}

// HasResource reports whether a jar brings that file to the resources.
func (c Classpath) HasResource(name string) bool {
	return slices.ContainsFunc(c, func(archive openJar) bool {
		_, err := fs.Stat(archive, path.Join(root, name))
		return err == nil
	})
}
