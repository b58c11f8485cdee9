package themes

import (
	"cmp"
	"strconv"
	"strings"
)

// Colours is how many colours a terminal shows.
type Colours uint8

// The depths of colour; the zero value is the usual 256.
const (
	ManyColours Colours = iota
	TrueColours
	BasicColours
	NoColours
)

// Terminal is what a theme has to suit.
type Terminal struct {
	Colours Colours
	// Light is set when its background is light.
	Light bool
	// ASCII is set when it cannot be trusted with other glyphs.
	ASCII bool
}

// Detect reads the environment; it never asks the terminal.
func Detect(getenv func(string) string) Terminal {
	return Terminal{detectColours(getenv), lightBackground(getenv("COLORFGBG")), detectASCII(getenv)}
}

func detectColours(getenv func(string) string) Colours {
	term, depth := getenv("TERM"), getenv("COLORTERM")
	switch {
	case getenv("NO_COLOR") != "" || term == "dumb" || strings.HasPrefix(term, "vt"):
		return NoColours
	case depth == "truecolor" || depth == "24bit" || getenv("WT_SESSION") != "":
		return TrueColours
	case term == "linux" || term == "ansi" || strings.HasSuffix(term, "-16color") || strings.HasSuffix(term, "-color"):
		return BasicColours
	}
	return ManyColours
}

// lightBackground reads COLORFGBG, whose last number is the background's colour.
func lightBackground(fgbg string) bool {
	n, err := strconv.Atoi(fgbg[strings.LastIndexByte(fgbg, ';')+1:])
	return err == nil && (n == 7 || n > 8 && n < 16)
}

// detectASCII takes no locale at all as UTF-8, which it is in containers and on Windows.
func detectASCII(getenv func(string) string) bool {
	if choice := getenv("STORMTUI_ASCII"); choice != "" {
		return choice != "0"
	}
	if term := getenv("TERM"); term == "dumb" || term == "linux" || strings.HasPrefix(term, "vt") {
		return true
	}
	locale := strings.ToLower(cmp.Or(getenv("LC_ALL"), getenv("LC_CTYPE"), getenv("LANG")))
	otherCharset := strings.Contains(locale, ".") && !strings.Contains(locale, "utf")
	return locale == "c" || locale == "posix" || otherCharset
}
