package storeview

import (
	"regexp"
	"strings"

	"stormtui/themes"
	"stormtui/views"
)

var leadingKey = regexp.MustCompile(`^\s*(- )?("[^"]*"|[^\s:"]+):`)

func colourKey(t *themes.Theme, line string) string {
	key := leadingKey.FindString(line)
	name := strings.TrimLeft(key, " ")
	return key[:len(key)-len(name)] + t.Label.Render(name) + line[len(key):]
}

// wrapIndented continues a long line a little further in than it began.
func wrapIndented(lines []string, width int) []string {
	wrapped := make([]string, 0, len(lines))
	for _, line := range lines {
		if len(line) <= width {
			wrapped = append(wrapped, line)
			continue
		}
		text := strings.TrimLeft(line, " ")
		indent := min(len(line)-len(text), width/2)
		for i, part := range views.Wrap(text, width-indent-2) {
			wrapped = append(wrapped, views.Spaces(indent+2*min(i, 1))+part)
		}
	}
	return wrapped
}
