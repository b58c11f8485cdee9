// Package textio reads text as editors and spreadsheets save it: UTF-8 with or
// without a byte order mark, UTF-16 with one, an encoding that is named, and any of the three line ends.
package textio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"syscall"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLarge refuses input past its limit.
var ErrTooLarge = errors.New("too large")

type encoding uint8

const (
	utf8 encoding = iota
	utf16LE
	utf16BE
)

var marks = [...]string{utf8: "\xef\xbb\xbf", utf16LE: "\xff\xfe", utf16BE: "\xfe\xff"}

// Form is how a text was saved. The zero Form is plain UTF-8 with line feeds.
type Form struct {
	encoding encoding
	marked   bool
	// lineEnd is empty for a line feed.
	lineEnd string
}

// sniff tells the encoding from a byte order mark.
func sniff(head []byte) Form {
	for e, mark := range marks {
		if bytes.HasPrefix(head, []byte(mark)) {
			return Form{encoding: encoding(e), marked: true}
		}
	}
	return Form{}
}

func (f Form) mark() string {
	if f.marked {
		return marks[f.encoding]
	}
	return ""
}

func (f Form) transformers() (decoder, encoder transform.Transformer) {
	order := unicode.LittleEndian
	if f.encoding == utf16BE {
		order = unicode.BigEndian
	}
	e := unicode.UTF16(order, unicode.IgnoreBOM)
	return e.NewDecoder(), e.NewEncoder()
}

// Decode returns raw as UTF-8 with line feeds, and the form to save it in
// again. Bytes that are not UTF-8 pass through, for the caller to report. The
// result may share memory with raw.
func Decode(raw []byte) ([]byte, Form) {
	f := sniff(raw)
	text := raw[len(f.mark()):]
	if f.encoding != utf8 {
		decoder, _ := f.transformers()
		text, _, _ = transform.Bytes(decoder, text) // it replaces bad input and never fails
	}
	if bytes.IndexByte(text, '\r') < 0 {
		return text, f
	}
	switch feeds := bytes.Count(text, []byte("\n")); {
	case feeds == 0:
		f.lineEnd = "\r"
	case 2*bytes.Count(text, []byte("\r\n")) > feeds:
		f.lineEnd = "\r\n"
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), f
}

// Encode undoes Decode. A text with mixed line ends gets its commonest one.
func (f Form) Encode(text []byte) []byte {
	if f.lineEnd != "" {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte(f.lineEnd))
	}
	if f.encoding != utf8 {
		_, encoder := f.transformers()
		text, _, _ = transform.Bytes(encoder, text) // it replaces bad input and never fails
	}
	if f.marked {
		text = append([]byte(f.mark()), text...)
	}
	return text
}

// ReadFile returns the bytes of a file, undecoded. It stops past limit with
// ErrTooLarge, so that a device or a pipe cannot fill memory.
func ReadFile(path string, limit int) ([]byte, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	raw, err := io.ReadAll(io.LimitReader(f, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(raw) > limit {
		return nil, fmt.Errorf("%s is %w: the limit is %s", path, ErrTooLarge, Size(limit))
	}
	return raw, nil
}

// pipePatience is how long a named pipe may go without a writer.
const pipePatience = 2 * time.Second

// open is os.Open, but it does not wait for ever for the writer of a named pipe.
func open(path string) (*os.File, error) {
	if info, err := os.Stat(path); err != nil || info.Mode()&os.ModeNamedPipe == 0 {
		return os.Open(path)
	}
	giveUp := time.AfterFunc(pipePatience, func() {
		if w, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
			_ = w.Close() // playing the writer has ended the wait
		}
	})
	f, err := os.Open(path)
	if !giveUp.Stop() && err == nil {
		return nil, errors.Join(fmt.Errorf("%s is a named pipe that nothing writes to", path), f.Close())
	}
	return f, err
}

// Size returns a size in bytes as people say it. It rounds up, so that what is
// just past a limit never reads as the limit itself.
func Size(n int) string {
	if n > 0 && n%(1<<30) == 0 {
		return fmt.Sprintf("%d GiB", n>>30)
	}
	if n > 0 && n%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", n>>20)
	}
	if n > 1<<20 {
		return fmt.Sprintf("%.1f MiB", math.Ceil(float64(n)*10/(1<<20))/10)
	}
	return fmt.Sprintf("%d bytes", n)
}
