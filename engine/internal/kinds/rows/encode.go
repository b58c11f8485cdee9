package rows

import (
	"strconv"
	"strings"
	"unicode"

	"stormtui/engine/topology"
)

// Encoder writes rows.
type Encoder struct {
	Format    Format
	Delimiter byte
	// Shown is set when a terminal may get the text, so that controls must be spelt out.
	Shown bool
}

// Header returns the first line of CSV.
func (e Encoder) Header(columns []string) []byte {
	e.Shown = true
	names, _ := topology.Strings(columns...).AsList()
	return e.Append(nil, columns, names)
}

// Append appends one row and its line end.
func (e Encoder) Append(dst []byte, fields []string, values []topology.Value) []byte {
	if e.Format == JSONL {
		return appendObject(dst, fields, values)
	}
	for i, v := range values {
		switch {
		case e.Format == Lines && i > 0:
			dst = append(dst, '\t')
		case i > 0:
			dst = append(dst, e.Delimiter)
		}
		dst = e.appendCell(dst, v, len(values) == 1)
	}
	return append(dst, '\n')
}

func appendObject(dst []byte, fields []string, values []topology.Value) []byte {
	dst = append(dst, '{')
	for i, v := range values {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = v.AppendJSON(append(topology.String(fields[i]).AppendJSON(dst), ':'))
	}
	return append(dst, "}\n"...)
}

func (e Encoder) appendCell(dst []byte, v topology.Value, alone bool) []byte {
	if _, isNumber := v.AsFloat(); isNumber {
		return v.AppendJSON(dst)
	}
	text := ""
	if !v.IsNull() {
		text = v.String()
	}
	if e.Format == CSV && isFormula(text) {
		text = "'" + text
	}
	if e.Shown {
		text = spellControls(text)
	}
	// An empty cell alone is quoted, lest it pass for a blank line.
	if e.Format == CSV && (alone && text == "" || strings.ContainsAny(text, "\",;\t\r\n") || text != strings.TrimSpace(text)) {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return append(dst, text...)
}

// isFormula reports text that a spreadsheet would evaluate.
func isFormula(text string) bool {
	trimmed := strings.TrimLeft(text, " \n")
	if trimmed == "" || !strings.ContainsRune("=+-@\t\r", rune(trimmed[0])) {
		return false
	}
	_, isNumber := number(text, '.')
	return !isNumber
}

func spellControls(text string) string {
	acts := func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\t' || r == unicode.ReplacementChar
	}
	if !strings.ContainsFunc(text, acts) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if acts(r) {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
