package kinds_test

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writing(dir, settings string) trial {
	return trial{dir: dir, yaml: `spouts: [{id: in, kind: file, with: {path: in.jsonl}}]
bolts: [{id: out, kind: write, with: {` + settings + `}, inputs: [{from: in}]}]`}
}

const awkward = `{"a":"=1+1","b":-2,"c":"x,\"y\"","d":"\u001b[2J\u009b","e":null,"f":"-3.5"}`

func TestWriteFormats(t *testing.T) {
	for _, c := range []struct{ settings, file, before, want string }{
		{"path: o.jsonl", "o.jsonl", "old", awkward + "\n"},
		{"path: o.jsonl, append: true", "o.jsonl", "old", "old\n" + awkward + "\n"},
		{"path: new/o.csv", "new/o.csv", "", "a,b,c,d,e,f\n'=1+1,-2,\"x,\"\"y\"\"\",\x1b[2J\u009b,,-3.5\n"},
		{"path: o.tsv, append: yes", "o.tsv", "a\tb\tc\td\te\tf\n", "a\tb\tc\td\te\tf\n'=1+1\t-2\t\"x,\"\"y\"\"\"\t\x1b[2J\u009b\t\t-3.5\n"},
	} {
		files := map[string]string{"in.jsonl": awkward}
		if c.before != "" {
			files[c.file] = c.before
		}
		dir := folder(t, files)
		writing(dir, c.settings).run(t)
		if got, err := os.ReadFile(filepath.Join(dir, c.file)); string(got) != c.want {
			t.Errorf("%s wrote %q (%v), want %q", c.settings, got, err, c.want)
		}
	}
}

func TestWritePacks(t *testing.T) {
	dir := folder(t, map[string]string{"in.jsonl": `{"a":1}`})
	writing(dir, "path: o.csv.gz").run(t)
	writing(dir, "path: o.csv.gz, append: true").run(t)
	f, err := os.Open(filepath.Join(dir, "o.csv.gz"))
	must(t, err)
	defer f.Close()
	unpacked, err := gzip.NewReader(f)
	must(t, err)
	if got, err := io.ReadAll(unpacked); string(got) != "a\n1\n1\n" || err != nil {
		t.Errorf("wrote %q, %v", got, err)
	}
}

func TestNoEscapeReachesStandardOutput(t *testing.T) {
	for _, format := range []string{"jsonl", "csv", "lines"} {
		out := writing(folder(t, map[string]string{"in.jsonl": awkward}), "path: '-', format: "+format).run(t).stdout
		if strings.ContainsAny(out, "\x1b\u009b") || !strings.Contains(out, "[2J") {
			t.Errorf("%s printed %q", format, out)
		}
	}
}

func TestOutputThatCannotBeWrittenFailsTheRun(t *testing.T) {
	failures := map[string]string{"path: in.jsonl/o.csv": "cannot write output", "path: old.csv, append: true": "its columns are [x y], not [a]"}
	if _, err := os.Stat("/dev/full"); err == nil {
		failures["path: /dev/full"] = "no space left"
	}
	for settings, want := range failures {
		r := writing(folder(t, map[string]string{"in.jsonl": `{"a":1}`, "old.csv": "x,y\n"}), settings).try(t)
		if r.err == nil {
			t.Fatalf("%s: the run passed", settings)
		}
		mentions(t, r.err.Error(), want)
		if acked := r.Metrics.Component("out").Acked; acked != 0 {
			t.Errorf("%s: %d acked", settings, acked)
		}
	}
}
