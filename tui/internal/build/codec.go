package build

import (
	"errors"
	"strconv"
	"strings"

	"stormtui/engine/app"
	"stormtui/engine/component"
	"stormtui/engine/topology"
	"stormtui/tui/internal/widget"
)

// codec turns a value into a field's text and back. Null, which removes the
// key, is the empty text.
type codec struct {
	format func(topology.Value) string
	parse  func(string) (topology.Value, error)
	// plain is set when only a string survives the round trip.
	plain bool
}

// suited falls back to YAML for a value that the codec would flatten.
func (c codec) suited(v topology.Value) codec {
	text, isText := v.AsString()
	if c.plain && !v.IsNull() && (!isText || strings.ContainsAny(text, "\n\t")) {
		return yamlValue
	}
	return c
}

func formatYAML(v topology.Value) string {
	if v.IsNull() {
		return ""
	}
	return app.FormatValue(v)
}

func formatText(v topology.Value) string {
	if v.IsNull() {
		return ""
	}
	return v.String()
}

// optional reads the empty text as null, and any other with parse.
func optional(parse func(string) (topology.Value, error)) func(string) (topology.Value, error) {
	return func(text string) (topology.Value, error) {
		if text == "" {
			return topology.Value{}, nil
		}
		return parse(text)
	}
}

// bracketed lets the brackets of a list or a map be left out.
func bracketed(open, end string) codec {
	return codec{format: formatYAML, parse: optional(func(text string) (topology.Value, error) {
		if !strings.HasPrefix(strings.TrimSpace(text), open) {
			text = open + text + end
		}
		return app.ParseValue(text)
	})}
}

var (
	yamlValue = codec{format: formatYAML, parse: optional(app.ParseValue)}

	plainText = codec{format: formatText, plain: true, parse: optional(func(text string) (topology.Value, error) {
		return topology.String(text), nil
	})}

	requiredText = codec{format: formatText, parse: func(text string) (topology.Value, error) {
		text = strings.TrimSpace(text)
		if text == "" {
			return topology.Value{}, errors.New("it cannot be empty")
		}
		return topology.String(text), nil
	}}

	wholeNumber = codec{format: formatText, parse: optional(func(text string) (topology.Value, error) {
		n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
		if err != nil {
			return topology.Value{}, errors.New("type a whole number")
		}
		return topology.Int(n), nil
	})}

	// flag is written only when it is true.
	flag = codec{
		format: func(v topology.Value) string { return strconv.FormatBool(v.Equal(topology.Bool(true))) },
		parse: func(text string) (topology.Value, error) {
			if text == "true" {
				return topology.Bool(true), nil
			}
			return topology.Value{}, nil
		},
	}

	// names is a list with commas between its items.
	names = codec{format: formatNames, parse: optional(parseNames)}

	// fieldNames is names, where none is an empty list: a stream need have no fields.
	fieldNames = codec{format: formatNames, parse: parseNames}

	// words is a list with spaces between its items, as a command line is, or a YAML list where a word holds a space.
	words = codec{format: formatYAML, parse: optional(func(text string) (topology.Value, error) {
		if strings.HasPrefix(strings.TrimSpace(text), "[") {
			return app.ParseValue(text)
		}
		items := strings.Fields(text)
		for i, item := range items {
			items[i] = strings.TrimSuffix(item, ",")
		}
		return topology.Strings(items...), nil
	})}
)

// parseNames also takes the list as a file would write it.
func parseNames(text string) (topology.Value, error) {
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		return app.ParseValue(text)
	}
	return topology.Strings(widget.SplitList(text)...), nil
}

func formatNames(v topology.Value) string {
	list, ok := v.AsList()
	if !ok {
		return formatText(v)
	}
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = item.String()
	}
	return strings.Join(items, ", ")
}

// settingField returns how a setting or a conf key is typed. The checker, not
// the form, says whether a value suits it.
func settingField(s component.Setting, inputFields []string) (codec, widget.Field) {
	c, f := fieldOfType(s, inputFields)
	f.Label, f.Help = s.Name, settingHelp(s)
	if text := c.format(s.Default); text != "" {
		f.Placeholder = text + " (default)" // not every terminal can show it fainter than a value
	} else if example, err := app.ParseValue(s.Example); s.Example != "" && err == nil {
		f.Placeholder = "such as " + c.format(example)
	}
	return c, f
}

func fieldOfType(s component.Setting, inputFields []string) (codec, widget.Field) {
	var f widget.Field
	switch s.Type {
	case component.Boolean:
		f.Closed, f.Choices = true, widget.Choices("", "true", "false")
		return yamlValue, f
	case component.Choice:
		f.Closed, f.Choices = true, widget.Choices(append([]string{""}, s.Choices...)...)
		return plainText, f
	case component.Field:
		f.Choices = widget.Choices(inputFields...)
		return plainText, f
	case component.FieldList:
		f.Choices, f.Many = widget.Choices(inputFields...), true
		return names, f
	case component.Expr:
		f.Choices, f.Many = widget.Choices(inputFields...), true
		return plainText, f
	case component.Text, component.Path:
		return plainText, f
	case component.TextList:
		return words, f
	case component.List:
		return bracketed("[", "]"), f
	case component.Map:
		return bracketed("{", "}"), f
	}
	return yamlValue, f
}

func settingHelp(s component.Setting) string {
	facts := string(s.Type)
	if s.Required {
		facts += ", required"
	}
	if !s.Default.IsNull() {
		facts += ", default " + shown(s.Name, s.Default)
	}
	return strings.TrimSpace(s.Help + " (" + facts + ")")
}
