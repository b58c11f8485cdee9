package store

import (
	"time"

	"golang.org/x/time/rate"
)

// Allowance bounds the bytes that one sort of write adds to ZooKeeper's log,
// which keeps every write whole however little it changes.
type Allowance struct{ bucket *rate.Limiter }

const (
	// WriteOverhead is about what a write adds to the log beyond its data.
	WriteOverhead = 400
	// burstBytes lets a busy spell through at once.
	burstBytes = 4 << 20
)

// NewAllowance returns an Allowance that is refilled at that rate.
func NewAllowance(bytesPerSecond int) *Allowance {
	return &Allowance{rate.NewLimiter(rate.Limit(bytesPerSecond), burstBytes)}
}

// Rewrite reports whether node may be written again now, and if so counts that.
// One that does not exist yet always may.
func (a *Allowance) Rewrite(node *Tree, now time.Time) bool {
	return node == nil || a.bucket.AllowN(now, min(node.Size+WriteOverhead, burstBytes))
}
