// Package rows reads lines of text, CSV and JSON as people save them, from
// files, pipes and files that grow. Whatever it guesses or leaves out, it says.
package rows

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"stormtui/engine/internal/kinds/typed"
	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/textio"
	"stormtui/engine/topology"
)

// Format is how rows are written.
type Format string

// The formats. In reading, JSONL also stands for a list of objects.
const (
	Lines Format = "lines"
	JSONL Format = "jsonl"
	CSV   Format = "csv"
)

// FormatOf returns the format that a file's name implies, or "".
func FormatOf(path string) Format {
	switch filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz")) {
	case ".csv", ".tsv":
		return CSV
	case ".jsonl", ".ndjson", ".json":
		return JSONL
	case ".txt", ".log", ".text":
		return Lines
	}
	return ""
}

// Options say how to read. Zero values are worked out from the text.
type Options struct {
	Format   Format
	Encoding textio.Encoding
	// Columns are the CSV columns or JSON keys to return, in order.
	Columns []string
	// Strict is set when Columns are meant to be all that there are, so that any other is reported.
	Strict bool
	// Header says whether CSV has one; without, Columns name the cells in order.
	Header Presence
	// Delimiter separates cells, and Decimal is the point or comma of numbers.
	Delimiter, Decimal byte
	// Types are those that columns have been given.
	Types map[string]typed.Type
	// Nulls are texts that mean null in any column. If it is nil, an empty cell is one.
	Nulls []string
}

// Presence is yes, no or to be worked out.
type Presence uint8

// The values of Presence.
const (
	Detect Presence = iota
	Present
	Absent
)

// BadRow is a row that cannot be used. Reading goes on after it.
type BadRow struct {
	File  string
	Line  int
	Cause error
	// Text is the row as it is written.
	Text string
}

func (b *BadRow) Error() string { return fmt.Sprintf("%s:%d: %v", b.File, b.Line, b.Cause) }

// Notice tells of a guess, in place of a row. Reading goes on after it.
type Notice string

func (n Notice) Error() string { return string(n) }

// decoder is a format. Its errors are the scanner's, or a *BadRow.
type decoder interface {
	// begin reads what precedes the rows, and returns the columns at the start.
	begin() ([]string, error)
	// row reads the next row into dst.
	row(dst []topology.Value) error
}

// reader reads the rows of one source.
type reader struct {
	scanner
	Options
	name string
	// live is set for a source that may keep a reader waiting.
	live bool
	// sparse is set for one of several files, which need not each have every column.
	sparse  bool
	decoder decoder
	// text is the first line of the last row, or all of a list's item.
	text string
	// pending holds the notices and reports that come before the next row.
	pending []error
}

// begin reads the start of source, and returns the columns that it has.
func (r *reader) begin(source io.Reader) ([]string, error) {
	buffered, err := unzip(bufio.NewReader(source))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.name, err)
	}
	r.scanner = scanner{source: textio.NewReader(buffered, r.Encoding), encoding: r.Encoding}
	switch r.Format {
	case CSV:
		r.decoder = &csvDecoder{reader: r}
	case JSONL:
		r.decoder = &jsonDecoder{reader: r}
	default:
		r.decoder = lineDecoder{r}
	}
	if err := r.checkStart(); err != nil {
		return nil, err
	}
	columns, err := r.decoder.begin()
	if err == nil && r.err != nil && !errors.Is(r.err, io.EOF) && len(r.rest) == 0 {
		err = fmt.Errorf("%s: %w", r.name, r.err)
	}
	return columns, err
}

// checkStart refuses a source that is plainly not text in its encoding.
func (r *reader) checkStart() error {
	for len(bytes.TrimSpace(r.rest)) == 0 && r.err == nil && len(r.rest) <= limits.LineBytes {
		r.fill()
	}
	firstLine := r.rest
	if end := bytes.IndexByte(r.rest, '\n'); end >= 0 {
		firstLine = r.rest[:min(end+2, len(r.rest))]
	}
	// A log that was emptied under its writer starts with a run of zeros, and is still text.
	firstLine = bytes.TrimLeft(firstLine, "\x00")
	switch zeros := bytes.Count(firstLine, []byte{0}); {
	case bytes.HasPrefix(r.rest, []byte("PK\x03\x04")), bytes.HasPrefix(r.rest, []byte("\xd0\xcf\x11\xe0")):
		return fmt.Errorf("%s is a workbook or a zip archive; save it as CSV or unpack it", r.name)
	case zeros > 0 && 4*zeros >= len(firstLine):
		return fmt.Errorf("%s starts with zero bytes, so it is not UTF-8 text; if it is UTF-16, set encoding to utf-16le or utf-16be", r.name)
	}
	return nil
}

// unzip knows gzip by its first bytes, so that it works on a pipe too.
func unzip(source *bufio.Reader) (*bufio.Reader, error) {
	if first, _ := source.Peek(1); string(first) != "\x1f" {
		return source, nil
	}
	if magic, _ := source.Peek(2); string(magic) != "\x1f\x8b" {
		return source, nil
	}
	unpacked, err := gzip.NewReader(source)
	return bufio.NewReader(unpacked), err
}

func (r *reader) notice(format string, args ...any) {
	r.pending = append(r.pending, Notice(r.name+fmt.Sprintf(format, args...)))
}

func (r *reader) bad(line int, text string, cause error) error {
	return &BadRow{File: r.name, Line: line, Cause: cause, Text: strings.ToValidUTF8(text, replacement)}
}

// leftOut reports a column that came too late to be a field. The rows are read without it.
func (r *reader) leftOut(line int, text, name string) {
	cause := fmt.Errorf("%.40q was not there when the columns were named, so it is left out; list those that you want under columns", name)
	r.pending = append(r.pending, r.bad(line, text, cause))
}

// nextLine is the scanner's next, with a line that is too long or not text as a bad row.
func (r *reader) nextLine() (string, error) {
	line, err := r.next()
	if err == nil {
		err = r.check(line)
	} else if !errors.Is(err, errLongLine) {
		return "", err
	}
	if err != nil {
		return "", r.bad(r.line, line, err)
	}
	return line, nil
}

// read returns the next row, a Notice, a *BadRow, io.EOF or a failure.
func (r *reader) read(dst []topology.Value) error {
	if len(r.pending) > 0 {
		first := r.pending[0]
		r.pending = r.pending[1:]
		return first
	}
	switch err := r.decoder.row(dst); {
	case err == nil, isBadRow(err):
		return err
	case errors.Is(err, io.EOF) && len(r.pending) > 0:
		return r.read(dst)
	case errors.Is(err, io.EOF):
		return io.EOF
	default:
		return fmt.Errorf("%s: cannot read past line %d: %w", r.name, r.line, err)
	}
}

func isBadRow(err error) bool {
	_, ok := errors.AsType[*BadRow](err)
	return ok
}

func isNotice(err error) bool {
	_, ok := errors.AsType[Notice](err)
	return ok
}

type lineDecoder struct{ *reader }

func (lineDecoder) begin() ([]string, error) { return []string{"line"}, nil }

func (d lineDecoder) row(dst []topology.Value) error {
	line, err := d.nextLine()
	d.text = line
	dst[0] = topology.String(line)
	return err
}
