// Package shell is the frame that the workbench's screens share: the session
// with its document and cluster, the table of actions, the header and footer,
// and the routing of keys. It serves the application and is not a stable API.
//
// Everything here belongs to the program's one goroutine. Work that may wait
// goes through Session.Go.
package shell

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/app"
	"stormtui/engine/app/drafts"
	"stormtui/engine/cluster"
	"stormtui/engine/document"
	"stormtui/themes"
	"stormtui/tui/internal/widget"
)

// Config is what a session is given.
type Config struct {
	Engine *app.Engine
	// Dial opens a cluster, as Engine.Connect does.
	Dial     func(ctx context.Context, target string) (cluster.Cluster, error)
	Keeper   *drafts.Keeper
	Terminal themes.Terminal
	// ThemeName is a theme's name or file, or empty to suit the terminal.
	ThemeName string
	// ConfigDir holds the user's themes, and Dir is where relative paths start.
	ConfigDir, Dir string
	// Editor is the command line of the user's editor.
	Editor string
	// Interactive is set on a real terminal, which can be lent to an editor or the shell.
	Interactive bool
	// Send delivers a message to Model.Update from any goroutine.
	Send func(tea.Msg)
	// Crash hears of a panic in any goroutine, and ends the program.
	Crash func(error)
}

// Session is what screens share. They read its fields, and change them only
// through its methods.
type Session struct {
	Config
	Theme *themes.Theme
	// Doc and its Report are never nil: at first Doc is an empty, untitled draft.
	Doc    document.Document
	Report *app.Report
	// Cluster and its latest Snapshot are never nil, and Target is its name.
	Cluster  cluster.Cluster
	Snapshot *cluster.Snapshot
	Target   string
	// Connecting names the cluster that is about to take Cluster's place, if any.
	Connecting string

	ctx    context.Context
	cancel context.CancelFunc
	jobs   atomic.Int32
	cmds   []tea.Cmd

	tabs    []tab
	current int
	dialogs []widget.Dialog
	actions []func() []Action
	banner  func(width int) []string
	drawn   []string
	toast   toast
	mouse   bool

	onDocument, onSnapshot, onUpdate []func()

	// keepDue is set while a write of the draft waits, and unkept while it cannot be written.
	keepDue, unkept atomic.Bool

	file     file
	history  history
	clusters clusters
	quit     quitting
}

// NewSession returns a session on the local cluster, with no screens yet.
func NewSession(c Config) (*Session, error) {
	s := &Session{Config: c, mouse: true}
	var err error
	if s.Theme, err = themes.Load(c.ThemeName, s.themeDir(), c.Terminal); err != nil {
		return nil, err
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	local, err := c.Dial(s.ctx, app.Local)
	if err != nil {
		s.cancel()
		return nil, err
	}
	s.Cluster, s.Snapshot, s.Target = local, local.Snapshot(), app.Local
	s.follow(app.Local, local)
	s.load(s.blank(untitled), file{untitled: true})
	return s, nil
}

// call is a message that runs on the program's goroutine.
type call func()

// Post runs f on the program's goroutine, and redraws. Only other goroutines
// may call it.
func (s *Session) Post(f func()) { s.Send(call(f)) }

// Go runs work on a goroutine of its own, where it must not touch the session,
// and then what it returns, unless nil, on the program's. The context ends with
// the program.
func (s *Session) Go(work func(ctx context.Context) (then func())) {
	s.jobs.Add(1)
	s.spawn(func() {
		if then := work(s.ctx); then != nil {
			s.Post(then)
		}
		s.jobs.Add(-1)
	})
}

// Busy reports whether work given to Go is still under way.
func (s *Session) Busy() bool { return s.jobs.Load() > 0 }

// After runs f once on the program's goroutine, d from now.
func (s *Session) After(d time.Duration, f func()) *time.Timer {
	return time.AfterFunc(d, func() { s.Post(f) })
}

func (s *Session) spawn(f func()) {
	go func() {
		defer s.catch()
		f()
	}()
}

// catch must be deferred.
func (s *Session) catch() {
	if cause := recover(); cause != nil {
		s.Crash(fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack()))
	}
}

// OnDocument calls f whenever Doc or Report has changed.
func (s *Session) OnDocument(f func()) { s.onDocument = append(s.onDocument, f) }

// OnSnapshot calls f whenever Snapshot or Cluster has changed.
func (s *Session) OnSnapshot(f func()) { s.onSnapshot = append(s.onSnapshot, f) }

// OnUpdate calls f after every key, click and other event.
func (s *Session) OnUpdate(f func()) { s.onUpdate = append(s.onUpdate, f) }

func notify(listeners []func()) {
	for _, f := range listeners {
		f()
	}
}

// SetBanner puts lines of the full width between every screen and the footer.
// With nil, or while it returns none, they take no room.
func (s *Session) SetBanner(view func(width int) []string) { s.banner = view }

// Drawn returns the screen and its dialog as they were last drawn.
func (s *Session) Drawn() []string { return s.drawn }

// Open shows a dialog over the screen and over any other dialog.
func (s *Session) Open(d widget.Dialog) { s.dialogs = append(s.dialogs, d) }

// Close takes a dialog away, if it is still shown.
func (s *Session) Close(d widget.Dialog) {
	s.dialogs = slices.DeleteFunc(s.dialogs, func(other widget.Dialog) bool { return other == d })
}

// Dialog returns the dialog that has the keys, or nil.
func (s *Session) Dialog() widget.Dialog {
	if len(s.dialogs) == 0 {
		return nil
	}
	return s.dialogs[len(s.dialogs)-1]
}
