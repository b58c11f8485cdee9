package rows

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
	"unsafe"

	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/textio"
)

const (
	chunkBytes = 64 << 10
	// replacement is what a decoder puts for bytes that are not of its encoding.
	replacement = "\ufffd"
)

var errLongLine = fmt.Errorf("the line is longer than the limit of %s", textio.Size(limits.LineBytes))

// scanner cuts text into lines that share the memory of large chunks. A chunk
// is only ever appended to, so its lines stay valid for as long as they are kept.
type scanner struct {
	source   io.Reader
	encoding textio.Encoding
	// rest is what has been read and not returned; its spare capacity, the end of chunk, takes more.
	rest, chunk []byte
	err         error
	// size is how many bytes have been read.
	size int64
	// line is the number of the last line returned.
	line int
	// again holds lines that were given back, the next one last.
	again []string
	// suspect is set once a chunk had bytes of another encoding, so that each row must be checked.
	suspect bool
	// unchecked is how many bytes at the end of rest may be the start of a character.
	unchecked int
}

func scannerOf(text []byte) *scanner { return &scanner{rest: text, err: io.EOF} }

func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (s *scanner) fill() {
	if len(s.rest) == cap(s.rest) {
		s.chunk = make([]byte, 0, max(chunkBytes, 2*len(s.rest)))
		s.rest = append(s.chunk, s.rest...)
	}
	from := max(0, len(s.rest)-s.unchecked)
	var n int
	n, s.err = s.source.Read(s.rest[len(s.rest):cap(s.rest)])
	s.rest = s.rest[:len(s.rest)+n]
	s.size += int64(n)

	fresh := s.rest[from:]
	s.unchecked = 0
	for back := 1; back < utf8.UTFMax && back <= len(fresh) && s.err == nil; back++ {
		if tail := fresh[len(fresh)-back:]; !utf8.FullRune(tail) {
			s.unchecked = back
		}
	}
	s.suspect = s.suspect || !s.isText(asString(fresh[:len(fresh)-s.unchecked]))
}

func (s *scanner) isText(text string) bool {
	return utf8.ValidString(text) && (s.encoding == "" || !strings.Contains(text, replacement))
}

// check returns an error for a row with bytes that are not of the encoding.
func (s *scanner) check(text string) error {
	switch {
	case !s.suspect || s.isText(text):
		return nil
	case s.encoding == "":
		return errors.New("the text is not UTF-8; set encoding to that of the file, such as gbk or windows-1252")
	}
	return fmt.Errorf("the text is not %s; set encoding to that of the file", s.encoding)
}

// recycle writes over the lines returned so far, for a caller that keeps none
// of them. It saves a new chunk when this one is nearly used up.
func (s *scanner) recycle() {
	const nearly = 4 << 10
	if cap(s.rest) < nearly && len(s.again) == 0 && s.err == nil {
		s.rest = append(s.chunk[:0], s.rest...)
	}
}

// next returns a line without its end. After errLongLine it can go on.
func (s *scanner) next() (string, error) {
	if n := len(s.again) - 1; n >= 0 {
		line := s.again[n]
		s.again = s.again[:n]
		s.line++
		return line, nil
	}
	searched, long := 0, false
	for {
		if i := bytes.IndexByte(s.rest[searched:], '\n'); i >= 0 {
			return s.cut(searched+i, 1, long)
		}
		if s.err != nil {
			if errors.Is(s.err, io.EOF) && (len(s.rest) > 0 || long) {
				return s.cut(len(s.rest), 0, long)
			}
			return "", s.err
		}
		if len(s.rest) > limits.LineBytes {
			s.rest, long = nil, true
		}
		searched = len(s.rest)
		s.fill()
	}
}

func (s *scanner) cut(length, end int, long bool) (string, error) {
	line := asString(s.rest[:length])
	s.rest = s.rest[length+end:]
	s.line++
	if long || length > limits.LineBytes {
		return "", errLongLine
	}
	return line, nil
}

// giveBack makes next return these lines, the last that it returned, again.
func (s *scanner) giveBack(lines []string) {
	for i := len(lines) - 1; i >= 0; i-- {
		s.again = append(s.again, lines[i])
	}
	s.line -= len(lines)
}

// sample returns the whole lines of the next chunk without taking them. From a
// live source it waits only for the first that holds anything.
func (s *scanner) sample(live bool) []byte {
	for searched := 0; s.err == nil && len(s.rest) <= limits.LineBytes; {
		if live || len(s.rest) >= chunkBytes {
			if i := bytes.LastIndexByte(s.rest[searched:], '\n'); i >= 0 && len(bytes.TrimSpace(s.rest[:searched+i])) > 0 {
				return s.rest[:searched+i+1]
			}
			searched = len(s.rest)
		}
		s.fill()
	}
	return s.rest
}
