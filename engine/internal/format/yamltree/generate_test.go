package yamltree

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"stormtui/engine/topology"
)

var (
	someKeys    = []string{"a", "b", "c", "id", "語", "x y", "k.1", "on", "7", "a: b"}
	someScalars = []topology.Value{
		{}, topology.Int(0), topology.Int(-12), topology.Float(1.5), topology.Float(1e-9), topology.Bool(true),
		topology.String(""), topology.String("word"), topology.String("two words"), topology.String("日本語😀"),
		topology.String("12"), topology.String("yes"), topology.String("a, b"), topology.String("a: b #c"),
		topology.String("it's"), topology.String(`"\`), topology.String("one\ntwo\n"), topology.String("- x"),
		topology.String("\x1b[0m\u2028"), topology.String(strings.Repeat("long ", 15) + "text"),
	}
)

func drawValue(t *rapid.T, depth int) topology.Value {
	switch shape := rapid.IntRange(0, 3).Draw(t, "shape"); {
	case depth == 0 || shape < 2:
		return rapid.SampledFrom(someScalars).Draw(t, "scalar")
	case shape == 2:
		items := make([]topology.Value, rapid.IntRange(0, 3).Draw(t, "items"))
		for i := range items {
			items[i] = drawValue(t, depth-1)
		}
		return topology.List(items...)
	}
	return drawMap(t, depth)
}

func drawMap(t *rapid.T, depth int) topology.Value {
	var m topology.Map
	for range rapid.IntRange(0, 4).Draw(t, "keys") {
		m = m.With(rapid.SampledFrom(someKeys).Draw(t, "key"), drawValue(t, depth-1))
	}
	return topology.Object(m)
}

// scribe writes values in a random mix of the styles that people use. Each
// comment is unique, and owners says which entry it is beside or above.
type scribe struct {
	t       *rapid.T
	owners  map[string][]string
	anchors []topology.Value
}

func (s *scribe) chance(n int) bool { return rapid.IntRange(1, n).Draw(s.t, "chance") == n }

func (s *scribe) comment(path []string) string {
	text := fmt.Sprintf("# note %d ü.", len(s.owners))
	s.owners[text] = slices.Clone(path)
	return text
}

func (s *scribe) beside(path []string) string {
	if s.chance(3) {
		return "  " + s.comment(path)
	}
	return ""
}

func (s *scribe) document(v topology.Value) string {
	if s.chance(6) {
		return s.json(v)
	}
	head := rapid.SampledFrom([]string{"", "---\n", "%YAML 1.1\n---\n"}).Draw(s.t, "head")
	if size(v) == 0 {
		return head
	}
	return head + s.block(nil, v, "") + rapid.SampledFrom([]string{"\n", "\n\n", "\n...\n"}).Draw(s.t, "tail")
}

func (s *scribe) json(v topology.Value) string {
	text, _ := json.MarshalIndent(v, "", rapid.SampledFrom([]string{"\t", "  "}).Draw(s.t, "indent"))
	if s.chance(2) {
		text = v.AppendJSON(nil)
	}
	return string(text)
}

func (s *scribe) block(path []string, v topology.Value, indent string) string {
	var b strings.Builder
	keyed := v.Type() == topology.MapType
	for i, e := range (writer{}).members(nil, v) {
		at := append(slices.Clip(path), e.Key)
		if i > 0 {
			b.WriteString("\n")
			if s.chance(5) {
				b.WriteString("\n")
			}
			if s.chance(4) {
				b.WriteString(indent + s.comment(at) + "\n")
			}
			b.WriteString(indent)
		}
		lead := "-"
		if keyed {
			lead = writer{}.key(e.Key) + ":"
		}
		b.WriteString(lead + s.value(at, e.Value, indent, keyed))
	}
	return b.String()
}

// value writes what follows a colon or a dash.
func (s *scribe) value(path []string, v topology.Value, indent string, keyed bool) string {
	if i := slices.IndexFunc(s.anchors, func(a topology.Value) bool { return a.String() == v.String() && a.Equal(v) }); i >= 0 && s.chance(2) {
		return fmt.Sprintf(" *a%d", i) + s.beside(path)
	}
	anchored := s.chance(12)
	text := s.bare(path, v, indent, keyed, anchored)
	if anchored {
		s.anchors = append(s.anchors, v)
		return fmt.Sprintf(" &a%d", len(s.anchors)-1) + text
	}
	return text
}

func (s *scribe) bare(path []string, v topology.Value, indent string, keyed, anchored bool) string {
	text, _ := v.AsString()
	deeper := indent + rapid.SampledFrom([]string{"  ", "    "}).Draw(s.t, "step")
	switch {
	case v.IsNull() && s.chance(2):
		return s.beside(path)
	case text == "one\ntwo\n" && s.chance(2):
		return " |\n" + deeper + "one\n" + deeper + "two"
	case text == "two words" && s.chance(2):
		return rapid.SampledFrom([]string{" two\n" + deeper + "words", " >-\n" + deeper + "two\n" + deeper + "words", " 'two\n" + deeper + "words'"}).Draw(s.t, "fold")
	case size(v) == 0 || s.chance(3):
		return " " + s.flow(path, v, deeper) + s.beside(path)
	case !keyed && !anchored:
		return " " + s.block(path, v, indent+"  ")
	case keyed && v.Type() == topology.ListType && s.chance(3):
		deeper = indent
	}
	return s.beside(path) + "\n" + deeper + s.block(path, v, deeper)
}

func (s *scribe) flow(path []string, v topology.Value, indent string) string {
	if text, ok := v.AsString(); ok && s.chance(3) {
		return doubleQuote(text)
	}
	if size(v) == 0 || !s.chance(3) {
		return writer{}.inline(nil, v, true)
	}
	text, right := brackets(v)
	for i, e := range (writer{}).members(nil, v) {
		at := append(slices.Clip(path), e.Key)
		text += "\n" + indent + writer{}.label(v, e.Key) + s.flow(at, e.Value, indent+" ")
		if i < size(v)-1 || s.chance(2) {
			text += ","
		}
		text += s.beside(at)
	}
	return text + "\n" + indent + right
}
