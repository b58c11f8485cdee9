package file

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"stormtui/engine/internal/kinds/rows"
	"stormtui/engine/topology"
)

func TestRepeatsGoOnFromAnyPosition(t *testing.T) {
	dir := t.TempDir()
	var paths []string
	for name, text := range map[string]string{"a.csv": "Title\nn,m\n1,x\nbad\n2,y\n", "b.csv": "n,m\n3,z\n", "c.csv": ""} {
		paths = append(paths, filepath.Join(dir, name))
		if err := os.WriteFile(paths[len(paths)-1], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	slices.Sort(paths)
	f := &fileSettings{Options: rows.Options{Format: rows.CSV, Columns: []string{"n", "m"}}, passes: 6}
	all := slices.Repeat([]string{"1", "bad", "2", "3"}, 5)
	for position := range len(all) + 1 {
		source, err := f.pieces(dir, paths)[0].Open(int64(position))
		var got []string
		for row := make([]topology.Value, 2); !errors.Is(err, io.EOF); {
			err = source.Next(nil, row)
			if err == nil {
				got = append(got, row[0].String())
			} else if bad, ok := errors.AsType[*rows.BadRow](err); ok {
				got = append(got, bad.Text)
			}
		}
		if !slices.Equal(got, all[position:]) {
			t.Errorf("from %d: %q", position, got)
		}
	}
}
