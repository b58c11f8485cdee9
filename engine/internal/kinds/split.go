package kinds

import (
	"strings"
	"unicode/utf8"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/topology"
)

var textFieldSetting = catalog.Setting{Name: "field", Type: catalog.Field, Help: "the field to read; if absent, the input's only one, or line", Example: lineField}

func splitKind() *kind {
	return &kind{read: readSplit, aliases: map[string]string{"sep": "separator", "delimiter": "separator"}, Kind: catalog.Kind{
		Name: "split", Role: topology.Bolt, Help: "emits each word of a text", Outputs: "word",
		Settings: boltSettings(textFieldSetting,
			catalog.Setting{Name: "separator", Type: catalog.Text, Help: "the text between words; any white space if absent", Example: `","`}),
	}}
}

var splitFields = []string{"word"}

func readSplit(r *reader) blueprint {
	s := splitBolt{bolt: readBolt(r), field: picker{names: []string{r.textField()}}, separator: r.text("separator")}
	return blueprint{fields: splitFields, bolt: func() component.Bolt { return &s }}
}

type splitBolt struct {
	bolt
	field     picker
	separator string
}

func (s *splitBolt) Prepare(ctx component.Context, out *component.Collector) error {
	return s.prepare(ctx, out, splitFields)
}

func (s *splitBolt) Execute(t *component.Tuple) error {
	if !s.begin(t) {
		return nil
	}
	switch v := s.field.pick(t)[0]; {
	case v.IsNull():
	case v.Type() == topology.ListType:
		for _, item := range toList(v) {
			s.emit(t, item)
		}
	case s.separator == "":
		s.emitWords(t, v.String())
	default:
		for word := range strings.SplitSeq(v.String(), s.separator) {
			if word != "" {
				s.emit(t, topology.String(word))
			}
		}
	}
	s.out.Ack(t)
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
				s.emit(t, topology.String(word))
			}
			return
		case b == ' ' || b >= '\t' && b <= '\r':
			if i > start {
				s.emit(t, topology.String(text[start:i]))
			}
			start = i + 1
		}
	}
	if start < len(text) {
		s.emit(t, topology.String(text[start:]))
	}
}
