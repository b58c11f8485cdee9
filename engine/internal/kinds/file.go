package kinds

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/rows"
	"stormtui/engine/internal/near"
	"stormtui/engine/topology"
)

// standardStream is the path of standard input and standard output.
const standardStream = "-"

var formatSynonyms = map[string]string{"text": "lines", "txt": "lines", "line": "lines", "json": "jsonl", "ndjson": "jsonl", "tsv": "csv"}

func fileKind() *kind {
	return &kind{read: readFile, aliases: map[string]string{"fields": "columns", "separator": "delimiter"}, Kind: catalog.Kind{
		Name: "file", Role: topology.Spout, Help: "reads lines, CSV or JSON Lines from files or standard input",
		Outputs: "line, or the columns",
		Settings: spoutSettings(
			catalog.Setting{Name: "path", Type: catalog.Path, Required: true, Help: "a file, a glob, or - for standard input; gzip is unpacked", Example: "book.txt"},
			catalog.Setting{Name: "format", Type: catalog.Choice, Choices: []string{"lines", "jsonl", "csv"}, Help: "by the extension if absent", Example: "csv"},
			catalog.Setting{Name: "repeat", Type: catalog.Integer, Default: topology.Int(1), Help: "passes over the input in all; -1 is for ever", Example: "10"},
			catalog.Setting{Name: "follow", Type: catalog.Boolean, Default: topology.Bool(false), Help: "waits for more at the end, through rotation, and for new files"},
			catalog.Setting{Name: "columns", Type: catalog.TextList, Help: "the columns or keys to emit; all that the file's start has if absent", Example: "[id, price]"},
			catalog.Setting{Name: "header", Type: catalog.Boolean, Help: "false for CSV without one; columns then names the cells"},
			catalog.Setting{Name: "delimiter", Type: catalog.Text, Help: "of CSV; a comma, semicolon, tab or bar is found by itself", Example: `";"`},
			catalog.Setting{Name: "decimal", Type: catalog.Choice, Choices: []string{".", ","}, Help: "the decimal mark of CSV; found by itself where the file shows it", Example: `","`},
			catalog.Setting{Name: "text", Type: catalog.TextList, Help: "CSV columns that stay text even where they look like numbers", Example: "[version]"},
			catalog.Setting{Name: "on_workers", Type: catalog.Boolean, Default: topology.Bool(false), Help: "the path is on Storm's workers, so it is not shipped"},
		),
	}}
}

type fileSettings struct {
	rows.Options
	path      string
	passes    int64
	follow    bool
	onWorkers bool
}

func readFile(r *reader) blueprint {
	f, base := readFileSettings(r), readSpout(r)
	b := blueprint{effect: Effect{Path: f.path, Stdin: f.path == standardStream, OnWorkers: f.onWorkers}}
	if !r.running && !b.effect.Stdin && f.path != "" {
		b.effect.Path = absolute(r.dir, f.path)
		b.effect.Reads = f.match(r, b.effect.Path)
	}
	b.fields = f.columns(r, b.effect.Reads)
	b.opaque = b.fields == nil
	if f.Format == rows.CSV && f.Columns == nil && b.fields != nil {
		// The tasks need the header's names, which the outputs may have changed.
		b.with = topology.Map{{Key: r.key("columns"), Value: topology.Strings(b.fields...)}}
	}
	b.spout = func() component.Spout {
		f.Columns, base.plan = b.fields, f.plan
		return &base
	}
	return b
}

func readFileSettings(r *reader) *fileSettings {
	f := &fileSettings{path: r.text("path"), passes: -1, follow: r.boolean("follow"), onWorkers: r.boolean("on_workers")}
	if f.Format = rows.Format(r.choice("format", formatSynonyms)); f.Format == "" {
		if f.Format = rows.FormatOf(f.path); f.Format == "" {
			f.Format = rows.Lines
		}
	}
	if repeat := r.value("repeat").String(); repeat != "-1" && repeat != "forever" {
		f.passes = r.integer("repeat", 1, 1)
	}
	if f.passes != 1 && (f.follow || f.path == standardStream) {
		r.refuse("repeat", nil, "standard input and a followed file can be read only once")
	}
	f.Columns, f.Text, f.Delimiter = r.texts("columns"), r.texts("text"), readDelimiter(r)
	if f.Format == rows.Lines && len(f.Columns) > 1 {
		r.refuse("columns", nil, "plain lines have one column; set format to csv or jsonl")
	}
	if f.Chosen = len(f.Columns) > 0; !f.Chosen {
		f.Columns = nil
	}
	if mark := r.choice("decimal", nil); mark != "" {
		f.Decimal = mark[0]
	}
	if r.has("header") {
		if f.Header = rows.Absent; r.boolean("header") {
			f.Header = rows.Present
		}
	}
	return f
}

