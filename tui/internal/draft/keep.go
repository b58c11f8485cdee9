package draft

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/app/drafts"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
)

// keepDelay lets a key's frame go out before the disk is touched, and fast keys
// share a write. Only a SIGKILL or a power cut can lose that much: every other
// way out writes the draft at once.
const keepDelay = 100 * time.Millisecond

type (
	keepDueMsg struct{}
	keptMsg    struct{ err error }
	// notSetAsideMsg says that unsaved work could be neither parked nor discarded.
	notSetAsideMsg struct{ err error }
	leaveMsg       struct{ then tea.Cmd }
)

// keep has the unsaved text written where the next start finds it.
func (m *Model) keep() tea.Cmd {
	text := m.doc.Text()
	m.file.edited = !bytes.Equal(text, m.file.text)
	var d *drafts.Draft
	if m.dirty() {
		d = &drafts.Draft{File: m.doc.File(), Untitled: m.file.untitled, Text: text, Base: m.file.sum, At: time.Now()}
	} else if m.Keeper.Latest() == nil {
		return nil
	}
	m.Keeper.Set(d)
	if m.keepDue {
		return nil
	}
	m.keepDue = true
	return ui.After(keepDelay, keepDueMsg{})
}

func (m *Model) flush() tea.Cmd {
	m.keepDue = false
	keeper := m.Keeper
	return ui.Go(func(context.Context) tea.Cmd { return ui.Send(keptMsg{keeper.Flush()}) })
}

// kept speaks only when keeping starts to fail.
func (m *Model) kept(err error) tea.Cmd {
	known := m.unkept
	m.unkept = err != nil
	if err == nil || known {
		return nil
	}
	return ui.Fail(fmt.Errorf("unsaved work would not survive a crash: %w", err))
}

// Leave runs then once unsaved work is saved, set aside or given up.
func Leave(then tea.Cmd) tea.Cmd { return ui.Send(leaveMsg{then}) }

func (m *Model) leave(then tea.Cmd) tea.Cmd {
	if !m.dirty() {
		return then
	}
	return ui.Open(m.UnsavedQuestion(then))
}

// UnsavedQuestion is what Leave asks.
func (m *Model) UnsavedQuestion(then tea.Cmd) widget.Dialog {
	keeper := m.Keeper
	setAside := func(write func() error) tea.Cmd {
		return ui.Do(func() tea.Cmd {
			if err := write(); err != nil {
				return ui.Send(notSetAsideMsg{err})
			}
			return then
		})
	}
	discard := func() error {
		keeper.Set(nil)
		return keeper.Flush()
	}
	return &widget.Question{
		Title: "Unsaved changes", Body: m.s.Short(m.doc.File()) + " has changes that are not saved.",
		Options: []widget.Option{
			{Key: "s", Label: "save", Run: func() tea.Cmd { return m.save(then) }},
			{Key: "k", Label: "keep as a draft, offered on the Start screen", Run: widget.Give(setAside(keeper.Park))},
			{Key: "d", Label: "discard", Run: widget.Give(setAside(discard))},
		},
	}
}

// Close keeps unsaved work once the program has stopped, however it did. The
// notice tells the user where that work is.
func (m *Model) Close() (notice string, err error) {
	unsaved := m.Keeper.Latest()
	err = m.Keeper.Close()
	switch {
	case unsaved == nil:
		return "", err
	case err != nil:
		return rescue(unsaved), err
	}
	return "Unsaved work is kept, and will be offered at the next start.", nil
}

// rescue is the last resort when the state folder takes nothing: a temporary
// file, or failing that the terminal.
func rescue(d *drafts.Draft) string {
	f, err := os.CreateTemp("", "stormtui-unsaved-*"+filepath.Ext(d.File))
	if err == nil {
		_, err = f.Write(d.Text)
		if errors.Join(err, f.Close()) == nil {
			return "Unsaved work was written to " + f.Name()
		}
		os.Remove(f.Name())
	}
	return fmt.Sprintf("Unsaved work could not be written anywhere. This is %s:\n\n%s", d.File, d.Text)
}
