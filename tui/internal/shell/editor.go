package shell

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"stormtui/engine/app"
)

// OpenEditor hands the draft to the user's editor, at a line. A saved draft is
// edited in its own file; an unsaved one in a copy, which comes back as an edit.
func (s *Session) OpenEditor(line int) {
	if !s.Interactive {
		s.Warn("An editor needs a terminal")
		return
	}
	if s.file.exists && !s.Dirty() {
		s.runEditor(s.Doc.File(), line, func() { s.file.suspect = true })
		return
	}
	file, text := s.Doc.File(), s.Doc.Text()
	name := filepath.Base(file)
	if example, ok := strings.CutPrefix(file, app.ExamplePrefix); ok {
		name = example + ".yaml"
	}
	s.Go(func(context.Context) func() {
		dir, err := os.MkdirTemp("", "stormtui-edit-")
		path := filepath.Join(dir, name)
		if err == nil {
			err = os.WriteFile(path, text, 0o600)
		}
		if err != nil {
			return func() { s.Fail(fmt.Errorf("make a copy for the editor: %w", err)) }
		}
		return func() { s.runEditor(path, line, func() { s.takeEdited(path) }) }
	})
}

func (s *Session) takeEdited(path string) {
	s.Go(func(context.Context) func() {
		doc, err := s.Engine.Open(path)
		if err != nil {
			return func() { s.Fail(fmt.Errorf("read back from the editor: %w", err)) }
		}
		os.RemoveAll(filepath.Dir(path))
		return func() { s.Commit("edit in the editor", s.Engine.Parse(s.Doc.File(), doc.Text())) }
	})
}

func (s *Session) runEditor(path string, line int, then func()) {
	cmd := editorCommand(s.Editor, path, line)
	cmd.Stdout = os.Stdout // the terminal itself, not the painter in front of it
	s.quit.lent.Store(true)
	s.cmds = append(s.cmds, tea.ExecProcess(cmd, func(err error) tea.Msg {
		return call(func() {
			s.quit.lent.Store(false)
			s.restoreMouse()
			if then(); err != nil {
				s.Fail(fmt.Errorf("the editor %q failed (%w); $VISUAL or $EDITOR chooses another", s.Editor, err))
			}
		})
	}))
}

// takesLine holds the editors that understand +LINE.
var takesLine = []string{"vi", "vim", "nvim", "nano", "pico", "emacs", "emacsclient", "micro", "kak", "hx", "joe", "mg", "ne"}

func editorCommand(editor, path string, line int) *exec.Cmd {
	words, args := strings.Fields(editor), []string{path}
	if line > 0 && slices.Contains(takesLine, filepath.Base(words[0])) {
		args = []string{"+" + strconv.Itoa(line), path}
	}
	if _, err := exec.LookPath(editor); err == nil {
		return exec.Command(editor, args...) // its path may hold spaces
	}
	if runtime.GOOS == "windows" {
		return exec.Command(words[0], append(words[1:], args...)...)
	}
	// As git does: the variable may hold quotes and flags, and the path stays an argument.
	return exec.Command("sh", append([]string{"-c", editor + ` "$@"`, "sh"}, args...)...)
}
