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
		Name: "split", Role: topology.Bolt, Help: "emits each word of a text, or each item of a list", Emits: "word, after the input's fields if it keeps them",
		Takes: kit.BoltSettings(textFieldSetting,
			component.Setting{Name: "separator", Aliases: []string{"sep", "delimiter"}, Type: component.Text, Help: "the text between words; any white space if absent", Example: `","`},
			keepSetting),
		Touches: component.Nothing, Plan: readSplit,
	}
}

var splitFields = []string{"word"}

func readSplit(r *component.Reader) component.Plan {
	s := splitBolt{Bolt: kit.ReadBolt(r), field: kit.Picker{Names: []string{textField(r)}}, separator: r.Text("separator")}
	var plan component.Plan
	s.keeper, plan = readKeeper(r, splitFields)
	plan.NewBolt = func() component.Bolt { return s.Reporting(&s) }
	return plan
}

type splitBolt struct {
	kit.Bolt
	keeper
	field     kit.Picker
	separator string
	// current is the row of the tuple being split, if its fields are kept.
	current []topology.Value
}

func (s *splitBolt) Prepare(ctx component.Context, out *component.Collector) error {
	return s.Init(ctx, out, s.prepare(ctx))
}

func (s *splitBolt) Execute(t *component.Tuple) error {
	if !s.Begin(t) {
		return nil
	}
	if s.keep {
		s.current = s.row(t)
	}
	switch v := s.field.Pick(t)[0]; {
	case v.IsNull():
	case v.Type() == topology.ListType:
		for _, item := range coerce.List(v) {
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
	s.Out.Ack(t)
	return nil
}

func (s *splitBolt) emit(t *component.Tuple, word topology.Value) {
	if !s.keep {
		s.Emit(t, word)
		return
	}
	s.current[s.at[0]] = word
	s.Emit(t, s.current...)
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
