package console

import (
	"errors"
	"io"
)

// ErrNoJobControl is the result of a Suspension that nothing could end.
var ErrNoJobControl = errors.New("this terminal has no job control")

// Suspension is a tea.ExecCommand that stops the program until fg. tea.Suspend
// does not serve: without job control the system drops the signal to stop, and
// it then waits for ever for the signal to continue.
type Suspension struct{}

// SetStdin implements tea.ExecCommand.
func (Suspension) SetStdin(io.Reader) {}

// SetStdout implements tea.ExecCommand.
func (Suspension) SetStdout(io.Writer) {}

// SetStderr implements tea.ExecCommand.
func (Suspension) SetStderr(io.Writer) {}
