package meter

import (
	"math"
	"time"
)

const (
	// memory is how long it takes a spell of work to count for 1/e as much.
	memory = 2 * time.Second
	// Shares under negligible read as 0, so that an idle topology stops changing.
	negligible = 0.0005
)

// Load is the recent share of time spent busy. Times are on any one clock.
type Load struct {
	begun bool
	since time.Duration
	at    time.Duration
	level float64
}

func decay(d time.Duration) float64 { return math.Exp(-float64(d) / float64(memory)) }

// Add records that the busy time before end was spent working.
func (l *Load) Add(end, busy time.Duration) {
	if !l.begun {
		l.begun, l.since, l.at = true, end-busy, end-busy
	}
	end = max(end, l.at)
	l.level = l.level*decay(end-l.at) + 1 - decay(busy)
	l.at = end
}

// Share returns the load at now, from 0 to 1.
func (l *Load) Share(now time.Duration) float64 {
	if l.level == 0 {
		return 0
	}
	now = max(now, l.at)
	// A young meter has no idle past to average in.
	age := max(now-l.since, 100*time.Millisecond)
	share := l.level * decay(now-l.at) / (1 - decay(age))
	if share < negligible {
		return 0
	}
	return min(share, 1)
}
