package widget

import (
	"maps"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/topology"
	"stormtui/views"
)

// Values is the text of a form's fields, by key.
type Values map[string]string

// Field is a line of a form.
type Field struct {
	// Key names it among the Values, and is its label unless Label is set.
	Key, Label string
	// Value is its text until it is changed.
	Value string
	// Placeholder is shown while it is empty: the default, or an example.
	Placeholder string
	Help        string
	// Choices complete what is typed, or with Closed are all that it can be.
	Choices []Choice
	Closed  bool
	// Many takes several of the Choices, with commas between them.
	Many bool
	// Secret hides the text.
	Secret bool
}

// Choice is a value that a field can take.
type Choice struct{ Value, Help string }

// Choices returns choices that need no help.
func Choices(values ...string) []Choice {
	choices := make([]Choice, len(values))
	for i, v := range values {
		choices[i].Value = v
	}
	return choices
}

// Note is a remark on what a form holds.
type Note struct {
	// Key is the field that it is about, if any.
	Key      string
	Severity topology.Severity
	Text     string
	// Blocks bars Enter. Without it, a form can be accepted with its mistakes.
	Blocks bool
	// Fix, if set, holds the values that fix it, and FixLabel says what they do.
	Fix      Values
	FixLabel string
}

// Form is a dialog of fields that is checked after every key.
type Form struct {
	Title string
	// Verb says what Enter does; "accept" if empty.
	Verb string
	// Docked makes it fill the room that it is given, as a pane does.
	Docked bool
	// Focus is the key of the field that has the cursor.
	Focus string
	// Fields is called again after each change, so fields can come and go and
	// offer choices that depend on others. It sees only the changed values.
	Fields func(changed Values) []Field
	// Check, if set, is called at first and after each change. Like Accept, it
	// sees the value of every field.
	Check func(Values) []Note
	// Change, if set, gives a command at first and after each change.
	Change func(Values) tea.Cmd
	Accept func(Values) tea.Cmd
	// Cancel runs on Esc.
	Cancel tea.Cmd

	changed Values
	fields  []Field
	notes   []Note
	list    List
	input   Input
	// typed is what has been typed at a closed field since it got the cursor.
	typed string
	// edited is set from a change until its command has been given.
	edited bool
	// at is where the fields were last drawn.
	at views.Rect
}

// Init works out the fields, if that has not been done, and returns the command of Change.
func (f *Form) Init() tea.Cmd {
	f.start()
	f.edited = false
	if f.Change == nil {
		return nil
	}
	return f.Change(f.values())
}

func (f *Form) start() {
	if f.changed == nil {
		f.changed = Values{}
		f.Refresh()
		f.enter()
	}
}

// Refresh asks for the fields and the notes again.
func (f *Form) Refresh() {
	f.fields = slices.Clone(f.Fields(maps.Clone(f.changed)))
	for i := range f.fields {
		field := &f.fields[i]
		if text, ok := f.changed[field.Key]; ok && (!field.Closed || field.choice(text) >= 0) {
			field.Value = text
		}
	}
	f.list.SetItems(len(f.fields), nil)
	if i := slices.IndexFunc(f.fields, func(field Field) bool { return field.Key == f.Focus }); i >= 0 {
		f.list.Select(i)
	}
	if f.Check != nil {
		f.notes = f.Check(f.values())
	}
}

func (f *Form) values() Values {
	values := Values{}
	for _, field := range f.fields {
		values[field.Key] = field.Value
	}
	return values
}

func (f *Form) current() Field {
	if i, ok := f.list.Selected(); ok {
		return f.fields[i]
	}
	return Field{Closed: true}
}

// enter starts the editing of the field under the cursor.
func (f *Form) enter() {
	f.Focus, f.typed = f.current().Key, ""
	f.input.Offer(f.current().Value)
}

func (f *Form) set(text string) {
	f.changed[f.Focus] = text
	f.edited = true
	f.Refresh()
}

// Update implements Dialog.
func (f *Form) Update(msg tea.Msg) (tea.Cmd, bool) {
	f.start()
	switch msg := msg.(type) {
	case tea.KeyMsg:
		switch msg.Type {
		case tea.KeyEsc, tea.KeyCtrlC:
			return f.Cancel, true
		case tea.KeyEnter, tea.KeyCtrlS:
			return f.accept()
		}
		f.key(msg)
	case tea.MouseMsg:
		f.mouse(msg)
	}
	if f.edited {
		return f.Init(), false
	}
	return nil, false
}

