package tuitest

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

var sequences = map[string]string{
	"enter": "\r", "esc": "\x1b", "tab": "\t", "shift+tab": "\x1b[Z", "space": " ", "backspace": "\x7f", "delete": "\x1b[3~",
	"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", "home": "\x1b[H", "end": "\x1b[F",
	"pgup": "\x1b[5~", "pgdown": "\x1b[6~", "f1": "\x1bOP",
}

// keyboard is the program's input. Each write is read by itself, and is known
// to have been passed on when the program comes back for more.
type keyboard struct {
	chunks  chan chunk
	ended   <-chan struct{}
	current chunk
}

type chunk struct {
	data []byte
	done chan struct{}
}

func newKeyboard(ended <-chan struct{}) *keyboard {
	return &keyboard{chunks: make(chan chunk, 16), ended: ended}
}

func (k *keyboard) Read(p []byte) (int, error) {
	if len(k.current.data) == 0 {
		if k.current.done != nil {
			close(k.current.done)
		}
		select {
		case k.current = <-k.chunks:
		case <-k.ended:
			k.current = chunk{}
			return 0, io.EOF
		}
	}
	// Bubble Tea holds a full buffer back until more comes, so none is filled.
	n := min(len(p)-1, len(k.current.data))
	for n < len(k.current.data) && !utf8.RuneStart(k.current.data[n]) {
		n--
	}
	copy(p, k.current.data[:n])
	k.current.data = k.current.data[n:]
	return n, nil
}

func (k *keyboard) send(text string) {
	c := chunk{[]byte(text), make(chan struct{})}
	select {
	case k.chunks <- c:
	case <-k.ended:
	}
	select {
	case <-c.done:
	case <-k.ended:
	}
}

// relay passes on the terminal's answers to queries.
func (k *keyboard) relay(terminal io.Reader) {
	buf := make([]byte, 256)
	for {
		n, err := terminal.Read(buf)
		if err != nil {
			return
		}
		go k.send(string(buf[:n]))
	}
}

// Type sends bytes as one read, as fast typing arrives.
func (d *Driver) Type(text string) *Driver {
	if text != "" {
		d.keyboard.send(text)
	}
	return d.Settle()
}

// Stroke sends bytes and waits for nothing more.
func (d *Driver) Stroke(text string) { d.keyboard.send(text) }

// Press presses keys, named as actions name them: "a", "enter", "ctrl+s".
func (d *Driver) Press(keys ...string) *Driver {
	d.t.Helper()
	for _, key := range keys {
		sequence, named := sequences[key]
		if letter, ok := strings.CutPrefix(key, "ctrl+"); ok && len(letter) == 1 {
			sequence = string(letter[0] & 0x1f)
		} else if utf8.RuneCountInString(key) == 1 {
			sequence = key
		} else if !named {
			d.t.Fatalf("no key is called %q", key)
		}
		d.Type(sequence)
	}
	return d
}

// Pick types into a picker and presses Enter.
func (d *Driver) Pick(text string) *Driver { return d.Type(text).Press("enter") }

// Fill goes down a form to the field with that label, and types over its text.
func (d *Driver) Fill(label, text string) *Driver {
	d.t.Helper()
	for range 60 {
		if strings.Contains(squeeze(d.Screen()), "▸ "+label+" ") {
			return d.Type(text)
		}
		d.Press("down")
	}
	d.t.Fatalf("no field %q in:\n%s", label, d.Screen())
	return d
}

// Paste pastes text, as a terminal brackets it.
func (d *Driver) Paste(text string) *Driver { return d.Type("\x1b[200~" + text + "\x1b[201~") }

// Click presses and releases the left button on a cell, counted from 0.
func (d *Driver) Click(x, y int) *Driver {
	return d.Type(fmt.Sprintf("\x1b[<0;%[1]d;%[2]dM\x1b[<0;%[1]d;%[2]dm", x+1, y+1))
}

// Wheel turns the wheel one notch over a cell.
func (d *Driver) Wheel(x, y int, down bool) *Driver {
	button := 64
	if down {
		button++
	}
	return d.Type(fmt.Sprintf("\x1b[<%d;%d;%dM", button, x+1, y+1))
}
