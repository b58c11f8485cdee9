package main

import (
	"errors"

	"stormtui/engine/component"
	"stormtui/engine/topology"
)

// numbers emits 1, 2, 3 and so on, shared out among its tasks. Each number is
// its own message id, so replaying it needs no table.
type numbers struct {
	out               *component.SpoutCollector
	next, step, below uint64
	failed            []uint64
}

func (s *numbers) Open(ctx component.Context, out *component.SpoutCollector) error {
	below, ok := ctx.Component().With.Get("below").AsInt()
	if !ok || below < 1 {
		return errors.New("below must be a whole number, 1 or more")
	}
	s.out, s.below = out, uint64(below)
	s.next, s.step = uint64(ctx.TaskIndex())+1, uint64(len(ctx.Tasks(ctx.Component().ID)))
	return nil
}

func (s *numbers) NextTuple() error {
	n := s.next
	switch {
	case len(s.failed) > 0:
		n, s.failed = s.failed[0], s.failed[1:]
	case n < s.below:
		s.next += s.step
	default:
		return component.ErrEnd
	}
	s.out.Emit(n, topology.Int(int64(n)))
	return nil
}

func (s *numbers) Ack(uint64) error { return nil }

func (s *numbers) Fail(n uint64) error {
	s.failed = append(s.failed, n)
	return nil
}

func (s *numbers) Close() error { return nil }
