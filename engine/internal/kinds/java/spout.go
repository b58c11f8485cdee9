package java

import (
	"slices"

	"stormtui/engine/component"
	"stormtui/engine/internal/kinds/java/jvm"
	"stormtui/engine/topology"
)

const (
	// readAhead is how many tuples a Java spout may emit before the engine asks for them.
	readAhead = 1024
	// mostQueued stops the reading of a spout that emits on and on in one call.
	mostQueued = 16 * readAhead
)

// spout queues what a Java spout emits, and gives the engine one tuple for each
// NextTuple. So the engine's limits and back pressure hold as for any spout.
type spout struct {
	task
	out   *component.SpoutCollector
	queue []jvm.Frame
	// taken counts the tuples since the JVM last got credit for them.
	taken int
	// switches counts the opening, activations and deactivations that the JVM has yet to confirm.
	switches        int
	active, stalled bool
	// checkpoints is set on Storm's CheckpointSpout. It is no input, so it never keeps a
	// run from ending, and it goes on during a drain, since stateful bolts ack only on its word.
	checkpoints bool
}

func (s *spout) Open(ctx component.Context, out *component.SpoutCollector) error {
	s.out, s.receive, s.switches = out, s.take, 1
	s.checkpoints = ctx.Component().ID == topology.CheckpointSpout
	pending := positive(ctx.Conf(), "topology.max.spout.pending", 0)
	if ackers, set := ctx.Conf().Get("topology.acker.executors").AsInt(); set && ackers == 0 {
		pending = 0
	}
	if err := s.start(ctx, "spout", topology.Map{{Key: "pending", Value: number(pending)}}); err != nil {
		return err
	}
	s.frames.Begin(jvm.Credit).Int(readAhead).End()
	s.sendSoon()
	return nil
}

func (s *spout) Close() error {
	s.stop()
	return nil
}

func (s *spout) Activate() error {
	s.active = true
	s.tellSwitch(1)
	return nil
}

func (s *spout) Deactivate() error {
	s.active = false
	if !s.checkpoints {
		s.tellSwitch(0)
	}
	s.emitUnasked()
	return nil
}

func (s *spout) tellSwitch(on int) {
	s.switches++
	s.hold(true)
	s.frames.Begin(jvm.Active).Int(on).End()
	s.sendSoon()
}

func (s *spout) Ack(id uint64) error  { return s.conclude(jvm.Ack, id) }
func (s *spout) Fail(id uint64) error { return s.conclude(jvm.Fail, id) }

func (s *spout) conclude(how jvm.Type, id uint64) error {
	s.frames.Begin(how).Long(id).End()
	s.sendSoon()
	return nil
}

func (s *spout) NextTuple() error {
	s.followLayout()
	for len(s.queue) > 0 {
		f := &s.queue[0]
		s.queue = s.queue[1:]
		s.resume()
		if s.emit(f) {
			return nil
		}
	}
	if s.checkpoints {
		return component.ErrEnd
	}
	return component.ErrAsleep
}

// emit deals with a frame of the queue, and reports whether it was a tuple.
func (s *spout) emit(f *jvm.Frame) bool {
	if f.Type != jvm.Emit {
		s.other(f)
		return false
	}
	route := s.readEmit(f)
	if len(s.ids) == 0 {
		s.out.EmitUntracked(route, s.values...)
	} else {
		s.out.EmitTo(route, s.ids[0], s.values...)
	}
	s.taken++
	if s.taken >= readAhead/4 {
		s.frames.Begin(jvm.Credit).Int(s.taken).End()
		s.sendSoon()
		s.taken = 0
	}
	return true
}

// emitUnasked is for a spout that is switched off. Its tuples with ids wait for it to be
// switched on: it knows that they are not acked. Those without would be lost unnoticed.
func (s *spout) emitUnasked() {
	s.followLayout()
	s.queue = slices.DeleteFunc(s.queue, func(f jvm.Frame) bool {
		if f.Type != jvm.Emit || hasID(f) && !s.checkpoints {
			return false
		}
		return s.emit(&f)
	})
	s.resume()
}

func hasID(emit jvm.Frame) bool {
	emit.Long() // its output and its direct target
	return emit.Int() > 0
}

func (s *spout) take(frames []jvm.Frame) {
	for i := range frames {
		switch f := &frames[i]; f.Type {
		case jvm.Emit, jvm.Layout:
			s.queue = append(s.queue, *f)
		case jvm.Done:
			s.switches--
			s.hold(s.switches > 0)
		default:
			s.other(f)
		}
	}
	s.stalled = true
	if !s.active {
		s.emitUnasked()
	}
	s.resume()
}

func (s *spout) resume() {
	if s.stalled && len(s.queue) < mostQueued {
		s.stalled = false
		s.next()
	}
}
