package rows

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"stormtui/engine/internal/limits"
	"stormtui/engine/topology"
)

// BenchmarkRead reads ad events of seven fields, with the reading ahead for their keys or types.
func BenchmarkRead(b *testing.B) {
	const (
		rows = 100_000
		id   = "0b9e6c1a-52f1-4c3e-9a77-3d1f0c8e5b24"
	)
	for format, lines := range map[Format][2]string{
		CSV:   {"user_id,page_id,ad_id,ad_type,event_type,event_time,price\n", "%s,%s,%s,banner,view,%d,%d\n"},
		JSONL: {"", `{"user_id":%q,"page_id":%q,"ad_id":%q,"ad_type":"banner","event_type":"view","event_time":%d,"price":%d}` + "\n"},
	} {
		var text strings.Builder
		text.WriteString(lines[0])
		for i := range int64(rows) {
			fmt.Fprintf(&text, lines[1], id, id, id, 1_700_000_000_000+i, i*i%1000)
		}
		paths := write(b, text.String())
		b.Run(string(format), func(b *testing.B) {
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				if err := readOnce(paths, Options{Format: format}); !errors.Is(err, io.EOF) {
					b.Fatal(err)
				}
			}
		})
	}
}

func readOnce(paths []string, o Options) error {
	found, err := FindColumns(paths, o, limits.ReadAheadBytes)
	o.Columns = found.Columns
	var styles Styles
	if err == nil && o.Format == CSV {
		styles, err = FindStyles(paths, o, limits.ReadAheadBytes)
	}
	if err != nil {
		return err
	}
	f, err := Open(paths[0], o, styles)
	if err != nil {
		return err
	}
	defer f.Close()
	for row := make([]topology.Value, len(o.Columns)); err == nil; {
		err = f.Next(row)
	}
	return err
}
