package kinds

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"stormtui/engine/catalog"
	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/process"
	"stormtui/engine/topology"
)

func logHookKind() *kind {
	return &kind{
		Kind: catalog.Kind{Name: "log", Help: "logs each worker's start and stop", Settings: []catalog.Setting{
			{Name: "message", Type: catalog.Text, Help: "text to add to both lines", Example: "nightly"},
		}},
		read: func(r *reader) blueprint {
			h := logHook{message: r.text("message")}
			return blueprint{hook: func() component.Hook { return &h }}
		},
	}
}

type logHook struct {
	message string
	worker  component.Worker
}

func (h *logHook) Start(w component.Worker) error {
	h.worker = w
	h.log(fmt.Sprintf("starts with %d tasks", len(w.Tasks)))
	return nil
}

func (h *logHook) Shutdown() error {
	h.log("has stopped")
	return nil
}

func (h *logHook) log(what string) {
	if h.message != "" {
		what += ": " + h.message
	}
	h.worker.Log.Info(fmt.Sprintf("worker %s:%d %s", h.worker.Host, h.worker.Port, what))
}

func javaHookKind() *kind {
	return &kind{
		Kind: catalog.Kind{Name: javaName, Help: "a Java hook, kept for Flux and skipped here", Settings: append(javaSettings(),
			catalog.Setting{Name: "id", Type: catalog.Text, Help: "its id in a Flux file"})},
		read: func(r *reader) blueprint {
			h := skippedHook(r.text("class"))
			return blueprint{hook: func() component.Hook { return h }}
		},
	}
}

type skippedHook string

func (class skippedHook) Start(w component.Worker) error {
	w.Log.Warn(fmt.Sprintf("hook %s is skipped, since Java runs only on Storm", string(class)))
	return nil
}

func (skippedHook) Shutdown() error { return nil }

func execHookKind() *kind {
	return &kind{read: readExecHook, aliases: map[string]string{"shutdown": "stop"}, Kind: catalog.Kind{
		Name: "exec", Help: "runs a program when a worker starts or stops",
		Settings: []catalog.Setting{
			{Name: "start", Type: catalog.TextList, Help: "the command to run before the worker's executors start", Example: "[mkdir, -p, out]"},
			{Name: "stop", Type: catalog.TextList, Help: "the command to run after they stop", Example: "[sync]"},
			envSetting,
			{Name: "timeout", Type: catalog.Duration, Default: topology.String("30s"), Help: "how long each command may take", Example: "2m"},
		},
	}}
}

func readExecHook(r *reader) blueprint {
	h := execHook{start: readCommand(r, "start"), stop: readCommand(r, "stop"), env: readEnv(r), timeout: r.duration("timeout")}
	b := blueprint{effect: Effect{Program: h.start}, hook: func() component.Hook { return &h }}
	if len(h.start) == 0 {
		b.effect.Program = h.stop
	}
	if !r.has("start") && !r.has("stop") {
		r.missing("start", "a command to run; or set stop")
	}
	return b
}

type execHook struct {
	start, stop, env []string
	timeout          time.Duration
	worker           component.Worker
	// started lives until the worker stops, since it may have left a server running.
	started *process.Process
}

func (h *execHook) Start(w component.Worker) (err error) {
	h.worker = w
	h.env = append(h.env, "STORMTUI_TOPOLOGY_ID="+w.TopologyID, "STORMTUI_WORKER_HOST="+w.Host, "STORMTUI_WORKER_PORT="+strconv.Itoa(w.Port))
	h.started, err = h.run(h.start)
	return err
}

func (h *execHook) Shutdown() error {
	stopped, err := h.run(h.stop)
	for _, p := range []*process.Process{stopped, h.started} {
		if p != nil {
			p.Stop(0)
		}
	}
	return err
}

func (h *execHook) run(argv []string) (*process.Process, error) {
	if len(argv) == 0 {
		return nil, nil
	}
	p, err := process.Start(process.Command{Argv: argv, Dir: h.worker.Dir, Env: h.env, Stderr: func(line string) { h.worker.Log.Info(line) }})
	if err != nil {
		return nil, err
	}
	if err = p.Wait(h.timeout); err == nil {
		return p, nil
	}
	p.Stop(0)
	if errors.Is(err, process.ErrRunning) {
		return nil, fmt.Errorf("%s took longer than its timeout of %s%s", argv[0], h.timeout, p.LastWords())
	}
	return nil, fmt.Errorf("%s failed: %w%s", argv[0], err, p.LastWords())
}
