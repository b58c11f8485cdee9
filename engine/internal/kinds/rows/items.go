package rows

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/textio"
)

// items cuts a JSON list into its items without holding all of it, however its
// lines are broken. Lists, or objects, may also follow one another.
type items struct {
	lines *scanner
	// open is set inside the list.
	open bool
}

// listStart is a list, or an object that has its first line to itself.
var listStart = regexp.MustCompile(`^\s*(\[|\{[ \t]*\n)`)

// startsList reads as much of s as it takes to tell.
func startsList(s *scanner) bool {
	for string(bytes.Trim(s.rest, " \t")) == "{" && s.err == nil && len(s.rest) < chunkBytes {
		s.fill()
	}
	return listStart.Match(s.rest)
}

// next returns the text of an item, and the line on which it starts.
func (it *items) next() (text string, line int, err error) {
	s := it.lines
	if err := it.skipToItem(); err != nil {
		return "", 0, err
	}
	length, err := it.measure(0)
	if err != nil {
		return "", 0, err
	}
	item := s.rest[:length]
	line = s.line + 1
	s.line += bytes.Count(item, []byte("\n"))
	s.rest = s.rest[length:]
	return asString(item), line, nil
}

// readFirst has the scanner read all of the first item, and take none of it.
func (it *items) readFirst() {
	s := it.lines
	for {
		start := len(s.rest) - len(bytes.TrimLeft(s.rest, "[ \t\n"))
		if start < len(s.rest) {
			_, _ = it.measure(start) // next will meet the same error
			return
		}
		if s.err != nil || len(s.rest) > chunkBytes {
			return
		}
		s.fill()
	}
}

func (it *items) skipToItem() error {
	s := it.lines
	for {
		for ; len(s.rest) > 0; s.rest = s.rest[1:] {
			switch b := s.rest[0]; {
			case b == '\n':
				s.line++
			case b == '[' && !it.open, b == ']' && it.open:
				it.open = !it.open
			case b != ' ' && b != '\t' && b != '\r' && b != ',':
				return nil
			}
		}
		if errors.Is(s.err, io.EOF) && it.open {
			return errors.New("the JSON ends inside its list")
		}
		if s.err != nil {
			return s.err
		}
		s.fill()
	}
}

// measure returns the end of the item that starts at an offset in what has been read.
func (it *items) measure(at int) (int, error) {
	s := it.lines
	start, depth, quoted := at, 0, false
	for {
		for text := s.rest; at < len(text); at++ {
			switch b := text[at]; {
			case quoted && b == '\\':
				at++
			case quoted:
				quoted = b != '"' && b != '\n'
			case b == '"':
				quoted = true
			case b == '{' || b == '[':
				depth++
			case depth == 0 && at > start && (b == ',' || b == ']' || b == '\n'):
				return at, nil
			case (b == '}' || b == ']') && depth <= 1:
				return at + 1, nil
			case b == '}' || b == ']':
				depth--
			}
		}
		switch {
		case errors.Is(s.err, io.EOF):
			return len(s.rest), nil // the parser says what is missing
		case s.err != nil:
			return 0, s.err
		case len(s.rest) > limits.LineBytes:
			return 0, fmt.Errorf("an item is longer than the limit of %s", textio.Size(limits.LineBytes))
		}
		s.fill()
	}
}
