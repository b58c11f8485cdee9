package textio

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

func TestEveryFormReadsAlikeAndIsWrittenBack(t *testing.T) {
	const text = "ab\né😀\n"
	for name, raw := range map[string]string{
		"plain":    text,
		"marked":   "\ufeff" + text,
		"CRLF":     "ab\r\né😀\r\n",
		"CR":       "ab\ré😀\r",
		"UTF-16LE": "\xff\xfea\x00b\x00\r\x00\n\x00\xe9\x00\x3d\xd8\x00\xde\r\x00\n\x00",
		"UTF-16BE": "\xfe\xff\x00a\x00b\x00\n\x00\xe9\xd8\x3d\xde\x00\x00\n",
	} {
		got, form := Decode([]byte(raw))
		if string(got) != text || string(form.Encode(got)) != raw {
			t.Errorf("%s: read %q, wrote %q", name, got, form.Encode(got))
		}
		for _, source := range []io.Reader{strings.NewReader(raw), iotest.OneByteReader(strings.NewReader(raw))} {
			if got, err := io.ReadAll(NewReader(bufio.NewReader(source), "")); string(got) != text || err != nil {
				t.Errorf("%s: streamed %q, %v", name, got, err)
			}
		}
	}
}

func TestStreamsKeepACarriageReturnInsideALine(t *testing.T) {
	for raw, want := range map[string]string{"": "", "a": "a", "a\r\nb\rc\n": "a\nb\rc\n"} {
		if got, _ := io.ReadAll(NewReader(bufio.NewReader(iotest.OneByteReader(strings.NewReader(raw))), "")); string(got) != want {
			t.Errorf("%q streamed as %q", raw, got)
		}
	}
}

func TestAShortLineIsNotHeldBack(t *testing.T) {
	r := NewReader(bufio.NewReader(io.MultiReader(strings.NewReader("a\n"), iotest.ErrReader(errors.New("a pipe would block here")))), "")
	got := make([]byte, 16)
	if n, err := r.Read(got); string(got[:n]) != "a\n" || err != nil {
		t.Errorf("got %q, %v", got[:n], err)
	}
}

func TestReadFileStopsAtItsLimit(t *testing.T) {
	file := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(file, bytes.Repeat([]byte("x"), 10), 0o600); err != nil {
		t.Fatal(err)
	}
	if raw, err := ReadFile(file, 10); len(raw) != 10 || err != nil {
		t.Errorf("got %q, %v", raw, err)
	}
	if _, err := ReadFile(file, 9); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}
