package rows

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/charmap"

	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/textio"
)

const chunkBytes = 64 << 10

var errLongLine = fmt.Errorf("the line is longer than the limit of %s", textio.Size(limits.LineBytes))

// scanner cuts text into lines that share the memory of large chunks. A chunk
// is only ever appended to, so its lines stay valid for as long as they are kept.
type scanner struct {
	source io.Reader
	// rest is what has been read and not returned; its spare capacity takes more.
	rest []byte
	err  error
	// line is the number of the last line returned.
	line int
	// again holds lines that were given back, the next one last.
	again []string
	// recoded is the first line that was not UTF-8.
	recoded int
}

func (s *scanner) fill() {
	if len(s.rest) == cap(s.rest) {
		s.rest = append(make([]byte, 0, max(chunkBytes, 2*len(s.rest))), s.rest...)
	}
	var n int
	n, s.err = s.source.Read(s.rest[len(s.rest):cap(s.rest)])
	s.rest = s.rest[:len(s.rest)+n]
}

// next returns a line without its end. After errLongLine it can go on.
func (s *scanner) next() (string, error) {
	if n := len(s.again) - 1; n >= 0 {
		line := s.again[n]
		s.again, s.line = s.again[:n], s.line+1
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
	line := unsafe.String(unsafe.SliceData(s.rest), length)
	s.rest = s.rest[length+end:]
	s.line++
	if long || length > limits.LineBytes {
		return "", errLongLine
	}
	if !utf8.ValidString(line) {
		if s.recoded == 0 {
			s.recoded = s.line
		}
		line = fromWindows1252(line)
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

func scannerOf(text []byte) *scanner { return &scanner{rest: text, err: io.EOF} }

// fromWindows1252 keeps what is UTF-8 already and decodes the other bytes.
func fromWindows1252(line string) string {
	var out strings.Builder
	for len(line) > 0 {
		r, size := utf8.DecodeRuneInString(line)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(line[0])
		}
		out.WriteRune(r)
		line = line[size:]
	}
	return out.String()
}
