package child

import (
	"io"
	"math/rand/v2"

	"stormtui/engine/component"
)

// On Storm delivery is at least once, so a task's state is its own and ends with it.

func (t *task) Exact() bool                                          { return false }
func (t *task) Inexact(string)                                       {}
func (t *task) State(empty component.State) (component.State, error) { return empty, nil }
func (t *task) Crowded() bool                                        { return false }
func (t *task) SeedOf(*component.Tuple) uint64                       { return t.random.Uint64() }
func (t *task) SharesProcess() bool                                  { return false }

// Seed is that of the submission, so that its tasks make up one input between them.
func (t *task) Seed() uint64 {
	var key [32]byte
	id := t.conf.Get("storm.id").String()
	copy(key[:], id[max(len(id)-len(key), 0):])
	return rand.NewChaCha8(key).Uint64()
}

// Finite is never true, since Storm has no end of input.
func (t *task) Finite(string) bool { return false }

// Promise has no use, since a watermark does not travel through Storm.
func (t *task) Promise(int64) {}

func (t *task) Watermark() component.Watermark {
	if t.senders == nil {
		return component.Watermark{At: component.BeforeAll, Highest: component.BeforeAll}
	}
	return t.senders.Watermark()
}

func (t *task) Late(err error) { t.Reject(err) }

func (t *task) Output(key string, open func(component.Opening) (component.Output, error)) (component.Output, error) {
	opened, err := t.Shared("output "+key, func(fresh bool) (io.Closer, error) { return open(component.Opening{Fresh: fresh}) })
	if err != nil {
		return nil, err
	}
	return opened.(component.Output), nil
}
