package shell

import (
	"context"
	"errors"
	"sync"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
)

// quitting is the way out.
type quitting struct {
	// question is the one about unsaved work, once it has been asked.
	question widget.Dialog
	// stop ends the drain; it is nil until that starts.
	stop context.CancelFunc
	// drain closes the clusters. Later calls wait for the first.
	drain func() error
}

type drainMsg struct{}

func (m *Model) askQuit() tea.Cmd {
	if !m.state.Dirty {
		return m.drain()
	}
	m.quit.question = m.draft.UnsavedQuestion(ui.Send(drainMsg{}))
	return ui.Open(m.quit.question)
}

// drain closes the clusters while the screen still shows them, and then quits.
func (m *Model) drain() tea.Cmd {
	m.dialogs = nil
	if snap := m.state.Snapshot; snap.Host.Self && len(snap.Topologies) > 0 {
		m.dialogs = append(m.dialogs, &widget.Question{
			Title: "Quitting", Body: "The spouts have stopped. Tuples under way are finishing, and output is being flushed.",
			Options: []widget.Option{{Key: "ctrl+c", Label: "stop at once"}},
		})
	}
	m.prepareDrain()
	drain := m.quit.drain
	return ui.Go(func(context.Context) tea.Cmd {
		_ = drain() // End reports it
		return tea.Quit
	})
}

func (m *Model) prepareDrain() {
	if m.quit.stop != nil {
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	closeAll := m.connections.Close()
	m.quit.stop = stop
	m.quit.drain = sync.OnceValue(func() error { return closeAll(ctx) })
}

// End is called once the program has stopped, however it did. It keeps unsaved
// work first, then drains the clusters until ctx ends. The notice tells the
// user where that work is.
func (m *Model) End(ctx context.Context) (notice string, err error) {
	notice, err = m.draft.Close()
	m.prepareDrain()
	defer m.cancel()
	defer m.quit.stop()
	defer context.AfterFunc(ctx, m.quit.stop)()
	if drainErr := m.quit.drain(); !errors.Is(drainErr, context.Canceled) {
		err = errors.Join(err, drainErr)
	}
	return notice, err
}
