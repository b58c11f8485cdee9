package jvm

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

//go:embed host/*.java
var sources embed.FS

// keptBuilds is how many entries of one sort the cache holds.
const keptBuilds = 8

// Cached returns the folder of that sort and key in the user's cache, which fill makes the first time.
func Cached(sort, key string, fill func(dir string) error) (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	root = filepath.Join(root, "stormtui", "java", sort)
	dir := filepath.Join(root, fmt.Sprintf("%.8x", sha256.Sum256([]byte(key))))
	if os.Chtimes(dir, time.Now(), time.Now()) == nil {
		return dir, nil
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", err
	}
	prune(root)
	draft, err := os.MkdirTemp(root, "draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	if err := fill(draft); err != nil {
		return "", err
	}
	if err := os.Rename(draft, dir); err != nil {
		if _, missing := os.Stat(dir); missing != nil { // otherwise another process was first
			return "", err
		}
	}
	return dir, nil
}

// prune removes the entries that were used longest ago, but none that was used in the last hour.
func prune(root string) {
	entries, _ := os.ReadDir(root) // pruning is a courtesy
	var infos []fs.FileInfo
	for _, e := range entries {
		if info, err := e.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range infos[min(keptBuilds, len(infos)):] {
		if time.Since(info.ModTime()) > time.Hour {
			_ = os.RemoveAll(filepath.Join(root, info.Name()))
		}
	}
}

// tool finds a program of the JDK.
func tool(name string) (string, error) {
	where := "on the PATH"
	if home := os.Getenv("JAVA_HOME"); home != "" {
		where = "in JAVA_HOME, " + home
		name = filepath.Join(home, "bin", name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%w: there is no %s %s; install a JDK that your Storm runs on, and set JAVA_HOME to it", ErrNoJDK, filepath.Base(name), where)
	}
	return path, nil
}

// compiledHost returns the host's classes for that JDK and Storm.
func compiledHost(ctx context.Context, java string, cp Classpath) (string, error) {
	version := cp.stormVersion()
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil {
		return "", fmt.Errorf("%w in %s", ErrNoStorm, strings.Join(slices.Concat(cp.Storm, cp.Own), ", "))
	}
	if major < 2 || major == 2 && minor < 2 {
		return "", fmt.Errorf("%w that is new enough: this one is %s, and Java components need 2.2 or later; set --storm-home", ErrNoStorm, version)
	}
	if target, err := filepath.EvalSymlinks(java); err == nil {
		java = target
	}
	names, _ := fs.Glob(sources, "host/*.java") // the pattern is valid
	key := java + "\n" + version
	for _, name := range names {
		text, _ := sources.ReadFile(name) // it was just listed
		key += string(text)
	}
	return Cached("host", key, func(dir string) error {
		javac, err := tool("javac")
		if err != nil {
			return err
		}
		if err := os.CopyFS(dir, sources); err != nil {
			return err
		}
		flags := []string{"-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-nowarn", "-proc:none", "-implicit:none", "-encoding", "UTF-8", "-d", "."}
		cmd := exec.CommandContext(ctx, javac, append(flags, names...)...)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), classpathVariable(slices.Concat(cp.Storm, cp.Own)))
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s cannot compile the Java host against Storm %s; the JDK may be too old for it, or some of Storm's jars missing: %w\n%.1500s",
				javac, version, err, out)
		}
		return nil
	})
}

func classpathVariable(entries []string) string {
	return "CLASSPATH=" + strings.Join(entries, string(os.PathListSeparator))
}

// steadyOwn returns Own with a copy in place of its first jar, which the user
// may build again while a JVM reads it, or before one restarts.
func (cp Classpath) steadyOwn() ([]string, error) {
	if len(cp.Own) == 0 {
		return nil, nil
	}
	if info, err := os.Stat(cp.Own[0]); err == nil && info.IsDir() {
		return cp.Own, nil
	}
	name := filepath.Base(cp.Own[0])
	dir, err := Cached("jars", cp.Build+name, func(dir string) error {
		if build, err := buildOf(cp.Own); err != nil {
			return err
		} else if build != cp.Build {
			return fmt.Errorf("%s has changed since the topology was submitted; submit it again", cp.Own[0])
		}
		return copyFile(cp.Own[0], filepath.Join(dir, name))
	})
	return slices.Concat([]string{filepath.Join(dir, name)}, cp.Own[1:]), err
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	if _, err := io.Copy(target, source); err != nil {
		_ = target.Close() // the first error says more
		return err
	}
	return target.Close()
}
