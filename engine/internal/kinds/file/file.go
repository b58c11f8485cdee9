// Package file reads and writes files and the standard streams.
package file

import (
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/internal/kinds/rows"
	"stormtui/engine/internal/near"
	"stormtui/engine/topology"
)

// standardStream is the path of standard input and standard output.
const standardStream = "-"

var formatSynonyms = map[string]string{"text": "lines", "txt": "lines", "line": "lines", "json": "jsonl", "ndjson": "jsonl", "tsv": "csv"}

// Spout describes the file spout.
func Spout() component.Kind {
	return component.Kind{
		Name: "file", Role: topology.Spout, Help: "reads lines, CSV or JSON Lines from files or standard input",
		Emits: "line, or the columns",
		Takes: kit.SpoutSettings(
			component.Setting{Name: "path", Type: component.Path, Required: true, Help: "a file, a glob, or - for standard input; gzip is unpacked", Example: "book.txt"},
			component.Setting{Name: "format", Type: component.Choice, Choices: []string{"lines", "jsonl", "csv"}, Help: "by the extension if absent", Example: "csv"},
			component.Setting{Name: "repeat", Type: component.Integer, Default: topology.Int(1), Help: "passes over the input in all; -1 is for ever", Example: "10"},
			component.Setting{Name: "follow", Type: component.Boolean, Default: topology.Bool(false), Help: "waits for more at the end, through rotation, and for new files"},
			component.Setting{Name: "columns", Aliases: []string{"fields"}, Type: component.TextList, Help: "the columns or keys to emit; all that the file's start has if absent", Example: "[id, price]"},
			component.Setting{Name: "header", Type: component.Boolean, Help: "false for CSV without one; columns then names the cells"},
			component.Setting{Name: "delimiter", Aliases: []string{"separator"}, Type: component.Text, Help: "of CSV; a comma, semicolon, tab or bar is found by itself", Example: `";"`},
			component.Setting{Name: "decimal", Type: component.Choice, Choices: []string{".", ","}, Help: "the decimal mark of CSV; found by itself where the file shows it", Example: `","`},
			component.Setting{Name: "text", Type: component.TextList, Help: "CSV columns that stay text even where they look like numbers", Example: "[version]"},
			component.Setting{Name: "on_workers", Type: component.Boolean, Default: topology.Bool(false), Help: "the path is on Storm's workers, so it is not shipped"},
		),
		Touches: component.Files, Plan: readFile,
	}
}

type fileSettings struct {
	rows.Options
	path      string
	passes    int64
	follow    bool
	onWorkers bool
}

func readFile(r *component.Reader) component.Plan {
	f, base := readFileSettings(r), kit.ReadSpout(r)
	b := component.Plan{Effect: component.Effect{Setting: "path", Path: f.path, Stdin: f.path == standardStream, OnWorkers: f.onWorkers}}
	b.Keeps = component.KeepsPosition
	b.Ending = f.ending()
	b.Storm.Refusal = f.refusalOnStorm(r.Subject())
	if f.path == standardStream && f.Format != rows.Lines && f.Columns == nil {
		b.FieldsFromStdin = func(stdin io.Reader) ([]string, error) { return rows.StreamColumns("stdin", stdin, f.Options) }
	}
	if !r.Running && !b.Effect.Stdin && f.path != "" {
		b.Effect.Path = absolute(r.Dir, f.path)
		b.Effect.Reads = f.match(r, b.Effect.Path)
	}
	b.Fields = f.columns(r, b.Effect.Reads)
	b.UnknownFields = b.Fields == nil
	if f.Format == rows.CSV && f.Columns == nil && b.Fields != nil {
		// The tasks need the header's names, which the outputs may have changed.
		b.With = topology.Map{{Key: r.Key("columns"), Value: topology.Strings(b.Fields...)}}
	}
	b.NewSpout = func() component.Spout {
		f.Columns, base.Plan = b.Fields, f.plan
		return &base
	}
	return b
}

// ending cannot tell of standard input, which may be a file or an endless pipe.
func (f *fileSettings) ending() component.Ending {
	switch {
	case f.follow || f.passes < 0:
		return component.Endless
	case f.path == standardStream:
		return 0
	}
	return component.Finite
}

func (f *fileSettings) refusalOnStorm(id string) string {
	switch {
	case f.path == standardStream:
		return id + " reads stdin, which a Storm worker does not have; name a file"
	case f.follow && !f.onWorkers:
		return fmt.Sprintf("%s follows %s, but a copy in the jar never grows; give its absolute path on the workers and set on_workers: true", id, f.path)
	case f.onWorkers && !path.IsAbs(f.path):
		return fmt.Sprintf("%s has on_workers with the relative path %q; give an absolute one", id, f.path)
	}
	return ""
}

