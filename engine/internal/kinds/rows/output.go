package rows

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// Output is a file or a stream that tasks share. Each Write is one append of
// whole rows, so other processes can share the file too.
type Output struct {
	mu     sync.Mutex
	writer io.Writer
	// file is nil for a stream that is not ours to close.
	file    *os.File
	regular bool
	begun   bool
	zip     *gzip.Writer
	packed  bytes.Buffer
}

// NewOutput returns an Output to a stream; nil discards.
func NewOutput(w io.Writer) *Output {
	if w == nil {
		w = io.Discard
	}
	return &Output{writer: w}
}

// Create opens path for appending, emptying it first if asked to.
func Create(path string, empty bool) (*Output, error) {
	// Not blocking, a pipe without a reader is an error rather than a hang.
	flags := os.O_WRONLY | os.O_CREATE | os.O_APPEND | syscall.O_NONBLOCK
	if empty {
		flags |= os.O_TRUNC
	}
	f, err := os.OpenFile(path, flags, 0o666)
	if err != nil {
		return nil, err
	}
	o := &Output{writer: f, file: f, regular: IsRegular(path)}
	if strings.HasSuffix(strings.ToLower(path), ".gz") {
		o.zip = gzip.NewWriter(&o.packed)
	}
	return o, nil
}

// Shown reports whether a terminal may get what is written.
func (o *Output) Shown() bool { return !o.regular }

// Begin readies the output for rows, once: an empty one gets the CSV header, if
// there is one, and an unfinished last line is ended.
func (o *Output) Begin(header []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.begun {
		return nil
	}
	var err error
	if o.regular {
		defer lockFile(o.file)()
		header, err = o.preamble(header)
	}
	if err == nil && len(header) > 0 {
		err = o.write(header)
	}
	o.begun = err == nil
	return err
}

// preamble returns what a regular file needs before rows are added to it.
func (o *Output) preamble(header []byte) ([]byte, error) {
	info, err := o.file.Stat()
	if err != nil || info.Size() == 0 {
		return header, err
	}
	f, err := os.Open(o.file.Name())
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if len(header) > 0 {
		as := Options{Format: CSV, Header: Present}
		have, err := StreamColumns(filepath.Base(f.Name()), f, as)
		want, _ := StreamColumns("", bytes.NewReader(header), as)
		if err == nil && !slices.Equal(have, want) {
			return nil, fmt.Errorf("cannot append to %s: its columns are %v, not %v", f.Name(), have, want)
		}
	}
	last := []byte{0}
	if _, err := f.ReadAt(last, info.Size()-1); err != nil || last[0] == '\n' || o.zip != nil {
		return nil, err
	}
	return []byte("\n"), nil
}

// Write appends whole rows.
func (o *Output) Write(rows []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.write(rows)
}

// write packs each call as a gzip member of its own, so the file is whole after every one.
func (o *Output) write(rows []byte) error {
	if o.zip != nil {
		o.packed.Reset()
		o.zip.Reset(&o.packed)
		_, err := o.zip.Write(rows)
		if err = errors.Join(err, o.zip.Close()); err != nil {
			return err
		}
		rows = o.packed.Bytes()
	}
	_, err := o.writer.Write(rows)
	return err
}

// Close closes the file, if it is one.
func (o *Output) Close() error {
	if o.file == nil {
		return nil
	}
	return o.file.Close()
}
