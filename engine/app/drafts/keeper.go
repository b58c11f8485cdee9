package drafts

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"stormtui/engine/userfiles"
)

// Keeper keeps one workbench's draft. It holds a lock that the system drops
// when the process ends, however it ends, which is how others tell a live draft
// from an orphan. Any goroutine may use it.
type Keeper struct {
	stateDir, dir, stem string
	latest              atomic.Pointer[Draft]

	// mu orders the work on disk.
	mu      sync.Mutex
	lock    *os.File
	written *Draft
	closed  bool
}

// NewKeeper returns a keeper under the user's state folder. It writes nothing
// until there is something to keep.
func NewKeeper(stateDir string) *Keeper {
	dir := filepath.Join(stateDir, "drafts")
	return &Keeper{stateDir: stateDir, dir: dir, stem: newStem(dir)}
}

func newStem(dir string) string { return filepath.Join(dir, rand.Text()[:16]) }

// Set says what is unsaved, or with nil that nothing is. It never waits; Flush
// does the writing.
func (k *Keeper) Set(d *Draft) { k.latest.Store(d) }

// Latest returns what was last Set.
func (k *Keeper) Latest() *Draft { return k.latest.Load() }

// Flush brings the disk up to date. If it fails, the draft kept before remains.
func (k *Keeper) Flush() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.flush()
}

func (k *Keeper) flush() error {
	d := k.latest.Load()
	if d == k.written || k.closed {
		return nil
	}
	if err := k.write(d); err != nil {
		return fmt.Errorf("keep the draft: %w", err)
	}
	k.written = d
	return nil
}

func (k *Keeper) write(d *Draft) error {
	if d == nil {
		return Orphan{path: k.stem + draftExt}.Discard()
	}
	data, err := d.encode()
	if err == nil {
		err = k.takeLock()
	}
	if err != nil {
		return err
	}
	return userfiles.WriteAtomic(k.stem+draftExt, data, 0o600)
}

func (k *Keeper) takeLock() error {
	if err := os.MkdirAll(k.dir, 0o700); err != nil || k.lock != nil {
		return err
	}
	f, err := os.OpenFile(k.stem+lockExt, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	// Where locks do not work, others may be offered this draft; it is still kept.
	_ = lock(f, true)
	k.lock = f
	return nil
}

// Park writes the draft and lets go of it, so that it is listed as an orphan.
func (k *Keeper) Park() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if err := k.flush(); err != nil || k.written == nil {
		return err
	}
	if err := os.Rename(k.stem+draftExt, newStem(k.dir)+draftExt); err != nil {
		return fmt.Errorf("set the draft aside: %w", err)
	}
	k.latest.CompareAndSwap(k.written, nil)
	k.written = nil
	return nil
}

// Adopt makes an orphan this keeper's draft, in place of any that it has. Of
// two workbenches that try at once, one succeeds.
func (k *Keeper) Adopt(o Orphan) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	err := o.Err
	if err == nil {
		err = k.takeLock()
	}
	if err == nil {
		err = os.Rename(o.path, k.stem+draftExt)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("another workbench has taken that draft")
	}
	if err == nil {
		k.written = &o.Draft
		k.latest.Store(k.written)
	}
	return err
}

// Close flushes and gives up the lock. What is unsaved becomes an orphan, and
// a Flush that comes late does nothing.
func (k *Keeper) Close() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	err := k.flush()
	k.closed = true
	if k.lock != nil {
		k.lock.Close()
		os.Remove(k.stem + lockExt)
		k.lock = nil
	}
	return err
}
