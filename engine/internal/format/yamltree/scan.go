package yamltree

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// byteAt returns 0 outside text.
func byteAt(text []byte, at int) byte {
	if at < 0 || at >= len(text) {
		return 0
	}
	return text[at]
}

func lineStart(text []byte, at int) int { return bytes.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd returns the offset of the next line feed, or the end of text.
func lineEnd(text []byte, at int) int {
	if at < len(text) {
		if i := bytes.IndexByte(text[at:], '\n'); i >= 0 {
			return at + i
		}
	}
	return len(text)
}

func column(text []byte, at int) int { return utf8.RuneCount(text[lineStart(text, at):at]) }

// skip returns the first offset from at whose byte is not in set.
func skip(text []byte, at int, set string) int {
	for at < len(text) && strings.IndexByte(set, text[at]) >= 0 {
		at++
	}
	return at
}

// skipTrivia skips white space and comments.
func skipTrivia(text []byte, at int) int {
	for at = skip(text, at, " \t\n"); byteAt(text, at) == '#'; at = skip(text, at, " \t\n") {
		at = lineEnd(text, at)
	}
	return at
}

// indentBefore returns the white space from the start of the line to at, and
// whether nothing else comes before at.
func indentBefore(text []byte, at int) (string, bool) {
	start := at
	for start > 0 && (text[start-1] == ' ' || text[start-1] == '\t') {
		start--
	}
	return string(text[start:at]), start == 0 || text[start-1] == '\n'
}

// quotedEnd returns the offset past the quoted scalar that starts at at.
func quotedEnd(text []byte, at int) int {
	quote := byteAt(text, at)
	for at++; at < len(text); at++ {
		switch b := text[at]; {
		case b == '\\' && quote == '"', b == '\'' && quote == b && byteAt(text, at+1) == b:
			at++
		case b == quote:
			return at + 1
		}
	}
	return len(text)
}

// plainEnd returns the offset past a plain scalar. Folding its lines changed
// only white space, so the rest can be matched byte for byte.
func plainEnd(text []byte, at int, value string) int {
	for i := range len(value) {
		if b := value[i]; b != ' ' && b != '\t' && b != '\n' {
			for at < len(text) && text[at] != b {
				at++
			}
			at++
		}
	}
	return min(at, len(text))
}

// blockScalarEnd returns the end of the last line of the | or > scalar at at,
// whose collection is indented by parent.
func blockScalarEnd(text []byte, at, parent int) int {
	end := skip(text, at, "|>+-123456789")
	header, indent := text[at:end], 0
	if i := bytes.IndexAny(header, "123456789"); i >= 0 {
		indent = max(parent, 0) + int(header[i]-'0')
	}
	keeps := bytes.IndexByte(header, '+') >= 0
	for start := lineEnd(text, at) + 1; start < len(text); start = lineEnd(text, start) + 1 {
		first, stop := skip(text, start, " "), lineEnd(text, start)
		if first < stop && indent == 0 {
			indent = max(first-start, parent+1, 1)
		}
		if first < stop && first-start < indent {
			break
		}
		if first < stop || keeps || indent > 0 && first-start > indent {
			end = stop
		}
	}
	return end
}
