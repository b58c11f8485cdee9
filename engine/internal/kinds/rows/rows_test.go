package rows

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"stormtui/engine/internal/limits"
	"stormtui/engine/topology"
)

// readAll returns the columns and then each row as JSON, and all that was said besides.
func readAll(text string, o Options) (rows []string, said string) {
	_, columns, err := newReader("f", strings.NewReader(text), o, false)
	if err != nil {
		return nil, err.Error()
	}
	if o.Columns == nil {
		o.Columns = columns
	}
	r, _, err := newReader("f", iotest.HalfReader(strings.NewReader(text)), o, false)
	if err != nil {
		return nil, err.Error()
	}
	rows = []string{strings.Join(o.Columns, " ")}
	for row := make([]topology.Value, len(o.Columns)); ; {
		switch err := r.read(row, &Share{Of: 1}); {
		case err == nil:
			rows = append(rows, topology.List(row...).String())
		case errors.Is(err, io.EOF):
			return rows, said
		default:
			said += err.Error() + "\n"
		}
	}
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	want := []string{"name price", `["Zoë",1234.5]`, `["Bo",7]`}
	for text, remark := range map[string]string{
		"name,price\nZoë,1234.5\nBo,7":                                   "",
		"\ufeffname,price\r\nZoë,1234.5\r\n\r\n,\r\nBo,7\r\n":            "",
		"name;price\nZoë;1.234,5\nBo;7\n":                                "",
		"name;price\nZoë;1\u00a0234,50\nBo;7\n":                          "",
		"name\tprice\nZoë\t1234.5\nBo\t7\n":                              "",
		"sep=|\nname|price\nZoë|1234.5\nBo|7\n":                          "",
		`"name", "price",` + "\n" + `"Zoë", "1,234.50",` + "\nBo , 7,\n": "",
		"Prices\nname,price\nZoë,1234.5\nBo,7\n":                         "header is on line 2",
		"Prices, March;\n;\nname;price\nZoë;1234,5\nBo;7\n":              "header is on line 3",
		"# made, once\nname,price\nZoë,1234.5\nBo,7\n":                   "header is on line 2",
		"name,price\nZo\xeb,1234.5\nBo,7\n":                              "f:2: not UTF-8",
		"name,price\nZoë,1234.5\nname,price\nBo,7\n":                     "f:3: the header is repeated",
		"name,price\nZoë,1234.5\na,b,c\nBo,7\n":                          "f:3: 3 cells",
		"name,price\n\"open,1\nZoë,1234.5\nBo,7\n":                       "f:2: a quoted cell is never closed",
		"name,price\n\"open,1\nZoë,1234.5\n\"Bo\",7\n":                   "f:2: text follows a closing quote",
	} {
		got, said := readAll(text, Options{Format: CSV})
		if !slices.Equal(got, want) || !strings.Contains(said, remark) || remark == "" && said != "" {
			t.Errorf("%q gave %q and said %q", text, got, said)
		}
	}
}

