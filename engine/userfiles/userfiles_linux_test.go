package userfiles

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func existing(t *testing.T, mode fs.FileMode) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, []byte("old"), mode))
	must(t, os.Chmod(file, mode))
	return file
}

// holds checks a file's text, and that nothing was left beside it.
func holds(t *testing.T, file, want string) {
	t.Helper()
	got, _ := os.ReadFile(file)
	if entries, _ := os.ReadDir(filepath.Dir(file)); string(got) != want || len(entries) != 1 {
		t.Errorf("got %q among %v, want %q alone", got, entries, want)
	}
}

func TestWritingKeepsTheModeAndTheLink(t *testing.T) {
	file, link := existing(t, 0o666), filepath.Join(t.TempDir(), "link")
	target, err := filepath.Rel(filepath.Dir(link), file)
	must(t, errors.Join(err, os.Symlink(target, link)))
	must(t, WriteAtomic(link, []byte("new"), 0o600))
	holds(t, file, "new")
	if info, _ := os.Stat(file); info.Mode() != 0o666 {
		t.Errorf("the mode became %v", info.Mode())
	}
	must(t, os.Remove(file))
	must(t, WriteAtomic(link, []byte("again"), 0o600))
	holds(t, file, "again")
}

func TestAWriteThatRunsOutOfRoomKeepsTheOldFile(t *testing.T) {
	file := existing(t, 0o644)
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	err := WriteAtomic(file, make([]byte, 2<<20), 0o644)
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	if !errors.Is(err, syscall.EFBIG) || strings.Contains(err.Error(), ".tmp") {
		t.Errorf("got %v", err)
	}
	holds(t, file, "old")
}

func TestAReadOnlyFileOrFolderKeepsTheOldFile(t *testing.T) {
	readOnly, inReadOnly := existing(t, 0o444), existing(t, 0o666)
	must(t, os.Chmod(filepath.Dir(filepath.Dir(inReadOnly)), 0o755))
	must(t, os.Chmod(filepath.Dir(inReadOnly), 0o555))
	defer os.Chmod(filepath.Dir(inReadOnly), 0o755) //nolint:errcheck // TempDir reports it
	if os.Geteuid() == 0 {                          // root may write anywhere
		must(t, syscall.Seteuid(65534))
		defer func() { must(t, syscall.Seteuid(0)) }()
	}
	for _, file := range []string{readOnly, inReadOnly} {
		if err := WriteAtomic(file, []byte("new"), 0o644); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("got %v", err)
		}
		holds(t, file, "old")
	}
}

func TestFolders(t *testing.T) {
	for _, name := range []string{configVar, stateVar, "XDG_CONFIG_HOME", "XDG_STATE_HOME"} {
		t.Setenv(name, "")
	}
	for _, step := range []struct{ name, value, config, state string }{
		{"HOME", "/h", "/h/.config/stormtui", "/h/.local/state/stormtui"},
		{"XDG_STATE_HOME", "/x", "/h/.config/stormtui", "/x/stormtui"},
		{configVar, "/c", "/c", "/x/stormtui"},
		{stateVar, "/s", "/c", "/s"},
	} {
		t.Setenv(step.name, step.value)
		config, _ := ConfigDir()
		if state, _ := StateDir(); config != step.config || state != step.state {
			t.Errorf("with %s: got %s and %s", step.name, config, state)
		}
	}
}
