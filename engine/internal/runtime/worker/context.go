package worker

import (
	"errors"
	"io"

	"stormtui/engine/component"
	"stormtui/engine/internal/runtime/origin"
)

// These are the parts of Context about state, outputs and event time.

var errNoBolt = errors.New("only a bolt has a State or an Output")

func (t *task) Exact() bool { return t.exec.rt.exact }

func (t *task) Inexact(reason string) { t.exec.rt.verdict.doubt(t.component, reason) }

func (t *task) State(empty component.State) (component.State, error) {
	if t.asBolt == nil {
		return nil, errNoBolt
	}
	return t.asBolt.openState(empty)
}

func (t *task) Output(key string, open func(component.Opening) (component.Output, error)) (component.Output, error) {
	r := t.exec.rt
	if t.asBolt == nil {
		return nil, errNoBolt
	}
	if r.exact {
		if err := t.asBolt.takeState(); err != nil {
			return nil, err
		}
	}
	opened, err := r.share("\x00output "+key, func(fresh bool) (io.Closer, error) {
		opening := component.Opening{Fresh: fresh}
		if r.checkpointer == nil {
			return open(opening)
		}
		opening.Checkpointed, opening.Rewound = true, t.exec.node.rewinds()
		return r.checkpointer.openOutput(key, opening, open)
	})
	if err != nil {
		return nil, err
	}
	return opened.(component.Output), nil
}

func (t *task) Crowded() bool {
	return t.exec.blockers.Load() > 0 || t.asBolt != nil && t.asBolt.bolts.crowded()
}

func (t *task) SeedOf(tuple *component.Tuple) uint64 {
	r, id := t.exec.rt, tuple.Ref.Identity
	if id.Origin == 0 {
		return t.Rand().Uint64()
	}
	// By names, since origins are numbered as their tasks happen to start.
	o := r.origins.Get(id.Origin)
	seed := r.cfg.Seed
	for _, name := range []string{o.Component, o.Name, t.component} {
		for i := range len(name) {
			seed = seed*31 + uint64(name[i])
		}
		seed = origin.Mix(seed)
	}
	return origin.Mix(origin.Mix(seed+id.Seq) + id.Path)
}

func (t *task) SharesProcess() bool { return true }

func (t *task) Seed() uint64 { return t.exec.rt.cfg.Seed }

func (t *task) Finite(id string) bool {
	n := t.exec.lay.nodeOf[id]
	return n != nil && n.finite
}

func (t *task) Watermark() component.Watermark {
	if t.asBolt == nil {
		return component.Watermark{At: component.BeforeAll, Highest: component.BeforeAll}
	}
	return t.asBolt.watermark()
}

func (t *task) Promise(earliest int64) {
	if t.asBolt != nil {
		t.asBolt.promise(earliest)
	}
}
