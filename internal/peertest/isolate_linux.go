package peertest

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

const isolatedEnv = "STORMTUI_PEER_ISOLATED"

// Isolate runs this program again in a network namespace that holds only
// loopback, and exits with its status. It returns in that second run, or at
// once where no namespace can be made. Storm's ports bind every interface and
// ask for no password, so call it before StartStorm, but after fetching.
func Isolate() error {
	if os.Getenv(isolatedEnv) != "" {
		return raiseLoopback()
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if !canIsolate() {
		fmt.Fprintln(os.Stderr, "no network namespace can be made here; Storm's ports are open on every interface while it runs")
		return nil
	}
	runtime.LockOSThread() // the death signal follows the thread that started the child
	cmd := isolated(self, os.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	os.Exit(cmd.ProcessState.ExitCode())
	return nil
}

func isolated(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), isolatedEnv+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   syscall.SIGKILL,
	}
	return cmd
}

// canIsolate also asks for the capability that loopback needs, since some
// systems grant the namespace but none of the powers in it.
func canIsolate() bool {
	probe := isolated("sh", "-c", ":")
	probe.SysProcAttr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN}
	return probe.Run() == nil
}

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	lo, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	lo.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	if err := unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, lo); err != nil {
		return fmt.Errorf("%w: bring up loopback in a network namespace: %w", ErrMissing, err)
	}
	return nil
}
