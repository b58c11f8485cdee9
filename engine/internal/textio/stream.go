package textio

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/transform"
)

// NewReader returns r as UTF-8 without a byte order mark and with line feeds.
// It reads nothing until it is read, and holds back no finished line, so it
// suits pipes. A lone carriage return ends a line only until the first line
// feed; after one it is data.
func NewReader(r io.Reader) io.Reader { return &reader{source: r} }

type reader struct {
	source  io.Reader
	sniffed bool
}

func (r *reader) Read(p []byte) (int, error) {
	if !r.sniffed {
		if err := r.sniff(); err != nil {
			return 0, err
		}
	}
	return r.source.Read(p)
}

func (r *reader) sniff() error {
	head := make([]byte, 0, 4)
	for len(head) < cap(head) && !plain(head) {
		n, err := r.source.Read(head[len(head):cap(head)])
		head = head[:len(head)+n]
		if err == io.EOF {
			break
		}
		if err != nil {
			return err
		}
	}
	f := sniff(head)
	r.sniffed = true
	r.source = io.MultiReader(bytes.NewReader(head[len(f.mark()):]), r.source)
	if f.encoding != utf8 {
		decoder, _ := f.transformers()
		r.source = transform.NewReader(r.source, decoder)
	}
	r.source = &lineEnds{source: bufio.NewReader(r.source)}
	return nil
}

// plain reports whether head already rules out a mark and UTF-16.
func plain(head []byte) bool {
	return len(head) >= 2 && head[0] != 0 && head[1] != 0 && head[0] < 0xef
}

// lineEnds gives every line end as a line feed.
type lineEnds struct {
	source *bufio.Reader
	// fed is set once a line feed was seen.
	fed bool
}

func (l *lineEnds) Read(p []byte) (int, error) {
	n, err := l.source.Read(p)
	if bytes.IndexByte(p[:n], '\r') < 0 {
		l.fed = l.fed || bytes.IndexByte(p[:n], '\n') >= 0
		return n, err
	}
	kept := 0
	for i := 0; i < n; i++ {
		b := p[i]
		switch {
		case b != '\r':
		case i+1 < n && p[i+1] == '\n':
			continue
		case i+1 == n && l.skipFeed():
			b = '\n'
		case !l.fed:
			p[kept] = '\n'
			kept++
			continue
		}
		l.fed = l.fed || b == '\n'
		p[kept] = b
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
