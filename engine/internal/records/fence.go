package records

import (
	"errors"
	"slices"

	"stormtui/engine/internal/store"
)

// ErrDeposed fails a write of a host that has lost its election.
var ErrDeposed = errors.New("this process is no longer the host")

// Fenced returns st with checks added to every write, so that a host which has
// been replaced changes nothing, even before it hears of that.
func Fenced(st store.Store, checks ...store.Op) store.Store {
	if len(checks) == 0 {
		return st
	}
	return fenced{st, checks}
}

type fenced struct {
	store.Store
	checks []store.Op
}

func (f fenced) Multi(ops ...store.Op) error {
	err := f.Store.Multi(slices.Concat(ops, f.checks)...)
	if failed, ok := errors.AsType[*store.OpError](err); ok && failed.Index >= len(ops) {
		return ErrDeposed
	}
	return err
}
