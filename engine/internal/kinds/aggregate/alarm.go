package aggregate

import (
	"time"

	"stormtui/engine/component"
)

// alarm keeps at most one timer set.
type alarm struct{ set bool }

func (a *alarm) after(ctx component.Context, d time.Duration, f func()) {
	if a.set {
		return
	}
	a.set = true
	ctx.After(d, func() {
		a.set = false
		f()
	})
}

// retry is how soon a timer that found no room for its results goes on.
const retry = time.Millisecond

// ringAt is after, for a time in milliseconds. One that has passed is a retry.
func (a *alarm) ringAt(ctx component.Context, at int64, f func()) {
	a.after(ctx, max(time.UnixMilli(at).Sub(ctx.Now()), retry), f)
}

// more turns "not done" into what Flush and Advance return.
func more(done bool) error {
	if done {
		return nil
	}
	return component.ErrMore
}
