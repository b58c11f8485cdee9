package loader

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"stormtui/engine/internal/kinds/java/jvm"
	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/textio"
)

// eachClass visits the classes in jars and folders. It serves hints, so what cannot be read is passed over.
func eachClass(own []string, visit func(files fs.FS, path, name string)) {
	_ = jvm.Files(own, func(files fs.FS) error {
		return fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, _ error) error {
			if name, ok := strings.CutSuffix(path, ".class"); ok {
				visit(files, path, strings.ReplaceAll(name, "/", "."))
			}
			return nil
		})
	})
}

func classNames(own []string) []string {
	var names []string
	eachClass(own, func(_ fs.FS, _, name string) { names = append(names, name) })
	return names
}

// Mains returns the classes of a jar that seem to have a main and to use Storm. It runs nothing.
func Mains(jar string) []string {
	var mains []string
	eachClass([]string{jar}, func(files fs.FS, path, name string) {
		file, err := files.Open(path)
		if err != nil {
			return
		}
		defer file.Close()
		// The names that a class uses come first in its file.
		names, _ := io.ReadAll(io.LimitReader(file, 64<<10))
		has := func(text string) bool { return bytes.Contains(names, []byte(text)) }
		if has("\x00\x04main") && has("([Ljava/lang/String;)V") && (has("submitTopology") || has("ConfigurableTopology")) {
			mains = append(mains, name)
		}
	})
	return mains
}

const resourcesDir = "resources"

// unpackResources returns a folder with what the user's jars hold under resources/,
// where Storm starts scripts, or "" if they hold nothing there.
func unpackResources(cp jvm.Classpath) (string, error) {
	found := false
	err := jvm.Files(cp.Own, func(files fs.FS) error {
		entries, _ := fs.ReadDir(files, resourcesDir) // most jars have none
		found = found || len(entries) > 0
		return nil
	})
	if err != nil || !found {
		return "", err
	}
	return jvm.Cached(resourcesDir, cp.Build, func(dir string) error {
		room := int64(limits.ArchiveBytes)
		return jvm.Files(cp.Own, func(files fs.FS) error {
			return fs.WalkDir(files, resourcesDir, func(path string, e fs.DirEntry, err error) error {
				if errors.Is(err, fs.ErrNotExist) || err == nil && !e.Type().IsRegular() {
					return nil
				}
				if err != nil {
					return err
				}
				return unpack(files, path, dir, &room)
			})
		})
	})
}

// unpack keeps the first of two files with one name, as a class path does.
func unpack(files fs.FS, path, dir string, room *int64) error {
	local, err := filepath.Localize(strings.TrimPrefix(path, resourcesDir+"/"))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	local = filepath.Join(dir, local)
	if _, err := os.Stat(local); err == nil {
		return nil
	}
	info, err := fs.Stat(files, path)
	if err != nil {
		return err
	}
	*room -= info.Size()
	if *room < 0 {
		return fmt.Errorf("its resources are over the limit of %s", textio.Size(limits.ArchiveBytes))
	}
	content, err := fs.ReadFile(files, path)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(local), 0o700); err != nil {
		return err
	}
	return os.WriteFile(local, content, 0o700) // a jar does not say which are scripts
}
