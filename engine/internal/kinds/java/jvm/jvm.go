// Package jvm starts the Java host, a child JVM that runs users' Storm classes,
// and talks to it. The host's sources are under host/, and are compiled on first use.
package jvm

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"stormtui/engine/internal/guard"
	"stormtui/engine/internal/kinds/process"
)

const (
	portLine = "stormtui-host-port "
	// tailLines is how much of its output an error quotes.
	tailLines = 8
	// exitGrace is for users' shutdown hooks, and for a dying JVM to be seen as dead.
	exitGrace = 2 * time.Second
)

var flags = []string{
	"-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:+ExitOnOutOfMemoryError", "-Xms128m",
	// Log4j's simple logger starts at once, and writes where Logs.java reads.
	"-Dlog4j2.loggerContextFactory=org.apache.logging.log4j.simple.SimpleLoggerContextFactory",
	"-Dorg.apache.logging.log4j.simplelog.level=INFO",
	"-Dorg.apache.logging.log4j.simplelog.showlogname=true",
	"-Dorg.apache.logging.log4j.simplelog.showShortLogname=false",
}

var levels = map[string]slog.Level{
	"TRACE": slog.LevelDebug, "DEBUG": slog.LevelDebug, "WARN": slog.LevelWarn, "ERROR": slog.LevelError, "FATAL": slog.LevelError,
}

// JVM is a running host.
type JVM struct {
	process        *process.Process
	address, token string
	control        *Conn
	handles        *handles
	beats          atomic.Int64
	// dead closes once it has ended and all that it said has been read.
	dead chan struct{}
	stop sync.Once

	mu    sync.Mutex
	log   func(task int, level slog.Level, text string)
	tail  []string
	cause error
}

// Start starts a host. It runs nothing of the user's until it is asked to.
func Start(ctx context.Context, cp Classpath) (*JVM, error) { return start(ctx, cp, &handles{}) }

// Successor starts a host in place of j, which has died. It knows j's objects as lost.
func (j *JVM) Successor(ctx context.Context, cp Classpath) (*JVM, error) {
	return start(ctx, cp, j.handles)
}

func start(ctx context.Context, cp Classpath, known *handles) (*JVM, error) {
	java, err := tool("java")
	if err != nil {
		return nil, err
	}
	host, err := compiledHost(ctx, java, cp)
	if err != nil {
		return nil, err
	}
	own, err := cp.steadyOwn()
	if err != nil {
		return nil, err
	}
	j := &JVM{token: rand.Text(), handles: known, dead: make(chan struct{})}
	j.process, err = process.Start(process.Command{
		// Storm's client wants a file to upload, and any will do.
		Argv:   slices.Concat([]string{java}, flags, []string{"-Dstorm.jar=" + uploadIn(host), "stormtui.host.Host"}),
		Env:    []string{classpathVariable(slices.Concat([]string{host}, cp.Storm, own))},
		Talks:  true,
		Stderr: func(line string) { j.note(0, slog.LevelWarn, line) },
	})
	if err != nil {
		return nil, err
	}
	if err := j.connect(ctx); err != nil {
		j.process.Stop(0)
		return nil, err
	}
	guard.Go(j.listen)
	return j, nil
}

func uploadIn(host string) string { return host + "/host/Host.java" }

func (j *JVM) connect(ctx context.Context) (err error) {
	_, _ = fmt.Fprintln(j.process.Stdin, j.token) // if it has died, its output ends too
	port := make(chan string, 1)
	guard.Go(func() { j.readOutput(port) })
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case number, ok := <-port:
		if !ok {
			return fmt.Errorf("the JVM did not start (%w)%s", j.exit(), j.Output())
		}
		j.address = net.JoinHostPort("127.0.0.1", number)
	}
	j.control, err = j.Dial("control", nil)
	return err
}

// readOutput passes on what the JVM itself prints, such as a thread dump.
func (j *JVM) readOutput(port chan<- string) {
	defer close(port)
	lines := bufio.NewReader(j.process.Stdout)
	for announced := false; ; {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		if number, ok := strings.CutPrefix(string(line), portLine); ok && !announced {
			announced = true
			port <- number
		} else {
			j.note(0, slog.LevelInfo, string(line))
		}
	}
}

