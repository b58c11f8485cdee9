package flux

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"stormtui/engine/internal/limits"
	"stormtui/engine/internal/textio"
)

const (
	envPrefix = "ENV-"
	quotes    = `"'`
)

var (
	placeholder = regexp.MustCompile(`\$\{[^{}\n]+\}`)
	listItem    = regexp.MustCompile(`^(.+)\[([0-9]+)\]$`)
)

// filter is what placeholders are filled from.
type filter struct {
	properties map[string]string
	env        bool
}

// lookup returns the text for a key, a key[index] or an ENV-NAME.
func (f filter) lookup(name string) (string, bool) {
	if variable, ok := strings.CutPrefix(name, envPrefix); ok && f.env {
		return os.LookupEnv(variable)
	}
	m := listItem.FindStringSubmatch(name)
	if m == nil {
		value, ok := f.properties[name]
		return value, ok
	}
	item, ok := f.item(m[1], m[2])
	return strings.Trim(item, quotes), ok
}

// item returns an item of a list with its quotes. Flux splits the list at every
// comma, even one inside quotes.
func (f filter) item(key, position string) (string, bool) {
	list := strings.TrimSpace(f.properties[key])
	items := strings.Split(strings.TrimSuffix(strings.TrimPrefix(list, "["), "]"), ",")
	index, err := strconv.Atoi(position)
	if err != nil || !strings.HasPrefix(list, "[") || index >= len(items) {
		return "", false
	}
	return strings.TrimSpace(items[index]), true
}

// listDifference says what Flux does with a key[index] that it cannot fill, or
// fills wrongly, and is empty for any other name. It quotes no value, which may be a secret.
func (f filter) listDifference(name string) string {
	m := listItem.FindStringSubmatch(name)
	if m == nil || strings.HasPrefix(name, envPrefix) {
		return ""
	}
	item, found := f.item(m[1], m[2])
	switch {
	case !found:
		return fmt.Sprintf("fails on ${%s}, since the properties have no such item", name)
	case len(item) < 2:
		return fmt.Sprintf("fails on ${%s}, since the item is not in quotes", name)
	case !strings.Contains(quotes, item[:1]) || item[0] != item[len(item)-1]:
		return fmt.Sprintf("cuts the first and the last character off ${%s}, since it takes them for quotes", name)
	}
	return ""
}

// lastSpan returns where the last "${" of a line starts, and the last "}".
func lastSpan(line []byte) (start, end int, found bool) {
	end = bytes.LastIndexByte(line, '}')
	start = bytes.LastIndex(line[:max(end-1, 0)], []byte("${"))
	return start, end, start >= 0
}

// substitute fills in text as Flux does: on each line it looks up only the span
// from the last "${" to the last "}". It fails past the limit on a file's size.
func (f filter) substitute(text []byte) ([]byte, bool) {
	if !bytes.Contains(text, []byte("${")) {
		return text, true
	}
	out := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		if start, end, found := lastSpan(line); found {
			if value, ok := f.lookup(string(line[start+2 : end])); ok {
				span := line[start : end+1]
				if len(out)+bytes.Count(line, span)*len(value) > limits.FileBytes {
					return nil, false
				}
				line = bytes.ReplaceAll(line, span, []byte(value))
			}
		}
		out = append(out, line...)
	}
	return out, true
}

// parseProperties reads the format of java.util.Properties.
func parseProperties(raw []byte) map[string]string {
	const blanks = " \t\f"
	text, _ := textio.Decode(raw)
	properties := map[string]string{}
	var entry strings.Builder
	for line := range strings.SplitSeq(latin1(text)+"\n", "\n") {
		line = strings.TrimLeft(line, blanks)
		if entry.Len() == 0 && (line == "" || line[0] == '#' || line[0] == '!') {
			continue
		}
		if slashes := len(line) - len(strings.TrimRight(line, `\`)); slashes%2 == 1 {
			entry.WriteString(line[:len(line)-1])
			continue
		}
		line = entry.String() + line
		entry.Reset()
		end := 0
		for ; end < len(line) && !strings.ContainsRune("=:"+blanks, rune(line[end])); end++ {
			if line[end] == '\\' {
				end++
			}
		}
		end = min(end, len(line))
		value := strings.TrimLeft(line[end:], blanks)
		if value != "" && (value[0] == '=' || value[0] == ':') {
			value = strings.TrimLeft(value[1:], blanks)
		}
		properties[unescape(line[:end])] = unescape(value)
	}
	return properties
}

// latin1 reads what is not UTF-8 in the format's own encoding.
func latin1(text []byte) string {
	if utf8.Valid(text) {
		return string(text)
	}
	runes := make([]rune, len(text))
	for i, b := range text {
		runes[i] = rune(b)
	}
	return string(runes)
}

var escape = regexp.MustCompile(`(\\u[0-9a-fA-F]{4})+|\\.`)

func unescape(s string) string {
	return escape.ReplaceAllStringFunc(s, func(e string) string {
		if i := strings.IndexByte("tnrf", e[1]); i >= 0 {
			return "\t\n\r\f"[i : i+1]
		}
		if len(e) < len(`\u0000`) {
			return e[1:]
		}
		var units []uint16
		for hex := range strings.SplitSeq(e[2:], `\u`) {
			unit, _ := strconv.ParseUint(hex, 16, 16) // the pattern holds only hex digits
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
