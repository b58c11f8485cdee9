package peertest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

type verdict struct{ got string }

func (*verdict) Helper()                 {}
func (v *verdict) Skipf(string, ...any)  { v.got = "skip" }
func (v *verdict) Fatalf(string, ...any) { v.got = "fail" }

func TestOnlyAMissingPeerOutsideCISkips(t *testing.T) {
	_, missing := Program("no-such-program-anywhere")
	for _, c := range []struct {
		ci   string
		err  error
		want string
	}{{"", nil, ""}, {"", missing, "skip"}, {"true", missing, "fail"}, {"", errors.New("broken"), "fail"}} {
		t.Setenv("CI", c.ci)
		var v verdict
		if Check(&v, c.err); v.got != c.want {
			t.Errorf("CI=%q, %v: got %q, want %q", c.ci, c.err, v.got, c.want)
		}
	}
}

func TestCacheIsFilledOnceAndAfreshAfterAFailure(t *testing.T) {
	defer func(root string) { cacheRoot = root }(cacheRoot)
	cacheRoot = t.TempDir()
	dir, err := Cached("peer", func(dir string) error {
		return errors.Join(os.WriteFile(filepath.Join(dir, "half"), nil, 0o644), fmt.Errorf("cut off"))
	})
	if err == nil {
		t.Fatal("the failure was not reported")
	}
	var fills atomic.Int32
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			if _, err := Cached("peer", func(string) error { fills.Add(1); return nil }); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	if _, err := os.Stat(filepath.Join(dir, "half")); fills.Load() != 1 || err == nil {
		t.Errorf("filled %d times; the failed fill's file is still there: %t", fills.Load(), err == nil)
	}
}
