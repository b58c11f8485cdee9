package widget

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/sahilm/fuzzy"

	"stormtui/themes"
	"stormtui/views"
)

// Item is something to pick.
type Item struct {
	// Label is searched fuzzily, and Detail and Help by whole words. Tag goes in
	// a column of its own before them, and Help under the list.
	Tag, Label, Detail, Help string
	// Disabled says why it cannot be picked now.
	Disabled string
	Pick     func()
}

// Picker is a dialog that narrows a list as one types.
type Picker struct {
	Title, Placeholder string
	Items              []Item
	// Start is the item selected at first.
	Start int
	// Other, if set, may offer one more item for what has been typed.
	Other func(text string) (Item, bool)
	// Cancel, if set, is called on Esc.
	Cancel func()

	input   Input
	list    List
	matches []match
	rows    views.Rect
}

type match struct {
	Item
	// at holds the bytes of Label that matched.
	at []int
}

func (p *Picker) start() {
	if p.matches == nil {
		p.search("")
		p.list.Select(p.Start)
	}
}

func (p *Picker) search(text string) {
	p.matches = search(p.Items, text)
	if p.Other != nil && text != "" {
		if item, ok := p.Other(text); ok {
			p.matches = append(p.matches, match{Item: item})
		}
	}
	p.list = List{height: p.list.height}
	p.list.SetItems(len(p.matches), nil)
}

// search ranks the label itself, labels that start with the text, labels that
// hold it, descriptions that hold its words, and last the scattered matches.
func search(items []Item, text string) []match {
	text = strings.ToLower(strings.TrimSpace(text))
	labels := make([]string, len(items))
	for i, item := range items {
		labels[i] = item.Label
	}
	scattered := map[int]fuzzy.Match{}
	for _, m := range fuzzy.FindNoSort(text, labels) {
		scattered[m.Index] = m
	}
	var ranks [5][]match
	words := strings.Fields(text)
	for i, item := range items {
		label := strings.ToLower(item.Label)
		found, isScattered := scattered[i]
		switch at := strings.Index(label, text); {
		case text == "" || label == text || strings.ToLower(item.Tag) == text:
			ranks[0] = append(ranks[0], match{item, span(at, text)})
		case at >= 0:
			ranks[1+min(at, 1)] = append(ranks[1+min(at, 1)], match{item, span(at, text)})
		case holdsAll(label+" "+strings.ToLower(item.Tag+" "+item.Detail+" "+item.Help), words):
			ranks[3] = append(ranks[3], match{Item: item})
		case isScattered:
			ranks[4] = append(ranks[4], match{item, found.MatchedIndexes})
		}
	}
	return append([]match{}, slices.Concat(ranks[:]...)...)
}

func span(from int, text string) []int {
	var at []int
	for i := 0; from >= 0 && i < len(text); i++ {
		at = append(at, from+i)
	}
	return at
}

// Key implements Dialog.
func (p *Picker) Key(k tea.KeyMsg) bool {
	p.start()
	rows, moves := Movement(k, p.list.height, 0, true)
	switch {
	case moves:
		p.list.Move(rows)
	case k.Type == tea.KeyTab:
		p.list.Move(1)
	case k.Type == tea.KeyShiftTab:
		p.list.Move(-1)
	case Cancels(k):
		call(p.Cancel)
		return true
	case k.Type == tea.KeyEnter:
		return p.pick()
	case p.input.Key(k):
		p.search(p.input.Value())
	}
	return false
}

func (p *Picker) pick() bool {
	i, ok := p.list.Selected()
	if !ok || p.matches[i].Disabled != "" {
		return false
	}
	call(p.matches[i].Pick)
	return true
}

// Mouse implements Dialog.
func (p *Picker) Mouse(m tea.MouseMsg) bool { return p.list.Mouse(m, p.rows) && p.pick() }

// View implements Dialog.
func (p *Picker) View(t *themes.Theme, width, height int) []string {
	p.start()
	width = min(width, max(84, min(width*3/5, 110)))
	inner := width - 4
	var help []string
	if height >= 12 && slices.ContainsFunc(p.Items, func(it Item) bool { return it.Help != "" || it.Disabled != "" }) {
		help = append([]string{divider(t, inner)}, views.Block(p.help(t, inner), inner, 2)...)
	}
	// The height follows the items, not the matches, so that typing never moves the box.
	rows := max(1, min(max(len(p.Items), 3), height-4-len(help), 26))
	p.list.SetHeight(rows)
	p.rows = views.Rect{X: 1, Y: 3, W: width - 2, H: rows}

	list := p.table(t, inner).Draw(t, inner, rows)
	if len(p.matches) == 0 {
		list[0] = t.Muted.Render("  nothing matches")
	}
	query := t.Accent.Render("› ") + p.input.View(t, inner-2, cmp.Or(p.Placeholder, "type to search"))
	pane := views.Pane{Title: p.Title}
	if len(p.matches) > rows {
		pane.Foot = strconv.Itoa(p.list.Cursor+1) + " of " + views.Count(len(p.matches))
	}
	return box(t, pane, slices.Concat([]string{query, divider(t, inner)}, list, help), width, height)
}

func (p *Picker) table(t *themes.Theme, width int) views.Table {
	columns := []views.Column{{}, {}, {Flex: true}}
	longest := width * 3 / 5
	for _, m := range p.matches {
		columns[0].Width = max(columns[0].Width, views.Width(m.Tag))
		columns[1].Width = max(columns[1].Width, min(views.Width(m.Label), longest))
	}
	return p.list.Table(columns, true, func(i int) []string {
		m := p.matches[i]
		tag, label, detail := views.Clean(m.Tag), highlight(t, m.Label, m.at), views.Clean(m.Detail)
		if detail != "" {
			label = views.Truncate(label, longest)
		}
		if m.Disabled != "" {
			return []string{t.Faint.Render(tag), t.Faint.Over(label), t.Faint.Render(detail)}
		}
		return []string{t.Key.Render(tag), label, t.Muted.Render(detail)}
	})
}

func (p *Picker) help(t *themes.Theme, width int) []string {
	i, ok := p.list.Selected()
	if !ok {
		return nil
	}
	if why := p.matches[i].Disabled; why != "" {
		return styled(t.Warning, clip(prose("Not now: "+why, width), 2, width))
	}
	return styled(t.Muted, clip(prose(p.matches[i].Help, width), 2, width))
}

func highlight(t *themes.Theme, label string, at []int) string {
	var b strings.Builder
	for i, r := range label {
		if letter := views.Clean(string(r)); slices.Contains(at, i) {
			b.WriteString(t.Match.Render(letter))
		} else {
			b.WriteString(letter)
		}
	}
	return b.String()
}

// Hints implements Dialog.
func (p *Picker) Hints() []Hint {
	return []Hint{{"↑↓", "move"}, {"enter", "choose"}, {"esc", "back"}}
}
