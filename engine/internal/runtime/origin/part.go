package origin

import "time"

// Position is where reading goes on.
func (o *Origin) Position() int64 { return o.position.Load() }

// Skip moves the position with no message.
func (o *Origin) Skip(next int64) { o.position.Store(next) }

// End says that no more messages will be added.
func (o *Origin) End() { o.ended.Store(true) }

// Reopen takes End back.
func (o *Origin) Reopen() { o.ended.Store(false) }

// Ended reports whether End has been called.
func (o *Origin) Ended() bool { return o.ended.Load() }

// Followed reports whether another part is read after this one.
func (o *Origin) Followed() bool { return o.followed.Load() }

// Rest notes that there has been nothing to read since now, unless since earlier.
func (o *Origin) Rest(now time.Duration) {
	if o.idleSince.Load() == 0 {
		o.idleSince.Store(int64(now) + 1)
	}
}

// Wake ends a Rest.
func (o *Origin) Wake() {
	if o.idleSince.Load() != 0 {
		o.idleSince.Store(0)
	}
}

// Rested returns how long it has had nothing to read.
func (o *Origin) Rested(now time.Duration) time.Duration {
	if since := o.idleSince.Load(); since != 0 {
		return now - time.Duration(since-1)
	}
	return 0
}

// Bounds is what a broker last said of a part.
type Bounds struct{ End, Commit int64 }

// Bounds returns nil for a part that is no broker's.
func (o *Origin) Bounds() *Bounds { return o.bounds.Load() }

// SetBounds reports whether they have changed.
func (o *Origin) SetBounds(end, commit int64) bool {
	now := &Bounds{end, commit}
	before := o.bounds.Swap(now)
	return before == nil || *before != *now
}
