package java

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"stormtui/engine/component"
	"stormtui/engine/internal/coerce"
	"stormtui/engine/internal/kinds/java/jvm"
	"stormtui/engine/internal/kinds/java/objects"
	"stormtui/engine/topology"
)

// session is the one JVM of a running topology, through all its lives. Every
// worker's Java tasks run in it, as in Storm's LocalCluster.
type session struct {
	// pids is where the children of Java's ShellBolts leave their process ids.
	pids    string
	loggers sync.Map
	serials atomic.Int64

	mu  sync.Mutex
	jvm *jvm.JVM
}

func sessionOf(w component.Worker) (*session, error) {
	shared, err := w.Shared("java", func(bool) (io.Closer, error) {
		pids, err := os.MkdirTemp("", "stormtui-pids-")
		return &session{pids: pids}, err
	})
	if err != nil {
		return nil, err
	}
	return shared.(*session), nil
}

func (s *session) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.jvm != nil {
		s.jvm.Stop()
	}
	return os.RemoveAll(s.pids)
}

// live returns the JVM, and starts one if there is none or it has died.
func (s *session) live(ctx context.Context, w component.Worker) (j *jvm.JVM, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.jvm != nil && !s.jvm.Dead() {
		return s.jvm, nil
	}
	l, _ := objects.AnyLoaded(w.Topology)
	cp := jvm.Classpath{Storm: l.Storm, Own: l.Jars, Build: l.Build}
	if s.jvm == nil {
		j, err = jvm.Take(ctx, l.Origin, cp)
	} else {
		j, err = s.jvm.Successor(ctx, cp)
	}
	if err != nil {
		return nil, err
	}
	j.Supervise(positive(w.Conf, "supervisor.worker.timeout.secs", 30), func(task int, level slog.Level, text string) {
		log := w.Log
		if own, ok := s.loggers.Load(task); ok {
			log = own.(*slog.Logger)
		}
		log.Log(context.Background(), level, text)
	})
	if _, err := j.Call(ctx, "graph", describeGraph(w)); err != nil {
		j.Kill(err)
		return nil, err
	}
	s.jvm = j
	return j, nil
}

// dial opens a request for a part of a worker, with what the contexts of that worker are made from.
func (s *session) dial(ctx context.Context, w component.Worker, op string, request topology.Map) (*jvm.JVM, *jvm.Conn, error) {
	j, err := s.live(ctx, w)
	if err != nil {
		return nil, nil, err
	}
	conn, err := j.Dial(op, request.Merge(topology.Map{
		{Key: "tasks", Value: topology.Strings(w.TaskComponents...)},
		{Key: "worker", Value: numbers(w.Tasks)},
		{Key: "port", Value: number(w.Port)},
		{Key: "pids", Value: topology.String(s.pids)},
	}))
	return j, conn, err
}

var errVirtual = errors.New("a Java class runs only in real time")

func positive(conf topology.Map, key string, otherwise int) int {
	if n, ok := coerce.Int(conf.Get(key)); ok && n > 0 {
		return int(min(n, 1<<31-1))
	}
	return otherwise
}

func number(n int) topology.Value { return topology.Int(int64(n)) }

func numbers(ns []int) topology.Value {
	list := make([]topology.Value, len(ns))
	for i, n := range ns {
		list[i] = number(n)
	}
	return topology.List(list...)
}

func asJSON(conf topology.Map) topology.Value { return topology.String(topology.Object(conf).String()) }

// isNimbus reports whether nimbus added a component or a stream, which users' code does not see.
func isNimbus(id string) bool { return strings.HasPrefix(id, "__") }

// describeGraph returns the request that Graph.java reads.
func describeGraph(w component.Worker) topology.Map {
	var components []topology.Value
	for role, c := range w.Topology.Components() {
		if isNimbus(c.ID) {
			continue
		}
		var inputs []topology.Value
		for _, in := range c.Inputs {
			if !isNimbus(in.Stream) {
				inputs = append(inputs, describeInput(in))
			}
		}
		components = append(components, withObject(c.With, topology.Map{
			{Key: "id", Value: topology.String(c.ID)},
			{Key: "bolt", Value: topology.Bool(role == topology.Bolt)},
			{Key: "parallelism", Value: number(c.Parallelism)},
			{Key: "conf", Value: asJSON(c.Conf)},
			{Key: "outputs", Value: objects.StreamsValue(ownOutputs(c))},
			{Key: "inputs", Value: topology.List(inputs...)},
		}))
	}
	return topology.Map{
		{Key: "id", Value: topology.String(w.TopologyID)},
		{Key: "name", Value: topology.String(w.Topology.Name)},
		{Key: "dir", Value: topology.String(codeDir(w))},
		{Key: "conf", Value: asJSON(w.Conf)},
		{Key: "components", Value: topology.List(components...)},
	}
}

func describeInput(in topology.Input) topology.Value {
	return withObject(in.With, topology.Map{
		{Key: "from", Value: topology.String(in.From)},
		{Key: "stream", Value: topology.String(in.Stream)},
		{Key: "grouping", Value: topology.String(string(in.Grouping))},
		{Key: "fields", Value: topology.Strings(in.Fields...)},
	})
}

func withObject(settings, described topology.Map) topology.Value {
	if l, ok := objects.LoadedIn(settings); ok {
		described = described.With("object", topology.String(l.Serialized))
	}
	return topology.Object(described)
}

func ownOutputs(c *topology.Component) []topology.Stream {
	var streams []topology.Stream
	for _, s := range c.Outputs {
		if !isNimbus(s.ID) {
			streams = append(streams, s)
		}
	}
	return streams
}

// codeDir is where Java's ShellBolts and ShellSpouts start their scripts.
func codeDir(w component.Worker) string {
	if w.Topology.Resources != "" {
		return w.ResourcesDir
	}
	beside := filepath.Join(w.Dir, "resources")
	if _, err := os.Stat(beside); err == nil {
		return beside
	}
	return w.Dir
}