func (f *Form) key(k tea.KeyMsg) {
	switch k.Type {
	case tea.KeyDown, tea.KeyTab:
		f.step(1)
	case tea.KeyUp, tea.KeyShiftTab:
		f.step(-1)
	case tea.KeyCtrlF:
		if note, ok := f.fixable(); ok {
			maps.Copy(f.changed, note.Fix)
			f.edited = true
			f.Refresh()
			f.enter()
		}
	default:
		if field := f.current(); field.Closed {
			f.pick(field, k)
		} else {
			f.write(field, k)
		}
	}
}

func (f *Form) step(by int) {
	if n := len(f.fields); n > 0 {
		f.list.Select((f.list.Cursor + by + n) % n)
		f.enter()
	}
}

func (f *Form) accept() (tea.Cmd, bool) {
	for _, note := range f.notes {
		if note.Blocks {
			if i := slices.IndexFunc(f.fields, func(field Field) bool { return field.Key == note.Key }); i >= 0 && note.Key != f.Focus {
				f.list.Select(i)
				f.enter()
			}
			return nil, false
		}
	}
	return f.Accept(f.values()), true
}

func (f *Form) fixable() (Note, bool) {
	for _, note := range f.sortedNotes() {
		if note.Fix != nil {
			return note, true
		}
	}
	return Note{}, false
}

// sortedNotes puts those of the field under the cursor first.
func (f *Form) sortedNotes() []Note {
	var here, others []Note
	for _, note := range f.notes {
		if note.Key == f.Focus || note.Blocks {
			here = append(here, note)
		} else {
			others = append(others, note)
		}
	}
	return append(here, others...)
}

func (field Field) choice(value string) int {
	return slices.IndexFunc(field.Choices, func(c Choice) bool { return c.Value == value })
}

// pick steps through a closed field's choices, or goes to the one being spelt.
func (f *Form) pick(field Field, k tea.KeyMsg) {
	n := len(field.Choices)
	if n == 0 {
		return
	}
	at, typed := field.choice(field.Value), ""
	switch k.Type {
	case tea.KeyRight, tea.KeySpace:
		at = (at + 1) % n
	case tea.KeyLeft:
		at = (max(at, 0) + n - 1) % n
	case tea.KeyRunes:
		for _, text := range []string{f.typed + string(k.Runes), string(k.Runes)} {
			if found := field.matching(text); len(found) > 0 {
				at, typed = field.choice(found[0]), text
				break
			}
		}
	}
	f.typed = typed
	if at >= 0 && field.Choices[at].Value != field.Value {
		f.set(field.Choices[at].Value)
	}
}

// matching returns the choices that text could be the start, or a part, of.
func (field Field) matching(text string) []string {
	var ranks [3][]string
	text = strings.ToLower(text)
	for _, c := range field.Choices {
		value := strings.ToLower(c.Value)
		if value == text {
			ranks[0] = append(ranks[0], c.Value)
		} else if at := strings.Index(value, text); at >= 0 {
			ranks[1+min(at, 1)] = append(ranks[1+min(at, 1)], c.Value)
		}
	}
	return slices.Concat(ranks[:]...)
}

func (f *Form) write(field Field, k tea.KeyMsg) {
	if k.Type == tea.KeyRight && f.input.atEnd() && !f.input.fresh {
		if text, ok := field.complete(f.input.Value()); ok {
			f.input.Set(text)
			f.set(text)
			return
		}
	}
	if f.input.Key(k) {
		f.set(f.input.Value())
	}
}

// complete finishes the last word of text, or swaps a finished one for the next choice.
func (field Field) complete(text string) (string, bool) {
	head, word := "", text
	if field.Many {
		cut := strings.LastIndexAny(text, ", ") + 1
		head, word = text[:cut], text[cut:]
	}
	used := SplitList(head)
	field.Choices = slices.DeleteFunc(slices.Clone(field.Choices), func(c Choice) bool { return slices.Contains(used, c.Value) })
	if at := field.choice(word); at >= 0 {
		return head + field.Choices[(at+1)%len(field.Choices)].Value, true
	}
	if found := field.matching(word); len(found) > 0 {
		return head + found[0], true
	}
	return "", false
}

// SplitList returns the items of a field that takes several.
func SplitList(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (f *Form) mouse(m tea.MouseMsg) {
	before := f.list.Cursor
	again := f.list.Mouse(m, f.at)
	if f.list.Cursor != before {
		f.enter()
	} else if field := f.current(); again && field.Closed {
		f.pick(field, tea.KeyMsg{Type: tea.KeyRight})
	}
}
