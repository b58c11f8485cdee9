package shell

import (
	"fmt"
	"time"

	"stormtui/engine/component"
	"stormtui/engine/internal/multilang"
	"stormtui/engine/topology"
)

// shellSpout keeps in step with its child: one command, then messages until sync.
type shellSpout struct {
	*child
	out *component.SpoutCollector
	// queue holds the commands that wait for their turn.
	queue   []spoutCommand
	emitted bool
	// ids maps our message ids to the child's, which may be any JSON.
	ids    map[uint64]topology.Value
	lastID uint64
	// failed holds our ids of failed tuples by the child's, so that a replay is known for one.
	failed map[string]uint64
	// rest grows while the child has nothing to emit.
	rest    time.Duration
	resting bool
}

// mostFailed bounds what is remembered for a child that never replays.
const mostFailed = 1 << 17

type spoutCommand struct {
	name string
	id   topology.Value
}

func (s *shellSpout) Open(ctx component.Context, out *component.SpoutCollector) error {
	s.out, s.ids, s.turn = out, map[uint64]topology.Value{}, "handshake"
	s.handle, s.owes, s.tick = s.receive, func() bool { return s.turn != "" }, func() {}
	return s.start(ctx)
}

func (s *shellSpout) Close() error { return s.stop() }

func (s *shellSpout) Activate() error   { return s.command("activate", topology.String("")) }
func (s *shellSpout) Deactivate() error { return s.command("deactivate", topology.String("")) }

func (s *shellSpout) Ack(id uint64) error  { return s.settle("ack", id) }
func (s *shellSpout) Fail(id uint64) error { return s.settle("fail", id) }

func (s *shellSpout) settle(command string, id uint64) error {
	theirs, ok := s.ids[id]
	if !ok {
		return nil
	}
	delete(s.ids, id)
	if command == "fail" {
		if s.failed == nil || len(s.failed) >= mostFailed {
			s.failed = map[string]uint64{}
		}
		s.failed[theirs.String()] = id
	}
	return s.command(command, theirs)
}

// NextTuple only asks; the tuples come later, on the task's turn.
func (s *shellSpout) NextTuple() error {
	if s.turn == "" && !s.resting {
		_ = s.command("next", topology.String("")) // it cannot fail
	}
	return component.ErrAsleep
}

func (s *shellSpout) command(name string, id topology.Value) error {
	s.queue = append(s.queue, spoutCommand{name, id})
	if s.turn == "" {
		s.nextTurn()
	}
	return nil
}

func (s *shellSpout) nextTurn() {
	s.turn, s.emitted = "", false
	if len(s.queue) > 0 {
		c := s.queue[0]
		s.turn, s.queue = c.name, s.queue[1:]
		s.send(func(dst []byte) []byte { return multilang.AppendCommand(dst, c.name, c.id) })
	}
	s.hold(s.turn != "")
}

func (s *shellSpout) idFor(theirs topology.Value) uint64 {
	if len(s.failed) > 0 {
		if id, replay := s.failed[theirs.String()]; replay {
			delete(s.failed, theirs.String())
			return id
		}
	}
	s.lastID++
	return s.lastID
}

func (s *shellSpout) receive(m *multilang.Message) error {
	switch m.Command {
	case "emit":
		s.emitted, s.rest = true, 0
		if m.ID.IsNull() {
			s.answer(m, s.out.EmitUntracked(routeOf(m), m.Tuple...))
			return nil
		}
		id := s.idFor(m.ID)
		s.ids[id] = m.ID
		s.answer(m, s.out.EmitTo(routeOf(m), id, m.Tuple...))
	case "sync":
		if s.turn == "next" && !s.emitted {
			s.resting, s.rest = true, min(s.rest+time.Millisecond, 20*time.Millisecond)
			s.ctx.After(s.rest, func() { s.resting = false })
		}
		s.nextTurn()
	default:
		return fmt.Errorf("broke the protocol: a spout has no command %q", m.Command)
	}
	return nil
}
