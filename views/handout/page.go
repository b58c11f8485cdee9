package handout

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"regexp"
	"strings"

	"stormtui/lang"
	"stormtui/views"
)

// page is a handout before it has a format. Its text is clean, but not yet escaped.
type page struct {
	Title, Language string
	Blocks          []block
}

// block is a heading if it has a Level, a note if it has a Label, a table, a picture, or else a paragraph.
type block struct {
	Level       int
	Label, Text string
	Head        []string
	// Rows hold cells, and cells hold lines.
	Rows    [][][]string
	Picture []string
}

func (p *page) heading(level int, text string) {
	p.Blocks = append(p.Blocks, block{Level: level, Text: views.Clean(text)})
}

// paragraph takes our own words only: Markdown gives a meaning to the start of a line.
func (p *page) paragraph(text string) {
	if text != "" {
		p.Blocks = append(p.Blocks, block{Text: text})
	}
}

func (p *page) note(label, text string) {
	p.Blocks = append(p.Blocks, block{Label: views.Clean(label), Text: views.Clean(text)})
}

func (p *page) table(rows [][]string, head ...string) {
	if len(rows) == 0 {
		return
	}
	var b block
	for _, title := range head {
		b.Head = append(b.Head, lang.Text(title))
	}
	for _, row := range rows {
		cells := make([][]string, len(row))
		for i, cell := range row {
			cells[i] = views.Lines(cell)
		}
		b.Rows = append(b.Rows, cells)
	}
	p.Blocks = append(p.Blocks, b)
}

//go:embed page.html
var pageTemplate string

func (p *page) html() []byte {
	t := template.Must(template.New("").Funcs(template.FuncMap{"vectors": vectors}).Parse(pageTemplate))
	var out bytes.Buffer
	if err := t.Execute(&out, p); err != nil {
		panic(err) // the template is ours, and a buffer takes every write
	}
	return out.Bytes()
}

func (p *page) markdown() []byte {
	var blocks []string
	for _, b := range p.Blocks {
		blocks = append(blocks, b.markdown())
	}
	return []byte(strings.Join(blocks, "\n\n") + "\n")
}

func (b block) markdown() string {
	switch {
	case b.Level > 0:
		return strings.Repeat("#", b.Level) + " " + escape(b.Text)
	case b.Label != "":
		return fmt.Sprintf("> **%s**: %s", escape(b.Label), escape(b.Text))
	case b.Picture != nil:
		// Indented, since a user's backticks could close a fence.
		return "    " + strings.Join(b.Picture, "\n    ")
	case b.Rows != nil:
		return b.markdownTable()
	}
	return escape(b.Text)
}

func (b block) markdownTable() string {
	lines := []string{"| " + strings.Join(b.Head, " | ") + " |", strings.Repeat("|---", len(b.Head)) + "|"}
	for _, row := range b.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.ReplaceAll(escape(strings.Join(cell, "\n")), "\n", "<br>")
		}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	return strings.Join(lines, "\n")
}

// markup is what Markdown could act on within a line, addresses that it would link included.
var markup = regexp.MustCompile("(?i)[\\\\`*_\\[\\]<>|&#~$@]|://|www\\.")

func escape(text string) string {
	return markup.ReplaceAllStringFunc(text, func(found string) string {
		last := len(found) - 1
		return found[:last] + `\` + found[last:]
	})
}
