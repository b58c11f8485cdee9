package worker

import (
	"time"

	"stormtui/engine/internal/clock"
)

// timers are an executor's own, so that they cost no trip through the loop.
type timers struct{ clock.Queue[call] }

type timer = clock.Entry[call]

func (q *timers) add(due time.Duration, c call) *timer {
	t := &timer{Value: c}
	q.Set(t, due)
	return t
}

func (q *timers) due() time.Duration {
	_, due := q.First()
	return due
}
