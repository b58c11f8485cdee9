package conf

import (
	"net/url"
	"slices"
	"strings"

	"stormtui/engine/topology"
)

// ParseOptions reads the text of storm.options: key=value pairs between commas,
// each URL-encoded, with values in lenient JSON. As in Storm, nothing is an
// error: a piece without "=" is dropped, and a value that is not JSON is a string.
func ParseOptions(text string) topology.Map {
	var conf topology.Map
	for _, piece := range splitOptions(text) {
		if decoded, err := url.QueryUnescape(piece); err == nil {
			piece = decoded
		}
		if key, value, ok := strings.Cut(piece, "="); ok {
			conf = append(conf, topology.Entry{Key: key, Value: parseLenient(value)})
		}
	}
	return topology.Map(nil).Merge(conf) // of a repeated key, the last wins
}

// splitOptions cuts at each comma, unless the next bracket after it closes.
func splitOptions(text string) []string {
	var pieces []string
	end, inside := len(text), false
	for i := len(text) - 1; i >= 0; i-- {
		switch text[i] {
		case ']', '}':
			inside = true
		case '[', '{':
			inside = false
		case ',':
			if !inside {
				pieces, end = append(pieces, text[i+1:end]), i
			}
		}
	}
	pieces = append(pieces, text[:end])
	slices.Reverse(pieces)
	return pieces
}
