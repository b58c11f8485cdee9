package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/app/drafts"
	"stormtui/tui/internal/widget"
)

// quitting is the way out.
type quitting struct {
	// question is the one about unsaved work, while it is asked.
	question widget.Dialog
	// stop ends the drain; it is nil until that starts.
	stop context.CancelFunc
	// drained gets the drain's result.
	drained chan error
	// lent is set while an editor has the terminal, and its ctrl+c.
	lent atomic.Bool
}

// Lent reports whether another program has the terminal. Any goroutine may ask.
func (s *Session) Lent() bool { return s.quit.lent.Load() }

func (s *Session) askQuit() {
	before := s.Dialog()
	if s.leave(s.drain); s.Dialog() != before && s.quit.stop == nil {
		s.quit.question = s.Dialog()
	}
}

// drain closes the clusters while the screen still shows them, and then quits.
func (s *Session) drain() {
	if s.quit.stop != nil {
		return
	}
	s.dialogs = nil
	if s.Snapshot.Host.Self && len(s.Snapshot.Topologies) > 0 {
		s.Open(&widget.Question{
			Title: "Quitting", Body: "The spouts have stopped. Tuples under way are finishing, and output is being flushed.",
			Options: []widget.Option{{Key: "ctrl+c", Label: "stop at once"}},
		})
	}
	s.startDrain(func() { s.Send(tea.Quit()) })
}

func (s *Session) startDrain(then func()) {
	ctx, stop := context.WithCancel(context.Background())
	s.quit.stop, s.quit.drained = stop, make(chan error, 1)
	closeAll := s.takeClusters()
	s.spawn(func() {
		s.quit.drained <- closeAll(ctx)
		then()
	})
}

// End is called once the program has stopped, however it did. It keeps unsaved
// work first, then drains the clusters until ctx ends. The notice tells the
// user where that work is.
func (s *Session) End(ctx context.Context) (notice string, err error) {
	s.clearToast()
	unsaved := s.Keeper.Latest()
	if err = s.Keeper.Close(); unsaved != nil {
		notice = "Unsaved work is kept, and will be offered at the next start."
		if err != nil {
			notice = rescue(unsaved)
		}
	}
	if s.quit.stop == nil {
		s.startDrain(func() {})
	}
	defer s.cancel()
	defer context.AfterFunc(ctx, s.quit.stop)()
	if drainErr := <-s.quit.drained; !errors.Is(drainErr, context.Canceled) {
		err = errors.Join(err, drainErr)
	}
	s.quit.stop()
	return notice, err
}

// rescue is the last resort when the state folder takes nothing: a temporary
// file, or failing that the terminal.
func rescue(d *drafts.Draft) string {
	f, err := os.CreateTemp("", "stormtui-unsaved-*"+filepath.Ext(d.File))
	if err == nil {
		_, err = f.Write(d.Text)
		if err = errors.Join(err, f.Close()); err == nil {
			return "Unsaved work was written to " + f.Name()
		}
		os.Remove(f.Name())
	}
	return fmt.Sprintf("Unsaved work could not be written anywhere. This is %s:\n\n%s", d.File, d.Text)
}
