package drafts

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func keeping(t *testing.T, dir, text string) *Keeper {
	t.Helper()
	k := NewKeeper(dir)
	k.Set(&Draft{File: "/a.yaml", Text: []byte(text), At: time.Now()})
	must(t, k.Flush())
	t.Cleanup(func() { k.Close() })
	return k
}

// The files in testdata/v1 are never to be changed: every release must open them.
func TestVersion1Opens(t *testing.T) {
	k := NewKeeper("testdata/v1")
	var got []Draft
	for _, o := range k.Orphans() {
		must(t, o.Err)
		got = append(got, o.Draft)
	}
	want := []Draft{
		{File: "/home/user/wordcount.yaml", Text: []byte("name: wordcount  # 词\n"), Base: Sum([]byte("hello\n")), At: time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)},
		{File: "/home/user/new.yaml", Untitled: true, Text: []byte("\xff\xfea\x00"), At: time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(Memory{1, []string{"/home/user/wordcount.yaml"}, "light"}, k.Recall()); diff != "" {
		t.Error(diff)
	}
}

func TestADraftIsAnOrphanOnlyOnceItsKeeperIsGone(t *testing.T) {
	dir := t.TempDir()
	first, second := keeping(t, dir, "\xff\xfefirst"), keeping(t, dir, "second")
	if n := len(first.Orphans()) + len(second.Orphans()); n != 0 {
		t.Fatalf("%d live drafts were offered", n)
	}
	must(t, first.Close())
	if got := second.Orphans(); len(got) != 1 || string(got[0].Text) != "\xff\xfefirst" {
		t.Fatalf("got %+v", got)
	}
	must(t, second.Park())
	if got := second.Orphans(); len(got) != 2 || second.Latest() != nil {
		t.Fatalf("after Park: %+v", got)
	}
}

func TestSavedWorkLeavesNothing(t *testing.T) {
	k := keeping(t, t.TempDir(), "text")
	k.Set(nil)
	must(t, k.Close())
	if left, _ := os.ReadDir(k.dir); len(left) != 0 {
		t.Errorf("left %v", left)
	}
}

func TestOneOfManyAdoptsAnOrphan(t *testing.T) {
	dir := t.TempDir()
	must(t, keeping(t, dir, "text").Close())
	orphan := NewKeeper(dir).Orphans()[0]
	var wins atomic.Int32
	var wg sync.WaitGroup
	for range 8 {
		k := NewKeeper(dir)
		t.Cleanup(func() { k.Close() })
		wg.Go(func() {
			if k.Adopt(orphan) == nil {
				wins.Add(1)
			}
		})
	}
	wg.Wait()
	if left := NewKeeper(dir).Orphans(); wins.Load() != 1 || len(left) != 0 {
		t.Errorf("%d adopted it, and %d are still offered", wins.Load(), len(left))
	}
}

func TestAFailedFlushIsTriedAgain(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	must(t, os.WriteFile(dir, nil, 0o600))
	k := NewKeeper(dir)
	k.Set(&Draft{Text: []byte("text")})
	if k.Flush() == nil || k.Park() == nil {
		t.Fatal("kept a draft under a file")
	}
	must(t, os.Remove(dir))
	must(t, k.Close())
	if got := k.Orphans(); len(got) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestNewerAndDamagedFilesAreNamedAndLeftAlone(t *testing.T) {
	k := NewKeeper(t.TempDir())
	must(t, os.MkdirAll(k.dir, 0o700))
	const newer = `{"version": 2, "text": [1], "recent": 1}`
	for path, text := range map[string]string{filepath.Join(k.dir, "a.json"): newer, filepath.Join(k.dir, "b.json"): "{", k.memoryPath(): newer} {
		must(t, os.WriteFile(path, []byte(text), 0o600))
	}
	for i, want := range []string{"format version 2", "damaged"} {
		if err := k.Adopt(k.Orphans()[i]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	err := k.Remember(func(m *Memory) { m.Opened("/a") })
	if text, _ := os.ReadFile(k.memoryPath()); err == nil || string(text) != newer {
		t.Errorf("overwrote a newer memory: %s", text)
	}
}

func TestRecentFilesAreBoundedAndLatestFirst(t *testing.T) {
	k := NewKeeper(t.TempDir())
	must(t, k.Remember(func(m *Memory) {
		for i := range 20 {
			m.Opened(strconv.Itoa(i))
		}
		m.Opened("15")
	}))
	if got := strings.Join(k.Recall().Recent, " "); got != "15 19 18 17 16 14 13 12 11 10 9 8" {
		t.Errorf("got %s", got)
	}
}
