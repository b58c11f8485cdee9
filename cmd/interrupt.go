package cmd

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// survivePipes makes a closed pipe an error of the write, where it would end the
// process with children and temporary files left behind.
func survivePipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// onInterrupt returns a channel that the first Ctrl-C closes; the second calls stop.
func onInterrupt(ctx context.Context, stop func()) <-chan struct{} {
	signals := make(chan os.Signal, 2)
	first := make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		defer signal.Stop(signals)
		var began time.Time
		for {
			select {
			case <-ctx.Done():
				return
			case s := <-signals:
				if began.IsZero() {
					began = time.Now()
					close(first)
				} else if time.Since(began) > echoTime(s) {
					stop()
					return
				}
			}
		}
	}()
	return first
}

// echoTime is how soon after the first a signal is only its echo: timeout(1) and
// a closing terminal signal both the process and its group.
func echoTime(s os.Signal) time.Duration {
	if s == os.Interrupt {
		return 20 * time.Millisecond
	}
	return time.Second
}
