package textio

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encoding is that of a text with no byte order mark. The zero Encoding is UTF-8.
type Encoding string

// ParseEncoding takes a WHATWG label, such as gbk or windows-1252.
func ParseEncoding(label string) (Encoding, error) {
	e, err := htmlindex.Get(label)
	name, _ := htmlindex.Name(e)
	switch {
	case err != nil || name == "replacement":
		return "", fmt.Errorf("%.40q is not an encoding; there are utf-8, gbk, big5, shift_jis, euc-kr, windows-1252, utf-16le and the other WHATWG labels", label)
	case name == "utf-8":
		return "", nil
	}
	return Encoding(name), nil
}

// NewReader returns r as UTF-8 without a byte order mark and with line feeds.
// What is not UTF-8 passes through, and what is not of another encoding becomes
// U+FFFD, for the caller to report. It holds back no finished line, so it suits
// pipes. A lone carriage return ends a line only until the first line feed; after one it is data.
func NewReader(r *bufio.Reader, e Encoding) io.Reader {
	// No mark starts with such a byte, so plain UTF-8 is spared two copies.
	if first, _ := r.Peek(1); e == "" && string(first) < marks[utf8][:1] {
		return &lineEnds{source: r}
	}
	var unmarked transform.Transformer = transform.Nop
	if named, err := htmlindex.Get(string(e)); err == nil {
		unmarked = named.NewDecoder()
	}
	return &lineEnds{source: bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(unmarked)))}
}

// lineEnds gives every line end as a line feed.
type lineEnds struct {
	source *bufio.Reader
	// fed is set once a line feed was seen.
	fed bool
}

func (l *lineEnds) Read(p []byte) (int, error) {
	n, err := l.source.Read(p)
	kept := 0
	for at := 0; at < n; at++ {
		length := bytes.IndexByte(p[at:n], '\r')
		if length < 0 {
			length = n - at
		}
		run := p[at : at+length]
		l.fed = l.fed || bytes.IndexByte(run, '\n') >= 0
		if kept < at {
			copy(p[kept:], run)
		}
		kept += length
		at += length
		if at == n || at+1 < n && p[at+1] == '\n' {
			continue
		}
		switch {
		case at+1 == n && l.skipFeed():
			l.fed = true
			p[kept] = '\n'
		case l.fed:
			p[kept] = '\r'
		default:
			p[kept] = '\n'
		}
		kept++
	}
	return kept, err
}

// skipFeed takes the next byte if it is a line feed.
func (l *lineEnds) skipFeed() bool {
	next, _ := l.source.Peek(1)
	if string(next) != "\n" {
		return false
	}
	_, _ = l.source.Discard(1)
	return true
}
