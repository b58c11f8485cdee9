package jsonvalue

import (
	"strings"
	"testing"
	"unicode/utf8"

	"stormtui/engine/internal/limits"
	"stormtui/engine/topology"
)

// FuzzParse holds the parser to encoding/json.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-2.5e3,true,null],"b":{"c":"\u00e9\n\ud83d\ude00"},"a":0}`, ` [ ] `, `9223372036854775808`, `1e999`, `-0`, `01`, `1.`, `[1,]`, `{"a":1,}`,
		`"0123456789\"é\\ and on"`, "\"0123456789\x01 and on\"", `{"a" 1}`, `"\x"`, "\"\n\"", `"\`, `nul`, `1 2`, ``, "1\x00", strings.Repeat("[", 5000),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := new(Parser).Parse(text)
		if !utf8.ValidString(text) || len(text) > limits.Digits || strings.Contains(text, "NaN") || strings.Contains(text, "Infinity") || strings.Count(text, "[")+strings.Count(text, "{") > limits.Nesting {
			return
		}
		var want topology.Value
		if wantErr := want.UnmarshalJSON([]byte(text)); (err == nil) != (wantErr == nil) || err == nil && !got.Equal(want) {
			t.Errorf("%q gave %v, %v; want %v, %v", text, got, err, want, wantErr)
		}
	})
}

func TestNestingIsLimited(t *testing.T) {
	if _, err := new(Parser).Parse(strings.Repeat("[", 200) + strings.Repeat("]", 200)); err == nil {
		t.Error("200 levels were read")
	}
}
