//go:build !unix

package console

// Run implements tea.ExecCommand.
func (Suspension) Run() error { return ErrNoJobControl }