// readDelimiter returns 0 if none is set.
func readDelimiter(r *reader) byte {
	switch text := r.text("delimiter"); {
	case text == "tab" || text == `\t`:
		return '\t'
	case len(text) == 1 && text != `"` && text != "\n":
		return text[0]
	case text != "":
		r.invalid("delimiter", "one character, or tab")
	}
	return 0
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// match returns the files of pattern, and reports it if there should be some and are none.
func (f *fileSettings) match(r *reader, pattern string) []string {
	paths, err := rows.Match(pattern)
	if err == nil || f.onWorkers || !r.reporting {
		return paths
	}
	severity := topology.Error
	if f.follow {
		severity = topology.Warning
	}
	p := r.report(severity, codeFileMissing, r.at("path"), "%s cannot read %s: %v", r.subject(), f.path, err).
		hint("relative paths start from the folder of the topology file")
	if nearest, ok := near.Nearest(filepath.Base(pattern), fileNames(filepath.Dir(pattern))); ok && nearest != filepath.Base(pattern) {
		meant := filepath.ToSlash(filepath.Join(filepath.Dir(f.path), nearest))
		p.suggest(meant, r.set("path", topology.String(meant)))
	}
	return nil
}

// fileNames stops early in a large folder, since it runs on every keystroke.
func fileNames(dir string) []string {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(500)
	slices.Sort(names)
	return names
}

// columns returns the spout's own fields, or nil if they cannot be told.
func (f *fileSettings) columns(r *reader, paths []string) []string {
	if f.Format == rows.Lines {
		if f.Columns != nil {
			return f.Columns[:1]
		}
		return []string{lineField}
	}
	found, readable := f.header(r, paths)
	declared, _ := r.component.Output(topology.DefaultStream)
	switch {
	case f.Columns != nil:
		f.checkKeys(r, found)
		return f.Columns
	case len(declared.Fields) > 0 && !r.component.UnknownOutputs && (found == nil || f.Format == rows.JSONL):
		return declared.Fields
	case found != nil || !readable:
	case r.running: // the input was empty, so its fields are whatever its subscribers ask for
		return append([]string{}, declared.Fields...)
	case f.follow || f.onWorkers || len(paths) > 0 && !rows.IsRegular(paths[0]):
		r.missing("columns", "they cannot be read ahead from a named pipe, or from a file that is empty or not here")
	}
	return found
}

// checkKeys doubts a JSON key that is almost one of the file's, since it would only ever give null.
func (f *fileSettings) checkKeys(r *reader, found []string) {
	for i, key := range f.Columns {
		if f.Format != rows.JSONL || slices.Contains(found, key) {
			continue
		}
		if nearest, ok := near.Nearest(key, found); ok && !slices.Contains(f.Columns, nearest) {
			r.report(topology.Warning, codeUnknownField, r.at("columns"), "%s reads key %q, which the start of %s does not have", r.subject(), key, f.path).
				suggest(nearest, r.set("columns", topology.Strings(slices.Replace(slices.Clone(f.Columns), i, i+1, nearest)...)))
		}
	}
}

type headerKey struct {
	path          string
	size, changed int64
	options       string
}

var headers memo[headerKey, []string]

// header returns the columns of the first file that has any.
func (f *fileSettings) header(r *reader, paths []string) (columns []string, readable bool) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		key := headerKey{path, info.Size(), info.ModTime().UnixNano(), fmt.Sprintf("%#v", f.Options)}
		columns, err := headers.get(key, func() ([]string, error) { return rows.Columns(path, f.Options) })
		if err != nil {
			r.report(topology.Error, codeFileUnreadable, r.at("path"), "%s cannot read %s as %s: %v", r.subject(), f.path, f.Format, err).
				hint("check format, header, delimiter and columns")
			return nil, false
		}
		if columns != nil {
			return columns, true
		}
	}
	return nil, true
}
