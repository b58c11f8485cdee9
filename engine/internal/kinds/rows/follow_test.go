package rows

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"stormtui/engine/topology"
)

// await returns the file of the next result that is wanted, and fails on any row before it.
func await(t *testing.T, l *Live, wanted func(error) bool) *Followed {
	t.Helper()
	for row := make([]topology.Value, 1); ; {
		err := l.Await(row)
		if wanted(err) {
			return l.From()
		}
		if err == nil {
			t.Fatalf("got the row %s", row[0])
		}
	}
}

func TestAFollowedFileKeepsItsName(t *testing.T) {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	isRow := func(err error) bool { return err == nil }
	dir := t.TempDir()
	path := filepath.Join(dir, "a.log")
	follow := func() *Live {
		l := Follow([]string{path + "*"}, Options{Columns: []string{"line"}})
		t.Cleanup(func() { _ = l.Close() })
		return l
	}
	must(os.WriteFile(path, []byte("first\n"), 0o600))
	before := await(t, follow(), isRow)
	must(os.Rename(path, path+".1"))
	l := follow()
	if after := await(t, l, isRow); after.Name != before.Name {
		t.Errorf("%s became %s", before.Name, after.Name)
	}

	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte("first\n"))
	must(errors.Join(err, w.Close()))
	must(os.WriteFile(path+".2.gz", packed.Bytes(), 0o600))
	await(t, l, isNotice)

	must(os.WriteFile(path+".1", []byte("new\n"), 0o600))
	await(t, l, func(err error) bool { return errors.Is(err, ErrGone) })
	if emptied := await(t, l, isRow); emptied.Name == before.Name {
		t.Error("other rows have the same name")
	}
}
