//go:build unix

package process

import (
	"io"
	"os/exec"
	"syscall"
)

// family is a process group led by a watchdog, a shell that waits on a pipe from
// us. However we die the pipe closes, and the watchdog kills the group.
type family struct {
	group    int
	watchdog *exec.Cmd
	lifeline io.Closer
}

func startFamily(cmd *exec.Cmd) (*family, error) {
	f := &family{watchdog: exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -s KILL 0")}
	f.watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	var err error
	if f.lifeline, err = f.watchdog.StdinPipe(); err != nil {
		return nil, err
	}
	// On a system without a shell the child leads its own group, and only an orderly end kills it.
	if f.watchdog.Start() == nil {
		f.group = f.watchdog.Process.Pid
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: f.group}
	if err := cmd.Start(); err != nil {
		f.kill()
		return nil, err
	}
	if f.group == 0 {
		f.group = cmd.Process.Pid
	}
	return f, nil
}

func (f *family) kill() {
	if f.group != 0 {
		_ = syscall.Kill(-f.group, syscall.SIGKILL) // the group may be empty
	}
	_ = f.lifeline.Close()
	_ = f.watchdog.Wait() // it was killed, or never started
}
