//go:build unix

package console

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

// Run implements tea.ExecCommand.
func (Suspension) Run() error {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if err := syscall.Kill(0, syscall.SIGTSTP); err != nil {
		return err
	}
	// One long wait would run out while the program is stopped.
	for range 4 {
		select {
		case <-continued:
			return nil
		case <-time.After(50 * time.Millisecond):
		}
	}
	return ErrNoJobControl
}
