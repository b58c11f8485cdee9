package draft

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"stormtui/engine/app"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/document"
	"stormtui/tui/internal/ui"
	"stormtui/tui/internal/widget"
)

const watchEvery = 500 * time.Millisecond

// watch looks at the draft's file and its conf files. It polls, which works on
// every file system and for editors that replace a file, and it wakes the
// program only when one has changed.
type watch struct {
	paths []string
	// stopped is closed when other files are watched.
	stopped chan struct{}
}

type (
	diskChangedMsg struct {
		watch *watch
		seen  []fs.FileInfo
	}
	rereadMsg struct {
		epoch int
		doc   document.Document
		err   error
	}
)

func (m *Model) watchFiles() tea.Cmd {
	var paths []string
	if file := m.doc.File(); !m.file.untitled && !isExample(file) {
		paths = append(paths, file)
		for _, conf := range m.doc.Topology().ConfFiles {
			if !filepath.IsAbs(conf) {
				conf = filepath.Join(filepath.Dir(file), conf)
			}
			paths = append(paths, conf)
		}
	}
	if m.watch != nil {
		if slices.Equal(m.watch.paths, paths) {
			return nil
		}
		close(m.watch.stopped)
		m.watch = nil
	}
	if len(paths) == 0 {
		return nil
	}
	m.watch = &watch{paths, make(chan struct{})}
	return m.watch.next(nil) // its first look counts as a change, since the file was read before it
}

// next waits until the files differ from what was seen.
func (w *watch) next(seen []fs.FileInfo) tea.Cmd {
	return ui.Wait(func(ctx context.Context) tea.Cmd {
		for {
			select {
			case <-ctx.Done():
				return nil
			case <-w.stopped:
				return nil
			case <-time.After(watchEvery):
			}
			now := make([]fs.FileInfo, len(w.paths))
			for i, path := range w.paths {
				now[i], _ = os.Stat(path) // nil stands for a missing file
			}
			if !slices.EqualFunc(seen, now, unchanged) {
				return ui.Send(diskChangedMsg{w, now})
			}
		}
	})
}

func (m *Model) diskChanged(msg diskChangedMsg) tea.Cmd {
	if msg.watch != m.watch {
		return nil
	}
	m.file.suspect = true
	return tea.Batch(m.watch.next(msg.seen), m.lookAtDisk())
}

func unchanged(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// lookAtDisk reads the file again if it may have changed, at a moment when no
// dialog or form depends on the draft staying as it is.
func (m *Model) lookAtDisk() tea.Cmd {
	if !m.file.suspect || m.s.Modal {
		return nil
	}
	m.file.suspect = false
	if m.file.untitled || isExample(m.doc.File()) {
		return nil
	}
	engine, path, epoch := m.s.Engine, m.doc.File(), m.file.epoch
	open := func() tea.Msg {
		doc, err := engine.Open(path)
		return rereadMsg{epoch, doc, err}
	}
	if m.isJar() || app.HasClasses(m.doc) { // a JVM may start, which keys must not wait for
		return ui.Go(func(context.Context) tea.Cmd { return ui.Send(open()) })
	}
	return open
}

func (m *Model) reread(msg rereadMsg) tea.Cmd {
	name, doc := m.s.Short(m.doc.File()), msg.doc
	switch {
	case msg.epoch != m.file.epoch || m.s.Modal:
		m.file.suspect = true
		return m.lookAtDisk()
	case errors.Is(msg.err, fs.ErrNotExist):
		if !m.file.exists || m.file.gone || m.isJar() { // a build deletes its jar first
			return nil
		}
		m.file.gone = true
		return tea.Batch(m.keep(), ui.Warn(name+" is gone from the disk; ctrl+s writes it again"))
	case msg.err != nil:
		return ui.Fail(fmt.Errorf("the file cannot be read now: %w", msg.err))
	case m.isJar():
		return m.rereadJar(doc)
	case bytes.Equal(doc.Text(), m.file.text):
		m.file.gone = false
		if m.file.edited {
			doc = m.doc
		}
		return m.setDoc(doc, nil) // a conf file may be what changed
	case !m.file.edited || bytes.Equal(doc.Text(), m.doc.Text()):
		return m.reload(doc)
	}
	keepYours := func() tea.Cmd {
		m.file.holds(doc.Text())
		return m.keep()
	}
	return ui.Open(&widget.Question{
		Title: "Changed in two places", Body: name + " has changed on disk, and there are unsaved changes here.",
		Options: []widget.Option{
			{Key: "r", Label: "reload the file; u brings your changes back", Run: func() tea.Cmd { return m.reload(doc) }},
			{Key: "k", Label: "keep yours; saving will overwrite the file", Run: keepYours},
		},
	})
}

func (m *Model) reload(doc document.Document) tea.Cmd {
	m.file.holds(doc.Text())
	m.file.exists = true
	return m.commit("reload from disk", doc, ui.Say("Reloaded "+m.s.Short(doc.File())))
}
