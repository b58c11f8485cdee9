//go:build unix && !race

package zk_test

import (
	"syscall"
	"testing"
	"time"
)

// A suspended host still has the files open, and wakes believing that it is the host.
func TestASuspendedHostThatWakesLeavesTheSameOutput(t *testing.T) {
	t.Parallel()
	u := newCluster(t)
	sleeper := spawn(t, part{User: u.mortal()})[0].cmd.Process
	tr := startTrial(t, u.host(t))
	tr.awaitRows()
	must(t, sleeper.Signal(syscall.SIGSTOP))
	suspended := time.Now()
	tr.awaitHostAfter(suspended)
	time.Sleep(time.Second) // so that the next host has written past where it stood
	must(t, sleeper.Signal(syscall.SIGCONT))
	tr.wantUndisturbedOutput(suspended)
}
