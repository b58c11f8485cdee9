package transform

import (
	"strings"
	"unicode/utf8"

	"stormtui/engine/component"
	"stormtui/engine/internal/coerce"
	"stormtui/engine/internal/kinds/kit"
	"stormtui/engine/topology"
)

// Split describes the split bolt.
func Split() component.Kind {
	return component.Kind{
		Name: "split", Role: topology.Bolt, Help: "emits each word of a text", Emits: "word",
		Takes: kit.BoltSettings(textFieldSetting,
			component.Setting{Name: "separator", Aliases: []string{"sep", "delimiter"}, Type: component.Text, Help: "the text between words; any white space if absent", Example: `","`}),
		Touches: component.Nothing, Plan: readSplit,
	}
}

var splitFields = []string{"word"}

func readSplit(r *component.Reader) component.Plan {
	s := splitBolt{Bolt: kit.ReadBolt(r), field: kit.Picker{Names: []string{textField(r)}}, separator: r.Text("separator")}
	return component.Plan{Fields: splitFields, NewBolt: func() component.Bolt { return &s }}
}

type splitBolt struct {
	kit.Bolt
	field     kit.Picker
	separator string
}

func (s *splitBolt) Prepare(ctx component.Context, out *component.Collector) error {
	return s.Init(ctx, out, splitFields)
}

func (s *splitBolt) Execute(t *component.Tuple) error {
	if !s.Begin(t) {
		return nil
	}
	switch v := s.field.Pick(t)[0]; {
	case v.IsNull():
	case v.Type() == topology.ListType:
		for _, item := range coerce.List(v) {
			s.Emit(t, item)
		}
	case s.separator == "":
		s.emitWords(t, v.String())
	default:
		for word := range strings.SplitSeq(v.String(), s.separator) {
			if word != "" {
				s.Emit(t, topology.String(word))
			}
		}
	}
	s.Out.Ack(t)
	return nil
}

// emitWords goes by bytes for as long as the text is ASCII.
func (s *splitBolt) emitWords(t *component.Tuple, text string) {
	start := 0
	for i := range len(text) {
		switch b := text[i]; {
		case b > ' ' && b < utf8.RuneSelf:
		case b >= utf8.RuneSelf:
			for word := range strings.FieldsSeq(text[start:]) {
				s.Emit(t, topology.String(word))
			}
			return
		case b == ' ' || b >= '\t' && b <= '\r':
			if i > start {
				s.Emit(t, topology.String(text[start:i]))
			}
			start = i + 1
		}
	}
	if start < len(text) {
		s.Emit(t, topology.String(text[start:]))
	}
}
