// Package rows reads lines of text, CSV and JSON Lines as people save them,
// from files, pipes and files that grow. Whatever it guesses or leaves out, it says.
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

	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/textio"
	"stormtui/engine/topology"
)

// Format is how rows are written.
type Format string

// The formats.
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
	Format Format
	// Columns are the CSV columns or JSON keys to return, in order.
	Columns []string
	// Header says whether CSV has one; without, Columns name the cells in order.
	Header Presence
	// Delimiter separates cells, and Decimal is the point or comma of numbers.
	Delimiter, Decimal byte
	// Text lists columns that stay text even where they look like numbers.
	Text []string
	// Chosen is set when Columns were picked on purpose, so that other keys need no mention.
	Chosen bool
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
	// begin reads what precedes the rows, and returns the columns found.
	begin() ([]string, error)
	// row reads the next row into dst; a nil dst only passes over it.
	row(dst []topology.Value) error
}

// reader reads the rows of one source.
type reader struct {
	scanner
	Options
	name    string
	live    bool
	decoder decoder
	notices []Notice
	warned  bool
}

// newReader reads the start of source, and returns the columns that it has.
func newReader(name string, source io.Reader, o Options, live bool) (*reader, []string, error) {
	source, err := unzip(source)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, err)
	}
	r := &reader{scanner: scanner{source: textio.NewReader(source)}, Options: o, name: name, live: live}
	switch o.Format {
	case CSV:
		r.decoder = &csvDecoder{reader: r}
	case JSONL:
		r.decoder = &jsonDecoder{reader: r}
	default:
		r.decoder = lineDecoder{r}
	}
	switch head := r.sample(true); {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return nil, nil, fmt.Errorf("%s is a workbook or a zip archive; save it as CSV or unpack it", name)
	case len(head) > limits.LineBytes && o.Format != Lines && o.Columns == nil:
		return nil, nil, r.bad(1, errLongLine)
	}
	columns, err := r.decoder.begin()
	if err == nil && r.err != nil && !errors.Is(r.err, io.EOF) && len(r.rest) == 0 {
		err = fmt.Errorf("%s: %w", name, r.err)
	}
	return r, columns, err
}

// unzip knows gzip by its first bytes, so that it works on a pipe too.
func unzip(source io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(source)
	if first, _ := buffered.Peek(1); string(first) == "\x1f" {
		if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
			return gzip.NewReader(buffered)
		}
	}
	return buffered, nil
}

func (r *reader) notice(format string, args ...any) {
	r.notices = append(r.notices, Notice(r.name+fmt.Sprintf(format, args...)))
}

func (r *reader) bad(line int, cause error) error {
	return &BadRow{File: r.name, Line: line, Cause: cause}
}

// nextLine is the scanner's next with an over-long line as a bad row.
func (r *reader) nextLine() (string, error) {
	line, err := r.next()
	if err != nil && errors.Is(err, errLongLine) {
		return "", r.bad(r.line, err)
	}
	return line, err
}

// Share is the part of the rows that one task takes: every Of-th, from Index.
type Share struct {
	Index, Of int
	turn      int
}

// read returns the next row of the share, a Notice, a *BadRow, io.EOF or a failure.
func (r *reader) read(dst []topology.Value, share *Share) error {
	for {
		if r.recoded > 0 && !r.warned {
			r.warned = true
			r.notice(":%d: not UTF-8, so read as Windows-1252; convert the file if it is in another encoding", r.recoded)
		}
		if len(r.notices) > 0 {
			n := r.notices[0]
			r.notices = r.notices[1:]
			return n
		}
		into := dst
		mine := share.turn == share.Index
		if !mine {
			into = nil
		}
		err := r.decoder.row(into)
		if err != nil && !errors.As(err, new(*BadRow)) {
			if errors.Is(err, io.EOF) {
				return io.EOF
			}
			return fmt.Errorf("%s: cannot read past line %d: %w", r.name, r.line, err)
		}
		if share.turn++; share.turn >= share.Of {
			share.turn = 0
		}
		if mine {
			return err
		}
	}
}

type lineDecoder struct{ *reader }

func (lineDecoder) begin() ([]string, error) { return []string{"line"}, nil }

func (d lineDecoder) row(dst []topology.Value) error {
	line, err := d.nextLine()
	if len(dst) > 0 {
		dst[0] = topology.String(line)
	}
	return err
}
