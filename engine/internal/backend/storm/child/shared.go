package child

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// Shared serves one task, since each is a process. Those that write one file
// agree through a marker beside it on which of them starts it afresh.
func (t *task) Shared(key string, open func(fresh bool) (io.Closer, error)) (io.Closer, error) {
	if c, ok := t.shared[key]; ok {
		return c, nil
	}
	fresh := false
	if t.writes != "" {
		var done func()
		fresh, done = claim(t.Path(t.writes), t.conf.Get("topology.name").String(), t.conf.Get("storm.id").String())
		t.Post(done) // after this turn, in which the header is written
	}
	c, err := open(fresh)
	if err == nil {
		t.shared[key] = c
	}
	return c, err
}

// claim reports whether this process is the submission's first to open path.
// Later ones wait until the first has called done, so that it cuts off none of
// their rows. The marker outlives workers and reboots, as the file does.
func claim(path, name, id string) (first bool, done func()) {
	dir, prefix := filepath.Dir(path), "."+filepath.Base(path)+"."
	marker := filepath.Join(dir, prefix+id)
	_ = os.MkdirAll(dir, 0o755) // opening the file reports a failure
	f, err := os.OpenFile(marker, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644)
	if errors.Is(err, fs.ErrExist) {
		awaitContent(marker)
	}
	if err != nil {
		return false, func() {}
	}
	earlier := regexp.MustCompile(`^` + regexp.QuoteMeta(prefix+name) + `-\d+-\d+$`)
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if e.Name() != prefix+id && earlier.MatchString(e.Name()) {
			os.Remove(filepath.Join(dir, e.Name()))
		}
	}
	return true, func() {
		_, _ = f.WriteString("This submission has begun " + filepath.Base(path) + ". Without this marker a restart would empty it.\n")
		f.Close()
	}
}

// awaitContent gives up on a claimant that has died.
func awaitContent(path string) {
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if info, err := os.Stat(path); err != nil || info.Size() > 0 {
			return
		}
	}
}
