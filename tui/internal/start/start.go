// Package start is the Start screen: new, open, unsaved drafts, recent files,
// examples, and whatever other sections it is given. It serves the application
// and is not a stable API.
package start

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/app"
	"stormtui/engine/app/drafts"
	"stormtui/tui/internal/shell"
	"stormtui/tui/internal/widget"
	"stormtui/views"
)

const shownRecent = 6

// Entry is something to start on.
type Entry struct {
	Label, Detail string
	Open          func()

	section string
	// remove, if set, takes it off the list.
	remove func()
}

// Section is a titled list of entries, which are asked for when the screen is shown.
type Section struct {
	Title   string
	Entries func() []Entry
}

// Screen is the Start screen.
type Screen struct {
	s        *shell.Session
	sections []Section
	orphans  []drafts.Orphan
	recent   []string
	entries  []Entry
	list     widget.List

	// top is the first line in view, and lineRows the row on each line, or -1.
	top      int
	lineRows []int
	area     views.Rect
}

// New returns the screen. More sections, such as lessons, go before the examples.
func New(s *shell.Session, more ...Section) *Screen {
	st := &Screen{s: s}
	st.sections = slices.Concat(
		[]Section{{"Unsaved work", st.draftEntries}, {"Start", st.startEntries}, {"Recent", st.recentEntries}},
		more, []Section{{"Examples", st.exampleEntries}},
	)
	st.refresh()
	return st
}

// Shown implements shell.Shower.
func (st *Screen) Shown() {
	st.refresh()
	st.s.Go(func(context.Context) func() {
		orphans := st.s.Keeper.Orphans()
		recent := slices.DeleteFunc(st.s.Keeper.Recall().Recent, func(path string) bool {
			_, err := os.Stat(path)
			return err != nil
		})
		return func() {
			st.orphans, st.recent = orphans, recent[:min(len(recent), shownRecent)]
			st.refresh()
		}
	})
}

// refresh keeps the cursor on its entry, unless it is at the top.
func (st *Screen) refresh() {
	was, moved := st.entry(), st.list.Cursor > 0
	st.entries = nil
	for _, section := range st.sections {
		for _, e := range section.Entries() {
			e.section = section.Title
			st.entries = append(st.entries, e)
		}
	}
	st.list.SetItems(len(st.entries), func(i int) string {
		return st.entries[i].section + " " + st.entries[i].Label + " " + st.entries[i].Detail
	})
	if i := slices.IndexFunc(st.entries, func(e Entry) bool { return e.section == was.section && e.Label == was.Label }); moved && i >= 0 {
		st.list.Select(i)
	}
}

func (st *Screen) entry() Entry {
	if i, ok := st.list.Selected(); ok {
		return st.entries[i]
	}
	return Entry{}
}

func (st *Screen) startEntries() []Entry {
	return []Entry{
		{Label: "New topology", Detail: "Build one from nothing, a component at a time", Open: st.s.AskNew},
		{Label: "Open a file", Detail: "A topology in YAML or JSON, or a Flux file", Open: st.s.ChooseFile},
	}
}

func (st *Screen) draftEntries() []Entry {
	var entries []Entry
	for _, o := range st.orphans {
		e := Entry{Label: filepath.Base(o.File), Open: func() { st.s.Recover(o) }, remove: func() { st.askDiscard(o) }}
		e.Detail = "Recover the draft of " + when(o.At) + ", in " + st.folder(o.File)
		if o.Err != nil {
			e.Label, e.Detail = "unreadable draft", o.Err.Error()
		}
		entries = append(entries, e)
	}
	return entries
}

func (st *Screen) folder(path string) string {
	switch dir := filepath.Dir(path); {
	case !filepath.IsAbs(path):
		return "the examples"
	case dir == st.s.Dir:
		return "this folder"
	default:
		return st.s.Short(dir)
	}
}

func when(at time.Time) string { return at.Local().Format("Mon 2 Jan 15:04") }

func (st *Screen) askDiscard(o drafts.Orphan) {
	st.s.Open(widget.Confirm("Discard the draft?", "Its changes were never saved, and cannot be brought back.", "discard it", func() {
		st.change(o.Discard)
	}))
}

func (st *Screen) change(work func() error) {
	st.s.Go(func(context.Context) func() {
		if err := work(); err != nil {
			return func() { st.s.Fail(err) }
		}
		return st.Shown
	})
}

func (st *Screen) recentEntries() []Entry {
	var entries []Entry
	for _, path := range st.recent {
		entries = append(entries, Entry{
			Label: filepath.Base(path), Detail: "In " + st.folder(path), Open: func() { st.s.OpenFile(path, nil) },
			remove: func() {
				st.change(func() error { return st.s.Keeper.Remember(func(m *drafts.Memory) { m.Forget(path) }) })
			},
		})
	}
	return entries
}

func (st *Screen) exampleEntries() []Entry {
	var entries []Entry
	for _, e := range app.Examples() {
		entries = append(entries, Entry{Label: e.Name, Detail: e.About, Open: func() { st.s.OpenFile(app.ExamplePrefix+e.Name, nil) }})
	}
	return entries
}

// Actions implements shell.Screen.
func (st *Screen) Actions() []shell.Action {
	e := st.entry()
	return []shell.Action{
		{
			Keys: []string{"enter"}, Label: "choose", Help: "Open what is selected.", Footer: shell.Always,
			Disabled: shell.Unless(e.Open == nil, "nothing matches the filter"), Run: func() { e.Open() },
		},
		{Keys: []string{"n"}, Label: "new", Help: "Start an empty topology.", Footer: shell.Always, Run: st.s.AskNew},
		{Keys: []string{"o"}, Label: "open a file", Help: "Choose a topology or Flux file to open.", Footer: shell.Always, Run: st.s.ChooseFile},
		{Keys: []string{"/"}, Label: "filter", Help: "Narrow the list.", Footer: shell.Often, Run: st.list.StartFilter},
		{
			Keys: []string{"d", "delete"}, Label: "remove", Help: "Discard an unsaved draft, or forget a recent file.", Footer: shell.Always,
			Disabled: shell.Unless(e.remove == nil, "only drafts and recent files can be removed"), Run: func() { e.remove() },
		},
	}
}

// Typing implements shell.Typist.
func (st *Screen) Typing() bool { return st.list.Typing() }

// Key implements shell.Screen. Enter in the filter opens at once.
func (st *Screen) Key(k tea.KeyMsg) bool {
	if e := st.entry(); k.Type == tea.KeyEnter && e.Open != nil {
		st.list.ClearFilter()
		e.Open()
		return true
	}
	return st.list.Key(k)
}

// Mouse implements shell.Screen.
func (st *Screen) Mouse(m tea.MouseMsg) {
	st.list.Move(widget.Wheel(m) / 3)
	line := st.top + m.Y - st.area.Y
	if !widget.Clicked(m) || !st.area.Contains(m.X, m.Y) || line >= len(st.lineRows) || st.lineRows[line] < 0 {
		return
	}
	again := st.lineRows[line] == st.list.Cursor
	st.list.Move(st.lineRows[line] - st.list.Cursor)
	if e := st.entry(); again && e.Open != nil {
		e.Open()
	}
}