func readFileSettings(r *component.Reader) *fileSettings {
	f := &fileSettings{path: r.Text("path"), passes: -1, follow: r.Bool("follow"), onWorkers: r.Bool("on_workers")}
	if f.Format = rows.Format(r.Choice("format", formatSynonyms)); f.Format == "" {
		if f.Format = rows.FormatOf(f.path); f.Format == "" {
			f.Format = rows.Lines
		}
	}
	if repeat := r.Value("repeat").String(); repeat != "-1" && repeat != "forever" {
		f.passes = r.Int("repeat", 1, 1)
	}
	if f.passes != 1 && (f.follow || f.path == standardStream) {
		r.Refuse("repeat", nil, "standard input and a followed file can be read only once")
	}
	f.Columns, f.Text, f.Delimiter = r.Texts("columns"), r.Texts("text"), readDelimiter(r)
	if f.Format == rows.Lines && len(f.Columns) > 1 {
		r.Refuse("columns", nil, "plain lines have one column; set format to csv or jsonl")
	}
	if f.Chosen = len(f.Columns) > 0; !f.Chosen {
		f.Columns = nil
	}
	if mark := r.Choice("decimal", nil); mark != "" {
		f.Decimal = mark[0]
	}
	if r.Has("header") {
		if f.Header = rows.Absent; r.Bool("header") {
			f.Header = rows.Present
		}
	}
	return f
}

// readDelimiter returns 0 if none is set.
func readDelimiter(r *component.Reader) byte {
	switch text := r.Text("delimiter"); {
	case text == "tab" || text == `\t`:
		return '\t'
	case len(text) == 1 && text != `"` && text != "\n":
		return text[0]
	case text != "":
		r.Invalid("delimiter", "one character, or tab")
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
func (f *fileSettings) match(r *component.Reader, pattern string) []string {
	paths, err := rows.Match(pattern)
	if err == nil || f.onWorkers || !r.Reporting {
		return paths
	}
	severity := topology.Error
	if f.follow {
		severity = topology.Warning
	}
	p := r.Report(severity, component.CodeFileMissing, r.At("path"), "%s cannot read %s: %v", r.Subject(), f.path, err).
		WithHint("relative paths start from the folder of the topology file")
	if nearest, ok := near.Nearest(filepath.Base(pattern), fileNames(filepath.Dir(pattern))); ok && nearest != filepath.Base(pattern) {
		meant := filepath.ToSlash(filepath.Join(filepath.Dir(f.path), nearest))
		p.Suggest(meant, r.Set("path", topology.String(meant)))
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
func (f *fileSettings) columns(r *component.Reader, paths []string) []string {
	if f.Format == rows.Lines {
		if f.Columns != nil {
			return f.Columns[:1]
		}
		return []string{kit.LineField}
	}
	found, readable := f.header(r, paths)
	declared, _ := r.Component.Output(topology.DefaultStream)
	switch {
	case f.Columns != nil:
		f.checkKeys(r, found)
		return f.Columns
	case len(declared.Fields) > 0 && !r.Component.UnknownOutputs && (found == nil || f.Format == rows.JSONL):
		return declared.Fields
	case found != nil || !readable:
	case r.Running: // the input was empty, so its fields are whatever its subscribers ask for
		return append([]string{}, declared.Fields...)
	case f.follow || f.onWorkers || len(paths) > 0 && !rows.IsRegular(paths[0]):
		r.Missing("columns", "they cannot be read ahead from a named pipe, or from a file that is empty or not here")
	}
	return found
}

// checkKeys doubts a JSON key that is almost one of the file's, since it would only ever give null.
func (f *fileSettings) checkKeys(r *component.Reader, found []string) {
	for i, key := range f.Columns {
		if f.Format != rows.JSONL || slices.Contains(found, key) {
			continue
		}
		if nearest, ok := near.Nearest(key, found); ok && !slices.Contains(f.Columns, nearest) {
			r.Report(topology.Warning, component.CodeUnknownField, r.At("columns"), "%s reads key %q, which the start of %s does not have", r.Subject(), key, f.path).
				Suggest(nearest, r.Set("columns", topology.Strings(slices.Replace(slices.Clone(f.Columns), i, i+1, nearest)...)))
		}
	}
}

type headerKey struct {
	path          string
	size, changed int64
	options       string
}

var headers kit.Memo[headerKey, []string]

// header returns the columns of the first file that has any.
func (f *fileSettings) header(r *component.Reader, paths []string) (columns []string, readable bool) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		key := headerKey{path, info.Size(), info.ModTime().UnixNano(), fmt.Sprintf("%#v", f.Options)}
		columns, err := headers.Get(key, func() ([]string, error) { return rows.Columns(path, f.Options) })
		if err != nil {
			r.Report(topology.Error, component.CodeFileUnreadable, r.At("path"), "%s cannot read %s as %s: %v", r.Subject(), f.path, f.Format, err).
				WithHint("check format, header, delimiter and columns")
			return nil, false
		}
		if columns != nil {
			return columns, true
		}
	}
	return nil, true
}