func TestWhatIsGuessedOrRefusedIsSaid(t *testing.T) {
	csv, jsonl := Options{Format: CSV}, Options{Format: JSONL}
	for _, c := range []struct {
		text    string
		options Options
		want    string
		remark  string
	}{
		{"a,a,\n007,\"x\n\"\"y\"\"\",\n", csv, `a a_2 ["007","x\n\"y\""]`, ""},
		{",id\n1,12345678901234567890\n2,12e45\n", csv, `column_1 id [1,"12345678901234567890"] [2,"12e45"]`, ""},
		{"Who,,What,\na,b,c,d\n1,2,3,4\n", csv, "a b c d [1,2,3,4]", "line 2"},
		{"Sales,March,\na,b,c\nx,1,y\nz,2,w\n", csv, `a b c ["x",1,"y"] ["z",2,"w"]`, "header is on line 2"},
		{"a,b\nx,1,y\nz,2,w\n", csv, "a b", "f:2: 3 cells"},
		{"note\nx; y\nz\nw\n", csv, `note ["x; y"] ["z"] ["w"]`, ""},
		{"a;b\nx;1.234\n", csv, "a b", "f:2: b: 1.234 can be read two ways"},
		{"a;b\nx;1.234\n", Options{Format: CSV, Decimal: ','}, `a b ["x",1234]`, ""},
		{"a,b\nx,1\ny,2\nz,n/a\n", csv, `a b ["x",1] ["y",2] ["z","n/a"]`, `f:4: b has "n/a"`},
		{"a,b\nx,1\nTotal,1\n", csv, `a b ["x",1] ["Total",1]`, "may be a sum"},
		{"x,1\ny,2\n", csv, "", "header: false"},
		{"x,1.10\n", Options{Format: CSV, Header: Absent, Columns: []string{"a", "v"}, Text: []string{"v"}}, `a v ["x","1.10"]`, ""},
		{"a,b\n1,2\n", Options{Format: CSV, Columns: []string{"c"}}, "", `no column "c"`},
		{"PK\x03\x04\n", csv, "", "workbook"},
		{"{\"a\":1}\n\n{\"b\":2,\"a\":3}\n{oops\n7\n", jsonl, "a b [1,null] [3,2]", "f:5: the line holds"},
		{"[\n{\"a\":1},\n{\"a\":2}\n]\n", jsonl, "a [1] [2]", ""},
		{"{\n\"a\": 1\n}\n", jsonl, "", "one whole object on each line"},
		{"\xff\xfea\x00\r\x00\n\x00\r\x00\n\x00b\x00", Options{}, `line ["a"] [""] ["b"]`, ""},
	} {
		got, said := readAll(c.text, c.options)
		if strings.Join(got, " ") != c.want || !strings.Contains(said, c.remark) || c.remark == "" && said != "" {
			t.Errorf("%q gave %q and said %q", c.text, got, said)
		}
	}
}

func TestAKeyBeyondTheSampleIsMentioned(t *testing.T) {
	_, said := readAll(strings.Repeat("{\"a\":1}\n", 50_000)+"{\"b\":1}\n{\"a\":1}", Options{Format: JSONL})
	if !strings.Contains(said, `f:50001: key "b"`) {
		t.Errorf("said %q", said)
	}
}

func TestLongLines(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	got, said := readAll(long+"\n"+strings.Repeat("y", limits.LineBytes+1)+"\nz", Options{})
	if !slices.Equal(got, []string{"line", `["` + long + `"]`, `["z"]`}) || !strings.Contains(said, "f:2: the line is longer") {
		t.Errorf("%d rows, and said %q", len(got), said)
	}
}

func TestLinesAllocateOnlyChunks(t *testing.T) {
	r, _, _ := newReader("f", strings.NewReader(strings.Repeat("one two three\n", 100_000)), Options{}, false)
	row, share := make([]topology.Value, 1), &Share{Of: 1}
	if allocs := testing.AllocsPerRun(90_000, func() { _ = r.read(row, share) }); allocs != 0 {
		t.Errorf("%v allocations a line", allocs)
	}
}

// FuzzRead also checks that a cell of any text survives being written.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{"a;b\n1,5;\"x\n", "T\n\n,\n\"\"\"\n", "sep=\"\n\"a\"", "{\"a\":[1]}\n[", "\x1f\x8b", "a,b\n\"x\"y,1\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "\x1f\x8b\x08") {
			return // a broken archive fails on every read, which readAll does not expect
		}
		for _, format := range []Format{Lines, CSV, JSONL} {
			readAll(text, Options{Format: format})
		}
		cell := topology.String("x" + strings.ReplaceAll(strings.ToValidUTF8(text, ""), "\r", ""))
		e := Encoder{Format: CSV, Delimiter: ','}
		written := e.Append(e.Header([]string{"a", "b"}), nil, []topology.Value{cell, cell})
		got, said := readAll(string(written), Options{Format: CSV, Delimiter: ',', Columns: []string{"a", "b"}})
		if len(got) != 2 || got[1] != topology.List(cell, cell).String() {
			t.Errorf("%q was read as %q: %s", written, got, said)
		}
	})
}