// listen reads the control connection for the JVM's whole life.
func (j *JVM) listen() {
	defer close(j.dead)
	var frames []Frame
	var err error
	for err == nil {
		frames, err = j.control.Read(frames[:0])
		for _, f := range frames {
			if f.Type == beat {
				pressed, _ := f.Value().AsBool()
				j.beat(pressed)
			} else if parts, _ := f.Value().AsList(); len(parts) == 3 {
				task, _ := parts[0].AsInt()
				j.note(int(task), levels[parts[1].String()], parts[2].String())
			}
		}
	}
	exit := j.exit()
	j.setCause(fmt.Errorf("the JVM died (%w)%s", exit, j.Output()))
	j.Kill(nil)
	j.control.Close()
}

func (j *JVM) exit() error {
	if err := j.process.Wait(exitGrace); err != nil {
		return err
	}
	return errors.New("exit status 0")
}

// beat comes ten times a second, and releases the objects that nothing here stands for any more.
func (j *JVM) beat(pressed bool) {
	const sweepEvery = 5
	if j.beats.Add(1)%sweepEvery != 0 {
		return
	}
	if pressed {
		runtime.GC() // small views can stand for large objects, so Go may see no need
	}
	if ids := j.handles.sweep(j); len(ids) > 0 {
		w := j.control.Writer()
		w.Begin(release).Int(len(ids))
		for _, id := range ids {
			w.Long(id)
		}
		w.End()
		j.tell(w.Bytes)
	}
}

// tell never waits, since the JVM may hang. If it has died, listen says why.
func (j *JVM) tell(frames []byte) {
	guard.Go(func() { _, _ = j.control.socket.Write(frames) })
}

// StopTask interrupts the task with that serial number, which then cleans up and ends its connection.
func (j *JVM) StopTask(serial int) {
	w := j.control.Writer()
	w.Begin(stop).Int(serial).End()
	j.tell(w.Bytes)
}

// Supervise sends the JVM's logs to log, with task 0 for those of no task, and kills it if it is
// silent for that many seconds. They are counted one by one, so that a machine's sleep is not a hang.
func (j *JVM) Supervise(seconds int, log func(task int, level slog.Level, text string)) {
	j.mu.Lock()
	j.log = log
	j.mu.Unlock()
	guard.Go(func() {
		for silent, heard := 0, int64(-1); silent < seconds; silent++ {
			select {
			case <-j.dead:
				return
			case <-time.After(time.Second):
			}
			if now := j.beats.Load(); now != heard {
				silent, heard = -1, now
			}
		}
		j.Kill(fmt.Errorf("the JVM hangs: no heartbeat for %d s (supervisor.worker.timeout.secs)", seconds))
	})
}

func (j *JVM) note(task int, level slog.Level, text string) {
	if strings.HasPrefix(text, "Picked up JAVA_TOOL_OPTIONS") { // the options may hold secrets
		return
	}
	j.mu.Lock()
	j.tail = append(j.tail[max(0, len(j.tail)-tailLines+1):], text)
	log := j.log
	j.mu.Unlock()
	if log != nil {
		log(task, level, text)
	}
}

// Output returns the last lines that it printed or logged, ready to follow a message.
func (j *JVM) Output() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.tail) == 0 {
		return ""
	}
	return "; its last lines:\n" + strings.Join(j.tail, "\n")
}

func (j *JVM) setCause(cause error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.cause == nil {
		j.cause = cause
	}
}

// Explain returns why the JVM has died, if that is what broke a connection.
func (j *JVM) Explain(broken error) error {
	select {
	case <-j.dead:
	case <-time.After(2 * exitGrace):
		return fmt.Errorf("lost the connection to the JVM: %w", broken)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.cause
}

// Dead reports whether it has ended, or is being ended.
func (j *JVM) Dead() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.cause != nil
}

// Kill ends it at once, with all that it started.
func (j *JVM) Kill(cause error) {
	j.setCause(cause)
	j.stop.Do(func() { j.process.Stop(0) })
}

// Stop lets it run its shutdown hooks, and returns once it has ended.
func (j *JVM) Stop() {
	j.setCause(errors.New("the JVM was stopped"))
	j.stop.Do(func() { j.process.Stop(exitGrace) })
	<-j.dead
}
