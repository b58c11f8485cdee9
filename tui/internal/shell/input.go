package shell

import (
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/app/drafts"
	"stormtui/tui/internal/console"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
)

// input keeps keys in order with the commands of the keys before them.
//
// Typed fast, "r", "x" and Enter rename a component to x. Bubble Tea would deliver
// all three before the command of "r" has opened the form, and "x" would then
// disconnect something. So each command is followed by a settledMsg, and keys wait
// while any of those is outstanding.
type input struct {
	keys    console.Keys
	waiting []tea.Msg
	// commands counts those not yet settled, and since is when the first of them began.
	commands int
	since    time.Time
	// jobs counts the work in the background, which keys do not wait for.
	jobs int
	// mouse is set while it clicks, and does not select text.
	mouse bool
}

type (
	settledMsg struct{}
	jobDoneMsg struct {
		then    tea.Cmd
		counted int
	}
)

// Inspect is a message for tests. It is called once the input before it has been handled.
type Inspect func(Status)

// Status is what the root holds.
type Status struct {
	ui.State
	// Lines are the frame, before it is cut to the terminal's size.
	Lines  func() []string
	Frame  string
	Dialog widget.Dialog
	// Kept is the unsaved work that the next start would find.
	Kept *drafts.Draft
	// Busy is set while work goes on in the background.
	Busy bool
}

func newInput() input {
	return input{keys: console.Keys{Windows: runtime.GOOS == "windows"}, mouse: true}
}

// await has keys wait for cmd.
func (in *input) await(cmd tea.Cmd) tea.Cmd {
	if cmd == nil {
		return nil
	}
	if in.commands == 0 {
		in.since = time.Now()
	}
	in.commands++
	return tea.Sequence(cmd, ui.Send(settledMsg{}))
}

// stuck reports whether a command hangs, as on a disk that does not answer.
func (in *input) stuck() bool { return in.commands > 0 && time.Since(in.since) > 10*time.Second }

// takeInput handles what waits, until something gives a command.
func (m *Model) takeInput() tea.Cmd {
	var cmd tea.Cmd
	for cmd == nil && m.input.commands == 0 {
		if m.frame.unseen && m.lesson.Playing() {
			m.frame.unseen = false
			cmd = m.lesson.Update(ui.DrawnMsg(strings.Join(m.drawBody(), "\n")))
			cmd = tea.Batch(cmd, m.publish())
			continue
		}
		if len(m.input.waiting) == 0 {
			break
		}
		msg := m.input.waiting[0]
		m.input.waiting = m.input.waiting[1:]
		if inspect, ok := msg.(Inspect); ok {
			inspect(Status{m.state, m.lines, m.View(), m.dialog(), m.draft.Keeper.Latest(), m.input.jobs > 0})
		} else {
			cmd = m.handle(msg)
		}
	}
	return cmd
}

func (m *Model) startJob(job ui.JobMsg) tea.Cmd {
	counted := 1
	if job.Idle {
		counted = 0
	}
	m.input.jobs += counted
	return func() tea.Msg {
		defer m.catch()
		return jobDoneMsg{job.Work(m.ctx), counted}
	}
}

func (m *Model) key(k tea.KeyMsg) tea.Cmd {
	m.toast.clear()
	name, dialog := k.String(), m.dialog()
	switch {
	case m.quit.stop != nil:
		if name == "ctrl+c" {
			m.quit.stop()
		}
		return nil
	case name == "ctrl+c" && dialog != nil && dialog == m.quit.question, m.tooSmall() && (name == "ctrl+c" || name == "q" && !m.state.Modal):
		return m.drain() // unsaved work stays kept
	case m.tooSmall():
		return nil
	case name == "ctrl+z" && m.state.Modal:
		return m.suspend()
	case m.lesson.Takes(k, dialog):
		return m.perform(func(a ui.Action) bool { return key.Matches(k, a.Binding()) })
	case dialog != nil:
		return m.updateDialog(dialog, k)
	}
	// A paste is one key, whose name matches no action.
	meant := func(a ui.Action) bool { return a.Run != nil && key.Matches(k, a.Binding()) }
	if m.state.Modal || !slices.ContainsFunc(m.actions(), meant) {
		return m.screen().Update(k)
	}
	return m.perform(meant)
}

func (m *Model) mouse(msg tea.MouseMsg) tea.Cmd {
	if !m.input.mouse || m.tooSmall() || m.quit.stop != nil {
		return nil
	}
	if widget.Clicked(msg) {
		m.toast.clear()
	}
	if dialog, at := m.dialog(), m.frame.dialog; dialog != nil {
		if !at.Contains(msg.X, msg.Y) && widget.Wheel(msg) == 0 {
			return nil
		}
		msg.X, msg.Y = msg.X-at.X, msg.Y-at.Y
		return m.updateDialog(dialog, msg)
	}
	for _, b := range m.frame.buttons {
		if widget.Clicked(msg) && b.at.Contains(msg.X, msg.Y) && !m.state.Modal {
			return b.cmd
		}
	}
	body := m.body()
	if !body.Contains(msg.X, msg.Y) {
		return nil
	}
	msg.Y -= body.Y
	return m.screen().Update(msg)
}

func (m *Model) toggleMouse() tea.Cmd {
	m.input.mouse = !m.input.mouse
	if m.input.mouse {
		return tea.Batch(m.restoreMouse(), ui.Say("The mouse clicks and scrolls"))
	}
	return tea.Batch(tea.DisableMouse, ui.Say("The mouse selects text; ctrl+g takes it back"))
}

// restoreMouse is needed whenever the terminal has been lent out.
func (m *Model) restoreMouse() tea.Cmd {
	if m.input.mouse {
		return tea.EnableMouseCellMotion
	}
	return nil
}

func (m *Model) suspend() tea.Cmd {
	if !m.config.Interactive {
		return nil
	}
	return tea.Exec(console.Suspension{}, func(err error) tea.Msg {
		then := ui.Send(ui.ResumedMsg{})
		if err != nil {
			then = tea.Batch(then, ui.Warn("Suspend: "+err.Error()))
		}
		return jobDoneMsg{then: then}
	})
}
